// The vectors that one team multiplies, in blocks that one thread holds.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/vector_block.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// Whether the items of one row lie closer together than those of one vector.
template <class Form>
KOKKOS_FORCEINLINE_FUNCTION bool is_interleaved(const Form& form) {
  return form.x.stride[1] < form.x.stride[0];
}

/// Lanes take neighbouring vectors, so a block's own are spread out. For a thread by itself
/// (`Alone`), they are the neighbours.
template <class Form, int Size, bool Alone>
struct VectorSet {
  std::int64_t first;
  int vectors;
  int blocks;

  KOKKOS_FORCEINLINE_FUNCTION VectorSet(const Form& form, int index, int most_blocks)
      : first(std::int64_t{index} * most_blocks * Size),
        vectors(static_cast<int>(
            Kokkos::min<std::int64_t>(form.x.extent[1] - first, most_blocks * Size))),
        blocks(divide_up(vectors, Size)) {}

  KOKKOS_FORCEINLINE_FUNCTION VectorBlock<Form, Size> block(const Form& form, int index) const {
    const int start = Alone ? index * Size : index;
    return {form, first + start, Alone ? 1 : blocks, vectors - start};
  }
};

}  // namespace spikelet::detail::spmv_kernels
