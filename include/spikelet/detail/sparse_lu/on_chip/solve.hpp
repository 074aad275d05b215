// A warp's solve, with its vectors in registers and in the order of the pivots. Every lane follows
// its own system's progress.
#pragma once

#include <spikelet/detail/sparse_lu/on_chip/rows.hpp>
#include <spikelet/detail/sparse_lu/refinement/progress.hpp>

namespace spikelet::detail::lu {

template <class Matrix, class Rows>
class OnChipSolve {
  using T = typename Matrix::Scalar;
  using Real = RealOf<T>;
  using Group = typename Matrix::Group;
  static constexpr int tiers = Matrix::tiers;

 public:
  /// Reads the first right-hand side, which can so arrive while the factors are made.
  KOKKOS_FORCEINLINE_FUNCTION OnChipSolve(const Matrix& matrix, const Rows& rows,
                                          const Problem<T>& problem,
                                          const typename Matrix::Seats& seats)
      : matrix_(matrix), rows_(rows), problem_(problem), seats_(seats) {
    read_right_hand_side(0);
  }

  KOKKOS_FORCEINLINE_FUNCTION PerLane<Group, Progress<T>> run(
      SolveSettings settings, const PerLane<Group, FactorState>& states) {
    states_ = states;
    progress_ = lanes().map([](int) { return Progress<T>{}; });
    const bool small_pivots =
        lanes().any(lanes().map([&](int lane) { return states[lane].small_pivots > 0; }));
    for (std::int64_t column = 0; column < problem_.columns;) {
      matrix_.each_row([&](int lane, int tier) {
        b_[tier][lane] = has_row(lane, tier) ? as_solved(problem_.op, b_[tier][lane]) : T{};
        work_[tier][lane] = b_[tier][lane];
        x_[tier][lane] = T{};
      });
      refine_column(*this, column, settings, small_pivots, [&](bool) {
        scale_work(!transposed());
        matrix_.substitute(work_, transposed());
        scale_work(transposed());
      });
      read_right_hand_side(++column);
    }
    return progress_;
  }

  // The steps of `refine_column`.

  KOKKOS_FORCEINLINE_FUNCTION void recall_solution(std::int64_t column) {
    matrix_.each_row([&](int lane, int tier) {
      if (has_row(lane, tier) && is_solved(lane))
        work_[tier][lane] = as_solved(problem_.op, unknown(lane, tier, column));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void correct_solution(bool is_first) {
    matrix_.each_row([&](int lane, int tier) {
      const T value = is_first ? work_[tier][lane] : work_[tier][lane] + x_[tier][lane];
      x_[tier][lane] = has_row(lane, tier) ? value : T{};
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void accept_unchecked(std::int64_t column) {
    auto strays = lanes().map([](int) { return Largest<int>{}; });
    matrix_.each_row(
        [&](int lane, int tier) { strays[lane].size |= is_finite(x_[tier][lane]) ? 0 : 1; });
    matrix_.merge(strays);
    advance(
        [&](int lane) { progress_[lane].accept_unchecked(states_[lane], strays[lane].size == 0); });
    write_improved(column);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool judge_residual(RefinementStep step, bool wants_doubt) {
    auto largest = lanes().map([](int) { return Largest<Real>{}; });
    matrix_.each_row([&](int lane, int tier) { largest[lane].merge({magnitude(x_[tier][lane])}); });
    matrix_.merge(largest);
    PerLane<Group, RowSums<T>> sums[tiers];
    rows_.multiply(x_, sums);
    auto errors = lanes().map([](int) { return Errors<Real>{}; });
    matrix_.each_row([&](int lane, int tier) {
      work_[tier][lane] = T{};
      if (!has_row(lane, tier)) return;
      T& b = b_[tier][lane];
      errors[lane].merge(row_errors(b, sums[tier][lane], largest[lane].size, wants_doubt));
      work_[tier][lane] = b - sums[tier][lane].product;
      if (!step.probing) return;
      work_[tier][lane] = b = probe_row(step.number, equation(lane, tier), x_[tier][lane],
                                        sums[tier][lane].bound, largest[lane].size);
    });
    matrix_.merge(errors);
    return advance([&](int lane) { progress_[lane].judge(errors[lane], step); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_improved(std::int64_t column) const {
    matrix_.each_row([&](int lane, int tier) {
      T& place = unknown(lane, tier, column);
      if (has_row(lane, tier) && progress_[lane].improved)
        place = as_solved(problem_.op, x_[tier][lane]);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION bool close_column(bool check_condition) {
    return advance([&](int lane) {
      progress_[lane].close_column(states_[lane], matrix_.index().matrix.source, check_condition);
    });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION const Group& lanes() const { return matrix_.lanes(); }
  KOKKOS_FORCEINLINE_FUNCTION bool transposed() const { return problem_.op != Op::plain; }
  KOKKOS_FORCEINLINE_FUNCTION bool has_row(int lane, int tier) const {
    return Matrix::row(lane, tier) < matrix_.rows();
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_solved(int lane) const {
    return seats_[lane].live && states_[lane].status != Status::not_factored;
  }

  KOKKOS_FORCEINLINE_FUNCTION int equation(int lane, int tier) const {
    return matrix_.given(matrix_.index().unknowns(!transposed()), lane, tier);
  }
  KOKKOS_FORCEINLINE_FUNCTION T& unknown(int lane, int tier, std::int64_t column) const {
    const int i = matrix_.given(matrix_.index().unknowns(transposed()), lane, tier);
    return seats_[lane].vector(problem_.x, column)[i * problem_.x.stride];
  }

  KOKKOS_FORCEINLINE_FUNCTION void read_right_hand_side(std::int64_t column) {
    if (column >= problem_.columns) return;
    PerLane<Group, int> rows[tiers];
    matrix_.each_row([&](int lane, int tier) { rows[tier][lane] = equation(lane, tier); });
    matrix_.each_row([&](int lane, int tier) {
      b_[tier][lane] =
          seats_[lane].vector(problem_.b, column)[rows[tier][lane] * problem_.b.stride];
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void scale_work(bool wanted) {
    if (!wanted) return;
    matrix_.each_row([&](int lane, int tier) {
      const int row = matrix_.given(matrix_.index().pivot_rows, lane, tier);
      work_[tier][lane] *= real_part(matrix_.row_scale(lane, row));
    });
  }

  // Runs `body(lane)` in the lanes that solve, and says whether any system goes on.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION bool advance(const Body& body) const {
    return lanes().any(lanes().map([&](int lane) {
      if (is_solved(lane)) body(lane);
      return progress_[lane].going;
    }));
  }

  const Matrix& matrix_;
  const Rows& rows_;
  const Problem<T>& problem_;
  const typename Matrix::Seats& seats_;
  PerLane<Group, FactorState> states_{};
  PerLane<Group, Progress<T>> progress_{};
  typename Matrix::Value b_[tiers]{}, x_[tiers]{}, work_[tiers]{};
};

}  // namespace spikelet::detail::lu
