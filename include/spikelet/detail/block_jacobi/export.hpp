// The copy of the stored inverses into a CSR matrix.
#pragma once

#include <spikelet/block_jacobi/export.hpp>
#include <spikelet/detail/block_jacobi/set_up/layout.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace spikelet::detail::jacobi {

template <class T, class Index, class Offset, int ChunkBytes>
struct ExportRows {
  Inverses<T> inverses;
  const std::int64_t* first_entries;
  std::int64_t entries;
  Offset* row_offsets;
  Index* column_indices;
  T* values;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    if (row == inverses.rows) {
      row_offsets[row] = static_cast<Offset>(entries);
      return;
    }
    const Block block = inverses.block(block_of_row(inverses.block_offsets, inverses.count, row));
    const auto i = static_cast<int>(row - block.first_row);
    const std::int64_t first = first_entries[block.number] + (i * block.size);
    row_offsets[row] = static_cast<Offset>(first);
    const RealOf<T> scale = inverses.scale(block);
    with_codec<T>(block.format, [&](auto codec) {
      using Stored = typename decltype(codec)::Stored;
      const auto* stored = reinterpret_cast<const Stored*>(block.data);
      SPIKELET_NO_UNROLL
      for (int j = 0; j < block.size; ++j) {
        const int position = Panels<Stored, ChunkBytes>::position(block.size, i, j);
        column_indices[first + j] = static_cast<Index>(block.first_row + j);
        values[first + j] = decltype(codec)::decode(stored[position]) * scale;
      }
    });
  }
};

template <class Integer>
void require_room(const char* what, std::int64_t count) {
  if (std::in_range<Integer>(count)) return;
  throw_invalid("BlockJacobi::to_csr", "the inverse has " + std::to_string(count) + " " + what +
                                           ", which needs a 64-bit type");
}

template <class Index, class Offset, int ChunkBytes, class Exec, class T>
BlockDiagonalCsr<T, Index, Offset, typename Exec::memory_space> export_csr(
    const Exec& exec, const Inverses<T>& inverses) {
  const std::string label = "spikelet::block_jacobi::export";
  const auto firsts = allocate<std::int64_t>(exec, label, inverses.count);
  const BlockRoom in_entries{{1, 1, 1}, 1};
  const std::int64_t entries = place_blocks(
      exec, inverses.count, {inverses.block_offsets, inverses.formats, in_entries, firsts.data()});
  require_room<Index>("columns", inverses.rows);
  require_room<Offset>("entries", entries);

  const BlockDiagonalCsr<T, Index, Offset, typename Exec::memory_space> csr{
      allocate<Offset>(exec, label, inverses.rows + 1), allocate<Index>(exec, label, entries),
      allocate<T>(exec, label, entries)};
  launch_range(label.c_str(), exec, inverses.rows + 1,
               ExportRows<T, Index, Offset, ChunkBytes>{
                   inverses, firsts.data(), entries, csr.row_offsets.data(),
                   csr.column_indices.data(), csr.values.data()});
  exec.fence(label);
  return csr;
}

}  // namespace spikelet::detail::jacobi
