// Gauss-Jordan inversion of a small matrix that a lane group holds, or of one a SIMD lane.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/scalar.hpp>
#include <spikelet/core/status.hpp>

#include <cstddef>
#include <type_traits>

namespace spikelet::detail::inverse {

inline constexpr int max_size = 64;

/// How a group of `Width` lanes holds a matrix of up to `Size` rows: row `lane + slot * Width` is
/// in that lane and slot. Registers need constant loop bounds, so a matrix is padded to `Size`.
/// One lane with room for the largest matrix works in memory instead, and pads nothing.
template <int Size, int Width>
struct Holding {
  static constexpr bool in_memory = Width == 1 && Size == max_size;
  static constexpr int max_slots = divide_up(Size, Width);

  KOKKOS_FORCEINLINE_FUNCTION static int columns(int size) { return in_memory ? size : Size; }
  KOKKOS_FORCEINLINE_FUNCTION static int slots(int size) { return in_memory ? size : max_slots; }

  /// Calls `body(lane, slot, row)` for each row, padding included.
  template <class Group, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_row(const Group& lanes, int size, const Body& body) {
    SPIKELET_UNROLL
    for (int slot = 0; slot < slots(size); ++slot) {
      lanes.each([&](int lane) { body(lane, slot, lane + (slot * Width)); });
    }
  }
};

/// `V` is a scalar, or a pack whose members are separate matrices of one size.
///
/// Rows never move: partial pivoting is implicit. Columns rotate, one place a step, so the pivot
/// column is always the first and the loop over steps needs no unrolling to stay in registers.
/// Pivot rows are scaled once, at the end, which leaves one multiply-add an entry and step.
template <class V, int Size, class Group>
class GaussJordan {
  static_assert(Size <= max_size);
  static constexpr int width = Group::width;
  static constexpr int members = pack_size<V>;
  using Held = Holding<Size, width>;
  using Index = std::conditional_t<members == 1, int, V>;  // a pack's masks select only packs

 public:
  /// `entry(lane, slot, column)` gives the matrix. Groups in lockstep may differ in `size`.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION GaussJordan(const Group& lanes, int size, const Entry& entry)
      : lanes_(lanes), size_(size) {
    SPIKELET_UNROLL
    for (int column = 0; column < Held::columns(size); ++column) {
      each_row([&](int lane, int slot, int row) {
        at(column, slot)[lane] = row < size && column < size ? entry(lane, slot, column) : V(0);
      });
    }
    each_row([&](int lane, int slot, int row) {
      row_scales_[slot][lane] = V(0);
      inverse_rows_[slot][lane] = index(row < size ? no_pivot_yet : row);
      inverse_columns_[slot][lane] = index(0);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void invert() {
    const int columns = Held::columns(size_);
    while (!lanes_.any_in_step(first_position_ + size_ >= columns)) ++first_position_;
    SPIKELET_NO_UNROLL
    for (int step = 0; step < columns - first_position_; ++step) eliminate(step);
    scale_rows();
  }

  KOKKOS_FORCEINLINE_FUNCTION Status status(int member) const {
    if (!element(finite_, member)) return Status::not_finite;
    return element(regular_, member) ? Status::ok : Status::singular;
  }

  /// The row of the inverse that this lane and slot hold after `invert`.
  KOKKOS_FORCEINLINE_FUNCTION int inverse_row(int member, int lane, int slot) const {
    return static_cast<int>(element(inverse_rows_[slot][lane], member));
  }

  /// Calls `body(lane, slot, column, value)` for each entry of a member's inverse.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(int member, const Body& body) const {
    SPIKELET_UNROLL
    for (int position = 0; position < Held::columns(size_); ++position) {
      const auto column = static_cast<int>(
          element(lanes_.broadcast(inverse_columns_[position / width], position % width), member));
      const bool used =
          Held::in_memory || (position >= first_position_ && position < first_position_ + size_);
      each_row([&](int lane, int slot, int row) {
        if (used && row < size_)
          body(lane, slot, column, element(at(position, slot)[lane], member));
      });
    }
  }

 private:
  static constexpr int no_pivot_yet = -1;

  KOKKOS_FORCEINLINE_FUNCTION static Index index(int i) { return static_cast<ElementOf<Index>>(i); }

  KOKKOS_FORCEINLINE_FUNCTION PerLane<Group, V>& at(int column, int slot) {
    return entries_[(column * Held::slots(size_)) + slot];
  }
  KOKKOS_FORCEINLINE_FUNCTION const PerLane<Group, V>& at(int column, int slot) const {
    return entries_[(column * Held::slots(size_)) + slot];
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Body& body) const {
    Held::each_row(lanes_, size_, body);
  }

  /// The first of the largest entries in the rows that are still open; NaN beats every number.
  KOKKOS_FORCEINLINE_FUNCTION Index find_pivot_row() const {
    if constexpr (members == 1) {
      // With the row's number below the magnitude's leading bits, one integer maximum finds it.
      constexpr unsigned row_bits = max_size - 1;
      auto best = lanes_.map([](int) { return 0U; });
      each_row([&](int lane, int slot, int row) {
        const auto bits = Kokkos::bit_cast<BitsOf<RealOf<V>>>(magnitude(at(0, slot)[lane]));
        const auto leading = static_cast<unsigned>(bits >> ((8 * sizeof(bits)) - 32));
        const unsigned key = (leading | 0x80000000U | row_bits) ^ static_cast<unsigned>(row);
        if (inverse_rows_[slot][lane] == no_pivot_yet && key > best[lane]) best[lane] = key;
      });
      return static_cast<int>(~lanes_.max(best) & row_bits);
    } else {
      V largest(-1);
      Index found = index(0);
      each_row([&](int lane, int slot, int row) {
        const V size = magnitude(at(0, slot)[lane]);
        const auto better =
            inverse_rows_[slot][lane] == index(no_pivot_yet) && (size > largest || !(size >= V(0)));
        largest = select(better, size, largest);
        found = select(better, index(row), found);
      });
      return found;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION V entry_in_row(int column, const int (&rows)[members]) const {
    if constexpr (width == 1 && Held::max_slots > 4) {
      return make_pack<V>([&](int member) { return element(at(column, rows[member])[0], member); });
    } else {
      // Selects, because an index that is not a constant would move the matrix out of registers.
      const auto held = lanes_.map([&](int lane) {
        V value = at(column, 0)[lane];
        SPIKELET_UNROLL
        for (int slot = 1; slot < Held::max_slots; ++slot) {
          const V other = at(column, slot)[lane];
          value = rows[0] >= slot * width ? other : value;
        }
        return value;
      });
      return lanes_.broadcast(held, rows[0] & (width - 1));
    }
  }

  /// Past its own size, a group only rotates its columns, to keep step with its neighbours.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int step) {
    const MaskOf<V> live = Held::in_memory || step < size_;
    const Index pivot_row = select(live, find_pivot_row(), index(0));
    int pivot_rows[members];
    for (int member = 0; member < members; ++member) {
      pivot_rows[member] = static_cast<int>(element(pivot_row, member));
    }
    const V pivot = entry_in_row(0, pivot_rows);
    const MaskOf<V> usable = live && pivot != V(0);
    const V scale = reciprocal(select(usable, pivot, V(1)));
    // NaN or Inf anywhere in the input spreads down its column, and so becomes a pivot.
    finite_ = finite_ && is_finite(pivot);
    regular_ = regular_ && (usable || !live);

    PerLane<Group, V> factors[Held::max_slots];
    each_row([&](int lane, int slot, int row) {
      const V entry = at(0, slot)[lane];
      const MaskOf<V> chosen = live && index(row) == pivot_row;
      // A row equal to the pivot row must cancel exactly, and pivot * scale may miss 1.
      const V factor = select(usable && entry == pivot, V(1), entry * scale);
      factors[slot][lane] = select(chosen, V(0), -factor);
      replace_if(chosen, row_scales_[slot][lane], scale);
      replace_if(chosen, inverse_rows_[slot][lane], index(step));
      if constexpr (!Held::in_memory) {
        replace_if(row == first_position_ + step, inverse_columns_[slot][lane], pivot_row);
      }
    });
    if constexpr (Held::in_memory) inverse_columns_[step][0] = pivot_row;
    const int columns = Held::columns(size_);
    int column = 1;
    if constexpr (Held::in_memory) {
      for (; column + 4 <= columns; column += 4) update_columns<4>(column, pivot_rows, factors);
    }
    SPIKELET_UNROLL
    for (; column < columns; ++column) update_columns<1>(column, pivot_rows, factors);
    each_row([&](int lane, int slot, int row) {
      at(columns - 1, slot)[lane] = select(index(row) == pivot_row, V(1), V(factors[slot][lane]));
    });
  }

  /// Adds multiples of the pivot row, and moves the columns one place to the left.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void update_columns(int first, const int (&pivot_rows)[members],
                                                  const PerLane<Group, V>* factors) {
    V above[Count];
    for (int i = 0; i < Count; ++i) above[i] = entry_in_row(first + i, pivot_rows);
    PerLane<Group, V>* const target = &at(first - 1, 0);
    const std::ptrdiff_t pitch = Held::slots(size_);
    each_row([&](int lane, int slot, int) {
      const V factor = factors[slot][lane];
      for (int i = 0; i < Count; ++i) {
        target[(i * pitch) + slot][lane] =
            target[((i + 1) * pitch) + slot][lane] + (factor * above[i]);
      }
    });
  }

  template <class Mask, class Item>
  KOKKOS_FORCEINLINE_FUNCTION static void replace_if(Mask condition, Item& target, Item value) {
    target = select(condition, value, Item(target));
  }

  KOKKOS_FORCEINLINE_FUNCTION void scale_rows() {
    auto finite = lanes_.map([](int) { return MaskOf<V>(true); });
    SPIKELET_UNROLL
    for (int column = 0; column < Held::columns(size_); ++column) {
      each_row([&](int lane, int slot, int) {
        const V entry = at(column, slot)[lane] *= row_scales_[slot][lane];
        const MaskOf<V> is_number = is_finite(entry);
        finite[lane] = finite[lane] && is_number;
      });
    }
    if constexpr (width > 1) {
      const bool overflow = lanes_.any(lanes_.map([&](int lane) { return !finite[lane]; }));
      finite_ = finite_ && !(overflow && regular_);
    } else {
      finite_ = finite_ && (finite[0] || !regular_);
    }
  }

  Group lanes_;
  int size_;
  int first_position_ = 0;  ///< where the column made by step 0 ends up
  MaskOf<V> finite_ = true;
  MaskOf<V> regular_ = true;
  PerLane<Group, V> row_scales_[Held::max_slots];
  PerLane<Group, Index>
      inverse_rows_[Held::max_slots];  ///< the step at which each row was the pivot
  PerLane<Group, Index>
      inverse_columns_[Held::max_slots];  ///< by position: the pivot row that made it
  PerLane<Group, V> entries_[Size * Held::max_slots];
};

}  // namespace spikelet::detail::inverse
