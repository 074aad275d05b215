// A team whose lanes are split over several systems. Neighbouring lanes belong to different packs,
// each one system on a device and a SIMD vector of them on a CPU. A worker is one lane of each
// pack, so it does the same step for all of them, at neighbouring addresses.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/lanes/pipelined_for.hpp>

namespace spikelet::detail::lu {

template <class TeamType, class Shape>
class InterleavedTeam {
 public:
  using Group = typename TeamType::Group;
  static constexpr int width = Shape::width;
  static constexpr int threads = Shape::threads;
  static constexpr int packs = Shape::packs;
  static constexpr int row_lanes = Shape::row_lanes;
  static constexpr int depth = Shape::depth;

  KOKKOS_FORCEINLINE_FUNCTION InterleavedTeam(const TeamType& team, int groups)
      : team_(team), groups_(groups) {}

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return static_cast<int>(team_.index()); }
  KOKKOS_FORCEINLINE_FUNCTION Scratch scratch() const { return team_.scratch(); }
  KOKKOS_FORCEINLINE_FUNCTION int groups() const { return Shape::groups == 1 ? 1 : groups_; }
  KOKKOS_FORCEINLINE_FUNCTION int workers() const { return groups() * Shape::workers_per_group; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_.barrier(); }
  KOKKOS_FORCEINLINE_FUNCTION bool barrier_any(bool vote) const { return team_.barrier_any(vote); }

  KOKKOS_FORCEINLINE_FUNCTION static int pack(int lane) { return lane & (packs - 1); }
  KOKKOS_FORCEINLINE_FUNCTION static int worker(const Group& lanes, int lane) {
    return (lanes.rank() * Shape::workers_per_group) + (lane / packs);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_group(const Body& body) const {
    team_.each_group([&](const Group& lanes) {
      if (is_device<typename TeamType::execution_space> || lanes.rank() < groups()) body(lanes);
    });
  }

  /// Runs `body(pack, worker)` in every thread.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_worker(const Body& body) const {
    each_group([&](const Group& lanes) {
      lanes.each([&](int lane) { body(pack(lane), worker(lanes, lane)); });
    });
  }

  /// Runs `body(pack, i)` for i = begin .. end - 1.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int begin, int end, const Body& body) const {
    each_worker([&](int pack, int worker) {
      for (unsigned i = begin + worker; i < static_cast<unsigned>(end); i += workers()) {
        body(pack, static_cast<int>(i));
      }
    });
  }

  /// Runs `body(pack)` in one worker, always the same one.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    for_each(0, 1, [&](int pack, int) { body(pack); });
  }

  /// One worker's share of a `pipelined_for` over 0 .. count - 1.
  template <class Fetch, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void pipelined_for(int worker, int count, const Fetch& fetch,
                                                 const Use& use) const {
    detail::pipelined_for<depth>(
        worker, count, workers(), [&](int i) { return pair_of(i, fetch(i)); },
        [&](const auto& item) { use(item.first, item.second); });
  }

  /// This group's share of the rows. `gather(pack, row, part)` gives the sums over every
  /// `row_lanes`-th entry from `part` on; they merge, and `finish(lane, row, part, sums, fetched)`
  /// follows. `fetch(pack, row)` comes first, so that its loads overlap with the sums'.
  template <class Fetch, class Gather, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Group& lanes, int rows, const Fetch& fetch,
                                            const Gather& gather, const Finish& finish) const {
    constexpr int row_width = packs * row_lanes;
    constexpr int rows_at_once = width / row_width;
    using Sums = decltype(gather(0, 0, 0));
    for (int first = lanes.rank() * rows_at_once; first < rows; first += groups() * rows_at_once) {
      const auto row = [&](int lane) { return first + (rows_at_once > 1 ? lane / row_width : 0); };
      const auto part = [](int lane) { return (lane / packs) & (row_lanes - 1); };
      const auto fetched =
          lanes.map([&](int lane) { return fetch(pack(lane), Kokkos::min(row(lane), rows - 1)); });
      auto sums = lanes.map([&](int lane) {
        return row(lane) < rows ? gather(pack(lane), row(lane), part(lane)) : Sums{};
      });
      merge_lanes<row_width>(lanes, sums);
      lanes.each([&](int lane) {
        if (row(lane) < rows) finish(lane, row(lane), part(lane), sums[lane], fetched[lane]);
      });
    }
  }

  /// Merges each pack's values within runs of `Run` lanes.
  template <int Run, class Values>
  KOKKOS_FORCEINLINE_FUNCTION static void merge_lanes(const Group& lanes, Values& values) {
    if constexpr (Run > packs) {
      SPIKELET_UNROLL
      for (int bit = packs; bit < Run; bit *= 2) {
        const Values others = lanes.exchange(values, bit);
        lanes.each([&](int lane) { values[lane].merge(others[lane]); });
      }
    }
  }

  /// Leaves this group's result for each pack in `results`, for `collect` after a barrier.
  template <class Values, class Result>
  KOKKOS_FORCEINLINE_FUNCTION static void post(const Group& lanes, Values& values,
                                               Result* results) {
    merge_lanes<width>(lanes, values);
    lanes.each([&](int lane) {
      if (lane < packs) results[(lanes.rank() * packs) + lane] = values[lane];
    });
  }

  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION Result collect(const Result* results, int pack) const {
    Result total = results[pack];
    for (int group = 1; group < groups(); ++group) total.merge(results[(group * packs) + pack]);
    return total;
  }

 private:
  const TeamType& team_;
  int groups_;
};

template <class Shape, class Body>
struct InterleavedTeamKernel {
  Body body;
  int groups;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    body(InterleavedTeam<TeamType, Shape>(team, groups));
  }
};

/// The groups that give at least `workers` workers, as far as the shape allows.
template <class Shape>
int groups_for(std::int64_t workers) {
  return static_cast<int>(
      Kokkos::clamp<std::int64_t>(divide_up(workers, Shape::workers_per_group), 1, Shape::groups));
}

struct TeamLaunch {
  int teams;
  int groups;
  std::size_t scratch_bytes;
};

/// Runs `body(team)` in each team.
template <class Shape, class Exec, class Body>
void launch_interleaved_teams(const char* label, const Exec& exec, const TeamLaunch& launch,
                              const Body& body) {
  launch_teams<typename Shape::Team>(label, exec, launch.teams, launch.scratch_bytes,
                                     InterleavedTeamKernel<Shape, Body>{body, launch.groups},
                                     launch.groups);
}

}  // namespace spikelet::detail::lu
