// Makes 16-bit codes for the columns of every tile that touches few enough pages of x.
#pragma once

#include <spikelet/core/allocate.hpp>
#include <spikelet/core/lanes.hpp>
#include <spikelet/core/validate.hpp>
#include <spikelet/spmv/entries.hpp>
#include <spikelet/spmv/merge_path.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::spmv_kernels {

template <class Index>
struct EncodeTile {
  const Index* columns;
  Cut* cuts;
  std::uint16_t* codes;
  Index* page_starts;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    Index* pages = page_starts + (tile * NarrowCode::pages);
    for (int page = 0; page < NarrowCode::pages; ++page) pages[page] = 0;
    int used = 0;
    const std::int64_t end = cuts[tile + 1].entry;
    for (std::int64_t entry = cuts[tile].entry; entry < end; ++entry) {
      const Index within = columns[entry] % NarrowCode::page_size;
      const Index start = columns[entry] - within;
      int page = 0;
      while (page < used && pages[page] != start) ++page;
      if (page == NarrowCode::pages) return;
      if (page == used) pages[used++] = start;
      codes[entry] = static_cast<std::uint16_t>((page * NarrowCode::page_size) + within);
    }
    cuts[tile].narrow = used > 0;
  }
};

struct IsNarrow {
  const Cut* cuts;

  KOKKOS_FUNCTION bool operator()(std::int64_t tile) const { return cuts[tile].narrow; }
};

template <class Exec, class Index>
struct NarrowIndex {
  Buffer<std::uint16_t, Exec> codes;
  Buffer<Index, Exec> page_starts;

  NarrowIndex() = default;

  /// Marks the tiles that it narrows in `cuts`, and stays empty if there are none.
  NarrowIndex(const Exec& exec, const Index* columns, std::int64_t entries,
              const Buffer<Cut, Exec>& cuts) {
    const std::int64_t tiles = static_cast<std::int64_t>(cuts.size()) - 1;
    codes = allocate<std::uint16_t>(exec, "spikelet::spmv::codes", entries);
    page_starts = allocate<Index>(exec, "spikelet::spmv::pages", tiles * NarrowCode::pages);
    launch_range("spikelet::spmv::encode", exec, tiles,
                 EncodeTile<Index>{columns, cuts.data(), codes.data(), page_starts.data()});
    if (find_first("spikelet::spmv::find_narrow", exec, tiles, IsNarrow{cuts.data()}) < 0) {
      *this = {};
    }
  }

  std::size_t bytes() const {
    return (codes.size() * sizeof(std::uint16_t)) + (page_starts.size() * sizeof(Index));
  }
};

}  // namespace spikelet::detail::spmv_kernels
