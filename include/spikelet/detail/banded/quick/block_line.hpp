// A block-tridiagonal system to each lane group. Lane i takes row i of each block row, and holds it
// in registers beside one carried row.
#pragma once

#include <spikelet/detail/banded/quick/outcome.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace spikelet::detail::banded {

/// For blocks of `N` rows. What a lane will read comes through a ring of its own in scratch memory,
/// in `Rounds` rounds of a few steps. A round takes `RoundBytes` or more of a contiguous array.
template <class T, int N, int Threads, int Rounds, int RoundBytes>
struct BlockLine {
  static constexpr int width = static_cast<int>(std::bit_ceil(unsigned{N}));
  using Shape = TeamShape<width, Threads / width>;
  static constexpr int systems = Shape::groups;
  static constexpr int columns = 3 * N;
  static constexpr int round_steps = divide_up<int>(RoundBytes, N * N * sizeof(T));
  static constexpr int ring_steps = Rounds * round_steps;
  /// A step's formulas lie column after column, with the systems of a warp interleaved. The first
  /// block is triangular, and the right-hand side comes last.
  static constexpr int word_stride = 32 / width;
  static constexpr int triangle = N * (N - 1) / 2;
  static constexpr int step_words = (triangle + (((2 * N) + 1) * N)) * word_stride;

  static std::size_t scratch_bytes(int /*rows*/) {
    return Scratch::bytes<T>(ring_steps * (columns + 1) * Threads);
  }
  static bool takes(const Structure& structure) { return structure.block_size == N; }
  static bool reads(const Problem<T>& /*problem*/) { return true; }
  /// A transposed matrix has other arrays below and above, which `block_row` reads one row off.
  static Problem<T> arranged(Problem<T> problem) {
    if (!problem.transposed) return problem;
    std::swap(problem.matrix[0], problem.matrix[2]);
    for (Array<const T>& array : problem.matrix) std::swap(array.i, array.j);
    return problem;
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t words_of_team(int rows) {
    return std::int64_t{rows / N} * step_words * (systems / word_stride);
  }

  Problem<T> problem;
  T* workspace;
  std::int64_t teams;
  Status* statuses;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    using Group = typename TeamType::Group;
    const Batch& batch = problem.batch;
    team.each_group([&](const Group& lanes) {
      T* formulas = workspace + (team.index() * words_of_team(problem.stairs.rows)) +
                    (std::int64_t{lanes.rank() / word_stride} * steps() * step_words) +
                    (lanes.rank() % word_stride);
      T* ring = team.scratch().template take<T>(0) + (lanes.rank() * width);
      SPIKELET_NO_UNROLL
      for (std::int64_t first = team.index() * systems; first < batch.systems();
           first += teams * systems) {
        const bool is_active = first + lanes.rank() < batch.systems();
        const std::int64_t system = is_active ? first + lanes.rank() : batch.systems() - 1;
        Line<Group> line{*this, lanes, system % batch.inner, system / batch.inner, formulas, ring};
        line.go_down();
        line.go_up(is_active && !line.matrix[0].may_have_scaled_columns());
        if (!is_active) continue;
        lanes.single([&] {
          statuses[batch.number(system)] =
              quick_status(line.matrix[0], line.side[0], problem.checks_condition);
        });
      }
    });
  }

 private:
  static constexpr int is_open = -1;

  KOKKOS_FORCEINLINE_FUNCTION int steps() const { return problem.structure.block_rows; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int column_at(int j) {
    return (j < N ? j * (j - 1) / 2 : triangle + ((j - N) * N)) * word_stride;
  }

  /// A pivot row stays where it is until its step ends.
  struct Row {
    T at[columns + 1];  ///< the right-hand side is last
    T inverse;
    int pivots_for;  ///< a column of the step, or `is_open`
  };

  template <class Group>
  struct Line {
    const BlockLine& task;
    const Group& lanes;
    std::int64_t inner;
    std::int64_t outer;
    T* formulas;
    T* ring;
    PerLane<Group, MatrixFindings<T>> matrix{};
    PerLane<Group, SideFindings<T>> side{};

    template <class Item>
    KOKKOS_FORCEINLINE_FUNCTION Item* start_of(const Array<Item>& array, int k, int i) const {
      return array.data + (inner * array.inner) + (outer * array.outer) + (k * array.row) +
             (i * array.i);
    }
    KOKKOS_FORCEINLINE_FUNCTION bool has_block(int k) const { return k >= 0 && k < task.steps(); }

    /// Row i of block `d` in block row k.
    KOKKOS_FORCEINLINE_FUNCTION const T* block_row(int d, int k, int i) const {
      return start_of(task.problem.matrix[d], task.problem.transposed ? k + d - 1 : k, i);
    }

    KOKKOS_FORCEINLINE_FUNCTION T* in_ring(int k, int lane) const {
      return ring + (static_cast<unsigned>(k) % ring_steps * (columns + 1) * Threads) + lane;
    }
    /// The last formulas stay in the ring.
    KOKKOS_FORCEINLINE_FUNCTION bool is_kept(int k) const { return k + ring_steps >= task.steps(); }

    /// Runs `use(k, rows)` for `count` steps, from the top if `down`. `fetch(k, lane, words)`
    /// starts the copies of a lane's row. What it leaves out is as it was.
    template <bool down, class Fetch, class Use>
    KOKKOS_FORCEINLINE_FUNCTION void stream(int count, const Fetch& fetch, const Use& use) const {
      const auto step = [&](int i) { return down ? i : count - 1 - i; };
      const auto start_round = [&](int first) {
        SPIKELET_UNROLL
        for (int k = 0; k < round_steps; ++k) {
          const int i = first + k;
          lanes.each([&](int lane) {
            if (lane < N && i < task.steps()) fetch(step(i), lane, in_ring(step(i), lane));
          });
        }
        end_copy_round();
      };
      SPIKELET_NO_UNROLL
      for (int first = 0; first < ring_steps; first += round_steps) start_round(first);
      SPIKELET_NO_UNROLL
      for (int i = 0; i < count; ++i) {
        if (i % round_steps == 0) finish_copy_rounds<Rounds - 1>();
        auto rows = lanes.map([&](int lane) {
          Row row{{}, 0, is_open};
          SPIKELET_UNROLL
          for (int j = 0; j <= columns; ++j) row.at[j] = in_ring(step(i), lane)[j * Threads];
          return row;
        });
        if ((i + 1) % round_steps == 0) start_round(i + 1 + ring_steps - round_steps);
        use(step(i), rows);
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void clear_missing(int k, Row& row) const {
      SPIKELET_UNROLL
      for (int j = 0; j <= columns; ++j) {
        if (!has_block(k) || (j < columns && !has_block(k + (j / N) - 1))) row.at[j] = 0;
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void scale(Row& row, int lane) {
      T size = magnitude(row.at[0]);
      T sum = row.at[0];
      SPIKELET_UNROLL
      for (int j = 1; j < columns; ++j) {
        size += magnitude(row.at[j]);
        sum += row.at[j];
      }
      matrix[lane].note_row(size, sum);
      side[lane].note_b(row.at[columns], size);
      SPIKELET_UNROLL
      for (T& word : row.at) word *= scale_for(size);
    }

    /// Block row k comes in to eliminate block column k - 1. The last to come is all zeros.
    KOKKOS_FORCEINLINE_FUNCTION void go_down() {
      struct Starts {
        const T* of[4];
      };
      auto starts = lanes.map([&](int lane) {
        return Starts{{block_row(0, 0, lane), block_row(1, 0, lane), block_row(2, 0, lane),
                       start_of(task.problem.b, 0, lane)}};
      });
      const auto fetch = [&](int k, int lane, T* words) {
        SPIKELET_UNROLL
        for (int d = 0; d < 3; ++d) {
          const T* entry = starts[lane].of[d];
          starts[lane].of[d] += task.problem.matrix[d].row;
          if (d != 1 && !has_block(k + d - 1)) continue;
          SPIKELET_UNROLL
          for (int j = 0; j < N; ++j, entry += task.problem.matrix[d].j) {
            start_copy<CacheFill::line>(words + (((d * N) + j) * Threads), entry);
          }
        }
        start_copy<CacheFill::line>(words + (columns * Threads), starts[lane].of[3]);
        starts[lane].of[3] += task.problem.b.row;
      };
      PerLane<Group, Row> carried{};
      stream<true>(task.steps() + 1, fetch, [&](int k, PerLane<Group, Row>& newer) {
        lanes.each([&](int lane) {
          if (k == 0 || k + 1 >= task.steps()) clear_missing(k, newer[lane]);
          if (lane < N && k < task.steps()) scale(newer[lane], lane);
        });
        if (k > 0) {
          SPIKELET_UNROLL
          for (int r = 0; r < N; ++r) eliminate(r, carried, newer);
          even_out(carried, newer);
          lanes.barrier();
        }
        lanes.each([&](int lane) { end_step(k - 1, lane, carried[lane], newer[lane]); });
        lanes.barrier();
      });
      join_lanes<Group, MatrixFindings<T>>(lanes, matrix);
      join_lanes<Group, SideFindings<T>>(lanes, side);
    }

    KOKKOS_FORCEINLINE_FUNCTION void eliminate(int r, PerLane<Group, Row>& carried,
                                               PerLane<Group, Row>& newer) {
      const int seat = seat_in_key(lanes.max(lanes.map([&](int lane) {
        const auto key = [&](const Row& row, int number) {
          return lane < N && row.pivots_for == is_open ? pivot_key(row.at[r], number) : 0U;
        };
        return larger(key(carried[lane], lane), key(newer[lane], width + lane));
      })));
      const auto pivot_entry = [&](int j) {
        const auto own = lanes.map(
            [&](int lane) { return select(seat < width, carried[lane].at[j], newer[lane].at[j]); });
        return lanes.broadcast(own, seat & (width - 1));
      };
      const T pivot = pivot_entry(r);
      const T inverse = unguarded_reciprocal(pivot);
      const auto multiplier = [&](Row& row, int number) {
        if (number == seat) {
          row.pivots_for = r;
          row.inverse = inverse;
        }
        return row.pivots_for == is_open ? row.at[r] * inverse : T(0);
      };
      const auto of_carried = lanes.map([&](int lane) { return multiplier(carried[lane], lane); });
      const auto of_newer =
          lanes.map([&](int lane) { return multiplier(newer[lane], width + lane); });
      lanes.each([&](int lane) { matrix[lane].note_pivot(pivot); });
      SPIKELET_UNROLL
      for (int j = 1; j <= columns; ++j) {
        if (j <= r) continue;
        const T entry = pivot_entry(j);
        lanes.each([&](int lane) {
          carried[lane].at[j] -= of_carried[lane] * entry;
          newer[lane].at[j] -= of_newer[lane] * entry;
        });
      }
    }

    /// Lanes with two pivot rows trade one with the lanes that have none.
    KOKKOS_FORCEINLINE_FUNCTION void even_out(const PerLane<Group, Row>& carried,
                                              PerLane<Group, Row>& newer) const {
      const auto open_rows = lanes.map([&](int lane) {
        if (lane >= N) return 1;
        return int{carried[lane].pivots_for == is_open} + int{newer[lane].pivots_for == is_open};
      });
      const auto lanes_with = [&](int count) {
        return static_cast<unsigned>(
            lanes.ballot(lanes.map([&](int lane) { return open_rows[lane] == count; })));
      };
      const unsigned none = lanes_with(0);
      const unsigned both = lanes_with(2);
      newer = lanes.gather(newer, [&](int lane) {
        unsigned peers = (open_rows[lane] == 0 ? none : both) & ((1U << lane) - 1);
        unsigned partners = open_rows[lane] == 0 ? both : none;
        SPIKELET_UNROLL
        for (int k = 1; k < N / 2; ++k) {
          if (peers != 0) partners &= partners - 1;
          peers &= peers - 1;
        }
        return open_rows[lane] == 1 ? lane : wave::lowest_bit(partners);
      });
    }

    /// Stores the lane's pivot row, and carries its other row on.
    KOKKOS_FORCEINLINE_FUNCTION void end_step(int k, int lane, Row& carried, const Row& newer) {
      const bool stays = k >= 0 && carried.pivots_for == is_open;
      if (k >= 0 && lane < N) {
        const int r = stays ? newer.pivots_for : carried.pivots_for;
        const T inverse = stays ? newer.inverse : carried.inverse;
        T formula[columns + 1];
        unsigned largest = 0;
        SPIKELET_UNROLL
        for (int j = 1; j <= columns; ++j) {
          const T entry = select(stays, newer.at[j], carried.at[j]);
          if (j < columns) largest = larger(largest, leading_bits(entry));
          formula[j] = entry * inverse;
        }
        if (is_kept(k)) {
          SPIKELET_UNROLL
          for (int j = 1; j <= columns; ++j) in_ring(k, r)[j * Threads] = formula[j];
        } else {
          T* to = formulas + (std::int64_t{k} * step_words) + (r * word_stride);
          SPIKELET_UNROLL
          for (int j = 1; j <= columns; ++j) {
            if (j >= N || j > r) to[column_at(j)] = formula[j];
          }
        }
        matrix[lane].note_entry_of_u(with_leading_bits<T>(largest));
      }
      SPIKELET_UNROLL
      for (int j = 0; j < columns; ++j) {
        carried.at[j] = j < 2 * N ? select(stays, carried.at[j + N], newer.at[j + N]) : T(0);
      }
      carried.at[columns] = select(stays, carried.at[columns], newer.at[columns]);
      carried.pivots_for = is_open;
      if (k % doubling_steps != doubling_steps - 1) return;
      SPIKELET_UNROLL
      for (T& word : carried.at) word *= 2;
    }

    KOKKOS_FORCEINLINE_FUNCTION void go_up(bool writes) {
      const auto fetch = [&](int k, int lane, T* words) {
        if (is_kept(k)) return;
        const T* from = formulas + (std::int64_t{k} * step_words) + (lane * word_stride);
        SPIKELET_UNROLL
        for (int j = 1; j <= columns; ++j) {
          if (j >= N || j > lane)
            start_copy<CacheFill::line>(words + (j * Threads), from + column_at(j));
        }
      };
      T x[columns] = {};
      stream<false>(task.steps(), fetch, [&](int k, const PerLane<Group, Row>& formula) {
        auto own = lanes.map([&](int lane) { return formula[lane].at[columns]; });
        SPIKELET_UNROLL
        for (int j = columns - 1; j >= 0; --j) {
          x[j] = j < N ? lanes.broadcast(own, j) : x[j - N];
          lanes.each([&](int lane) {
            if (j >= N || j > lane) own[lane] -= formula[lane].at[j] * x[j];
          });
        }
        lanes.each([&](int lane) {
          if (!writes || lane >= N) return;
          *start_of(task.problem.x, k, lane) = own[lane];
          SideFindings<T>& found = side[lane];
          found.bad_solution |= !is_finite(own[lane]);
          if (found.is_suspect(own[lane]) && !found.is_noise && task.problem.checks_condition) {
            found.test(own[lane], column_size(k, lane));
          }
        });
      });
      join_lanes<Group, SideFindings<T>>(lanes, side);
      lanes.barrier();
    }

    KOKKOS_FORCEINLINE_FUNCTION T column_size(int k, int j) const {
      T size = 0;
      SPIKELET_UNROLL
      for (int d = 0; d < 3; ++d) {
        if (!has_block(k + 1 - d)) continue;
        const Array<const T>& array = task.problem.matrix[d];
        const T* entry = block_row(d, k + 1 - d, 0) + (j * array.j);
        SPIKELET_UNROLL
        for (int i = 0; i < N; ++i, entry += array.i) size += magnitude(*entry);
      }
      return size;
    }
  };
};

}  // namespace spikelet::detail::banded
