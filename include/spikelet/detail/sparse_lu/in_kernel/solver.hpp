// Factors and solves one system inside a caller's kernel, with the batched engines' own steps.
#pragma once

#include <spikelet/detail/lanes/arch/runtime/address_space.hpp>
#include <spikelet/detail/sparse_lu/in_kernel/caller_team.hpp>
#include <spikelet/detail/sparse_lu/in_kernel/work_arrays.hpp>
#include <spikelet/detail/sparse_lu/on_chip/solve.hpp>
#include <spikelet/detail/sparse_lu/one_pattern/steps.hpp>

#include <algorithm>

namespace spikelet::detail::lu {

template <class T, class Exec>
class InKernelSolver {
  using Real = RealOf<T>;
  static constexpr int width = max_width<Exec>;
  using WidestShape = WarpShapeInMemory<width, most_warp_rows>;
  template <class Handle>
  using Caller = CallerTeam<Handle, is_device<Exec> ? 4 : 1>;

 public:
  /// Allocates and fences.
  InKernelSolver(const Exec& exec, const Analysis& analysis, SolveSettings settings)
      : settings_(settings) {
    Arena<Exec> arena;
    const int rows = analysis.pattern->size();
    const MicroblockPlan plan = plan_microblocks(analysis, DeviceTuning<T, 32>::run);
    microblocks_.copy_from(analysis, plan, arena);
    work_size_ = header + ((1 + std::int64_t{vectors_per_system}) * plan.padded_rows) +
                 plan.placement.factor_entries;
    is_dense_ = is_device<Exec> && rows <= WidestShape::most_rows && is_dense(analysis);
    Placement placement;
    if (is_dense_) {
      placement = place_densely(analysis, DenseIndex::height_for(rows, true));
      dense_.copy_from(analysis, placement, arena);
      work_size_ = std::max<std::int64_t>(
          work_size_, header + dense_.items() + spare_items<T, WidestShape>(rows));
    }
    arena.commit(exec, "spikelet::sparse_lu::in_kernel");
    memory_ = arena.memory();
  }

  KOKKOS_FUNCTION int rows() const { return microblocks_.matrix.rows; }
  KOKKOS_FUNCTION int entries() const { return microblocks_.matrix.entries; }
  KOKKOS_FUNCTION std::int64_t work_size() const { return work_size_; }
  std::int64_t bytes() const { return static_cast<std::int64_t>(memory_.size()); }

  template <class Handle>
  KOKKOS_FUNCTION Status factor(const Handle& handle, const Strided<const T, 1>& values,
                                const Strided<T, 1>& work) const {
    if (values.extent[0] != entries() || work.extent[0] < work_size_)
      return Status::invalid_argument;
    const CallerLanes<Handle> lanes(handle);
    const StridedArray<T> items{work.data, work.stride[0]};
    const Route route = route_for(lanes, items);
    FactorState state{Status::ok, 0, 0};
    lanes.barrier();
    if (route == Route::microblocks) {
      microblocks_.template factor<2>(Caller<Handle>(lanes), work_arrays(items, state),
                                      operand(values));
      state = lanes.merged(state);
    } else {
      in_first_warp(lanes, items, state, [&](const auto& matrix, const auto& seats) {
        matrix.load(operand(values), seats);
        state = matrix.factor()[0];
      });
    }
    if (lanes.rank == 0) {
      items[0] = T(static_cast<int>(route));
      items[1] = T(static_cast<int>(state.status));
      items[2] = T(state.small_pivots);
      items[3] = T(state.replaced_pivots);
    }
    lanes.barrier();
    return state.status;
  }

  /// Null `values` leave the solution unchecked.
  template <class Handle>
  KOKKOS_FUNCTION Status solve(const Handle& handle, const Strided<const T, 1>* values,
                               const Strided<const T, 1>& b, const Strided<T, 1>& x,
                               const Strided<T, 1>& work, Op op) const {
    if ((values != nullptr && values->extent[0] != entries()) || b.extent[0] != rows() ||
        x.extent[0] != rows() || work.extent[0] < work_size_) {
      return Status::invalid_argument;
    }
    const CallerLanes<Handle> lanes(handle);
    const StridedArray<T> items{work.data, work.stride[0]};
    const Route route = route_for(lanes, items);
    lanes.barrier();
    const auto number = [&](int i) { return static_cast<int>(real_part(items[i])); };
    if (!is_finite(items[0]) || items[0] != T(static_cast<int>(route))) return Status::not_factored;
    FactorState state{static_cast<Status>(number(1)), number(2), number(3)};
    const Problem<T> problem{values != nullptr ? operand(*values) : Operand<const T>{}, operand(b),
                             operand(x), 1, op};
    const SolveSettings settings{settings_.max_steps, settings_.check_condition, values != nullptr};
    FactorState outcome{Status::ok, 0, 0};
    Real error;
    const Results<Real> results{&outcome.status, &error, &outcome.replaced_pivots};
    if (route == Route::microblocks) {
      alignas(Scratch::alignment) char tallies[Tallies<T, WorkArrays<T>>::bytes(1)];
      microblocks_.solve(Caller<Handle>(lanes), work_arrays(items, state), problem, settings,
                         results, Scratch(tallies));
    } else {
      in_first_warp(lanes, items, outcome, [&](const auto& matrix, const auto& seats) {
        const auto states = matrix.lanes().map([&](int) { return state; });
        const RowsInMemory rows(matrix, problem, seats);
        outcome.status =
            OnChipSolve(matrix, rows, problem, seats).run(settings, states)[0].outcome(state);
      });
    }
    lanes.barrier();
    return outcome.status;
  }

 private:
  /// The work array starts with its route, as a number that stray data is unlikely to hold, and its
  /// `FactorState`.
  // NOLINTNEXTLINE(performance-enum-size)
  enum class Route : std::uint32_t { microblocks = 11'235'813, dense };
  static constexpr int header = 4;

  template <class Handle>
  KOKKOS_FORCEINLINE_FUNCTION Route route_for(const CallerLanes<Handle>& lanes,
                                              const StridedArray<T>& items) const {
    const bool has_warp = is_device<Exec> && lanes.count >= width;
    return has_warp && is_dense_ && items.stride == 1 ? Route::dense : Route::microblocks;
  }

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static Operand<Item> operand(const Strided<Item, 1>& vector) {
    return {vector.data, 0, vector.stride[0], 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION WorkArrays<T> work_arrays(const StridedArray<T>& items,
                                                        FactorState& state) const {
    return {items.from(header), microblocks_.matrix.padded_rows, state};
  }

  /// Runs `body(matrix, seats)`, and then gives the whole team what that has left in `result`.
  template <class Handle, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void in_first_warp([[maybe_unused]] const CallerLanes<Handle>& lanes,
                                                 [[maybe_unused]] const StridedArray<T>& items,
                                                 [[maybe_unused]] FactorState& result,
                                                 [[maybe_unused]] const Body& body) const {
    if constexpr (is_device<Exec> && CallerLanes<Handle>::is_team) {
      if (lanes.rank < width) {
        T* const start = &items[header];
        if (rows() <= width && passes_for_scratch(start)) {
          in_shape<WarpShapeInMemory<width, width>>(lanes.rank, as_scratch(start), body);
        } else {
          in_shape<WidestShape>(lanes.rank, start, body);
        }
      }
      if (lanes.count > width) result = lanes.merged(lanes.rank == 0 ? result : FactorState{});
    }
  }

  template <class Shape, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void in_shape(int lane, T* items, const Body& body) const {
    using Warp = InterleavedTeam<FirstWarp<Exec>, Shape>;
    const FirstWarp<Exec> first{typename FirstWarp<Exec>::Group(0, lane)};
    const Warp warp(first, 1);
    body(OnChipMatrix<T, Shape, Warp>(warp, first.lanes, dense_, items, items + dense_.items()),
         first.lanes.map([](int) { return Seat{}; }));
  }

  SolveSettings settings_;
  std::int64_t work_size_;
  bool is_dense_;
  MicroblockIndex microblocks_{};
  DenseIndex dense_{};
  Buffer<char, Exec> memory_;
};

}  // namespace spikelet::detail::lu
