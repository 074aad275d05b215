// The one-pattern engine on a device, for small systems that fill in: one kernel reads the values
// or the factors into scratch memory, and factors, solves and refines there.
#pragma once

#include <spikelet/detail/common/region.hpp>
#include <spikelet/detail/sparse_lu/on_chip/deinterleave.hpp>
#include <spikelet/detail/sparse_lu/on_chip/solve.hpp>
#include <spikelet/detail/sparse_lu/on_chip/tiles.hpp>

#include <algorithm>
#include <vector>

namespace spikelet::detail::lu {

/// A call that does not solve has no columns.
template <class T, class Shape>
struct OnChipKernel {
  DenseBatch<T> batch;
  const Places* places;
  Problem<T> problem;
  SolveSettings settings;
  bool solves;
  Selection selection;
  Results<RealOf<T>> results;

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const int last = (selection.size() * problem.sides) - 1;
    const int first = team.index() * Shape::packs;
    if (first > last) return;
    team.each_group([&](const auto& lanes) {
      const auto seats = lanes.map([&](int lane) {
        const int wanted = first + TeamType::pack(lane);
        const int number = Kokkos::min(wanted, last);
        if (problem.sides == 1) return Seat{selection[number], 0, wanted <= last};
        return Seat{selection[number / problem.sides], number % problem.sides, wanted <= last};
      });
      T* items = team.scratch().template take<T>(0);
      T* spare = items;
      if constexpr (Shape::in_scratch) {
        spare += Shape::packs * batch.index.items();
      } else {
        items = batch.items_of(seats[0].system);
      }
      run(OnChipMatrix<T, Shape, TeamType>(team, lanes, batch.index, items, spare), seats);
    });
  }

 private:
  template <class Matrix, class Seats>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Matrix& matrix, const Seats& seats) const {
    if constexpr (Shape::holds_rows) {
      typename HeldRows<Matrix>::Items items;
      run(matrix, seats, HeldRows<Matrix>(matrix, items));
    } else {
      run(matrix, seats, RowsInMemory<Matrix>(matrix, problem, seats));
    }
  }

  template <class Matrix, class Seats, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Matrix& matrix, const Seats& seats,
                                       const Rows& rows) const {
    OnChipSolve<Matrix, Rows> solve(matrix, rows, problem, seats);
    const auto states = find_factors(matrix, seats, rows);
    const auto progress = solve.run(settings, states);
    matrix.lanes().each([&](int lane) {
      const Seat& seat = seats[lane];
      if (Matrix::worker(lane) != 0 || !seat.live) return;
      const FactorState& state = states[lane];
      // A fused call keeps no factors.
      if (settings.factors_first && seat.side == 0)
        batch.states[seat.system] = solves ? FactorState{Status::not_factored, 0, 0} : state;
      results.set(seat.system, progress[lane].outcome(state), progress[lane].worst_error,
                  state.replaced_pivots);
    });
  }

  template <class Matrix, class Seats, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION auto find_factors(const Matrix& matrix, const Seats& seats,
                                                [[maybe_unused]] const Rows& rows) const {
    if constexpr (Shape::in_scratch) {
      const bool holds = Shape::holds_rows && solves && settings.has_matrix;
      if (settings.factors_first || holds) matrix.load(problem.values, seats, places);
      if constexpr (Shape::holds_rows) {
        if (holds) rows.read(problem.op != Op::plain);
      }
      const auto states = settings.factors_first ? matrix.factor() : load_factors(matrix, seats);
      if (!solves) keep_factors(matrix, seats);
      return states;
    } else {
      return matrix.lanes().map([&](int lane) { return batch.states[seats[lane].system]; });
    }
  }

  /// Runs `body(in scratch, in the batch)` for each of a system's items.
  template <class Matrix, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_item(const Matrix& matrix, int lane, const Seat& seat,
                                             const Body& body) const {
    T* const kept = batch.items_of(seat.system);
    SPIKELET_UNROLL_BY_FOUR
    for (int i = Matrix::worker(lane); i < batch.index.items(); i += Matrix::workers)
      body(matrix.item(lane, i), kept[i]);
  }

  template <class Matrix, class Seats>
  KOKKOS_FORCEINLINE_FUNCTION auto load_factors(const Matrix& matrix, const Seats& seats) const {
    const auto states = matrix.lanes().map([&](int lane) {
      each_item(matrix, lane, seats[lane], [](T& own, const T& kept) { start_copy(&own, &kept); });
      return batch.states[seats[lane].system];
    });
    finish_copies();
    matrix.lanes().barrier();
    return states;
  }

  template <class Matrix, class Seats>
  KOKKOS_FORCEINLINE_FUNCTION void keep_factors(const Matrix& matrix, const Seats& seats) const {
    matrix.lanes().each([&](int lane) {
      if (seats[lane].live)
        each_item(matrix, lane, seats[lane], [](const T& own, T& kept) { kept = own; });
    });
  }
};

template <class T, class Shape>
std::size_t on_chip_scratch_bytes(int rows) {
  const int matrix_and_scales = (DenseIndex::height_for(rows, true) + 1) * padded_size(rows);
  const int items = (Shape::in_scratch ? matrix_and_scales : 0) + spare_items<T, Shape>(rows);
  return Scratch::bytes<T>(Shape::packs * items);
}

template <class T, class Exec, class Tuning, class Shape>
class OnChipEngine final : public Engine<T, Exec> {
  using Kernel = OnChipKernel<T, Shape>;
  static constexpr bool deinterleaves = Shape::packs == 1 && sizeof(T) <= 8;

 public:
  static bool holds(int rows) {
    return rows <= Shape::most_rows &&
           on_chip_scratch_bytes<T, Shape>(rows) <= device_scratch_bytes;
  }

  OnChipEngine(const Exec& exec, const Analysis& analysis, int systems, int most_sides)
      : systems_(systems) {
    const int rows = analysis.pattern->size();
    const Placement placement =
        place_densely(analysis, DenseIndex::height_for(rows, Shape::in_scratch));
    batch_.index.copy_from(analysis, placement, arena_);
    std::vector<std::int16_t> sources;
    std::vector<Places> places;
    if constexpr (Shape::in_scratch) {
      places = deal_places(placement, Shape::workers_per_group);
    } else {
      sources = tile_sources<typename Shape::Tiles>(placement, batch_.index.height);
    }
    arena_.copy(places, places_);
    arena_.copy(sources, tile_sources_);
    const std::int64_t items = std::int64_t{systems} * batch_.index.items();
    arena_.reserve(items, batch_.items);
    arena_.reserve(deinterleaves ? std::int64_t{systems} * analysis.pattern->entries() : 0,
                   copies_);
    arena_.reserve(systems, batch_.states);
    arena_.commit(exec, "spikelet::sparse_lu::factors");
    this->memory_use = MemoryUse{items * std::int64_t{sizeof(T)}, arena_.bytes()};
    this->states = batch_.states;
    this->most_sides = most_sides;
    this->fuses = Shape::in_scratch;
  }

  void factor(const Exec& exec, const Operand<const T>& values, const Selection& selection,
              const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::factor");
    const char* label = "spikelet::sparse_lu::factor_on_chip";
    if constexpr (Shape::in_scratch) {
      launch(label, exec,
             {batch_,
              places_,
              {values, {}, {}, 0, Op::plain},
              {0, false, true, true},
              false,
              selection,
              results});
    } else {
      using Factor = FactorInTiles<T, typename Shape::Tiles>;
      // The host cannot count a mask, and idle teams this large are not free, so a few take turns.
      constexpr int few = 4 * Tuning::resident_threads / Shape::Tiles::threads;
      const int teams = selection.is_subset() ? std::min(selection.most, +few) : selection.most;
      const Factor kernel{batch_, tile_sources_, values, selection, results, teams};
      launch_teams<typename Shape::Tiles>(label, exec, teams, sizeof(typename Factor::Shared),
                                          kernel);
    }
  }

  void solve(const Exec& exec, const Problem<T>& problem, SolveSettings settings,
             const Selection& selection, const Results<RealOf<T>>& results) const override {
    const Region region("spikelet::sparse_lu::solve");
    launch("spikelet::sparse_lu::solve_on_chip", exec,
           {batch_, places_, problem, settings, true, selection, results});
  }

  void inspect(const Exec& exec, const Inspection<T>& wanted,
               const Selection& selection) const override {
    launch_inspection<typename Tuning::SystemTeam>(exec, batch_, systems_, batch_.index.matrix.rows,
                                                   wanted, selection);
  }

 private:
  void launch(const char* label, const Exec& exec, Kernel kernel) const {
    Operand<const T>& values = kernel.problem.values;
    if constexpr (deinterleaves) {
      // A subset shares few sectors, so its copy pays only where the values are read again.
      if (values.is_interleaved() && (!kernel.selection.is_subset() || !Shape::holds_rows)) {
        const Deinterleave<T> copy{values, kernel.selection, batch_.index.matrix.entries, copies_};
        launch_teams<typename Tuning::PanelTeam::Team>("spikelet::sparse_lu::deinterleave", exec,
                                                       copy.tiles(), copy.scratch_bytes, copy);
        values = Operand<const T>{copies_, copy.entries, 1, 0};
      }
    }
    const int teams = divide_up(kernel.selection.most * kernel.problem.sides, +Shape::packs);
    launch_interleaved_teams<Shape>(
        label, exec, {teams, 1, on_chip_scratch_bytes<T, Shape>(batch_.index.matrix.rows)}, kernel);
  }

  int systems_;
  DenseBatch<T> batch_{};
  const Places* places_ = nullptr;
  const std::int16_t* tile_sources_ = nullptr;
  T* copies_ = nullptr;
  Arena<Exec> arena_;
};

}  // namespace spikelet::detail::lu
