// The caller's views as kernels see them, in either form of batch.
#pragma once

#include <spikelet/core/scalar.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

/// A caller's view. A stacked one has no `system_stride`.
template <class T>
struct Operand {
  T* data;
  std::int64_t system_stride;
  std::int64_t stride;
  std::int64_t column_stride;
  std::int64_t first_system = 0;  ///< the one at `data`
};

template <class T>
struct Problem {
  Operand<const T> values;
  Operand<const T> b;
  Operand<T> x;
  std::int64_t columns;
  Op op;
};

/// Where a system lies in the caller's views.
struct Place {
  std::int64_t system;
  std::int64_t first_entry;
  std::int64_t first_row;
};

/// Copies a caller's view to contiguous memory: `length` items of each column of each system.
template <class T>
struct CopyOperand {
  Operand<const T> from;
  std::int64_t length;
  std::int64_t columns;
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t line = i / length;
    to[i] = from.data[(line / columns * from.system_stride) +
                      (line % columns * from.column_stride) + (i % length * from.stride)];
  }
};

}  // namespace spikelet::detail::lu
