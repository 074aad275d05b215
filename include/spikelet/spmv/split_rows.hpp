// Rows that cross a cut. A team works through a span of tiles and carries such a row's sum from
// one to the next. Teams that share a row post their sums, and the last to arrive folds them in
// the order of the spans, so the result does not depend on who that is.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/lanes/board.hpp>
#include <spikelet/spmv/fold.hpp>
#include <spikelet/spmv/merge_path.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

struct Tile {
  const Cut& from;
  const Cut& to;
  std::int64_t base;  ///< the entry from which its terms are counted
  bool opens_span;
  bool closes_span;
};

/// Each team has a counter for the row that leaves its span, and two slots: one for the row that
/// enters it, and one for the row that leaves.
template <int Batch, class Block>
struct SplitRows {
  using Sum = typename Block::Sum;
  const Block& block;
  const Board& board;
  std::int64_t span;
  std::int64_t span_length;  ///< in positions of the merge path
  std::int64_t first_team;   ///< of this block of vectors, on the board
  Sum carried{};

  template <class Group, class Path, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const Group& lanes, const Path& path, const Terms& terms,
                                        const Tile& tile) {
    const bool inside_row = tile.from.splits_row && tile.from.row == tile.to.row;
    const int sides = tile.to.splits_row && !inside_row ? 2 : 1;
    SPIKELET_NO_UNROLL
    for (int side = tile.from.splits_row ? 0 : 1; side < sides; ++side) {
      fold_piece(lanes, path, terms, tile, side == 0 ? tile.from.row : tile.to.row);
    }
  }

  template <class Group, class Path, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void fold_piece(const Group& lanes, const Path& path,
                                              const Terms& terms, const Tile& tile,
                                              std::int64_t row) {
    const std::int64_t row_begin = path.offset(row);
    const std::int64_t row_end = path.offset(row + 1);
    const std::int64_t begin = Kokkos::max(row_begin, tile.from.entry);
    const std::int64_t end = Kokkos::min(row_end, tile.to.entry);
    const int start = static_cast<int>(begin - tile.base);
    Sum sum = fold_in_group<Batch>(lanes, block, static_cast<int>(end - begin),
                                   [&](int i) { return terms(start + i); });
    if (begin > row_begin && !tile.opens_span) sum = block.join(carried, sum);
    if (end < row_end && !tile.closes_span) {
      carried = sum;
      return;
    }
    const std::int64_t first_span = (row + row_begin) / span_length;
    const int spans = static_cast<int>(((row + row_end - 1) / span_length) - first_span) + 1;
    if (spans == 1 || meet(lanes, first_span, spans, sum)) {
      lanes.once([&] { block.finish(row, sum); });
    }
  }

  /// Posts `sum`. For the last team to arrive, makes it the whole row's and returns true.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION bool meet(const Group& lanes, std::int64_t first_span, int spans,
                                        Sum& sum) const {
    unsigned* arrivals = board.counters + first_team + first_span;
    Sum* slots = static_cast<Sum*>(board.data) + (2 * (first_team + first_span));
    const auto slot = [&](int place) { return slots + (place == 0 ? 1 : 2 * place); };
    const auto earlier = lanes.map([&](int lane) {
      if (lane != 0) return 0;
      *slot(static_cast<int>(span - first_span)) = sum;
      Kokkos::memory_fence();
      return static_cast<int>(Kokkos::atomic_fetch_add(arrivals, 1U));
    });
    if (lanes.broadcast(earlier, 0) != spans - 1) return false;
    lanes.sync();
    Kokkos::memory_fence();
    sum = fold_in_group<Batch>(lanes, block, spans, [&](int place) { return *slot(place); });
    lanes.once([&] { *arrivals = 0; });
    return true;
  }
};

}  // namespace spikelet::detail::spmv_kernels
