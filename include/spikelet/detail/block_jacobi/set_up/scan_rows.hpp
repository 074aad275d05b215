// Set-up's one pass over the pattern: it validates, looks for repeated entries, and marks each row
// whose columns differ from those of the row before.
#pragma once

#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::jacobi {

enum class Finding : std::uint8_t {
  bad_pattern,
  repeated_entry,  ///< near enough to the diagonal to be in a block
};

KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t bit_of(Finding finding) {
  return std::uint64_t{1} << static_cast<unsigned>(finding);
}

/// The marks of this many rows make a word, and a group writes this many words.
inline constexpr int mark_bits = 64, words_per_group = 4;

template <class Pattern, class Tuning>
struct ScanRows {
  using Shape = TeamShape<Tuning::scan_width, Tuning::scan_threads / Tuning::scan_width>;

  Pattern matrix;
  int largest_block;
  std::uint64_t* findings;
  std::uint64_t* marks;  ///< null where blocks are not to be found

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Group& lanes, GroupTask task) const {
    static_assert(Group::may_branch);
    if (!task.active) return;
    const std::int64_t first = task.index * mark_bits * words_per_group;
    std::uint64_t before = 0;
    std::uint64_t word = 0;
    // The first trip only reads the row before the group's own.
    SPIKELET_NO_UNROLL
    for (int trip = marks != nullptr && first > 0 ? -Group::width : 0;
         trip < mark_bits * words_per_group; trip += Group::width) {
      const auto own = lanes.map([&](int lane) -> std::uint64_t {
        const std::int64_t row = first + trip + lane;
        return row >= first - 1 && row < matrix.rows ? read(row) : 0;
      });
      const auto above = lanes.shift_up(own, 1);
      const auto differs =
          lanes.map([&](int lane) { return own[lane] != (lane == 0 ? before : above[lane]); });
      before = lanes.broadcast(own, Group::width - 1);
      if (trip < 0 || marks == nullptr) continue;
      word |= lanes.ballot(differs) << (trip % mark_bits);
      if ((trip + Group::width) % mark_bits == 0) {
        lanes.single([&] { marks[(first + trip) / mark_bits] = word; });
        word = 0;
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void note(Finding finding) const {
    if ((Kokkos::atomic_load(findings) & bit_of(finding)) == 0) {
      Kokkos::atomic_or(findings, bit_of(finding));
    }
  }

  /// Gives a sum of hashes, which ignores the order of a row's entries. A collision could only join
  /// two runs. Ghost columns do not count.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t read(std::int64_t row) const {
    const auto begin = static_cast<std::int64_t>(matrix.row_offsets[row]);
    const auto end = static_cast<std::int64_t>(matrix.row_offsets[row + 1]);
    if (begin < 0 || begin > end || end > matrix.entries || (row == 0 && begin != 0) ||
        (row + 1 == matrix.rows && end != matrix.entries)) {
      note(Finding::bad_pattern);
      return 0;
    }
    std::uint64_t sum = 0;
    std::uint64_t seen_before = 0, seen_after = 0, repeated = 0;
    bool bad = false;
    const auto take = [&](std::uint64_t column) {
      if (column >= static_cast<std::uint64_t>(matrix.rows)) {
        bad = bad || column >= static_cast<std::uint64_t>(matrix.columns);
        return;
      }
      std::uint64_t hash = (column + 1) * 0x9e3779b97f4a7c15U;
      hash = (hash ^ (hash >> 32U)) * 0xbf58476d1ce4e5b9U;
      sum += hash ^ (hash >> 29U);
      const std::int64_t distance = static_cast<std::int64_t>(column) - row;
      if (distance <= -largest_block || distance >= largest_block) return;
      const std::uint64_t bit = std::uint64_t{1} << (column % 64);
      repeated |= (distance < 0 ? seen_before : seen_after) & bit;
      seen_before |= distance < 0 ? bit : 0;
      seen_after |= distance < 0 ? 0 : bit;
    };
    constexpr int loads = Tuning::scan_loads;
    SPIKELET_NO_UNROLL
    for (std::int64_t entry = begin; entry < end; entry += loads) {
      const auto count = static_cast<int>(Kokkos::min(end - entry, std::int64_t{loads}));
      std::remove_cvref_t<decltype(*matrix.column_indices)> columns[loads] = {};
      SPIKELET_UNROLL
      for (int i = 0; i < loads; ++i) {
        if (i < count) columns[i] = load<Reuse::read_only>(matrix.column_indices + entry + i);
      }
      SPIKELET_UNROLL
      for (int i = 0; i < loads; ++i) {
        if (i < count) take(static_cast<std::uint64_t>(columns[i]));
      }
    }
    if (bad) note(Finding::bad_pattern);
    if (repeated != 0) note(Finding::repeated_entry);
    return sum;
  }
};

/// The words of marks to make room for.
inline std::int64_t mark_words(std::int64_t rows) {
  return (divide_up(rows, mark_bits * words_per_group) * words_per_group) + 1;
}

struct Clear {
  std::uint64_t* word;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const { *word = 0; }
};

template <class Tuning, class Exec, class Pattern>
void scan_rows(const Exec& exec, const Pattern& matrix, int largest_block, std::uint64_t* findings,
               std::uint64_t* marks) {
  using Kernel = ScanRows<Pattern, Tuning>;
  launch_range("spikelet::block_jacobi::clear", exec, 1, Clear{findings});
  launch_groups<typename Kernel::Shape>("spikelet::block_jacobi::scan_rows", exec,
                                        divide_up(matrix.rows, mark_bits * words_per_group), 0,
                                        Kernel{matrix, largest_block, findings, marks});
}

}  // namespace spikelet::detail::jacobi
