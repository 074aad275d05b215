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
};

struct BoardSize {
  int counters;
  std::size_t bytes;
};

/// What Kokkos sets aside for each CUDA instance at its start.
inline constexpr BoardSize borrowed_board_size{2048, std::size_t{64} * 1024};

/// Calls `launch(board)`, which queues one kernel on `exec` that uses the first `counters`. A host
/// kernel has ended when its launch returns, so the stack serves.
template <class Exec, class Launch>
void borrow_board(const Exec& /*exec*/, int counters, const Launch& launch) {
  unsigned zeros[borrowed_board_size.counters];
  alignas(128) std::byte data[borrowed_board_size.bytes];
  std::fill_n(zeros, counters, 0U);
  launch(Board{zeros, data});
}

// A device borrows the buffers of the instance's own reductions, on the terms that those keep.
// Kokkos has no public name for them. It frees them when a reduction needs more, so a kernel that
// borrows them must not be kept in a graph.
#ifdef KOKKOS_ENABLE_CUDA
template <class Launch>
void borrow_board(const Kokkos::Cuda& exec, int counters, const Launch& launch) {
  launch(Board{Kokkos::Impl::cuda_internal_scratch_flags(exec, counters * sizeof(unsigned)),
               Kokkos::Impl::cuda_internal_scratch_space(exec, borrowed_board_size.bytes)});
}
#endif

#ifdef KOKKOS_ENABLE_HIP
template <class Launch>
void borrow_board(const Kokkos::HIP& exec, int counters, const Launch& launch) {
  launch(Board{Kokkos::Impl::hip_internal_scratch_flags(exec, counters * sizeof(unsigned)),
               Kokkos::Impl::hip_internal_scratch_space(exec, borrowed_board_size.bytes)});
}
#endif

}  // namespace spikelet::detail
