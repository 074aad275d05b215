// A pentadiagonal system to each thread. Rows stream through a ring of tiles in scratch memory, and
// their formulas take their place. Only those that the ring cannot keep go to the workspace.
#pragma once

#include <spikelet/detail/banded/quick/outcome.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spikelet::detail::banded {

/// A team of `Threads` has `Tiles` tiles of `Rows` rows.
template <class T, int Threads, int Rows, int Tiles>
struct Pentadiagonal {
  using Shape = TeamShape<1, Threads>;
  static constexpr int systems = Threads;
  static constexpr int diagonals = 5;
  /// A tile is (row, word, system). A row has the diagonals, or a formula, and then b or x.
  static constexpr int word_pitch = Threads + 1;
  static constexpr int row_pitch = (diagonals + 1) * word_pitch;
  static constexpr int tile_words = Rows * row_pitch;

  /// Short systems leave room for more teams.
  static std::size_t scratch_bytes(int rows) {
    return Scratch::bytes<T>(std::min(rows, Tiles * Rows) * row_pitch);
  }

  static bool takes(const Structure& structure) {
    return structure.block_size == 1 && structure.lower == 2 && structure.upper == 2 &&
           structure.block_rows >= 2;
  }
  static bool reads(const Problem<T>& problem) { return 2 * problem.batch.run >= Threads; }
  /// A transposed row runs across the rows of A, from two before its own: see `start_of`.
  static Problem<T> arranged(Problem<T> problem) {
    if (!problem.transposed) return problem;
    Array<const T>& bands = problem.matrix[0];
    bands.data += (diagonals - 1) * bands.j;
    bands.j = bands.row - bands.j;
    return problem;
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t words_of_team(int rows) {
    const int tiles = divide_up(rows, Rows);
    return std::int64_t{tiles > Tiles ? tiles - Tiles : 0} * Rows * diagonals * Threads;
  }

  Problem<T> problem;
  T* workspace;
  std::int64_t teams;
  Status* statuses;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const std::int64_t run = problem.batch.run;
    const std::int64_t groups_of_run = divide_up(run, Threads);
    SPIKELET_NO_UNROLL
    for (std::int64_t system_group = team.index();
         system_group < problem.batch.systems() / run * groups_of_run; system_group += teams) {
      const std::int64_t outer = system_group / groups_of_run;
      const std::int64_t inner = (system_group - (outer * groups_of_run)) * Threads;
      const SystemGroup<TeamType> work{
          *this, team, inner, outer, static_cast<int>(smaller<std::int64_t>(run - inner, Threads))};
      PerGroup<TeamType, Line> lines;
      work.go_down(lines);
      work.go_up(lines);
    }
  }

 private:
  /// From the column to eliminate on; the last word is the right-hand side.
  struct Row {
    T at[diagonals + 1];
  };

  struct Line {
    /// They start by setting x[-2] and x[-1] to zero.
    Row carried[2] = {{{1, 0, 0, 0, 0, 0}}, {{0, 1, 0, 0, 0, 0}}};
    T x[diagonals - 1] = {};
    MatrixFindings<T> matrix;
    SideFindings<T> side;

    KOKKOS_FORCEINLINE_FUNCTION Row scaled(Row row) {
      T size = magnitude(row.at[0]);
      T sum = row.at[0];
      SPIKELET_UNROLL
      for (int j = 1; j < diagonals; ++j) {
        size += magnitude(row.at[j]);
        sum += row.at[j];
      }
      matrix.note_row(size, sum);
      side.note_b(row.at[diagonals], size);
      SPIKELET_UNROLL
      for (T& word : row.at) word *= scale_for(size);
      return row;
    }

    /// Takes row k, and gives the formula for x[k-2] in the words after the first. U needs no
    /// watching: with these bandwidths, its entries grow by 14 at most.
    KOKKOS_FORCEINLINE_FUNCTION Row enter(const Row& row) {
      Row pivot = carried[0];
      Row others[] = {carried[1], row};
      SPIKELET_UNROLL
      for (Row& other : others) {
        const bool is_larger = magnitude(pivot.at[0]) < magnitude(other.at[0]);
        SPIKELET_UNROLL
        for (int j = 0; j <= diagonals; ++j) {
          const T kept = pivot.at[j];
          pivot.at[j] = is_larger ? other.at[j] : kept;
          other.at[j] = is_larger ? kept : other.at[j];
        }
      }
      matrix.note_pivot(pivot.at[0]);
      const T inverse = unguarded_reciprocal(pivot.at[0]);
      SPIKELET_UNROLL
      for (int j = 1; j <= diagonals; ++j) {
        pivot.at[j] *= inverse;
        SPIKELET_UNROLL
        for (int i = 0; i < 2; ++i) {
          carried[i].at[j < diagonals ? j - 1 : j] =
              others[i].at[j] - (others[i].at[0] * pivot.at[j]);
        }
      }
      carried[0].at[diagonals - 1] = carried[1].at[diagonals - 1] = 0;
      return pivot;
    }

    KOKKOS_FORCEINLINE_FUNCTION void double_rows() {
      SPIKELET_UNROLL
      for (int j = 0; j <= diagonals; ++j) {
        carried[0].at[j] *= 2;
        carried[1].at[j] *= 2;
      }
    }

    /// Takes what `enter` gave for row k, and returns x[k].
    KOKKOS_FORCEINLINE_FUNCTION T leave(const Row& formula) {
      T value = formula.at[diagonals];
      SPIKELET_UNROLL
      for (int j = diagonals - 1; j > 0; --j) {
        value -= formula.at[j] * x[j - 1];
        x[j - 1] = j > 1 ? x[j - 2] : value;
      }
      return x[2];
    }
  };

  /// A team's systems, which are evenly spaced in all arrays.
  template <class TeamType>
  struct SystemGroup {
    using Group = typename TeamType::Group;

    const Pentadiagonal& task;
    const TeamType& team;
    std::int64_t inner;
    std::int64_t outer;
    int count;

    KOKKOS_FORCEINLINE_FUNCTION int rows() const { return task.problem.stairs.rows; }
    KOKKOS_FORCEINLINE_FUNCTION int tiles() const { return divide_up(rows(), Rows); }
    KOKKOS_FORCEINLINE_FUNCTION int rows_of(int tile) const {
      return smaller(Rows, rows() - (tile * Rows));
    }
    KOKKOS_FORCEINLINE_FUNCTION T* buffer(int tile) const {
      return team.scratch().template take<T>(0) +
             (static_cast<unsigned>(tile) % Tiles * tile_words);
    }
    KOKKOS_FORCEINLINE_FUNCTION T* spilled(int tile, int thread) const {
      return task.workspace + (team.index() * words_of_team(rows())) +
             (std::int64_t{tile} * Rows * diagonals * Threads) + thread;
    }
    template <class Item>
    KOKKOS_FORCEINLINE_FUNCTION Item* origin(const Array<Item>& array) const {
      return array.data + (inner * array.inner) + (outer * array.outer);
    }

    /// Where a row starts among the first system's entries.
    template <int Words, class Item>
    KOKKOS_FORCEINLINE_FUNCTION std::int64_t start_of(const Array<Item>& array, int row) const {
      return (row - (Words > 1 && task.problem.transposed ? 2 : 0)) * array.row;
    }
    template <int Words>
    KOKKOS_FORCEINLINE_FUNCTION bool is_corner(int row, int j) const {
      return Words > 1 && static_cast<unsigned>(row + j - 2) >= static_cast<unsigned>(rows());
    }

    /// Runs `move(word, address)` for this thread's part of a tile of an array with `Words`
    /// words a row. Neighbouring threads take neighbours in memory.
    template <int Words, class Item, class Move>
    KOKKOS_FORCEINLINE_FUNCTION void spread(const Array<Item>& array, int tile, int thread,
                                            const Move& move) const {
      T* words = buffer(tile) + (Words == 1 ? diagonals * word_pitch : 0);
      Item* start = origin(array) + start_of<Words>(array, tile * Rows);
      const int height = rows_of(tile);
      if (array.inner < array.row) {
        if (thread >= count) return;
        start += thread * array.inner;
        SPIKELET_UNROLL
        for (int row = 0; row < Rows; ++row, start += array.row) {
          if (row >= height) break;
          SPIKELET_UNROLL
          for (int j = 0; j < Words; ++j) {
            if (is_corner<Words>((tile * Rows) + row, j)) continue;
            move(words[(row * row_pitch) + (j * word_pitch) + thread], start + (j * array.j));
          }
        }
        return;
      }
      const int first = thread / Rows * Rows;
      const bool has_whole_rows = Words > 1 && Kokkos::abs(array.j) < array.row;
      SPIKELET_UNROLL
      for (int k = 0; k < Words; ++k) {
        const int entry = (k * Rows) + (thread % Rows);
        const int row = has_whole_rows ? entry / Words : thread % Rows;
        const int j = has_whole_rows ? entry % Words : k;
        Item* address = start + (first * array.inner) + (row * array.row) + (j * array.j);
        T* word = words + (row * row_pitch) + (j * word_pitch) + first;
        const int systems =
            row < height && !is_corner<Words>((tile * Rows) + row, j) ? count - first : 0;
        SPIKELET_UNROLL
        for (int s = 0; s < Rows; ++s, address += array.inner) {
          if (s < systems) move(word[s], address);
        }
      }
    }

    /// Waits for the oldest tile that is on its way, and frees the one before it.
    KOKKOS_FORCEINLINE_FUNCTION void arrive() const {
      finish_copy_rounds<Tiles - 2>();
      team.barrier();
    }

    KOKKOS_FORCEINLINE_FUNCTION void go_down(PerGroup<TeamType, Line>& lines) const {
      const auto fetch = [](T& word, const T* address) {
        start_copy<CacheFill::line>(&word, address);
      };
      SPIKELET_NO_UNROLL
      for (int tile = 1 - Tiles; tile < tiles(); ++tile) {
        arrive();
        if (const int next = tile + Tiles - 1; next < tiles()) {
          team.each_thread([&](int thread) {
            spread<diagonals>(task.problem.matrix[0], next, thread, fetch);
            spread<1>(task.problem.b, next, thread, fetch);
          });
        }
        end_copy_round();
        if (tile < 0) continue;
        team.each_group([&](const Group& own) {
          if (own.rank() >= count) return;
          T* words = buffer(tile) + own.rank();
          clear_corners(tile, words);
          if (tile > 0 && tile * Rows % doubling_steps == 0) lines[own].double_rows();
          if (tile + Tiles < tiles()) {
            eliminate<diagonals * Threads, Threads>(lines[own], Rows, words,
                                                    spilled(tile, own.rank()));
          } else {
            eliminate<row_pitch, word_pitch>(lines[own], rows_of(tile), words, words);
          }
        });
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void clear_corners(int tile, T* words) const {
      if (tile > 0 && tile + 2 < tiles()) return;
      const auto clear = [&](int row, int j) {
        row -= tile * Rows;
        if (row >= 0 && row < Rows) words[(row * row_pitch) + (j * word_pitch)] = 0;
      };
      SPIKELET_UNROLL
      for (int k = 0; k < 3; ++k) {
        clear(k / 2, k % 2);
        clear(rows() - 1 - (k / 2), diagonals - 1 - (k % 2));
      }
    }

    template <int RowPitch, int WordPitch>
    KOKKOS_FORCEINLINE_FUNCTION static void eliminate(Line& line, int rows, const T* words,
                                                      T* formulas) {
      SPIKELET_UNROLL_BY_FOUR
      for (int r = 0; r < rows; ++r) {
        Row row;
        SPIKELET_UNROLL
        for (int j = 0; j <= diagonals; ++j) row.at[j] = words[(r * row_pitch) + (j * word_pitch)];
        const Row formula = line.enter(line.scaled(row));
        SPIKELET_UNROLL
        for (int j = 0; j < diagonals; ++j) {
          formulas[(r * RowPitch) + (j * WordPitch)] = formula.at[j + 1];
        }
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void go_up(PerGroup<TeamType, Line>& lines) const {
      bool leaves_any = false;
      team.each_group([&](const Group& own) {
        if (own.rank() >= count) return;
        Line& line = lines[own];
        const Row second_last = line.enter(Row{});
        line.leave(line.enter(Row{}));
        line.leave(second_last);
        leaves_any |= line.matrix.may_have_scaled_columns();
      });
      leaves_any = team.barrier_any(leaves_any);

      SPIKELET_NO_UNROLL
      for (int tile = tiles() - 1; tile >= 0; --tile) {
        arrive();
        if (const int next = tile + 1 - Tiles; next >= 0 && tile + 1 < tiles()) {
          team.each_thread([&](int thread) { fetch_formulas(next, thread); });
        }
        end_copy_round();
        team.each_group([&](const Group& own) {
          if (own.rank() < count) substitute(lines[own], tile, own.rank());
        });
        team.barrier();
        write_x(lines, tile, leaves_any);
      }
      team.each_group([&](const Group& own) {
        if (own.rank() >= count) return;
        Line& line = lines[own];
        // Each unknown enters the next formula, so the last is finite only if all are.
        line.side.bad_solution = !is_finite(line.x[0]);
        const Batch& batch = task.problem.batch;
        task.statuses[batch.number((outer * batch.run) + inner + own.rank())] =
            quick_status(line.matrix, line.side, task.problem.checks_condition);
      });
    }

    KOKKOS_FORCEINLINE_FUNCTION void fetch_formulas(int tile, int thread) const {
      if (thread >= count) return;
      const T* from = spilled(tile, thread);
      T* to = buffer(tile) + thread;
      SPIKELET_UNROLL
      for (int k = 0; k < Rows * diagonals; ++k) {
        start_copy<CacheFill::line>(to + (k / diagonals * row_pitch) + (k % diagonals * word_pitch),
                                    from + (k * Threads));
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void substitute(Line& line, int tile, int thread) const {
      T* words = buffer(tile) + thread;
      T* x = words + (diagonals * word_pitch);
      T largest = 0;
      SPIKELET_UNROLL_BY_FOUR
      for (int r = rows_of(tile) - 1; r >= 0; --r) {
        Row formula{};
        SPIKELET_UNROLL
        for (int j = 0; j < diagonals; ++j)
          formula.at[j + 1] = words[(r * row_pitch) + (j * word_pitch)];
        const T value = x[r * row_pitch] = line.leave(formula);
        largest = larger(largest, magnitude(value));
      }
      if (!task.problem.checks_condition || !line.side.is_suspect(largest)) return;
      SPIKELET_NO_UNROLL
      for (int r = 0; r < rows_of(tile) && !line.side.is_noise; ++r) {
        if (!line.side.is_suspect(x[r * row_pitch])) continue;
        line.side.test(x[r * row_pitch], column_size((tile * Rows) + r, thread));
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION T column_size(int column, int thread) const {
      const Array<const T>& bands = task.problem.matrix[0];
      T size = 0;
      SPIKELET_UNROLL
      for (int j = 0; j < diagonals; ++j) {
        const int row = column + 2 - j;
        if (row < 0 || row >= rows()) continue;
        size += magnitude(origin(
            bands)[(thread * bands.inner) + start_of<diagonals>(bands, row) + (j * bands.j)]);
      }
      return size;
    }

    /// If some systems are left, each thread writes its own.
    KOKKOS_FORCEINLINE_FUNCTION void write_x(const PerGroup<TeamType, Line>& lines, int tile,
                                             bool leaves_any) const {
      const Array<T>& x = task.problem.x;
      team.each_group([&](const Group& own) {
        const int thread = own.rank();
        if (!leaves_any) {
          spread<1>(x, tile, thread, [](const T& word, T* address) { *address = word; });
        } else if (thread < count && !lines[own].matrix.may_have_scaled_columns()) {
          SPIKELET_NO_UNROLL
          for (int r = 0; r < rows_of(tile); ++r) {
            origin(x)[(thread * x.inner) + (((tile * Rows) + r) * x.row)] =
                buffer(tile)[(r * row_pitch) + (diagonals * word_pitch) + thread];
          }
        }
      });
    }
  };
};

}  // namespace spikelet::detail::banded
