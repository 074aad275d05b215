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

  bool is_interleaved() const { return system_stride > 0 && system_stride < stride; }
};

template <class T>
struct Problem {
  Operand<const T> values;
  Operand<const T> b;
  Operand<T> x;
  std::int64_t columns;  ///< that each pack solves in turn
  Op op;
  int sides = 1;  ///< of each system, that several packs solve at once
};

/// A caller's mask or list of systems, of any integer type.
struct SubsetRef {
  enum class Kind : std::uint8_t { all, mask, list };

  Kind kind = Kind::all;
  const void* items = nullptr;
  int item_bytes = 0;
  std::int64_t count = 0;
  std::int64_t stride = 0;

  KOKKOS_FUNCTION std::int64_t operator[](std::int64_t i) const {
    if (item_bytes == 1) return static_cast<const std::uint8_t*>(items)[i * stride];
    if (item_bytes == 4) return static_cast<const std::int32_t*>(items)[i * stride];
    return static_cast<const std::int64_t*>(items)[i * stride];
  }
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
