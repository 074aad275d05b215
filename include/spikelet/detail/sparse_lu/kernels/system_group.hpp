// What all engines' kernels know of the systems that one team works on.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/arch/opaque.hpp>
#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/lanes/pipelined_for.hpp>
#include <spikelet/detail/lanes/simd/transpose.hpp>
#include <spikelet/detail/sparse_lu/analysis.hpp>
#include <spikelet/detail/sparse_lu/kernels/selection.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::lu {

/// What the caller reads, by system.
template <class Real>
struct Results {
  Status* statuses;
  Real* backward_errors;
  int* replaced_pivots;
  bool merges = false;  ///< keeps the worse of two, as several teams may solve one system

  KOKKOS_FORCEINLINE_FUNCTION void set(std::int64_t system, Status status, Real error,
                                       int replaced) const {
    if (merges) {
      worsen_atomically(statuses[system], status);
      // Sizes are ordered as their bits are.
      Kokkos::atomic_max(reinterpret_cast<BitsOf<Real>*>(backward_errors + system),
                         Kokkos::bit_cast<BitsOf<Real>>(error));
      Kokkos::atomic_store(replaced_pivots + system, replaced);
    } else {
      statuses[system] = status;
      backward_errors[system] = error;
      replaced_pivots[system] = replaced;
    }
  }
};

/// The options that a solve reads.
struct SolveSettings {
  int max_steps;
  bool check_condition;
  bool has_matrix = true;
  bool factors_first = false;  ///< for an engine that fuses the two, and keeps no factors
};

/// A `Pattern`, its `Analysis` and its `Placement`, on the device.
struct MatrixIndex {
  int rows;
  int entries;
  int padded_rows;
  int factor_entries;
  PivotSource source;
  bool is_odd;  ///< the two permutations, taken together
  const int *row_offsets, *columns;
  const int *column_offsets, *column_rows, *column_entries;
  const int *row_positions, *column_positions, *destinations;
  const int *pivot_entries, *pivot_deficits;
};

/// The same value, which -ffast-math cannot cancel or fold.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V unfoldable(const V& value) {
  if constexpr (is_complex<V>) {
    return V(opaque_bits(value.real()), opaque_bits(value.imag()));
  } else {
    return opaque_bits(value);
  }
}

/// Writes only the slots that are live.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void put(const MaskOf<V>& live, V& place, const V& value) {
  if constexpr (pack_size<V> > 1) {
    place = select(live, value, place);
  } else {
    if (live) place = value;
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

/// One column of a caller's view for each slot of a pack.
template <class V, class T>
struct PackColumn {
  T* starts[pack_size<V>];
  std::int64_t stride;
  bool adjacent;  ///< the slots are neighbours in memory, so one load reads them all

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

  /// How many of the first `count` items a CPU can move in squares, a whole vector of each slot.
  KOKKOS_FORCEINLINE_FUNCTION int in_squares([[maybe_unused]] int count) const {
    return pack_size<V> > 1 && stride == 1 ? count & -pack_size<V> : 0;
  }

  /// Runs `use(i, pack)` for those items.
  template <class Use>
  void read_squares(int count, const Use& use) const {
    for (int first = 0; first < in_squares(count); first += pack_size<V>) {
      V square[pack_size<V>];
      for (int slot = 0; slot < pack_size<V>; ++slot) square[slot] = load_pack<V>(&at(slot, first));
      transpose(square, square);
      for (int i = 0; i < pack_size<V>; ++i) use(first + i, square[i]);
    }
  }

  /// Writes those items, in the slots that have a bit in `slots`.
  void write_squares(int count, const V* packs, unsigned slots) const {
    for (int first = 0; first < in_squares(count); first += pack_size<V>) {
      V square[pack_size<V>];
      transpose(packs + first, square);
      for (int slot = 0; slot < pack_size<V>; ++slot) {
        if (((slots >> slot) & 1U) != 0) store_pack(&at(slot, first), square[slot]);
      }
    }
  }
};

/// While factoring, `work` holds each pivot's replacement, and `solution` its least size.
enum class Vector : std::uint8_t { solution, work, right_hand_side };
inline constexpr int vectors_per_system = 3;

/// Whom one pack works for. `F` is the type of the factors.
template <class F>
struct Assignment {
  F* factors;
  F* row_scales;
  FactorState* states;
  int system;         ///< of the first slot
  int side = 0;       ///< likewise
  int count = 1;      ///< slots past it repeat the last
  unsigned live = 1;  ///< a bit for each slot that may write more than its team's vectors
};

/// The systems with one pattern that one team works on: `Packs` packs `V`. A pack's slots hold
/// consecutive systems or, where `F` is its scalar, consecutive right-hand sides of one system.
/// Each array's start is `opaque`: kept as a base and an offset, they take the registers that a
/// device needs to overlap its loads.
template <class V, int Packs, class F = V>
struct SystemGroup {
  using Pack = V;
  static constexpr int slots = pack_size<V>;
  static constexpr int capacity = Packs * slots;
  static constexpr bool slots_are_sides = !std::is_same_v<V, F>;

  std::conditional_t<Packs == 1, Assignment<F>, const Assignment<F>*> assignments;
  V* vector_data;
  int vector_stride;
  std::int64_t first_entry = 0;
  std::int64_t first_row = 0;

  KOKKOS_FORCEINLINE_FUNCTION const Assignment<F>& assignment([[maybe_unused]] int pack) const {
    if constexpr (Packs == 1) {
      return assignments;
    } else {
      return assignments[pack];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Interleaved<F, Packs> factors(int pack) const {
    return {opaque(assignment(pack).factors)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Interleaved<F, Packs> row_scales(int pack) const {
    return {opaque(assignment(pack).row_scales)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Interleaved<V, Packs> vector(Vector which, int pack) const {
    return {
        opaque(vector_data + (static_cast<std::int64_t>(which) * vector_stride * Packs) + pack)};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_live(int pack, int slot) const {
    return ((assignment(pack).live >> slot) & 1U) != 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> live(int pack) const {
    if constexpr (slots == 1) {
      return is_live(pack, 0);
    } else {
      return make_pack<V>([&](int slot) { return is_live(pack, slot); }) > V(0);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION FactorState& state(int pack, int slot) const {
    return assignment(pack).states[slots_are_sides ? 0 : slot];
  }
  KOKKOS_FORCEINLINE_FUNCTION void flag(int pack, int slot, Status status) const {
    if (is_live(pack, slot)) worsen_atomically(state(pack, slot).status, status);
  }
  KOKKOS_FORCEINLINE_FUNCTION void count_small_pivot(int pack, int slot, bool replaced) const {
    if (!is_live(pack, slot)) return;
    Kokkos::atomic_inc(&state(pack, slot).small_pivots);
    if (replaced) Kokkos::atomic_inc(&state(pack, slot).replaced_pivots);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<F, T> entries(const Operand<T>& values, int pack) const {
    return pack_column<F>(values, pack, first_entry * values.stride, values.system_stride);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<V, T> rows(const Operand<T>& vectors, int pack,
                                                    std::int64_t column) const {
    return pack_column<V>(
        vectors, pack,
        (first_row * vectors.stride) + ((assignment(pack).side + column) * vectors.column_stride),
        slots_are_sides ? vectors.column_stride : vectors.system_stride);
  }

  /// Shows the caller how a slot has fared.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void publish(const Results<Real>& results, int pack, int slot,
                                           Status status, Real backward_error) const {
    if (!is_live(pack, slot)) return;
    results.set(assignment(pack).system + (slots_are_sides ? 0 : slot), status, backward_error,
                state(pack, slot).replaced_pivots);
  }

 private:
  template <class Column, class T>
  KOKKOS_FORCEINLINE_FUNCTION PackColumn<Column, T> pack_column(const Operand<T>& operand, int pack,
                                                                std::int64_t start,
                                                                std::int64_t slot_stride) const {
    const Assignment<F>& own = assignment(pack);
    start += (own.system - operand.first_system) * operand.system_stride;
    PackColumn<Column, T> result;
    result.stride = operand.stride;
    result.adjacent = slot_stride == 1 && own.count == slots;
    for (int slot = 0; slot < pack_size<Column>; ++slot) {
      const int step = slot == 0 ? 0 : Kokkos::min(slot, own.count - 1);
      result.starts[slot] = opaque(operand.data + start + (step * slot_stride));
    }
    return result;
  }
};

/// Gives each scalar pack of a team the next pair of a selected system and one of its `sides`.
/// `place(pack, system)` gives the memory of an `Assignment`. Ends on a barrier, unless the team
/// has nothing to do, and then returns false.
template <class TeamType, class Systems, class Locate>
KOKKOS_FORCEINLINE_FUNCTION bool assign_packs(const TeamType& team, const Selection& selection,
                                              int sides, Scratch& scratch, Systems& systems,
                                              const Locate& place) {
  const int first = team.index() * TeamType::packs;
  const int last = (selection.size() * sides) - 1;
  if (first > last) return false;
  const auto assignment_of = [&](int pack) {
    const int number = Kokkos::min(first + pack, last);
    auto assignment = place(pack, selection[sides == 1 ? number : number / sides]);
    assignment.side = sides == 1 ? 0 : number % sides;
    assignment.live = first + pack <= last ? 1 : 0;
    return assignment;
  };
  if constexpr (TeamType::packs == 1) {
    systems.assignments = assignment_of(0);
  } else {
    auto* const table = scratch.take<Assignment<typename Systems::Pack>>(TeamType::packs);
    team.single([&](int pack) { table[pack] = assignment_of(pack); });
    systems.assignments = table;
  }
  team.barrier();
  return true;
}

/// The scratch memory that `assign_packs` takes.
template <int Packs>
inline constexpr std::size_t assignment_bytes =
    Packs == 1 ? 0 : Scratch::bytes<Assignment<float>>(Packs);

}  // namespace spikelet::detail::lu
