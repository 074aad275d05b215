// Moves tiles between the caller's arrays and scratch memory. Only this file knows of strides,
// folding and transposes: the kernels see rows of a staircase, padded with zeros.
#pragma once

#include <spikelet/detail/banded/size_class.hpp>

#include <cstdint>

namespace spikelet::detail::banded {

/// A team's view of its systems. Groups past the batch's end get the last system, and write
/// nothing.
template <class Class, class TeamType>
class Stage {
  using V = typename Class::Value;
  using T = ElementOf<V>;
  static constexpr int slots = pack_size<V>;
  static constexpr int systems = Class::systems;

 public:
  using Group = typename TeamType::Group;

  /// For the `system_group`-th run of `Class::systems` systems. Given `statuses`, it writes only
  /// those that are left to the general kernel.
  KOKKOS_FORCEINLINE_FUNCTION Stage(const TeamType& team, const Problem<T>& problem,
                                    const Tiling& tiling, std::int64_t system_group,
                                    const Status* statuses = nullptr)
      : team_(team), problem_(problem), tiling_(tiling), first_(system_group * systems) {
    const std::int64_t left = problem.batch.systems() - first_;
    count_ = left < systems ? static_cast<int>(left) : systems;
    Scratch scratch = team.scratch();
    buffer_ = scratch.take<V>(Class::groups * tiling.pitch);
    origins_ = scratch.take<const T*>(4 * systems);
    targets_ = scratch.take<T*>(systems);
    is_wanted_ = scratch.take<bool>(systems);
    table_ = scratch.take<std::int64_t>(tiling.entries);
    team.barrier();
    bool wants_any = false;
    team.for_each(+systems, [&](int s) {
      const std::int64_t system = first_ + (s < count_ ? s : count_ - 1);
      const std::int64_t outer = problem.batch.outer == 1 ? 0 : system / problem.batch.inner;
      const std::int64_t inner = system - (outer * problem.batch.inner);
      const auto origin = [&](const auto& array) {
        return array.data + (inner * array.inner) + (outer * array.outer);
      };
      SPIKELET_UNROLL
      for (int k = 0; k < 3; ++k) origins_[(k * systems) + s] = origin(problem.matrix[k]);
      origins_[(side * systems) + s] = origin(problem.b);
      targets_[s] = origin(problem.x);
      is_wanted_[s] = s < count_ && (statuses == nullptr ||
                                     statuses[problem.batch.number(system)] == left_to_general);
      wants_any |= is_wanted_[s];
    });
    has_work_ = team.barrier_any(wants_any);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_work() const { return has_work_; }
  KOKKOS_FORCEINLINE_FUNCTION const TeamType& team() const { return team_; }
  KOKKOS_FORCEINLINE_FUNCTION const Problem<T>& problem() const { return problem_; }
  KOKKOS_FORCEINLINE_FUNCTION const Tiling& tiling() const { return tiling_; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_active(const Group& lanes) const {
    return lanes.rank() * slots < count_;
  }
  /// The group's number in the team, or that of the last active one.
  KOKKOS_FORCEINLINE_FUNCTION int rank_or_last(const Group& lanes) const {
    return is_active(lanes) ? lanes.rank() : (count_ - 1) / slots;
  }

  /// Surplus groups run only where they must stay in step.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_group(const Body& body) const {
    team_.each_group([&](const Group& lanes) {
      if (is_device<typename TeamType::execution_space> || is_active(lanes)) body(lanes);
    });
  }

  /// Runs `body(slot, number)` in one lane for each of the group's systems.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_system(const Group& lanes, const Body& body) const {
    lanes.single([&] {
      for (int slot = 0; slot < slots; ++slot) {
        const int s = (lanes.rank() * slots) + slot;
        if (is_wanted_[s]) body(slot, problem_.batch.number(first_ + s));
      }
    });
  }

  /// From here on, tiles hold x where they held b.
  KOKKOS_FORCEINLINE_FUNCTION void read_x_for_b() {
    reads_x_ = true;
    team_.barrier();
    team_.for_each(+systems, [&](int s) { origins_[(side * systems) + s] = targets_[s]; });
  }

  /// For tile = 0 .. count - 1: `start(tile, buffer)` begins its copies, and `work(tile, buffer)`
  /// has them. All that was written before either is visible to it.
  template <class Start, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void each_tile(int count, const Start& start,
                                             const Work& work) const {
    SPIKELET_NO_UNROLL
    for (int tile = 0; tile < count; ++tile) {
      team_.barrier();
      start(tile, buffer_);
      end_copy_round();
      finish_copy_rounds();
      team_.barrier();
      work(tile, buffer_);
    }
  }

  /// `count` rows from `first` on. If `lagged`, each has the right-hand side of the column that
  /// its step eliminates for it.
  KOKKOS_FORCEINLINE_FUNCTION void start_rows(int first, int count, bool lagged, V* buffer) const {
    const Staircase& stairs = problem_.stairs;
    const int words = Class::words(stairs);
    const int first_block = first / stairs.step;
    const int below = stairs.carried / stairs.step;
    const Divider by_words(words);
    const Divider by_step(stairs.step);
    const auto source_of = [&](int entry, int turn) -> std::int64_t {
      const int row = Class::is_fixed ? entry / words : by_words(entry);
      const int word = entry - (row * words);
      const int block = first_block + by_step(row);
      const int i = row - (by_step(row) * stairs.step);
      if (word == words - 1) {
        const std::int64_t offset = side_offset(block - (lagged ? below : 0), i);
        return offset < 0 || turn > 0 || problem_.b.data == nullptr ? nowhere : (offset * 4) + side;
      }
      if (word >= stairs.columns) return nowhere;
      return block_source(block, block - below + by_step(word), i,
                          word - (by_step(word) * stairs.step), turn);
    };
    if (problem_.structure.wraps_onto_itself()) {
      add_up_turns(count * words, source_of, buffer);
      return;
    }
    team_.for_each(count * words, [&](int entry) { table_[entry] = source_of(entry, 0); });
    team_.barrier();
    spread<16>(
        count * words, problem_.matrix_is_interleaved, [&](int entry) { return table_[entry]; },
        [&](std::int64_t source, int entry, int group) {
          fetch(buffer + (group * tiling_.pitch) + entry, source, group);
        });
  }

  /// Only the right-hand sides of those rows.
  KOKKOS_FORCEINLINE_FUNCTION void start_sides(int first, int count, V* buffer) const {
    spread<8>(
        count, problem_.x_is_interleaved,
        [&](int row) {
          const std::int64_t offset = side_offset(first + row);
          return offset < 0 ? nowhere : (offset * 4) + side;
        },
        [&](std::int64_t source, int row, int group) {
          fetch(buffer + (group * tiling_.pitch) + row, source, group);
        });
  }

  /// Writes those of x's `count` rows from `first` on that exist.
  KOKKOS_FORCEINLINE_FUNCTION void write_x(int first, int count, const V* values, int pitch) const {
    const Array<const T> x = problem_.x.as_const();
    spread<8>(
        count, problem_.x_is_interleaved, [&](int row) { return offset_in(x, first + row); },
        [&](std::int64_t offset, int row, int group) {
          if (offset < 0) return;
          const V value = values[(group * pitch) + row];
          SPIKELET_UNROLL_ALWAYS
          for (int slot = 0; slot < slots; ++slot) {
            const int s = (group * slots) + slot;
            if (is_wanted_[s]) targets_[s][offset] = element(value, slot);
          }
        });
  }

 private:
  /// A source is four times an offset, plus the array: one of the matrix's three, or this.
  static constexpr int side = 3;
  static constexpr std::int64_t nowhere = -1;

  /// Divides numbers under 2^14 by one under 64.
  struct Divider {
    unsigned factor;

    KOKKOS_FORCEINLINE_FUNCTION explicit Divider(int divisor) : factor((1U << 20U) / divisor + 1) {}
    KOKKOS_FORCEINLINE_FUNCTION int operator()(int number) const {
      return static_cast<int>((std::uint64_t{factor} * static_cast<unsigned>(number)) >> 20U);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION bool has_block(int index) const {
    return static_cast<unsigned>(index) < static_cast<unsigned>(problem_.structure.block_rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_in(const Array<const T>& vector, int block,
                                                     int i) const {
    if (!has_block(block)) return nowhere;
    return (problem_.structure.unfolded(block) * vector.row) + (i * vector.i);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_in(const Array<const T>& vector, int row) const {
    const int step = problem_.stairs.step;
    if (step == 1 || row < 0) return offset_in(vector, row, 0);
    return offset_in(vector, row / step, row % step);
  }
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t side_offset(Indices... indices) const {
    Array<const T> vector;
    vector.row = reads_x_ ? problem_.x.row : problem_.b.row;
    vector.i = reads_x_ ? problem_.x.i : problem_.b.i;
    return offset_in(vector, indices...);
  }

  /// Entry (i, j) of a block of the staircase. `turn` counts the blocks that wrap onto it.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t block_source(int row, int column, int i, int j,
                                                        int turn) const {
    const Structure& structure = problem_.structure;
    if (!has_block(row) || !has_block(column)) return nowhere;
    row = structure.unfolded(row);
    column = structure.unfolded(column);
    if (problem_.transposed) {
      Kokkos::kokkos_swap(row, column);
      Kokkos::kokkos_swap(i, j);
    }
    int diagonal = column - row + structure.lower;
    if (structure.periodic) {
      if (diagonal < 0) diagonal += structure.block_rows;
      SPIKELET_NO_UNROLL
      while (diagonal >= structure.block_rows) diagonal -= structure.block_rows;
      diagonal += turn * structure.block_rows;
    }
    if (diagonal < 0 || diagonal >= structure.diagonals()) return nowhere;
    const auto offset = [&](const Array<const T>& array, int last) {
      return 4 * ((row * array.row) + (i * array.i) + (last * array.j));
    };
    if (problem_.is_band) return offset(problem_.matrix[0], diagonal);
    if (diagonal == 0) return offset(problem_.matrix[0], j);
    return diagonal == 1 ? offset(problem_.matrix[1], j) + 1 : offset(problem_.matrix[2], j) + 2;
  }

  KOKKOS_FORCEINLINE_FUNCTION const T* address(std::int64_t source, int system) const {
    return origins_[(static_cast<int>(source & 3) * systems) + system] + (source >> 2);
  }

  KOKKOS_FORCEINLINE_FUNCTION V gather(std::int64_t source, int group) const {
    V value{};
    SPIKELET_UNROLL_ALWAYS
    for (int slot = 0; slot < slots; ++slot) {
      set_element(value, slot, *address(source, (group * slots) + slot));
    }
    return value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch(V* to, std::int64_t source, int group) const {
    if (source < 0) {
      *to = V(0);
    } else if constexpr (slots == 1) {
      start_copy<CacheFill::line>(to, address(source, group));
    } else {
      *to = gather(source, group);
    }
  }

  template <class SourceOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_up_turns(int entries, const SourceOf& source_of,
                                                V* buffer) const {
    const TeamWorkers<TeamType> workers{team_};
    workers.for_each(entries * Class::groups, [&](int index) {
      const int group = index % Class::groups;
      const int entry = index / Class::groups;
      V sum(0);
      SPIKELET_NO_UNROLL
      for (int turn = 0;; ++turn) {
        const std::int64_t source = source_of(entry, turn);
        if (source < 0) break;
        sum += gather(source, group);
      }
      buffer[(group * tiling_.pitch) + entry] = sum;
    });
  }

  /// Runs `move(locate(entry), entry, group)` for all entries and groups. Neighbouring threads take
  /// neighbours in memory: systems if they are interleaved, and else runs of `Run` entries.
  template <int Run, class Locate, class Move>
  KOKKOS_FORCEINLINE_FUNCTION void spread(int entries, [[maybe_unused]] bool interleaved,
                                          const Locate& locate, const Move& move) const {
    constexpr int groups = Class::groups;
    if constexpr (Class::is_serial) {
      const int active = divide_up(count_, +slots);
      for (int entry = 0; entry < entries; ++entry) {
        const std::int64_t place = locate(entry);
        for (int group = 0; group < active; ++group) move(place, entry, group);
      }
    } else {
      constexpr int run = Run < Class::width ? Class::width : Run;
      constexpr int runs = TeamType::threads / run;
      team_.each_thread([&](int thread) {
        if (interleaved) {
          SPIKELET_UNROLL_BY_FOUR
          for (int entry = thread / groups; entry < entries; entry += Class::width) {
            move(locate(entry), entry, thread % groups);
          }
          return;
        }
        SPIKELET_NO_UNROLL
        for (int entry = thread % run; entry < entries; entry += run) {
          const std::int64_t place = locate(entry);
          SPIKELET_UNROLL
          for (int k = 0; k < groups / runs; ++k) move(place, entry, (k * runs) + (thread / run));
        }
      });
    }
  }

  const TeamType& team_;
  const Problem<T>& problem_;
  const Tiling& tiling_;
  std::int64_t first_;
  int count_;
  bool has_work_;
  bool reads_x_ = false;
  V* buffer_;
  const T** origins_;  ///< of each array and system
  T** targets_;
  bool* is_wanted_;
  std::int64_t* table_;
};

}  // namespace spikelet::detail::banded
