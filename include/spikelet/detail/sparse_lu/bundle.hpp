// What both engines' kernels know of the systems that one team works on.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/lanes/pipelined_for.hpp>
#include <spikelet/detail/sparse_lu/analysis.hpp>
#include <spikelet/detail/sparse_lu/packed.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

/// A caller's view, in either form of batch. A stacked one has no `system_stride`.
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

/// What the caller reads, by system.
template <class Real>
struct Results {
  Status* statuses;
  Real* backward_errors;
  int* replaced_pivots;
};

struct FactorState {
  Status status;
  int small_pivots;  ///< the replaced ones included
  int replaced_pivots;
};

/// The options that a solve reads.
struct SolveSettings {
  int max_steps;
  bool check_condition;
};

/// A `Pattern`, its `Analysis` and its `Placement`, on the device. `Array` is a pointer or
/// `Packed`.
template <class Array>
struct MatrixIndex {
  int rows;
  int entries;
  int padded_rows;
  int factor_entries;
  PivotSource source;
  Array row_offsets, columns;
  Array column_offsets, column_rows, column_entries;  ///< a packed `column_rows` may be absent
  Array row_positions, column_positions, destinations;
  Array pivot_entries, pivot_deficits;
};

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V larger(const V& a, const V& b) {
  return select(a < b, b, a);
}

/// The same value, which -ffast-math cannot cancel or fold.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V unfoldable(const V& value) {
  if constexpr (is_complex<V>) {
    return V(opaque_bits(value.real()), opaque_bits(value.imag()));
  } else {
    return opaque_bits(value);
  }
}

/// Every `Members`-th item of an array: one member's share.
template <class V, int Members>
struct Interleaved {
  V* data;

  KOKKOS_FORCEINLINE_FUNCTION V& operator[](int i) const {
    return data[static_cast<std::int64_t>(i) * Members];
  }
  KOKKOS_FORCEINLINE_FUNCTION Interleaved from(int i) const { return {&(*this)[i]}; }
};

/// One column of a caller's view for each system of a pack.
template <class V, class T>
struct Strands {
  T* starts[pack_size<V>];
  std::int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION T& at(int slot, int i) const { return starts[slot][i * stride]; }

  /// For a pass in rising order: a CPU's own prefetcher does not follow long strides.
  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(int i, int end) const {
    constexpr int distance = 24;
    if constexpr (pack_size<V> > 1) {
      if (stride > 1 && i + distance < end) prefetch(&at(0, i + distance));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION V operator[](int i) const {
    return make_pack<V>([&](int slot) { return at(slot, i); });
  }
};

/// While factoring, `work` holds each pivot's replacement, `solution` its least size, and the last
/// is free.
enum class Vector : std::uint8_t { row_scales, solution, work, right_hand_side };
inline constexpr int vectors_per_system = 4;

/// Consecutive systems with one pattern. Slots past `count` repeat the last system, and write only
/// to the engine's own memory. Each array's start is `opaque`: kept as a base and an offset, they
/// take the registers that a device needs to overlap its loads.
template <class V, int Members>
struct Bundle {
  using Pack = V;
  using Array = Interleaved<V, Members>;
  static constexpr int slots = pack_size<V>;
  static constexpr int capacity = Members * slots;

  Place place;
  int count;
  std::int64_t vector_stride;
  V* factor_data;
  V* vector_data;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION Array factors(int member) const {
    return {opaque(factor_data + member)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Array vector(Vector which, int member) const {
    return {opaque(vector_data + (static_cast<std::int64_t>(which) * vector_stride * Members) +
                   member)};
  }

  KOKKOS_FORCEINLINE_FUNCTION FactorState& state(int member, int slot) const {
    return states[(member * slots) + slot];
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Strands<V, T> entries(const Operand<T>& values, int member) const {
    return strands(values, member, place.first_entry * values.stride);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Strands<V, T> rows(const Operand<T>& vectors, int member,
                                                 std::int64_t column) const {
    return strands(vectors, member,
                   (place.first_row * vectors.stride) + (column * vectors.column_stride));
  }

  /// Shows the caller how the system at `offset` in this bundle has fared.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void publish(const Results<Real>& results, int offset, Status status,
                                           Real backward_error) const {
    if (offset >= count) return;
    results.statuses[place.system + offset] = status;
    results.backward_errors[place.system + offset] = backward_error;
    results.replaced_pivots[place.system + offset] = states[offset].replaced_pivots;
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Strands<V, T> strands(const Operand<T>& operand, int member,
                                                    std::int64_t start) const {
    Strands<V, T> result;
    result.stride = operand.stride;
    for (int slot = 0; slot < slots; ++slot) {
      const std::int64_t system = place.system + Kokkos::min((member * slots) + slot, count - 1);
      result.starts[slot] =
          opaque(operand.data + ((system - operand.first_system) * operand.system_stride) + start);
    }
    return result;
  }
};

}  // namespace spikelet::detail::lu
