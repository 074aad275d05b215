// The kernel that reads the matrix: it solves, or it keeps the factors.
#pragma once

#include <spikelet/detail/banded/kernels/front.hpp>
#include <spikelet/detail/banded/kernels/survey.hpp>

#include <cstdint>

namespace spikelet::detail::banded {

template <class Class>
struct EliminationTask {
  using V = typename Class::Value;

  Problem<ElementOf<V>> problem;
  Tiling tiling;
  /// The factors of each group of the batch, or the formulas of each group that runs.
  Words<V> words;
  bool keeps_factors;
  bool follows_quick;  ///< it takes only the systems that are left to it
  std::int64_t teams;
  Status* statuses;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const;
};

/// One team's work on one system group.
template <class Class, class TeamType>
class Elimination {
  using V = typename Class::Value;
  using Real = RealOf<V>;
  using Element = ElementOf<Real>;
  using Group = typename TeamType::Group;
  static constexpr int width = Class::width;

 public:
  using Fronts = PerGroup<TeamType, Front<Class, Group>>;

  KOKKOS_FORCEINLINE_FUNCTION Elimination(const EliminationTask<Class>& task, const TeamType& team,
                                          std::int64_t system_group)
      : task_(task),
        stairs_(task.problem.stairs),
        tiling_(task.tiling),
        stage_(team, task.problem, task.tiling, system_group,
               task.follows_quick ? task.statuses : nullptr) {
    const std::int64_t first = (task.keeps_factors ? system_group : team.index()) * Class::groups;
    stage_.each_group([&](const Group& lanes) {
      state_[lanes].words = task.words.from_group(first + stage_.rank_or_last(lanes));
      state_[lanes].cap = Real(+largest_finite<Element>);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(Fronts& fronts) {
    if (!stage_.has_work()) return;
    SPIKELET_NO_UNROLL
    for (bool is_first = true;; is_first = false) {
      go_down(fronts);
      if (!is_first || !finds_scaled_columns()) break;
    }
    if (!task_.keeps_factors) go_up();
    stage_.each_group([&](const Group& lanes) { report(lanes); });
  }

 private:
  struct State {
    Words<V> words;
    Real cap;  ///< no row is scaled by more
    PerLane<Group, MatrixFindings<V>> matrix;
    PerLane<Group, SideFindings<V>> side;
  };

  KOKKOS_FORCEINLINE_FUNCTION void go_down(Fronts& fronts) {
    const int words = Class::words(stairs_);
    const int total = stairs_.rows + stairs_.carried;
    const auto rows_of = [&](int tile) {
      return smaller(tiling_.rows, total - (tile * tiling_.rows));
    };
    stage_.each_group([&](const Group& lanes) {
      fronts[lanes].start(lanes, stairs_);
      lanes.each([&](int lane) {
        state_[lanes].matrix[lane] = MatrixFindings<V>();
        state_[lanes].side[lane] = SideFindings<V>();
      });
    });
    stage_.each_tile(
        divide_up(total, tiling_.rows),
        [&](int tile, V* buffer) {
          stage_.start_rows(tile * tiling_.rows, rows_of(tile), /*lagged=*/false, buffer);
        },
        [&](int tile, V* buffer) {
          stage_.each_group([&](const Group& lanes) {
            const int first = tile * tiling_.rows;
            V* rows = buffer + (lanes.rank() * tiling_.pitch);
            scale_rows(lanes, smaller(tiling_.rows, stairs_.rows - first), rows);
            int step = (first - stairs_.carried) / stairs_.step;
            std::int64_t at = std::int64_t{step} * stairs_.formula_words_of_step();
            SPIKELET_NO_UNROLL
            for (int row = 0; row < rows_of(tile); row += stairs_.step, ++step) {
              fronts[lanes].enter(lanes, stairs_, rows + (row * words));
              if (step > 0 && step % doubling_steps == 0) fronts[lanes].double_rows(lanes, stairs_);
              SPIKELET_NO_UNROLL
              for (int r = 0; r < stairs_.step; ++r) {
                const int column = first + row + r - stairs_.carried;
                fronts[lanes].eliminate(lanes, stairs_, r, rows + ((row + r) * words),
                                        [&](int lane, const auto& pivot) {
                                          record(lanes, lane, pivot, column, r, at);
                                        });
                at += stairs_.columns - r;
              }
            }
          });
        });
    stage_.each_group([&](const Group& lanes) {
      join_lanes<Group, MatrixFindings<V>>(lanes, state_[lanes].matrix);
      join_lanes<Group, SideFindings<V>>(lanes, state_[lanes].side);
    });
  }

  /// By powers of two, which round nothing.
  KOKKOS_FORCEINLINE_FUNCTION void scale_rows(const Group& lanes, int count, V* rows) {
    State& state = state_[lanes];
    const int words = Class::words(stairs_);
    lanes.each([&](int lane) {
      SPIKELET_NO_UNROLL
      for (int r = lane; r < count; r += width) {
        V row[Class::most_words];
        read_row<Class>(stairs_, rows + (r * words), row);
        Real size(0);
        V sum(0);
        SPIKELET_UNROLL
        for (int j = 0; j < words - 1; ++j) {
          size += magnitude(row[j]);
          sum += row[j];
        }
        if (task_.problem.conjugated) row[words - 1] = conjugate(row[words - 1]);
        state.matrix[lane].note_row(size, sum);
        state.side[lane].note_b(row[words - 1], size);
        const Real scale = smaller(scale_for(size), state.cap);
        write_row<Class>(stairs_, rows + (r * words), [&](int j) { return row[j] * scale; });
      }
    });
    lanes.barrier();
  }

  /// Each lane writes its part of a formula, which starts at the word `at`, or of a row of factors.
  template <class Pivot>
  KOKKOS_FORCEINLINE_FUNCTION void record(const Group& lanes, int lane, const Pivot& pivot,
                                          int column, int r, std::int64_t at) {
    if (column < 0 || !stage_.is_active(lanes)) return;
    State& state = state_[lanes];
    MatrixFindings<V>& found = state.matrix[lane];
    const bool keeps = task_.keeps_factors;
    const int side = Class::words(stairs_) - 1;
    const int length = stairs_.columns - (keeps ? 0 : r);
    const int stride = state.words.word_stride;
    V* to = &state.words[(keeps ? stairs_.factor_row_at(column) : at) + lane];
    SPIKELET_UNROLL
    for (int i = 0; i < divide_up(side, +width); ++i) {
      const int j = lane + (i * width);
      if (j >= length) continue;
      V entry = pivot.row[j];
      found.note_entry_of_u(entry);
      if (j == 0) {
        found.note_pivot(entry);
        entry = pivot.row[side];
      }
      to[i * width * stride] = entry * pivot.inverse;
    }
    if (!keeps) return;
    if (lane == 0) *to = V(pivot.seat);
    SPIKELET_UNROLL
    for (int s = 0; s < Class::seats(stairs_); ++s) {
      const int seat = (s * width) + lane;
      if (seat >= stairs_.front_rows()) continue;
      to[(stairs_.multipliers_at() + (s * width)) * stride] =
          select(pivot.seat == NumberOf<V>(seat), pivot.inverse, pivot.multipliers[s]);
    }
  }

  /// Scaled rows are the right ones to pivot on, unless it is the columns that have scales of their
  /// own. The product of either's sizes bounds the determinant, and the closer bound tells which.
  /// For scaled columns, a cap gives all rows one scale. Kept factors get their sizes here too.
  KOKKOS_FORCEINLINE_FUNCTION bool finds_scaled_columns() {
    const bool keeps = task_.keeps_factors;
    bool asks = keeps;
    stage_.each_group([&](const Group& lanes) {
      asks = asks || any_of(state_[lanes].matrix[0].may_have_scaled_columns());
    });
    if (!stage_.team().barrier_any(asks)) return false;

    struct Logarithms {
      std::int64_t of[pack_size<V>];
    };
    PerGroup<TeamType, PerLane<Group, Logarithms>> excess{};
    const auto note = [&](const Group& lanes, int lane, int sign, std::int64_t at,
                          const Real& size) {
      for (int slot = 0; slot < pack_size<V>; ++slot) {
        excess[lanes][lane].of[slot] += sign * std::int64_t{leading_bits(element(size, slot))};
      }
      if (keeps && stage_.is_active(lanes)) state_[lanes].words[at] = V(size);
    };
    survey(
        stage_, 0, stairs_.rows,
        [&](const Group& lanes, int row, const Real& size) {
          note(lanes, 0, 1, stairs_.factor_row_at(row) + stairs_.row_size_at(), size);
        },
        [&](const Group& lanes, int lane, int column, const Real& size, const V&) {
          note(lanes, lane, -1, stairs_.factor_row_at(column) + stairs_.column_size_at(), size);
        });

    bool finds = false;
    stage_.each_group([&](const Group& lanes) {
      const MatrixFindings<V>& found = state_[lanes].matrix[0];
      for (int slot = 0; slot < pack_size<V>; ++slot) {
        const std::int64_t total =
            lanes.sum(lanes.map([&](int lane) { return excess[lanes][lane].of[slot]; }));
        if (total <= 0 || !element(found.may_have_scaled_columns(), slot)) continue;
        set_element(state_[lanes].cap, slot, scale_for(element(found.largest_row, slot)));
        finds = true;
      }
    });
    return stage_.team().barrier_any(finds);
  }

  /// The buffer holds the formulas of a tile as the workspace does, and then its unknowns.
  KOKKOS_FORCEINLINE_FUNCTION void go_up() {
    constexpr int word_stride = Class::word_stride;
    const int tiles = divide_up(stairs_.rows, tiling_.rows);
    const int tile_words = tiling_.rows / stairs_.step * stairs_.formula_words_of_step();
    const int x_pitch = tiling_.rows | 1;
    const auto first_of = [&](int tile) { return (tiles - 1 - tile) * tiling_.rows; };
    const auto rows_of = [&](int tile) {
      return smaller(tiling_.rows, stairs_.rows - first_of(tile));
    };
    const auto words_of = [&](int tile) {
      return tile > 0 ? tile_words : rows_of(0) / stairs_.step * stairs_.formula_words_of_step();
    };
    const auto formulas_in = [&](V* buffer, const Group& lanes) {
      return buffer + (lanes.rank() / word_stride * word_stride * tile_words) +
             (lanes.rank() % word_stride);
    };

    PerGroup<TeamType, Window<Class, Group, V>> unknowns;
    stage_.each_group([&](const Group& lanes) { unknowns[lanes].clear(lanes, stairs_); });
    int suspects_begin = 0;
    int suspects_end = 0;
    stage_.each_tile(
        tiles,
        [&](int tile, V* buffer) {
          stage_.each_group([&](const Group& lanes) {
            const Words<V>& words = state_[lanes].words;
            const V* from = &words[std::int64_t{tiles - 1 - tile} * tile_words];
            V* to = formulas_in(buffer, lanes);
            const int count = words_of(tile);
            lanes.each([&](int lane) {
              SPIKELET_UNROLL_BY_FOUR
              for (int j = lane; j < count; j += width) {
                start_copy<CacheFill::line>(to + (j * word_stride), from + (j * words.word_stride));
              }
            });
          });
        },
        [&](int tile, V* buffer) {
          V* all_x = buffer + (Class::groups * tile_words);
          bool suspects = false;
          stage_.each_group([&](const Group& lanes) {
            const V* end = formulas_in(buffer, lanes) + (words_of(tile) * word_stride);
            suspects |= substitute(lanes, unknowns[lanes], first_of(tile), rows_of(tile), end,
                                   all_x + (lanes.rank() * x_pitch));
          });
          if (stage_.team().barrier_any(suspects)) {
            suspects_begin = first_of(tile);
            suspects_end = larger(suspects_end, first_of(tile) + rows_of(tile));
          }
          stage_.write_x(first_of(tile), rows_of(tile), all_x, x_pitch);
        });
    if (task_.problem.checks_condition && suspects_end > 0) test(suspects_begin, suspects_end);
  }

  /// From the formulas that end at `formula`. Returns whether any unknown is suspect.
  KOKKOS_FORCEINLINE_FUNCTION bool substitute(const Group& lanes, Window<Class, Group, V>& unknowns,
                                              int first, int count, const V* formula, V* x) {
    SideFindings<V>& found = state_[lanes].side[0];
    MaskOf<V> suspects = false;
    const int shortest = stairs_.columns - stairs_.step + 1;
    int length = shortest;
    SPIKELET_NO_UNROLL
    for (int row = count - 1; row >= 0; --row) {
      formula -= length * Class::word_stride;
      const V value = unknowns.substitute(lanes, stairs_, first + row, *formula, length - 1,
                                          [&](int j) { return formula[j * Class::word_stride]; });
      found.bad_solution = found.bad_solution || !is_finite(value);
      suspects = suspects || found.is_suspect(value);
      lanes.single([&] { x[row] = task_.problem.conjugated ? conjugate(value) : value; });
      length = length == stairs_.columns ? shortest : length + 1;
    }
    return any_of(suspects);
  }

  KOKKOS_FORCEINLINE_FUNCTION void test(int begin, int end) {
    stage_.read_x_for_b();
    survey(
        stage_, begin, end, [](const Group&, int, const Real&) {},
        [&](const Group& lanes, int lane, int, const Real& size, const V& x) {
          state_[lanes].side[lane].test(x, size);
        });
    stage_.each_group(
        [&](const Group& lanes) { join_lanes<Group, SideFindings<V>>(lanes, state_[lanes].side); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void report(const Group& lanes) const {
    const State& state = state_[lanes];
    stage_.each_system(lanes, [&](int slot, std::int64_t number) {
      if (task_.keeps_factors) state.words[stairs_.cap_at()] = V(state.cap);
      task_.statuses[number] =
          state.side[0].status(slot, state.matrix[0].status(slot, task_.problem.checks_condition));
    });
  }

  const EliminationTask<Class>& task_;
  const Staircase& stairs_;
  const Tiling& tiling_;
  Stage<Class, TeamType> stage_;
  PerGroup<TeamType, State> state_;
};

template <class Class>
template <class TeamType>
KOKKOS_FORCEINLINE_FUNCTION void EliminationTask<Class>::operator()(const TeamType& team) const {
  typename Elimination<Class, TeamType>::Fronts fronts;
  const std::int64_t system_groups = divide_up(problem.batch.systems(), Class::systems);
  const std::int64_t own = divide_up(system_groups, teams);
  SPIKELET_NO_UNROLL
  for (std::int64_t system_group = team.index() * own;
       system_group < smaller((team.index() + 1) * own, system_groups); ++system_group) {
    Elimination<Class, TeamType>(*this, team, system_group).run(fronts);
  }
}

}  // namespace spikelet::detail::banded
