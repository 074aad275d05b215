// Solves a few long systems in one launch. They cannot fill a device, so their time is that of the
// launches, of which the levels would take three.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/tridiagonal/single_launch/kernel.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The teams of each system, or 0 unless all teams can run at once. It gives both the workspace and
/// the launch.
template <class Step>
int plan_one_launch(TridiagonalShape shape, int most_teams) {
  const std::int64_t segments = divide_up(count_partitions(shape.rows), Step::threads);
  const bool suits =
      segments >= 2 && segments <= Step::most_segments && shape.systems <= most_teams / segments;
  return suits ? static_cast<int>(segments) : 0;
}

template <class Exec, class T, class Step>
class OneLaunch {
 public:
  OneLaunch(const Exec& exec, TridiagonalShape shape, int patience = Step::patience)
      : patience_(patience), segments_(plan_one_launch<Step>(shape, Step::most_teams(exec))) {
    if (segments_ == 0) return;
    runs_ = allocate<Reduced<T>>(exec, "spikelet::tridiagonal::pairs", shape.systems * segments_);
    words_ =
        Buffer<std::uint64_t, Exec>(Kokkos::view_alloc(exec, "spikelet::tridiagonal::rendezvous"),
                                    shape.systems * Rendezvous::words(segments_));
  }

  /// Returns false, and does nothing, for a problem that does not suit.
  bool solve(const Exec& exec, const Problem<T>& problem, Status* statuses) const {
    if (segments_ == 0 || problem.needs_general_leaf()) return false;
    using Kernel = OneLaunchKernel<T, Step>;
    static_assert(Kernel::scratch_bytes <= max_scratch_bytes<Exec>);
    launch_teams<typename Step::Shape>(
        "spikelet::tridiagonal::solve", exec, problem.batch.systems() * segments_,
        Kernel::scratch_bytes,
        Kernel{{problem}, segments_, patience_, runs_.data(), words_.data(), statuses});
    return true;
  }

  std::size_t bytes() const {
    return (runs_.size() * sizeof(Reduced<T>)) + (words_.size() * sizeof(std::uint64_t));
  }

 private:
  int patience_;
  int segments_;
  Buffer<Reduced<T>, Exec> runs_;
  Buffer<std::uint64_t, Exec> words_;
};

/// For a CPU, whose threads take their teams in turn.
template <class Exec, class T>
class OneLaunch<Exec, T, void> {
 public:
  OneLaunch(const Exec& /*exec*/, TridiagonalShape /*shape*/) {}
  static bool solve(const Exec& /*exec*/, const Problem<T>& /*problem*/, Status* /*statuses*/) {
    return false;
  }
  static std::size_t bytes() { return 0; }
};

}  // namespace spikelet::detail::tridiagonal
