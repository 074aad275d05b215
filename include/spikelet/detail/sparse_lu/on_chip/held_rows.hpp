// A copy of op(A) in a warp's registers, so that a residual reads no device memory.
#pragma once

#include <spikelet/detail/sparse_lu/on_chip/matrix.hpp>
#include <spikelet/detail/sparse_lu/refinement/residual.hpp>

namespace spikelet::detail::lu {

template <class T, class Shape, class TeamType>
class HeldRows {
  using Group = typename TeamType::Group;
  static constexpr int packs = Shape::packs;
  static constexpr int tiers = Shape::tiers;

 public:
  /// `solutions` is the warp's solution vector.
  KOKKOS_FORCEINLINE_FUNCTION HeldRows(const T* solutions, int rows)
      : solutions_(solutions), rows_(rows) {}

  /// From the permuted matrix in scratch memory, back in the caller's order.
  KOKKOS_FORCEINLINE_FUNCTION void read(const Group& lanes, const MatrixIndex& index,
                                        const T* items, bool transposed) {
    const int step = leading_dimension(rows_) * packs;
    const int* const row_positions = transposed ? index.column_positions : index.row_positions;
    const int* const column_positions = transposed ? index.row_positions : index.column_positions;
    lanes.each([&](int lane) {
      const T* starts[tiers];
      SPIKELET_UNROLL
      for (int tier = 0; tier < tiers; ++tier) {
        const int position = row_positions[Kokkos::min(row(lane, tier), rows_ - 1)];
        starts[tier] = items + (position * (transposed ? step : packs)) + TeamType::pack(lane);
      }
      each_column([&](int j, int held) {
        const int offset =
            load<Reuse::read_only>(column_positions + held) * (transposed ? packs : step);
        SPIKELET_UNROLL
        for (int tier = 0; tier < tiers; ++tier)
          items_[lane].at[tier][j] = j < rows_ ? starts[tier][offset] : T{};
      });
    });
  }

  /// As `InterleavedTeam::each_row`, with the sums of a residual.
  template <class Fetch, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Group& lanes, const Fetch& fetch,
                                            const Finish& finish) const {
    lanes.each([&](int lane) {
      const int pack = TeamType::pack(lane);
      RowSums<T> sums[tiers] = {};
      T first_run[tiers] = {};
      each_column([&](int j, int held) {
        const T x = solutions_[(held * packs) + pack];
        SPIKELET_UNROLL
        for (int tier = 0; tier < tiers; ++tier) {
          if (j == longest_run) Kokkos::kokkos_swap(first_run[tier], sums[tier].product);
          sums[tier].add(items_[lane].at[tier][j], x);
        }
      });
      SPIKELET_UNROLL
      for (int tier = 0; tier < tiers; ++tier) {
        if (Shape::most_rows > longest_run) sums[tier].product += first_run[tier];
        const int i = row(lane, tier);
        if (i < rows_) finish(lane, i, 0, sums[tier], fetch(pack, i));
      }
    });
  }

 private:
  struct Rows {
    T at[tiers][Shape::most_rows];
  };

  KOKKOS_FORCEINLINE_FUNCTION static int row(int lane, int tier) {
    return (tier * Shape::workers_per_group) + (lane / packs);
  }

  /// Runs `body(j, held)` over whole panels, where `held` is j cut down to the last column.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_column(const Body& body) const {
    SPIKELET_UNROLL
    for (int first = 0; first < Shape::most_rows; first += Shape::panel) {
      if (first >= rows_) continue;
      SPIKELET_UNROLL
      for (int j = first; j < first + Shape::panel; ++j) body(j, Kokkos::min(j, rows_ - 1));
    }
  }

  const T* solutions_;
  int rows_;
  PerLane<Group, Rows> items_{};
};

}  // namespace spikelet::detail::lu
