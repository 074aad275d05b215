// The inverse of a matrix in memory, by one lane group.
#pragma once

#include <spikelet/core/strided.hpp>
#include <spikelet/dense/inverse_condition.hpp>

#include <cstdint>

namespace spikelet::detail::inverse {

template <class T, class Stride = std::int64_t>
struct MatrixAt {
  T* data;
  Stride row_stride;
  Stride column_stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int row, int column) const {
    return data[(row * row_stride) + (column * column_stride)];
  }
};

/// A batch is indexed (matrix, row, column).
template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixAt<T> matrix_of(const Strided<T, 3>& batch, std::int64_t matrix) {
  return {batch.data + (matrix * batch.stride[0]), batch.stride[1], batch.stride[2]};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_interleaved(const Strided<T, 3>& batch) {
  return batch.stride[0] < batch.stride[1] && batch.stride[0] < batch.stride[2];
}

/// `from`, `to` and `statuses` have one item for each member of `V`. `from` and `to` may be the
/// same matrices. Where there is no inverse, `to` gets NaN.
template <class V, int Size, class Group, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION void invert_matrices(const Group& lanes, int size, const From* from,
                                                 const To* to, Status* statuses,
                                                 bool check_condition) {
  using T = ElementOf<V>;
  using Held = Holding<Size, Group::width>;
  const CheckedInverse<V, Size, Group> inverse(
      lanes, size,
      [&](int member, int lane, int slot, int column) -> T {
        return from[member](lane + (slot * Group::width), column);
      },
      [&](int member, int row, int column) -> T { return from[member](row, column); });
  const auto& held = inverse.held;
  lanes.sync();
  for (int member = 0; member < pack_size<V>; ++member) {
    const auto column_stride = to[member].column_stride;
    PerLane<Group, T*> rows[Held::max_slots];
    Held::each_row(lanes, size, [&](int lane, int slot, int) {
      rows[slot][lane] =
          to[member].data + (held.inverse_row(member, lane, slot) * to[member].row_stride);
    });
    held.each_entry(member, [&](int lane, int slot, int column, const T& value) {
      rows[slot][lane][column * column_stride] = value;
    });
    const Outcome outcome = inverse.outcome(member, check_condition);
    statuses[member] = outcome.status;
    if (outcome.has_inverse) continue;
    SPIKELET_NO_UNROLL
    for (int column = 0; column < size; ++column) {
      Held::each_row(lanes, size, [&](int lane, int slot, int row) {
        if (row < size) rows[slot][lane][column * column_stride] = T(1) * make_nan<RealOf<T>>();
      });
    }
  }
}

}  // namespace spikelet::detail::inverse
