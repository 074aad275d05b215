// Solves a few long systems in one launch. They cannot fill a device, so their time is that of the
// launches, of which the levels would take three.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/tridiagonal/single_launch/kernel.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Holds the workspace for `systems` that are each cut into `segments`.
template <class T, class Exec>
class SingleLaunchSolver {
 public:
  SingleLaunchSolver() = default;
  SingleLaunchSolver(const Exec& exec, std::int64_t systems, int segments);

  int segments() const { return segments_; }

  template <class Step>
  void solve(const Exec& exec, const Problem<T>& problem, Status* statuses,
             int patience = Step::patience) const {
    using Kernel = SingleLaunchKernel<T, Step>;
    static_assert(Kernel::scratch_bytes <= max_scratch_bytes<Exec>);
    launch_teams<typename Step::Shape>(
        "spikelet::tridiagonal::solve", exec, problem.batch.systems() * segments_,
        Kernel::scratch_bytes,
        Kernel{{problem}, segments_, patience, runs_.data(), words_.data(), statuses});
  }

  std::size_t bytes() const {
    return (runs_.size() * sizeof(Reduced<T>)) + (words_.size() * sizeof(std::uint64_t));
  }

 private:
  int segments_ = 0;
  Buffer<Reduced<T>, Exec> runs_;
  Buffer<std::uint64_t, Exec> words_;
};

template <class T, class Exec>
SingleLaunchSolver<T, Exec>::SingleLaunchSolver(const Exec& exec, std::int64_t systems,
                                                int segments)
    : segments_(segments),
      runs_(allocate<Reduced<T>>(exec, "spikelet::tridiagonal::interfaces", systems * segments)),
      words_(Kokkos::view_alloc(exec, "spikelet::tridiagonal::rendezvous"),
             systems * Rendezvous::words(segments)) {}

}  // namespace spikelet::detail::tridiagonal
