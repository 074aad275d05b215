// Memory through which the teams of one kernel hand results to each other, with no allocation.
#pragma once

#include <spikelet/core/lanes/backend.hpp>

#include <algorithm>
#include <cstddef>

namespace spikelet::detail {

/// `counters` are zero when a kernel starts, and it must leave them so. `data` keeps nothing from
/// one kernel to the next.
struct Board {
  unsigned* counters = nullptr;
  void* data = nullptr;
  // The size of a borrowed board: what Kokkos sets aside for each CUDA instance at its start.
  int counter_count = 2048;
  std::size_t bytes = std::size_t{64} * 1024;
};

/// Calls `launch(board)`, which queues one kernel on `exec` that uses the first `counters`. A host
/// kernel has ended when its launch returns, so the stack serves.
template <class Exec, class Launch>
void borrow_board(const Exec& /*exec*/, int counters, const Launch& launch) {
  unsigned zeros[Board{}.counter_count];
  alignas(128) std::byte data[Board{}.bytes];
  std::fill_n(zeros, counters, 0U);
  launch(Board{zeros, data});
}

// A device borrows the buffers of the instance's own reductions, on the terms that those keep.
// Kokkos has no public name for them.
#ifdef KOKKOS_ENABLE_CUDA
template <class Launch>
void borrow_board(const Kokkos::Cuda& exec, int counters, const Launch& launch) {
  launch(Board{Kokkos::Impl::cuda_internal_scratch_flags(exec, counters * sizeof(unsigned)),
               Kokkos::Impl::cuda_internal_scratch_space(exec, Board{}.bytes)});
}
#endif

#ifdef KOKKOS_ENABLE_HIP
template <class Launch>
void borrow_board(const Kokkos::HIP& exec, int counters, const Launch& launch) {
  launch(Board{Kokkos::Impl::hip_internal_scratch_flags(exec, counters * sizeof(unsigned)),
               Kokkos::Impl::hip_internal_scratch_space(exec, Board{}.bytes)});
}
#endif

}  // namespace spikelet::detail
