// A team seen as workers. Neighbouring lanes belong to different members, each a system or a SIMD
// pack of systems, so one worker does the same step for all members with neighbouring addresses.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/lanes/pipelined_for.hpp>

namespace spikelet::detail::lu {

template <class TeamType, class Shape>
class Crew {
 public:
  using Group = typename TeamType::Group;
  static constexpr int width = Shape::width;
  static constexpr int members = Shape::members;
  static constexpr int row_lanes = Shape::row_lanes;
  static constexpr int depth = Shape::depth;

  KOKKOS_FORCEINLINE_FUNCTION Crew(const TeamType& team, int groups)
      : team_(team), groups_(groups) {}

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return static_cast<int>(team_.index()); }
  KOKKOS_FORCEINLINE_FUNCTION Scratch scratch() const { return team_.scratch(); }
  KOKKOS_FORCEINLINE_FUNCTION int groups() const { return Shape::groups == 1 ? 1 : groups_; }
  KOKKOS_FORCEINLINE_FUNCTION int workers() const { return groups() * Shape::workers_per_group; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_.barrier(); }
  KOKKOS_FORCEINLINE_FUNCTION bool barrier_any(bool vote) const { return team_.barrier_any(vote); }

  KOKKOS_FORCEINLINE_FUNCTION static int member(int lane) { return lane & (members - 1); }
  KOKKOS_FORCEINLINE_FUNCTION static int worker(const Group& lanes, int lane) {
    return (lanes.rank() * Shape::workers_per_group) + (lane / members);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_group(const Body& body) const {
    team_.each_group([&](const Group& lanes) {
      if (is_device<typename TeamType::execution_space> || lanes.rank() < groups()) body(lanes);
    });
  }

  /// Runs `body(member, worker)` in every thread.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_worker(const Body& body) const {
    each_group([&](const Group& lanes) {
      lanes.each([&](int lane) { body(member(lane), worker(lanes, lane)); });
    });
  }

  /// Runs `body(member, i)` for i = begin .. end - 1.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int begin, int end, const Body& body) const {
    each_worker([&](int member, int worker) {
      for (unsigned i = begin + worker; i < static_cast<unsigned>(end); i += workers()) {
        body(member, static_cast<int>(i));
      }
    });
  }

  /// One worker's share of a `walk` over 0 .. count - 1.
  template <class Fetch, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void walk_share(int worker, int count, const Fetch& fetch,
                                              const Use& use) const {
    pipelined_for<depth>(
        worker, count, workers(), [&](int i) { return pair_of(i, fetch(i)); },
        [&](const auto& item) { use(item.first, item.second); });
  }

  /// This group's share of the rows. `gather(member, row, part)` gives the sums over every
  /// `row_lanes`-th entry from `part` on; they merge, and `finish(lane, row, part, sums, fetched)`
  /// follows. `fetch(member, row)` comes first, so that its loads overlap with the sums'.
  template <class Fetch, class Gather, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Group& lanes, int rows, const Fetch& fetch,
                                            const Gather& gather, const Finish& finish) const {
    constexpr int row_width = members * row_lanes;
    constexpr int rows_at_once = width / row_width;
    using Sums = decltype(gather(0, 0, 0));
    for (int first = lanes.rank() * rows_at_once; first < rows; first += groups() * rows_at_once) {
      const auto row = [&](int lane) { return first + (rows_at_once > 1 ? lane / row_width : 0); };
      const auto part = [](int lane) { return (lane / members) & (row_lanes - 1); };
      const auto fetched = lanes.map(
          [&](int lane) { return fetch(member(lane), Kokkos::min(row(lane), rows - 1)); });
      auto sums = lanes.map([&](int lane) {
        return row(lane) < rows ? gather(member(lane), row(lane), part(lane)) : Sums{};
      });
      merge_lanes<row_width>(lanes, sums);
      lanes.each([&](int lane) {
        if (row(lane) < rows) finish(lane, row(lane), part(lane), sums[lane], fetched[lane]);
      });
    }
  }

  /// Merges each member's values within runs of `Run` lanes.
  template <int Run, class Values>
  KOKKOS_FORCEINLINE_FUNCTION static void merge_lanes(const Group& lanes, Values& values) {
    if constexpr (Run > members) {
      SPIKELET_UNROLL
      for (int bit = members; bit < Run; bit *= 2) {
        const Values others = lanes.exchange(values, bit);
        lanes.each([&](int lane) { values[lane].merge(others[lane]); });
      }
    }
  }

  /// Leaves this group's result for each member in `results`, for `collect` after a barrier.
  template <class Values, class Result>
  KOKKOS_FORCEINLINE_FUNCTION static void post(const Group& lanes, Values& values,
                                               Result* results) {
    merge_lanes<width>(lanes, values);
    lanes.each([&](int lane) {
      if (lane < members) results[(lanes.rank() * members) + lane] = values[lane];
    });
  }

  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION Result collect(const Result* results, int member) const {
    Result total = results[member];
    for (int group = 1; group < groups(); ++group) total.merge(results[(group * members) + member]);
    return total;
  }

 private:
  const TeamType& team_;
  int groups_;
};

template <class Shape, class Body>
struct CrewKernel {
  Body body;
  int groups;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    body(Crew<TeamType, Shape>(team, groups));
  }
};

/// The groups that give at least `workers` workers, as far as the shape allows.
template <class Shape>
int groups_for(std::int64_t workers) {
  return static_cast<int>(
      Kokkos::clamp<std::int64_t>(divide_up(workers, Shape::workers_per_group), 1, Shape::groups));
}

struct CrewLaunch {
  int crews;
  int groups;
  std::size_t scratch_bytes;
};

/// Runs `body(crew)` in each crew.
template <class Shape, class Exec, class Body>
void launch_crews(const char* label, const Exec& exec, const CrewLaunch& launch, const Body& body) {
  launch_teams<typename Shape::Team>(label, exec, launch.crews, launch.scratch_bytes,
                                     CrewKernel<Shape, Body>{body, launch.groups}, launch.groups);
}

}  // namespace spikelet::detail::lu
