// Makes 16-bit codes for the columns of every tile that touches few enough pages of x.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/spmv/entries.hpp>
#include <spikelet/spmv/merge_path.hpp>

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

}  // namespace spikelet::detail::spmv_kernels
