// Makes 16-bit codes for the columns of every tile of even rows that touches few pages of x.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// In place of a tile's first page: it has no codes. No page starts here.
template <class Index>
inline constexpr Index no_pages = 1;

/// Counts the tiles that it narrows.
template <class Index, class Offset>
struct EncodeTile {
  MergePath<Offset> path;
  int tile_rows;
  const Index* columns;
  std::uint16_t* codes;
  Index* page_starts;

  KOKKOS_FUNCTION void operator()(std::int64_t tile, std::int64_t& narrowed) const {
    Index* pages = page_starts + (tile * NarrowCode::pages);
    for (int page = 0; page < NarrowCode::pages; ++page) pages[page] = 0;
    int used = 0;
    const std::int64_t end = path.offset(Kokkos::min((tile + 1) * tile_rows, path.rows));
    for (std::int64_t entry = path.offset(tile * tile_rows); entry < end; ++entry) {
      const Index within = columns[entry] % NarrowCode::page_size;
      const Index start = columns[entry] - within;
      int page = 0;
      while (page < used && pages[page] != start) ++page;
      if (page == NarrowCode::pages) {
        pages[0] = no_pages<Index>;
        return;
      }
      if (page == used) pages[used++] = start;
      codes[entry] = static_cast<std::uint16_t>((page * NarrowCode::page_size) + within);
    }
    ++narrowed;
  }
};

template <class Exec, class Index>
struct NarrowIndex {
  Buffer<std::uint16_t, Exec> codes;
  Buffer<Index, Exec> page_starts;
  bool covers_all = false;

  NarrowIndex() = default;

  /// Stays empty unless it covers a quarter of the tiles: fewer would not repay the memory.
  template <class Offset>
  NarrowIndex(const Exec& exec, const MergePath<Offset>& path, int tile_rows,
              const Index* columns) {
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
    const std::int64_t tiles = divide_up(path.rows, tile_rows);
    codes = allocate<std::uint16_t>(exec, "spikelet::spmv::codes", path.entries);
    page_starts = allocate<Index>(exec, "spikelet::spmv::pages", tiles * NarrowCode::pages);
    std::int64_t narrowed = 0;
    Kokkos::parallel_reduce(
        "spikelet::spmv::encode", Policy(exec, 0, tiles),
        EncodeTile<Index, Offset>{path, tile_rows, columns, codes.data(), page_starts.data()},
        narrowed);
    covers_all = narrowed == tiles;
    if (4 * narrowed < tiles) *this = {};
  }

  std::size_t bytes() const {
    return (codes.size() * sizeof(std::uint16_t)) + (page_starts.size() * sizeof(Index));
  }
};

}  // namespace spikelet::detail::spmv_kernels
