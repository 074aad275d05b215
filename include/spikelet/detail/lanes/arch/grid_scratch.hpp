// Memory through which the teams of one kernel hand results to each other, with no allocation.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <algorithm>
#include <cstddef>

namespace spikelet::detail {

/// `counters` are zero when a kernel starts, and it must leave them so. `data` keeps nothing from
/// one kernel to the next.
struct GridScratch {
  unsigned* counters = nullptr;
  void* data = nullptr;
};

struct GridScratchSize {
  int counters;
  std::size_t bytes;
};

/// What Kokkos sets aside for each CUDA instance at its start.
inline constexpr GridScratchSize borrowed_grid_scratch{2048, std::size_t{64} * 1024};

/// Calls `launch(scratch)`, which queues one kernel on `exec` that uses the first `counters`. A
/// host kernel has ended when its launch returns, so the stack serves.
template <class Exec, class Launch>
void borrow_grid_scratch(const Exec& /*exec*/, int counters, const Launch& launch) {
  unsigned zeros[borrowed_grid_scratch.counters];
  alignas(128) std::byte data[borrowed_grid_scratch.bytes];
  std::fill_n(zeros, counters, 0U);
  launch(GridScratch{zeros, data});
}

// A device borrows the buffers of the instance's own reductions, on the terms that those keep.
// Kokkos has no public name for them. It frees them when a reduction needs more, so a kernel that
// borrows them must not be kept in a graph.
#ifdef KOKKOS_ENABLE_CUDA
template <class Launch>
void borrow_grid_scratch(const Kokkos::Cuda& exec, int counters, const Launch& launch) {
  launch(GridScratch{Kokkos::Impl::cuda_internal_scratch_flags(exec, counters * sizeof(unsigned)),
                     Kokkos::Impl::cuda_internal_scratch_space(exec, borrowed_grid_scratch.bytes)});
}
#endif

#ifdef KOKKOS_ENABLE_HIP
template <class Launch>
void borrow_grid_scratch(const Kokkos::HIP& exec, int counters, const Launch& launch) {
  launch(GridScratch{Kokkos::Impl::hip_internal_scratch_flags(exec, counters * sizeof(unsigned)),
                     Kokkos::Impl::hip_internal_scratch_space(exec, borrowed_grid_scratch.bytes)});
}
#endif

}  // namespace spikelet::detail
