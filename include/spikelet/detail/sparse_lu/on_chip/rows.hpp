// Two sources of op(A) for a warp's residuals. Each takes x and gives the rows' sums in the order
// of the pivots, a row to each worker and tier.
#pragma once

#include <spikelet/detail/sparse_lu/on_chip/matrix.hpp>

namespace spikelet::detail::lu {

/// The warp's own copy, so that the values are read once.
template <class Matrix>
class HeldRows {
  using T = typename Matrix::Scalar;
  using Group = typename Matrix::Group;
  static constexpr int tiers = Matrix::tiers;
  static constexpr int most_rows = Matrix::Shape::most_rows;

 public:
  using Items = typename Matrix::Value[most_rows][tiers];

  /// The items stand apart, or they would take with them to the stack all that this refers to.
  KOKKOS_FORCEINLINE_FUNCTION HeldRows(const Matrix& matrix, Items& items)
      : matrix_(matrix), items_(items) {}

  /// Follows the matrix's `load`.
  KOKKOS_FORCEINLINE_FUNCTION void read(bool transposed) const {
    const auto lines = matrix_.lines(transposed);
    each_column<0, most_rows>([&](int j) {
      matrix_.each_row([&](int lane, int tier) { items_[j][tier][lane] = lines(lane, tier, j); });
    });
    matrix_.lanes().barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const typename Matrix::Value (&x)[tiers],
                                            PerLane<Group, RowSums<T>> (&sums)[tiers]) const {
    matrix_.lanes().barrier();
    matrix_.each_row([&](int lane, int tier) {
      matrix_.spare(lane)[Matrix::row(lane, tier)] = x[tier][lane];
      sums[tier][lane] = RowSums<T>{};
    });
    matrix_.lanes().barrier();
    const auto add = [&](int j) {
      matrix_.each_row([&](int lane, int tier) {
        sums[tier][lane].add(items_[j][tier][lane], matrix_.spare(lane)[j]);
      });
    };
    each_column<0, (most_rows < longest_run ? most_rows : longest_run)>(add);
    if constexpr (most_rows > longest_run) {
      typename Matrix::Value first_run[tiers] = {};
      matrix_.each_row([&](int lane, int tier) {
        Kokkos::kokkos_swap(first_run[tier][lane], sums[tier][lane].product);
      });
      each_column<longest_run, most_rows>(add);
      matrix_.each_row(
          [&](int lane, int tier) { sums[tier][lane].product += first_run[tier][lane]; });
    }
  }

 private:
  // A loop that is not unrolled is what moves the items out of the registers.
  template <int Begin, int End, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_column(const Body& body) const {
    const auto run = [&](int first) {
      SPIKELET_UNROLL
      for (int j = 0; j < column_run; ++j) body(first + j);
    };
    if constexpr (Matrix::Shape::row_home == RowHome::registers) {
      SPIKELET_UNROLL
      for (int first = Begin; first < End; first += column_run) {
        if (first >= matrix_.rows()) break;
        run(first);
      }
    } else {
      SPIKELET_UNROLL_BY_FOUR
      for (int first = Begin; first < Kokkos::min(End, matrix_.rows()); first += column_run)
        run(first);
    }
  }

  const Matrix& matrix_;
  Items& items_;
};

/// The caller's values, where they are. A few lanes share a row, so that they read whole sectors.
template <class Matrix>
class RowsInMemory {
  using T = typename Matrix::Scalar;
  using TeamType = typename Matrix::TeamType;
  static constexpr int tiers = Matrix::tiers;

 public:
  KOKKOS_FORCEINLINE_FUNCTION RowsInMemory(const Matrix& matrix, const Problem<T>& problem,
                                           const typename Matrix::Seats& seats)
      : matrix_(matrix), problem_(problem), seats_(seats) {}

  KOKKOS_FORCEINLINE_FUNCTION void multiply(
      const typename Matrix::Value (&x)[tiers],
      PerLane<typename Matrix::Group, RowSums<T>> (&sums)[tiers]) const {
    static_assert(Matrix::packs == 1);
    const DenseIndex& index = matrix_.index();
    const bool transposed = problem_.op != Op::plain;
    const RowLists lists = row_lists(index.matrix, transposed);
    T* const solution = matrix_.spare(0).data;
    auto* const found = reinterpret_cast<RowSums<T>*>(solution + matrix_.padded_rows());
    matrix_.each_row([&](int lane, int tier) {
      const int unknown = matrix_.given(index.unknowns(transposed), lane, tier);
      if (Matrix::row(lane, tier) < matrix_.rows()) solution[unknown] = x[tier][lane];
    });
    matrix_.lanes().barrier();
    matrix_.team().each_row(
        matrix_.lanes(), matrix_.rows(), [](int, int) { return 0; },
        [&](int, int row, int part) {
          const auto entries = seats_[0].entries(problem_.values);
          const auto sum = [&](const RowLists& own_lists, const auto& values) {
            return sum_row<TeamType::depth, TeamType::row_lanes, T>(own_lists, row, part, values,
                                                                    solution);
          };
          // Constants spare the common case most of its arithmetic on addresses.
          if (transposed || entries.stride != 1) return sum(lists, entries);
          return sum(row_lists(index.matrix, false),
                     PackColumn<T, const T>{{entries.starts[0]}, 1, false});
        },
        [&](int, int row, int part, const RowSums<T>& row_sums, int) {
          if (part == 0) found[row] = row_sums;
        });
    matrix_.lanes().barrier();
    matrix_.each_row([&](int lane, int tier) {
      sums[tier][lane] = found[matrix_.given(index.unknowns(!transposed), lane, tier)];
    });
  }

 private:
  const Matrix& matrix_;
  const Problem<T>& problem_;
  const typename Matrix::Seats& seats_;
};

}  // namespace spikelet::detail::lu
