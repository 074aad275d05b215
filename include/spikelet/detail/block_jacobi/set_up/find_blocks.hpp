// Set-up: runs of rows with one pattern, cut at the largest size, then joined while they fit.
//
// By that rule a block ends at the last marked row within its reach, or else at the end of its
// reach. Each block depends on the one before, but a stretch of rows can be entered in only
// `max_size` places. So all of them are tried, and a tree joins the stretches' outcomes.
#pragma once

#include <spikelet/detail/block_jacobi/set_up/scan_rows.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

/// The blocks that start in a stretch of rows, for one place of entry.
struct Passage {
  std::uint64_t blocks : 40;
  std::uint64_t exit : 8;      ///< where it enters the next stretch
  std::uint64_t smallest : 8;  ///< of the sizes, but for that of the matrix's last block
  std::uint64_t largest : 8;

  KOKKOS_FORCEINLINE_FUNCTION static Passage entering(int place) {
    return {0, static_cast<std::uint64_t>(place), 255, 0};
  }
  KOKKOS_FORCEINLINE_FUNCTION void append(const Passage& next) {
    blocks += next.blocks;
    exit = next.exit;
    if (next.smallest < smallest) smallest = next.smallest;
    if (next.largest > largest) largest = next.largest;
  }
};

/// Level 0 has the shortest stretches, and the top level one stretch of all the rows.
struct PassageTree {
  static constexpr int leaf_blocks = 64;  ///< of the largest size, in a stretch of level 0
  static constexpr int log_fan = 4;
  static constexpr int most_levels = 10;

  std::int64_t rows;
  int max_size;
  int top = 0;
  std::int64_t starts[most_levels] = {};  ///< of each level in `passages`; the top's is 0
  const std::uint64_t* marks = nullptr;
  std::uint64_t* passages = nullptr;

  PassageTree(std::int64_t row_count, int largest) : rows(row_count), max_size(largest) {
    while (stretches(top) > 1) ++top;
    for (int level = top; level > 0; --level) starts[level - 1] = starts[level] + words(level);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t stretch_rows(int level) const {
    return std::int64_t{leaf_blocks} * max_size << (log_fan * level);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t stretches(int level) const {
    return divide_up(rows, stretch_rows(level));
  }
  std::int64_t words(int level) const { return stretches(level) * max_size; }
  std::int64_t words() const { return starts[0] + words(0); }

  KOKKOS_FORCEINLINE_FUNCTION int size_from(std::int64_t row) const {
    if (rows - row <= max_size) return static_cast<int>(rows - row);
    const std::uint64_t* word = marks + (static_cast<std::uint64_t>(row + 1) / mark_bits);
    const auto shift = static_cast<unsigned>(row + 1) % mark_bits;
    std::uint64_t ahead = word[0] >> shift;
    if (static_cast<int>(shift) + max_size > mark_bits) ahead |= word[1] << (mark_bits - shift);
    ahead <<= mark_bits - max_size;
    return ahead == 0 ? max_size : max_size - Kokkos::Experimental::countl_zero_builtin(ahead);
  }

  /// Calls `body(row, size)` for each block that starts in a stretch of level 0. Gives the exit.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION int walk(std::int64_t stretch, int place, const Body& body) const {
    const std::int64_t end = Kokkos::min((stretch + 1) * stretch_rows(0), rows);
    std::int64_t row = (stretch * stretch_rows(0)) + place;
    while (row < end) {
      const int size = size_from(row);
      body(row, size);
      row += size;
    }
    return static_cast<int>(row - end) % max_size;  // an entry past the last row is never used
  }

  /// Goes on through the stretches `first` to `end - 1` of a level.
  KOKKOS_FORCEINLINE_FUNCTION void follow(Passage& passage, int level, std::int64_t first,
                                          std::int64_t end) const {
    for (std::int64_t stretch = first; stretch < end; ++stretch) {
      const std::int64_t word = starts[level] + (stretch * max_size) + passage.exit;
      passage.append(Kokkos::bit_cast<Passage>(passages[word]));
    }
  }
};

struct FindPassages {
  PassageTree tree;
  int level;

  KOKKOS_FUNCTION void operator()(std::int64_t word) const {
    const std::int64_t stretch = word / tree.max_size;
    const auto place = static_cast<int>(word % tree.max_size);
    Passage passage = Passage::entering(place);
    if (level == 0) {
      passage.exit = tree.walk(stretch, place, [&](std::int64_t row, int size) {
        const auto own = static_cast<std::uint64_t>(size);
        passage.append({1, 0, row + size == tree.rows ? 255 : own, own});
      });
    } else {
      const std::int64_t end = (stretch + 1) << PassageTree::log_fan;
      tree.follow(passage, level - 1, stretch << PassageTree::log_fan,
                  Kokkos::min(end, tree.stretches(level - 1)));
    }
    tree.passages[tree.starts[level] + word] = Kokkos::bit_cast<std::uint64_t>(passage);
  }
};

/// Afterwards the first passage is that of the whole matrix.
template <class Exec>
void find_passages(const Exec& exec, const PassageTree& tree) {
  for (int level = 0; level <= tree.top; ++level) {
    launch_range("spikelet::block_jacobi::find_blocks", exec, tree.words(level),
                 FindPassages{tree, level});
  }
}

/// For each stretch of level 0.
struct WriteFoundOffsets {
  PassageTree tree;
  std::int64_t* offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t stretch) const {
    Passage before = Passage::entering(0);
    for (int level = tree.top - 1; level >= 0; --level) {
      const std::int64_t own = stretch >> (PassageTree::log_fan * level);
      tree.follow(before, level, own & -(1 << PassageTree::log_fan), own);
    }
    if (stretch == 0) offsets[0] = 0;
    std::int64_t* next = offsets + before.blocks;
    tree.walk(stretch, before.exit, [&](std::int64_t row, int size) { *++next = row + size; });
  }
};

}  // namespace spikelet::detail::jacobi
