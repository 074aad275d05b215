// Picks the kernel of a product.
#pragma once

#include <spikelet/spmv/entries.hpp>
#include <spikelet/spmv/tiles.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

inline constexpr int vectors_in_block = 4;

/// A tile of larger terms would not fit in scratch memory.
template <class Form>
inline constexpr bool can_stage = sizeof(typename Form::Sum) <= 16;

/// `single` serves one vector, and `several` more.
template <class Tuning, bool MayHoldMany, class Exec, class Offset, class Single, class Several,
          class Form>
void multiply_tiles(const Exec& exec, const Tiling<Offset>& tiling, const Single& single,
                    const Several& several, const Form& form) {
  const std::int64_t vectors = form.x.extent[1];
  if (tiling.path.rows == 0 || vectors == 0) return;
  if (vectors == 1) {
    constexpr bool staged = Tuning::stages_by_default && can_stage<Form>;
    launch_tiles<Tuning, staged, 1>(exec, tiling, single, form);
  } else if constexpr (MayHoldMany) {
    launch_tiles<Tuning, false, vectors_in_block>(exec, tiling, several, form);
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
  const auto entries = plain_entries(matrix);
  multiply_tiles<Tuning, MayHoldMany>(exec, tiling, entries, entries, form);
}

}  // namespace spikelet::detail::spmv_kernels
