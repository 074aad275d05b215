// Where the inverses lie in memory, as kernels see it.
#pragma once

#include <spikelet/detail/block_jacobi/formats.hpp>
#include <spikelet/detail/dense/inverse/tuning.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::jacobi {

/// A block of n rows takes n * n entries. Its columns are grouped into panels one chunk wide, each
/// stored row by row, so neighbouring rows load neighbouring chunks. Columns left over are plain.
template <class Stored, int ChunkBytes>
struct Panels {
  static constexpr int width = ChunkBytes > sizeof(Stored) ? ChunkBytes / sizeof(Stored) : 1;

  KOKKOS_FORCEINLINE_FUNCTION static int columns(int size) { return size & -width; }

  KOKKOS_FORCEINLINE_FUNCTION static int position(int size, int row, int column) {
    if (column >= columns(size)) return (column * size) + row;
    return ((column & -width) * size) + (row * width) + (column & (width - 1));
  }
};

struct Block {
  std::int64_t number = 0;
  std::int64_t first_row = 0;
  int size = 0;
  BlockFormat format = BlockFormat::full;
  char* data = nullptr;
};

/// Blocks of one size and format are found by arithmetic, which spares apply a trip to memory.
struct UniformBlocks {
  int size = 0;  ///< 0 where blocks differ; the last may be shorter
  int bytes = 0;
  BlockFormat format = BlockFormat::full;
};

template <class T>
struct Inverses {
  std::int64_t rows;
  std::int64_t count;
  UniformBlocks uniform;
  const std::int64_t* block_offsets;
  const std::int64_t* byte_offsets;
  const BlockFormat* formats;
  RealOf<T>* scales;  ///< read for narrow blocks only
  char* data;

  KOKKOS_FORCEINLINE_FUNCTION Block block(std::int64_t number) const {
    if (uniform.size > 0) {
      const std::int64_t first = number * uniform.size;
      const int size = rows - first < uniform.size ? static_cast<int>(rows - first) : uniform.size;
      return {number, first, size, uniform.format, data + (number * uniform.bytes)};
    }
    Block found = rows_of(number);
    found.format = formats[number];
    found.data = data + byte_offsets[number];
    return found;
  }

  /// What is known of a block before its storage is laid out.
  KOKKOS_FORCEINLINE_FUNCTION Block rows_of(std::int64_t number) const {
    const std::int64_t first = block_offsets[number];
    return {number, first, static_cast<int>(block_offsets[number + 1] - first)};
  }

  KOKKOS_FORCEINLINE_FUNCTION RealOf<T> scale(const Block& block) const {
    return block.format == BlockFormat::full ? RealOf<T>{1} : scales[block.number];
  }
};

/// The block that holds `row`.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t block_of_row(const std::int64_t* block_offsets,
                                                      std::int64_t count, std::int64_t row) {
  std::int64_t low = 0;
  for (std::int64_t high = count; high - low > 1;) {
    const std::int64_t middle = low + ((high - low) / 2);
    if (block_offsets[middle] <= row) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

/// The blocks, sorted into the inverse's size classes, but with the largest first.
struct SizeClasses {
  static constexpr int count = inverse::class_count;

  std::int64_t starts[count + 1] = {};
  const std::int64_t* order = nullptr;  ///< null where the blocks are in this order already

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int most_rows(int size_class) {
    return inverse::class_size(count - 1 - size_class);
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int of_size(int size) {
    return count - 1 - inverse::class_of_size(size);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t block(std::int64_t place) const {
    return order == nullptr ? place : order[place];
  }
};

}  // namespace spikelet::detail::jacobi
