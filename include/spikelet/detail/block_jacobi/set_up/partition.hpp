// Set-up: the cut of the rows into blocks.
#pragma once

#include <spikelet/detail/block_jacobi/set_up/find_blocks.hpp>
#include <spikelet/detail/block_jacobi/set_up/given_blocks.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

namespace spikelet::detail::jacobi {

template <class Exec>
struct Partition {
  Buffer<std::int64_t, Exec> offsets;  ///< the first row of each block, and then the row count
  int uniform_size = 0;                ///< 0 where blocks differ; the last may be shorter
  bool has_repeats = false;            ///< whether a block may have two entries in one place

  std::int64_t count() const { return static_cast<std::int64_t>(offsets.size()) - 1; }
};

struct WriteUniformOffsets {
  std::int64_t rows;
  int size;
  std::int64_t* offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t block) const {
    offsets[block] = Kokkos::min(block * size, rows);
  }
};

/// Validates `pattern`, whose rows stand for `rows` in all. The blocks are `given`, or have `size`
/// rows if that is not 0, or else are found. Only two words come to the host.
template <class Tuning, class Exec, class Pattern>
Partition<Exec> partition_rows(const Exec& exec, const Pattern& pattern, std::int64_t rows,
                               const std::optional<OffsetsRef>& given, int size, int max_size) {
  const Region region("spikelet::block_jacobi::partition");
  if (rows == 0) check_pattern(exec, pattern);
  if (size == 0 && max_size == 1) size = 1;
  const bool finds = !given && size == 0 && rows > 0;
  PassageTree tree(finds ? rows : 0, max_size);
  const auto work = allocate<std::uint64_t>(exec, "spikelet::block_jacobi::partition",
                                            1 + tree.words() + mark_words(tree.rows));
  std::uint64_t* const marks = finds ? work.data() + 1 + tree.words() : nullptr;
  tree.passages = work.data() + 1;
  tree.marks = marks;
  scan_rows<Tuning>(exec, pattern,
                    given   ? inverse::max_size
                    : finds ? max_size
                            : size,
                    work.data(), marks);
  find_passages(exec, tree);
  const auto summary = download(exec, work.data(), finds ? 2 : 1);
  if ((summary[0] & bit_of(Finding::bad_pattern)) != 0) check_pattern(exec, pattern);

  Partition<Exec> blocks;
  blocks.has_repeats = (summary[0] & bit_of(Finding::repeated_entry)) != 0;
  const auto make_room = [&](std::int64_t count) {
    blocks.offsets =
        allocate<std::int64_t>(exec, "spikelet::block_jacobi::block_offsets", count + 1);
  };
  constexpr const char* label = "spikelet::block_jacobi::write_offsets";
  if (given) {
    make_room(std::max<std::int64_t>(given->count - 1, 0));
    const SizeRange range = copy_offsets(exec, *given, rows, blocks.offsets);
    if (range.smallest >= range.largest) blocks.uniform_size = range.largest;
    return blocks;
  }
  if (finds) {
    const auto whole = std::bit_cast<Passage>(summary[1]);
    if (whole.smallest < whole.largest) {
      make_room(whole.blocks);
      launch_range(label, exec, tree.stretches(0), WriteFoundOffsets{tree, blocks.offsets.data()});
      exec.fence(label);  // before `work` is freed
      return blocks;
    }
    size = whole.largest;
  }
  blocks.uniform_size = static_cast<int>(std::min<std::int64_t>(size, rows));
  make_room(rows == 0 ? 0 : divide_up(rows, size));
  launch_range(label, exec, blocks.count() + 1,
               WriteUniformOffsets{rows, size, blocks.offsets.data()});
  return blocks;
}

}  // namespace spikelet::detail::jacobi
