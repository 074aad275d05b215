// What both engines' kernels know of the systems that one team works on.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/lanes/pipelined_for.hpp>
#include <spikelet/detail/sparse_lu/analysis.hpp>
#include <spikelet/detail/sparse_lu/kernels/bit_packed_indices.hpp>
#include <spikelet/detail/sparse_lu/operand.hpp>

#include <cstdint>

namespace spikelet::detail::lu {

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
/// `BitPackedIndices`.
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

/// Every `Packs`-th item of an array: one pack's share.
template <class V, int Packs>
struct Interleaved {
  V* data;

  KOKKOS_FORCEINLINE_FUNCTION V& operator[](int i) const {
    return data[static_cast<std::int64_t>(i) * Packs];
  }
  KOKKOS_FORCEINLINE_FUNCTION Interleaved from(int i) const { return {&(*this)[i]}; }
};

/// One column of a caller's view for each system of a pack.
template <class V, class T>
struct PackColumn {
  T* starts[pack_size<V>];
  std::int64_t stride;
  bool adjacent;  ///< the systems are neighbours in memory, so one load reads them all

  KOKKOS_FORCEINLINE_FUNCTION T& at(int slot, int i) const { return starts[slot][i * stride]; }

  /// For a pass in rising order: a CPU's own prefetcher does not follow long strides.
  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(int i, int end) const {
    constexpr int distance = 24;
    if constexpr (pack_size<V> > 1) {
      if (stride > 1 && i + distance < end) prefetch(&at(0, i + distance));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION V operator[](int i) const {
    if constexpr (pack_size<V> > 1) {
      if (adjacent) return load_pack<V>(&at(0, i));
    }
    return make_pack<V>([&](int slot) { return at(slot, i); });
  }
};

/// While factoring, `work` holds each pivot's replacement, `solution` its least size, and the last
/// is free.
enum class Vector : std::uint8_t { row_scales, solution, work, right_hand_side };
inline constexpr int vectors_per_system = 4;

/// The consecutive systems with one pattern that one team works on: `Packs` packs `V`. Slots past
/// `count` repeat the last system, and write only to the engine's own memory. Each array's start is
/// `opaque`: kept as a base and an offset, they take the registers that a device needs to overlap
/// its loads.
template <class V, int Packs>
struct SystemGroup {
  using Pack = V;
  using Array = Interleaved<V, Packs>;
  static constexpr int slots = pack_size<V>;
  static constexpr int capacity = Packs * slots;

  Place place;
  int count;
  std::int64_t vector_stride;
  V* factor_data;
  V* vector_data;
  FactorState* states;

  KOKKOS_FORCEINLINE_FUNCTION Array factors(int pack) const { return {opaque(factor_data + pack)}; }

  KOKKOS_FORCEINLINE_FUNCTION Array vector(Vector which, int pack) const {
    return {
        opaque(vector_data + (static_cast<std::int64_t>(which) * vector_stride * Packs) + pack)};
  }

  KOKKOS_FORCEINLINE_FUNCTION FactorState& state(int pack, int slot) const {
    return states[(pack * slots) + slot];
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<V, T> entries(const Operand<T>& values, int pack) const {
    return pack_column(values, pack, place.first_entry * values.stride);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<V, T> rows(const Operand<T>& vectors, int pack,
                                                    std::int64_t column) const {
    return pack_column(vectors, pack,
                       (place.first_row * vectors.stride) + (column * vectors.column_stride));
  }

  /// Shows the caller how the system at `offset` in this system group has fared.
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
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<V, T> pack_column(const Operand<T>& operand, int pack,
                                                           std::int64_t start) const {
    PackColumn<V, T> result;
    result.stride = operand.stride;
    result.adjacent = operand.system_stride == 1 && (pack + 1) * slots <= count;
    for (int slot = 0; slot < slots; ++slot) {
      const std::int64_t system = place.system + Kokkos::min((pack * slots) + slot, count - 1);
      result.starts[slot] =
          opaque(operand.data + ((system - operand.first_system) * operand.system_stride) + start);
    }
    return result;
  }
};

}  // namespace spikelet::detail::lu
