// Makes the LU factors of one matrix, in one thread.
#pragma once

#include <spikelet/detail/tridiagonal/factored/band.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Its rows hold the unknowns from that of `step + W` down to that of `step - W`, which is
/// eliminated.
template <class T, int W>
class BandElimination {
  static constexpr int next = 2 * W;

 public:
  using Row = Equation<T, next + 1, 1>;

  /// It starts with rows that set the `W` unknowns before the first to zero.
  KOKKOS_FORCEINLINE_FUNCTION BandElimination() {
    SPIKELET_UNROLL
    for (int i = 0; i < W; ++i) rows_[i].a[next - i] = T(1);
  }

  /// Finds whether a ring needs the vote, and returns the matrix's profile.
  KOKKOS_FORCEINLINE_FUNCTION Profile<RealOf<T>> survey(const Problem<T>& problem,
                                                        const PackPosition& position) {
    const auto length = static_cast<int>(problem.rows());
    Profile<RealOf<T>> whole{};
    bool graded = false;
    for (int cell = 0; cell < count_partitions(length); ++cell) {
      const RowRange range = rows_of_partition<true>(length, cell);
      Rows<T, 1> rows;
      read_rows(problem, PackPositions<1>{{position}}, range, rows);
      clear_corners(problem, range, rows);
      Profile<RealOf<T>> own;
      graded |= take_profile(rows, range.count, own);
      if (cell == 0) {
        whole = own;
      } else {
        whole.include(own, true);
      }
    }
    graded_ = graded || whole.needs_vote();
    return whole;
  }

  /// The logarithm of the last row's.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t size() const { return size_; }

  /// What is left of the rows that have entered.
  KOKKOS_FORCEINLINE_FUNCTION const Row& carried(int i) const { return rows_[i]; }

  template <class Factors>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Factors& factors, int step, const Row& newer) {
    RealOf<T> sum = magnitude(newer.a[0]);
    SPIKELET_UNROLL
    for (int i = 1; i <= next; ++i) sum += magnitude(newer.a[i]);
    size_ = Log<RealOf<T>>::of(sum) & -(1 << W);
    eliminate(factors, step, newer);
  }

  template <class Factors>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Factors& factors, int rows) {
    SPIKELET_NO_UNROLL
    for (int i = 0; i < W; ++i) eliminate(factors, rows + i, Row{});
  }

  KOKKOS_FORCEINLINE_FUNCTION BandHead<T> head(const Profile<RealOf<T>>& whole) const {
    return {whole, whole.has_bad_matrix() ? Status::not_finite : flags_.status()};
  }

 private:
  template <class Factors>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(const Factors& factors, int step, const Row& newer) {
    rows_[W] = newer;
    BandStep<T, W> taken{};
    if constexpr (W == 1) {
      taken.size = swap_if(needs_exchange(rows_[0], rows_[1]), rows_[0], rows_[1]) ? 1 : 0;
    } else {
      const auto contest = ByVote<T>{graded_}.among(rows_[0], rows_[1], rows_[2]);
      taken.size = contest.template compete<next - 1, next - 1>(rows_[0], rows_[1]) ? 1 : 0;
      taken.size |= contest.template compete<next - 2, next - 2, true>(rows_[0], rows_[2]) ? 2 : 0;
    }
    taken.size |= size_;
    taken.inverse = invert(rows_[0].a[next], flags_);
    BandFormula<T, W> formula;
    SPIKELET_UNROLL
    for (int j = 0; j < next; ++j) formula.a[j] = rows_[0].a[j] * taken.inverse;
    SPIKELET_UNROLL
    for (int i = 0; i < W; ++i) {
      const Row& loser = rows_[i + 1];
      taken.multiplier[i] = loser.a[next] * taken.inverse;
      rows_[i].a[0] = T(0);
      SPIKELET_UNROLL
      for (int j = 0; j < next; ++j)
        rows_[i].a[j + 1] = loser.a[j] - (loser.a[next] * formula.a[j]);
    }
    factors.set(step, taken, formula);
  }

  std::int32_t size_ = 0;
  bool graded_ = false;
  Row rows_[W + 1] = {};
  PivotFlags<T> flags_;
};

/// Of the matrix of the first system.
template <class T, int W>
struct BandFactorKernel {
  Problem<T> problem;
  StoredBand<T, W> factors;

  KOKKOS_FUNCTION void operator()(std::int64_t /*only*/) const {
    const auto length = static_cast<int>(problem.rows());
    BandElimination<T, W> elimination;
    const Profile<RealOf<T>> whole = elimination.survey(problem, PackPosition{});
    auto ahead = entering(0);
    for (int step = 0; step < length; ++step) {
      const auto newer = ahead;
      ahead = entering(step + 1);
      elimination.take(factors, step, newer);
    }
    elimination.finish(factors, length);
    factors.head() = elimination.head(whole);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Equation<T, (2 * W) + 1, 1> entering(int step) const {
    const auto rows = static_cast<int>(problem.rows());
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
        result.a[i] +=
            select(i == step + W - place, problem.conjugated ? conjugate(entry) : entry, T(0));
      }
    };
    add(problem.lower, -1);
    add(problem.diag, 0);
    add(problem.upper, 1);
    return result;
  }
};

/// Does not read `problem.b`.
template <class T, class Exec>
void launch_band_factor(const Exec& exec, Problem<T> problem, FactorWord* words) {
  problem.b = problem.diag;
  with_stored_band(problem, words, [&]<int W>(const StoredBand<T, W>& factors) {
    launch_range("spikelet::tridiagonal::factor", exec, 1,
                 BandFactorKernel<T, W>{problem, factors});
  });
}

}  // namespace spikelet::detail::tridiagonal
