// Set-up: the order in which kernels take the blocks, and each block's place in storage.
#pragma once

#include <spikelet/detail/block_jacobi/storage.hpp>
#include <spikelet/detail/common/allocate.hpp>

#include <algorithm>
#include <cstdint>

namespace spikelet::detail::jacobi {

/// All blocks have `size` rows, but for a shorter last one.
inline SizeClasses uniform_classes(std::int64_t rows, int size) {
  SizeClasses classes;
  const auto add = [&](int rows_each, std::int64_t blocks) {
    for (int c = SizeClasses::of_size(rows_each); c < SizeClasses::count; ++c) {
      classes.starts[c + 1] += blocks;
    }
  };
  add(size, rows / size);
  if (rows % size != 0) add(static_cast<int>(rows % size), 1);
  return classes;
}

/// A counting sort. A thread takes a run of blocks, and has one counter in each class's row.
struct ClassCounters {
  static constexpr int run_blocks = 64;

  const std::int64_t* block_offsets;
  std::int64_t blocks;
  std::int64_t runs;
  std::int64_t* counters;
  std::int64_t* order;  ///< null while they count

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    int met[SizeClasses::count] = {};
    const std::int64_t end = Kokkos::min((run + 1) * run_blocks, blocks);
    for (std::int64_t block = run * run_blocks; block < end; ++block) {
      const int c =
          SizeClasses::of_size(static_cast<int>(block_offsets[block + 1] - block_offsets[block]));
      if (order != nullptr) order[counters[(c * runs) + run] + met[c]] = block;
      ++met[c];
    }
    if (order != nullptr) return;
    for (int c = 0; c < SizeClasses::count; ++c) counters[(c * runs) + run] = met[c];
  }
};

/// Turns counts into places, and writes each class's first place behind them.
struct SumCounters {
  std::int64_t runs;
  std::int64_t* counters;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& place, bool last_pass) const {
    const std::int64_t count = counters[i];
    if (last_pass) {
      counters[i] = place;
      if (i % runs == 0) counters[(SizeClasses::count * runs) + (i / runs)] = place;
    }
    place += count;
  }
};

/// Fills in `classes`, and gives the order that it points to. Fences.
template <class Exec>
Buffer<std::int64_t, Exec> sort_by_class(const Exec& exec, const std::int64_t* block_offsets,
                                         std::int64_t blocks, SizeClasses& classes) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  constexpr const char* label = "spikelet::block_jacobi::order";
  const std::int64_t runs = divide_up(blocks, ClassCounters::run_blocks);
  const std::int64_t count = SizeClasses::count * runs;
  const auto counters = allocate<std::int64_t>(exec, label, count + SizeClasses::count);
  ClassCounters sort{block_offsets, blocks, runs, counters.data(), nullptr};
  launch_range(label, exec, runs, sort);
  Kokkos::parallel_scan(label, Policy(exec, 0, count), SumCounters{runs, counters.data()});
  const auto starts = download(exec, counters.data() + count, SizeClasses::count);
  std::ranges::copy(starts, classes.starts);
  classes.starts[SizeClasses::count] = blocks;
  const auto splits = [&](std::int64_t start) { return start > 0 && start < blocks; };
  if (std::ranges::none_of(starts, splits)) return {};

  auto order = allocate<std::int64_t>(exec, label, blocks);
  classes.order = sort.order = order.data();
  launch_range(label, exec, runs, sort);
  exec.fence(label);
  return order;
}

/// The room that each block takes, where blocks differ.
struct BlockRoom {
  int entry[3];  ///< by format
  int alignment;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int size, BlockFormat format) const {
    return ((size * size * entry[static_cast<int>(format)]) + alignment - 1) & -alignment;
  }
};

template <class T>
BlockRoom room_in_bytes(int chunk_bytes) {
  using enum BlockFormat;
  return {{entry_bytes<T>(bits16), entry_bytes<T>(bits32), entry_bytes<T>(full)},
          std::max<int>(sizeof(T), chunk_bytes)};
}

/// Blocks too small to load a chunk are not aligned for one.
template <class T>
UniformBlocks lay_out_uniform(int size, BlockFormat format, int chunk_bytes) {
  BlockRoom room = room_in_bytes<T>(chunk_bytes);
  const int entry = entry_bytes<T>(format);
  room.alignment = size * entry >= chunk_bytes ? std::max(entry, chunk_bytes) : entry;
  return {size, room(size, format), format};
}

template <class T>
std::int64_t uniform_bytes(const UniformBlocks& uniform, std::int64_t rows) {
  const std::int64_t before_last = (rows - 1) / uniform.size;
  const std::int64_t last = rows - (before_last * uniform.size);
  return (before_last * uniform.bytes) + (last * last * entry_bytes<T>(uniform.format));
}

struct PlaceBlocks {
  const std::int64_t* block_offsets;
  const BlockFormat* formats;
  BlockRoom room;
  std::int64_t* places;

  KOKKOS_FUNCTION void operator()(std::int64_t block, std::int64_t& place, bool last_pass) const {
    if (last_pass) places[block] = place;
    place +=
        room(static_cast<int>(block_offsets[block + 1] - block_offsets[block]), formats[block]);
  }
};

/// Puts the blocks one behind another, and gives the room of all. Fences.
template <class Exec>
std::int64_t place_blocks(const Exec& exec, std::int64_t blocks, const PlaceBlocks& kernel) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  std::int64_t total = 0;
  Kokkos::parallel_scan("spikelet::block_jacobi::place_blocks", Policy(exec, 0, blocks), kernel,
                        total);
  exec.fence("spikelet::block_jacobi::place_blocks");
  return total;
}

}  // namespace spikelet::detail::jacobi
