// The one decision about a solve: which algorithm runs, how its work is cut into teams, and what
// workspace it uses. Both the allocation and the launches follow it.
#pragma once

#include <spikelet/detail/tridiagonal/factored/column_grid.hpp>
#include <spikelet/detail/tridiagonal/spike/grid.hpp>
#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/stream/launch.hpp>
#include <spikelet/detail/tridiagonal/tuning.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// What the choice depends on, beside the shape. Set-up does not know `shared_matrix`,
/// `interleaved` and `edited`.
struct Traits {
  bool general = false;
  bool periodic = false;
  bool slab = false;
  bool shared_matrix = false;
  bool interleaved = false;
  bool edited = false;
  bool reproducible = false;  ///< needs `general`
  /// A smaller batch is cut as one of this many would be, so that it fits the same workspace.
  std::int64_t planned_systems = 0;
};

enum class Algorithm : std::uint8_t { none, sweep, single_launch, single_row, levels };

/// The step of the tuning table that takes the caller's rows in a solve by levels.
enum class RowStep : std::uint8_t {
  by_default,
  long_team,
  wide_team,
  shared_matrix,
  edited,
  general,
  wide_general,
  general_edited
};

struct Level {
  Grid grid;
  std::int64_t first_place = 0;

  /// A place holds one segment's interface, values and profile. The top level needs none.
  std::int64_t places() const {
    if (grid.segments == 1) return 0;
    return divide_up(grid.segments * grid.batch.systems(), place_phases) * place_phases;
  }
};

struct WorkspaceSize {
  std::int64_t places = 0;  ///< of all levels
  int segments = 0;         ///< of each system in a single launch
};

struct Choice {
  /// Enough for 2^48 rows, as each level has under a thirtieth of the cells of the one below.
  static constexpr int most_levels = 10;

  Algorithm algorithm = Algorithm::none;
  WorkspaceSize workspace;
  RowStep row_step = RowStep::by_default;
  int depth = 0;
  std::array<Level, most_levels> levels;  ///< from the caller's rows to the top; a sweep has one

  void add_level(const Grid& grid) {
    levels.at(depth) = {grid, workspace.places};
    workspace.places += levels[depth++].places();
  }
};

/// Calls `body` with the step that takes the caller's rows.
template <class Tuning, class Body>
void with_step(RowStep step, const Body& body) {
  switch (step) {
    case RowStep::by_default: return body(typename Tuning::Default{});
    case RowStep::long_team: return body(typename Tuning::LongTeam{});
    case RowStep::wide_team: return body(typename Tuning::WideTeam{});
    case RowStep::shared_matrix: return body(typename Tuning::SharedMatrix{});
    case RowStep::edited: return body(typename Tuning::Edited{});
    case RowStep::general_edited: return body(typename Tuning::GeneralEdited{});
    case RowStep::wide_general: return body(typename Tuning::WideGeneral{});
    case RowStep::general: return body(typename Tuning::General{});
  }
}

template <class Step>
std::int64_t count_cells(std::int64_t rows) {
  return divide_up(rows, Step::Leaf::cell_rows);
}

/// The systems that lie side by side in memory. A CPU's tiles do not heed a short inner axis.
template <class Tuning>
std::int64_t count_abreast(const Batch& batch, std::int64_t systems, Traits traits) {
  if (!traits.interleaved || traits.reproducible) return 1;
  return batch.outer > 1 && batch.inner > 1 && !Tuning::Default::is_one_thread ? batch.inner
                                                                               : systems;
}

template <class Tuning>
RowStep choose_row_step(std::int64_t rows, std::int64_t systems, std::int64_t abreast,
                        Traits traits) {
  using SharedLeaf = typename Tuning::SharedMatrix::Leaf;
  const auto fits = [&]<class Step>(Step) {
    return fits_one_team<Step>(count_cells<Step>(rows), abreast);
  };
  if (traits.general) {
    using General = typename Tuning::General;
    // A quick try picks its pivots for a whole tile.
    if (traits.edited || (traits.reproducible && General::tries_quickly))
      return RowStep::general_edited;
    return !fits(General{}) && fits(typename Tuning::WideGeneral{}) ? RowStep::wide_general
                                                                    : RowStep::general;
  }
  if (traits.edited) return RowStep::edited;
  if (traits.shared_matrix &&
      2 * systems > SharedLeaf::columns * pack_size<typename SharedLeaf::Value>) {
    return RowStep::shared_matrix;
  }
  using Wide = typename Tuning::WideTeam;
  const bool fills_pack = 2 * systems > pack_size<typename Tuning::Default::Leaf::Value>;
  if (!fills_pack || fits(typename Tuning::Default{})) return RowStep::by_default;
  if (abreast == 1 && fits(typename Tuning::LongTeam{})) return RowStep::long_team;
  const bool pays = abreast > 1 || count_cells<Wide>(rows) >= Wide::least_cells;
  return pays && fits(Wide{}) ? RowStep::wide_team : RowStep::by_default;
}

/// The segments are those of a batch of `systems`.
template <class Tuning>
void add_levels(Choice& choice, std::int64_t rows, const Batch& batch, std::int64_t systems,
                Traits traits, int concurrency) {
  using Upper = typename Tuning::Upper;
  const auto add = [&]<class Step>(Step, std::int64_t cells, const Batch& lines, bool interleaved) {
    const Segmentation cut = cut_into_segments<Step>(
        cells, systems, interleaved ? count_abreast<Tuning>(batch, systems, traits) : 1);
    // A quick try picks its pivots for a whole tile, so reproducible lines share none.
    const bool alone = (traits.reproducible && Step::tries_quickly) ||
                       (Step::fills_multiprocessor && !interleaved);
    choice.add_level(make_grid<typename Step::Leaf>(
        cells, cut, lines, interleaved,
        {alone ? 1 : Step::threads / cut.length, Step::is_one_thread ? concurrency : 0}));
  };
  with_step<Tuning>(choice.row_step, [&]<class Step>(Step step) {
    add(step, count_cells<Step>(rows), batch, traits.interleaved);
  });
  while (choice.levels[choice.depth - 1].grid.segments > 1) {
    const auto leaf = make_leaf<typename Upper::Leaf>(
        Link<typename Upper::Leaf::Value>{}, choice.levels[choice.depth - 1].grid.segments);
    add(Upper{}, leaf.cells(), Batch{batch.systems()}, false);
  }
}

/// On a CPU only the tiles' widths depend on the number of threads, so the bits do not.
template <class Tuning>
Choice choose_algorithm(std::int64_t rows, const Batch& batch, Traits traits, Processor processor) {
  using Sweep = typename Tuning::Sweep;
  using SingleLaunch = typename Tuning::SingleLaunch;
  Choice choice;
  if (rows == 0 || batch.systems() == 0) return choice;
  constexpr std::int64_t many = std::int64_t{1} << 32;
  const std::int64_t systems =
      traits.reproducible ? many : std::max(batch.systems(), traits.planned_systems);

  if constexpr (!std::is_void_v<Sweep>) {
    if (!traits.general && !traits.slab && !traits.periodic && rows <= Sweep::capacity &&
        systems >= Sweep::fewest_systems) {
      const int cells = static_cast<int>(count_partitions(rows));
      const int lines = std::min(Sweep::capacity / static_cast<int>(rows), +Sweep::most_lines);
      choice.algorithm = Algorithm::sweep;
      choice.add_level(make_grid<RowLeaf<typename Sweep::Value, 1>>(
          cells, {cells}, batch, traits.interleaved, {lines, processor.concurrency}));
      return choice;
    }
  }
  if constexpr (!std::is_void_v<SingleLaunch>) {
    const std::int64_t segments = divide_up(count_partitions(rows), SingleLaunch::threads);
    if (!traits.general && !traits.slab && !traits.edited && segments >= 2 &&
        segments <= SingleLaunch::most_segments &&
        systems <= SingleLaunch::most_teams(processor) / segments) {
      choice.algorithm = Algorithm::single_launch;
      choice.workspace.segments = static_cast<int>(segments);
      return choice;
    }
  }
  if (rows == 1) {
    choice.algorithm = Algorithm::single_row;
    return choice;
  }
  choice.algorithm = Algorithm::levels;
  choice.row_step =
      choose_row_step<Tuning>(rows, systems, count_abreast<Tuning>(batch, systems, traits), traits);
  add_levels<Tuning>(choice, rows, batch, systems, traits, processor.concurrency);
  return choice;
}

/// Whether the options let factors serve several right-hand sides.
inline bool allows_factors(const TridiagonalOptions& options, std::int64_t rows) {
  constexpr std::int64_t most_rows = 4096;
  return !measures_residual(options) && !options.reproducible && rows >= 2 && rows <= most_rows;
}

/// Whether a solver that is given one matrix in each solve first stores its factors.
template <class Tuning>
bool pays_to_store(TridiagonalShape shape) {
  return shape.rows > partition_rows && shape.systems >= Tuning::Streamed::least_systems;
}

enum class Stream : std::uint8_t { none, stored, columns, eliminated, parts };

struct StreamChoice {
  Stream stream = Stream::none;
  StreamGrid grid = StreamGrid();  ///< on a device
  ColumnGrid columns = ColumnGrid();
};

/// Comes before `choose_algorithm`, which takes each layer of a task that is not streamed.
/// `factors` has room for those of one matrix, or is null.
template <class Tuning, class T>
StreamChoice choose_stream(const Task<T>& task, FactorWord* factors) {
  StreamChoice choice;
  const Problem<T>& problem = task.problem;
  if constexpr (!std::is_void_v<typename Tuning::Parts>) {
    if (task.parts == 2 && problem.shares_diagonals() && !problem.has_lower_corner &&
        problem.edits.lengths.data == nullptr && problem.rows() <= Tuning::Parts::capacity) {
      choice.stream = Stream::parts;
      return choice;
    }
  }
  const bool is_stored = factors != nullptr && task.shares_matrix();
  if constexpr (Tuning::Streamed::is_for_device) {
    choice.grid = plan_stream<typename Tuning::Streamed>(task, factors);
    const bool streams_well = choice.grid.lines > 0 && !choice.grid.sides_along;
    if (!is_stored && !streams_well && task.layers.count > 1 && task.layers.share_matrix()) {
      choice.columns = make_column_grid<typename Tuning::Columns>(task);
      if (choice.columns.lines > 0) {
        choice.stream = Stream::columns;
        return choice;
      }
    }
    if (choice.grid.lines == 0) return choice;
    choice.stream = Stream::eliminated;
  }
  if (is_stored) choice.stream = Stream::stored;
  return choice;
}

/// The workspace that serves every layout, given the traits that set-up knows.
template <class Tuning>
WorkspaceSize size_workspace(TridiagonalShape shape, Traits known, Processor processor) {
  WorkspaceSize most;
  const auto include = [&](bool general, bool shared_matrix, bool edited = false) {
    for (const bool interleaved : {false, true}) {
      const Traits traits{general,     known.periodic, known.slab,        shared_matrix,
                          interleaved, edited,         known.reproducible};
      const WorkspaceSize size =
          choose_algorithm<Tuning>(shape.rows, Batch{shape.systems}, traits, processor).workspace;
      most =
          WorkspaceSize{std::max(most.places, size.places), std::max(most.segments, size.segments)};
    }
  };
  include(known.general, false);
  include(known.general, true);
  if (!known.slab) include(known.general, false, true);
  // A slab that precedes another has a corner, whatever the options.
  if (known.slab) include(true, false);
  return most;
}

}  // namespace spikelet::detail::tridiagonal
