// Picks the kernel of a product.
#pragma once

#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/tiles.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

inline constexpr int vectors_in_block = 4;

template <class Tuning, bool MayHoldMany, class Exec, class Offset, class Entries, class Form>
void multiply_tiles(const Exec& exec, const Tiling<Offset>& tiling, const Entries& entries,
                    const Form& form) {
  const std::int64_t vectors = form.x.extent[1];
  if (tiling.path.rows == 0 || vectors == 0) return;
  if (vectors == 1) {
    // A tile of larger terms would not fit in scratch memory.
    constexpr bool staged = Tuning::stages_terms && sizeof(typename Form::Sum) <= 16;
    launch_tiles<Tuning, staged, 1>(exec, tiling, entries, form);
  } else if constexpr (MayHoldMany) {
    launch_tiles<Tuning, false, vectors_in_block>(exec, tiling, entries, form);
  }
}

template <class Matrix>
PlainEntries<typename Matrix::value_type, typename Matrix::index_type> plain_entries(
    const Matrix& matrix) {
  return {matrix.column_indices, matrix.values};
}

template <class Tuning, bool MayHoldMany, class Exec, class Matrix, class Form>
void multiply_without_plan(const Exec& exec, const Matrix& matrix, const Form& form) {
  const Tiling<typename Matrix::offset_type> tiling{merge_path(matrix)};
  multiply_tiles<Tuning, MayHoldMany>(exec, tiling, plain_entries(matrix), form);
}

}  // namespace spikelet::detail::spmv_kernels
