// Set-up: the order in which kernels take the blocks, and each block's place in storage.
#pragma once

#include <spikelet/detail/block_jacobi/set_up/partition.hpp>
#include <spikelet/detail/block_jacobi/storage.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace spikelet::detail::jacobi {

inline int size_of(const Partition& offsets, std::size_t block) {
  return static_cast<int>(offsets[block + 1] - offsets[block]);
}

/// Fills in `classes.starts`. Gives the order, or nothing where it is 0, 1, 2, ...
inline std::vector<std::int64_t> sort_by_class(const Partition& offsets, SizeClasses& classes) {
  const std::size_t count = offsets.size() - 1;
  const auto class_of = [&](std::size_t block) {
    return SizeClasses::count - 1 -
           static_cast<int>(std::bit_width(static_cast<unsigned>(size_of(offsets, block) - 1)));
  };
  bool sorted = true;
  for (std::size_t block = 0; block < count; ++block) {
    ++classes.starts[class_of(block) + 1];
    sorted = sorted && (block == 0 || class_of(block - 1) <= class_of(block));
  }
  std::partial_sum(std::begin(classes.starts), std::end(classes.starts), classes.starts);
  if (sorted) return {};

  std::vector<std::int64_t> order(count);
  SizeClasses next = classes;
  for (std::size_t block = 0; block < count; ++block) {
    order[next.starts[class_of(block)]++] = static_cast<std::int64_t>(block);
  }
  return order;
}

struct Layout {
  UniformBlocks uniform;
  std::vector<std::int64_t> byte_offsets;  ///< empty where blocks are uniform
  std::int64_t bytes = 0;
};

template <class T>
Layout lay_out(const Partition& offsets, const std::vector<BlockFormat>& formats, int chunk_bytes) {
  const std::size_t count = formats.size();
  const auto bytes = [&](std::size_t block) {
    return size_of(offsets, block) * size_of(offsets, block) * entry_bytes<T>(formats[block]);
  };
  const auto aligned_for = [&](std::size_t block, std::int64_t offset) {
    const int entry = entry_bytes<T>(formats[block]);
    const bool has_chunks = size_of(offsets, block) * entry >= chunk_bytes;
    const int alignment = has_chunks ? std::max(entry, chunk_bytes) : entry;
    return (offset + alignment - 1) & -std::int64_t{alignment};
  };

  bool uniform = count > 0;
  for (std::size_t block = 1; uniform && block < count; ++block) {
    const int shortfall = size_of(offsets, 0) - size_of(offsets, block);
    uniform =
        formats[block] == formats[0] && (block + 1 == count ? shortfall >= 0 : shortfall == 0);
  }

  Layout layout;
  if (uniform) {
    layout.uniform = {size_of(offsets, 0), static_cast<int>(aligned_for(0, bytes(0))), formats[0]};
    layout.bytes = (static_cast<std::int64_t>(count - 1) * layout.uniform.bytes) + bytes(count - 1);
    return layout;
  }
  layout.byte_offsets.resize(count);
  for (std::size_t block = 0; block < count; ++block) {
    layout.byte_offsets[block] = aligned_for(block, layout.bytes);
    layout.bytes = layout.byte_offsets[block] + bytes(block);
  }
  return layout;
}

}  // namespace spikelet::detail::jacobi
