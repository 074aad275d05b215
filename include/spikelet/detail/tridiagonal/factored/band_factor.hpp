// Makes the LU factors of one matrix, in one thread.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Of the matrix of the first system.
template <class T>
struct BandFactorKernel {
  using L = Log<RealOf<T>>;

  Problem<T> problem;
  BandFactors<T> factors;

  KOKKOS_FUNCTION void operator()(std::int64_t /*only*/) const {
    Profile<RealOf<T>> whole{};
    bool graded = false;
    for (int cell = 0; cell < count_partitions(factors.rows); ++cell) {
      const RowRange range = rows_of_partition<true>(factors.rows, cell);
      Rows<T, 1> rows;
      read_rows(problem, PackPositions<1>{}, range, rows);
      clear_corners(problem, range, rows);
      Profile<RealOf<T>> own;
      graded |= take_profile(rows, range.count, own);
      if (cell == 0) {
        whole = own;
      } else {
        whole.include(own, true);
      }
    }
    PivotFlags<T> flags{false, whole.has_bad_matrix()};
    problem.has_lower_corner ? eliminate<2>(graded || whole.needs_vote(), flags) : eliminate<1>(false, flags);
    factors.head() = typename BandFactors<T>::Head{whole, flags.status()};
  }

 private:
  /// The row that enters at `step`, in the unknowns from that of `step + W` down.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Equation<T, (2 * W) + 1, 1> entering(int step) const {
    const int rows = factors.rows;
    Equation<T, (2 * W) + 1, 1> result{};
    if (step >= rows) return result;
    const int row = row_at<W>(step, rows);
    const auto add = [&](const Strided<const T, 3>& band, int side) {
      const int column = row + side < 0 ? rows - 1 : (row + side < rows ? row + side : 0);
      if (W == 1 && column != row + side) return;
      const T entry = band(problem.transposed ? column : row, 0, 0);
      const int place = W == 1 ? column : Kokkos::min(2 * column, (2 * (rows - 1 - column)) + 1);
      SPIKELET_UNROLL
      for (int i = 0; i <= 2 * W; ++i) {
        result.a[i] += select(i == step + W - place, problem.conjugated ? conjugate(entry) : entry, T(0));
      }
    };
    add(problem.lower, -1);
    add(problem.diag, 0);
    add(problem.upper, 1);
    return result;
  }

  /// It starts with rows that set the `W` unknowns before the first to zero.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate([[maybe_unused]] bool graded, PivotFlags<T>& flags) const {
    constexpr int next = 2 * W;
    Equation<T, next + 1, 1> rows[W + 1] = {};
    SPIKELET_UNROLL
    for (int i = 0; i < W; ++i) rows[i].a[next - i] = T(1);
    auto ahead = entering<W>(0);
    std::int32_t size = 0;
    for (int step = 0; step < factors.rows + W; ++step) {
      rows[W] = ahead;
      ahead = entering<W>(step + 1);
      RealOf<T> sum = 0;
      SPIKELET_UNROLL
      for (const T& entry : rows[W].a) sum += magnitude(entry);
      if (step < factors.rows) size = L::of(sum) & -(1 << W);
      BandStep<T, W> taken{};
      if constexpr (W == 1) {
        taken.size = swap_if(needs_exchange(rows[0], rows[1]), rows[0], rows[1]) ? 1 : 0;
      } else {
        const auto contest = ByVote<T>{graded}.among(rows[0], rows[1], rows[2]);
        taken.size = contest.template compete<0, next - 1>(rows[0], rows[1]) ? 1 : 0;
        taken.size |= contest.template compete<0, next - 1, true>(rows[0], rows[2]) ? 2 : 0;
      }
      taken.size |= size;
      taken.inverse = invert(rows[0].a[next], flags);
      const auto formula = isolate(rows[0], flags);
      BandFormula<T, W> kept;
      SPIKELET_UNROLL
      for (int i = 0; i < next; ++i) kept.a[i] = formula.a[i];
      SPIKELET_UNROLL
      for (int i = 0; i < W; ++i) {
        taken.multiplier[i] = rows[i + 1].a[next] * taken.inverse;
        const auto rest = substitute(formula, rows[i + 1]);
        rows[i].a[0] = T(0);
        SPIKELET_UNROLL
        for (int j = 0; j < next; ++j) rows[i].a[j + 1] = rest.a[j];
      }
      factors.template steps<W>()[step] = taken;
      factors.template formulas<W>()[step] = kept;
    }
  }
};

/// Does not read `problem.b`.
template <class T, class Exec>
void launch_band_factor(const Exec& exec, Problem<T> problem, const BandFactors<T>& factors) {
  problem.b = problem.diag;
  launch_range("spikelet::tridiagonal::factor", exec, 1, BandFactorKernel<T>{problem, factors});
}

}  // namespace spikelet::detail::tridiagonal
