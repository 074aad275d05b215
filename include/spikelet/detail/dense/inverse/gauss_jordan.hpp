// Gauss-Jordan inversion of a small matrix that a lane group holds, or of one a SIMD lane.
#pragma once

#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/dense/inverse/peak.hpp>
#include <spikelet/detail/dense/inverse/products.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstddef>
#include <type_traits>

namespace spikelet::detail::inverse {

inline constexpr int max_size = 64;

/// With the row's number below the magnitude's leading bits, one integer maximum finds the first of
/// the largest entries. NaN beats every number, and no key is 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION unsigned pivot_key(const T& entry, int row) {
  const auto bits = Kokkos::bit_cast<BitsOf<RealOf<T>>>(
      is_complex<T> ? magnitude(entry) : real_part(entry));  // the key drops the sign
  const auto leading = static_cast<unsigned>(bits >> ((8 * sizeof(bits)) - 32));
  return (leading | 0x80000000U | (max_size - 1U)) ^ static_cast<unsigned>(row);
}

KOKKOS_FORCEINLINE_FUNCTION int row_of_key(unsigned key) {
  return static_cast<int>(~key & (max_size - 1U));
}

/// Whether n^2 max|A| max|inverse|, which bounds the condition number, nears the limit.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> may_be_noise(const Peak<V>& matrix, const Peak<V>& inverse,
                                                   int size) {
  using Real = RealOf<ElementOf<V>>;
  constexpr Real limit = singular_condition<Real> / 8;
  return !inverse.finite() || matrix.value() * inverse.value() * Real(size * size) >= Real{limit};
}

/// How a group of `Width` lanes holds a matrix of up to `Size` rows: row `lane + tier * Width` is
/// in that lane and tier. Registers need constant loop bounds, so a matrix is padded to `Size`.
/// One lane with room for the largest matrix works in memory instead, and pads nothing.
template <int Size, int Width>
struct Holding {
  static constexpr bool in_memory = Width == 1 && Size == max_size;
  static constexpr int max_tiers = divide_up(Size, Width);

  KOKKOS_FORCEINLINE_FUNCTION static int columns(int size) { return in_memory ? size : Size; }
  KOKKOS_FORCEINLINE_FUNCTION static int tiers(int size) { return in_memory ? size : max_tiers; }

  /// Calls `body(lane, tier, row)` for each row, padding included.
  template <class Group, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each_row(const Group& lanes, int size, const Body& body) {
    SPIKELET_UNROLL
    for (int tier = 0; tier < tiers(size); ++tier) {
      lanes.each([&](int lane) { body(lane, tier, lane + (tier * Width)); });
    }
  }

  /// Gives every lane the item of one row, where `items(tier)` holds one for each lane.
  template <class Group, class Items>
  KOKKOS_FORCEINLINE_FUNCTION static auto in_row(const Group& lanes, int row, const Items& items) {
    if constexpr (Width == 1 && max_tiers > 4) {
      return items(row)[0];
    } else {
      // Selects, because an index that is not a constant would move the items out of registers.
      const auto held = lanes.map([&](int lane) {
        auto value = items(0)[lane];
        SPIKELET_UNROLL
        for (int tier = 1; tier < max_tiers; ++tier) {
          const auto other = items(tier)[lane];
          value = row >= tier * Width ? other : value;
        }
        return value;
      });
      return lanes.broadcast(held, row & (Width - 1));
    }
  }
};

/// `V` is a scalar, or a pack whose slots hold separate matrices of one size.
///
/// Rows never move: partial pivoting is implicit. Columns rotate, one place a step, so the pivot
/// column is always the first and the loop over steps needs no unrolling to stay in registers.
/// Pivot rows are scaled once, at the end, which leaves one multiply-add an entry and step.
template <class V, int Size, class Group>
class GaussJordan {
  static_assert(Size <= max_size);
  static constexpr int width = Group::width;
  static constexpr int slots = pack_size<V>;
  using Held = Holding<Size, width>;
  using Index = std::conditional_t<slots == 1, int, V>;  // a pack's masks select only packs

 public:
  /// Groups in lockstep may differ in `size`.
  KOKKOS_FORCEINLINE_FUNCTION GaussJordan(const Group& lanes, int size)
      : lanes_(lanes), size_(size) {
    while (!lanes_.any_in_step(first_position_ + size >= Held::columns(size))) ++first_position_;
  }

  /// `entry(slot, lane, tier, column)` gives the matrix.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Entry& entry) {
    PerLane<Group, Peak<V>> peaks;
    SPIKELET_UNROLL
    for (int column = 0; column < Held::columns(size_); ++column) {
      each_row([&](int lane, int tier, int row) {
        const auto of_slot = [&](int slot) { return entry(slot, lane, tier, column); };
        at(column, tier)[lane] = row < size_ && column < size_ ? make_pack<V>(of_slot) : V(0);
        peaks[lane].include(at(column, tier)[lane]);
      });
    }
    input_peak_ = Peak<V>::of_group(lanes_, peaks);
  }

  /// The same matrix with other scales, as `entry(lane, tier, column)`, in few registers.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void load_again(const Entry& entry) {
    each_position_in_turn([&](int column, int place) {
      each_row([&](int lane, int tier, int row) {
        at(place, tier)[lane] = row < size_ && column < size_ ? entry(lane, tier, column) : V(0);
      });
    });
  }

  /// With no guards and no statuses. Where this gives true, `invert` would give the same bits and
  /// no suspect. Otherwise nothing here may be used, by any group in step with this one.
  KOKKOS_FORCEINLINE_FUNCTION bool try_to_invert() {
    eliminate_all<false>(true);
    auto doubts = scale_rows();
    // A pivot of zero or NaN has left a row that is not finite, and an infinite one a scale of
    // zero.
    each_row([&](int lane, int tier, int row) {
      doubts[lane] = doubts[lane] || (row < size_ && row_scales_[tier][lane] == V(0));
    });
    return !lanes_.any_in_step(any_of(in_any_lane(doubts) || !input_peak_.finite()));
  }

  /// Slots for which `on_diagonal(slot)` holds do not search for their pivots. Tells the
  /// suspects: finite matrices that have failed, or have an inverse so large that it may be noise.
  template <class OnDiagonal>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> invert(const OnDiagonal& on_diagonal) {
    const MaskOf<V> input_finite = input_peak_.finite();
    finite_ = input_finite;
    regular_ = true;
    eliminate_all<true>(make_pack<Index>(on_diagonal) == index(0));
    const MaskOf<V> large = in_any_lane(scale_rows());
    return input_finite && (large || !finite_ || !regular_);
  }

  /// Of `invert`'s elimination alone.
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot) const {
    if (!element(finite_, slot)) return Status::not_finite;
    return element(regular_, slot) ? Status::ok : Status::singular;
  }

  /// The row of the inverse that this lane and tier hold in the end.
  KOKKOS_FORCEINLINE_FUNCTION int inverse_row(int slot, int lane, int tier) const {
    return static_cast<int>(element(inverse_rows_[tier][lane], slot));
  }

  /// Calls `body(lane, tier, column, value)` for each entry of a slot's inverse.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(int slot, const Body& body) const {
    SPIKELET_UNROLL
    for (int position = 0; position < Held::columns(size_); ++position) {
      const auto column = static_cast<int>(
          element(lanes_.broadcast(inverse_columns_[position / width], position % width), slot));
      each_row([&](int lane, int tier, int row) {
        if (is_used(position) && row < size_)
          body(lane, tier, column, element(at(position, tier)[lane], slot));
      });
    }
  }

  /// Calls `body(column, revise_entries)` for each column of a slot's inverse, in all lanes.
  /// `revise_entries(revised)` then replaces each entry with `revised(lane, tier, value)`.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void revise_columns(int slot, const Body& body) {
    each_position_in_turn([&](int position, int place) {
      const Index column =
          Held::in_row(lanes_, position, [&](int tier) { return inverse_columns_[tier]; });
      body(static_cast<int>(element(column, slot)), [&](const auto& revised) {
        each_row([&](int lane, int tier, int row) {
          V& entry = at(place, tier)[lane];
          if (is_used(position) && row < size_)
            set_element(entry, slot, revised(lane, tier, element(entry, slot)));
        });
      });
    });
  }

 private:
  static constexpr int no_pivot_yet = -1;

  KOKKOS_FORCEINLINE_FUNCTION static Index index(int i) { return static_cast<ElementOf<Index>>(i); }

  KOKKOS_FORCEINLINE_FUNCTION PerLane<Group, V>& at(int column, int tier) {
    return entries_[(column * Held::tiers(size_)) + tier];
  }
  KOKKOS_FORCEINLINE_FUNCTION const PerLane<Group, V>& at(int column, int tier) const {
    return entries_[(column * Held::tiers(size_)) + tier];
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Body& body) const {
    Held::each_row(lanes_, size_, body);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_used(int position) const {
    return Held::in_memory || (position >= first_position_ && position < first_position_ + size_);
  }

  /// Calls `body(position, place)`, with that position's column at `place`. For rare work: columns
  /// in registers take turns at place 0, because an unrolled loop would cost every matrix
  /// registers.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_position_in_turn(const Body& body) {
    SPIKELET_NO_UNROLL
    for (int position = 0; position < Held::columns(size_); ++position) {
      body(position, Held::in_memory ? position : 0);
      if constexpr (!Held::in_memory) {
        each_row([&](int lane, int tier, int) {
          const V first = at(0, tier)[lane];
          SPIKELET_UNROLL
          for (int i = 1; i < Size; ++i) at(i - 1, tier)[lane] = at(i, tier)[lane];
          at(Size - 1, tier)[lane] = first;
        });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> in_any_lane(const PerLane<Group, MaskOf<V>>& votes) const {
    if constexpr (width > 1) {
      return lanes_.any(votes);
    } else {
      return votes[0];
    }
  }

  /// The first of the largest entries in the rows that are still open. If `Guarded`, NaN beats
  /// every number.
  template <bool Guarded>
  KOKKOS_FORCEINLINE_FUNCTION Index find_pivot_row() const {
    if constexpr (slots == 1) {
      auto best = lanes_.map([](int) { return 0U; });
      each_row([&](int lane, int tier, int row) {
        const unsigned key = pivot_key(at(0, tier)[lane], row);
        if (inverse_rows_[tier][lane] == no_pivot_yet && key > best[lane]) best[lane] = key;
      });
      return row_of_key(lanes_.max(best));
    } else {
      V largest(-1);
      Index found = index(0);
      each_row([&](int lane, int tier, int row) {
        const V size = magnitude(at(0, tier)[lane]);
        const auto better = inverse_rows_[tier][lane] == index(no_pivot_yet) &&
                            (size > largest || (Guarded && !is_finite(size)));
        largest = select(better, size, largest);
        found = select(better, index(row), found);
      });
      return found;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION V entry_in_row(int column, const int (&rows)[slots]) const {
    if constexpr (width == 1 && Held::max_tiers > 4) {
      return make_pack<V>([&](int slot) { return element(at(column, rows[slot])[0], slot); });
    } else {
      return Held::in_row(lanes_, rows[0],
                          [&](int tier) -> const auto& { return at(column, tier); });
    }
  }

  template <bool Guarded>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate_all(MaskOf<V> searches) {
    each_row([&](int lane, int tier, int row) {
      row_scales_[tier][lane] = V(0);
      inverse_rows_[tier][lane] = index(row < size_ ? no_pivot_yet : row);
      inverse_columns_[tier][lane] = index(0);
    });
    SPIKELET_NO_UNROLL
    for (int step = 0; step < Held::columns(size_) - first_position_; ++step)
      eliminate<Guarded>(step, searches);
  }

  /// Past its own size, a group only rotates its columns, to keep step with its neighbours.
  template <bool Guarded>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int step, MaskOf<V> searches) {
    const MaskOf<V> live = Held::in_memory || step < size_;
    const Index pivot_row =
        select(live, select(searches, find_pivot_row<Guarded>(), index(step)), index(0));
    int pivot_rows[slots];
    for (int slot = 0; slot < slots; ++slot) {
      pivot_rows[slot] = static_cast<int>(element(pivot_row, slot));
    }
    const V pivot = entry_in_row(0, pivot_rows);
    const MaskOf<V> usable = live && (!Guarded || pivot != V(0));
    const V scale = pivot_reciprocal<V>(select(usable, pivot, V(1)));
    if constexpr (Guarded) {
      finite_ = finite_ && is_finite(pivot);
      regular_ = regular_ && (usable || !live);
    }

    PerLane<Group, V> factors[Held::max_tiers];
    each_row([&](int lane, int tier, int row) {
      const V entry = at(0, tier)[lane];
      const MaskOf<V> chosen = live && index(row) == pivot_row;
      // A row equal to the pivot row must cancel exactly, and pivot * scale may miss 1.
      const V factor = select(usable && entry == pivot, V(-1), product<V>(entry, -scale));
      factors[tier][lane] = select(chosen, V(0), factor);
      replace_if(chosen, row_scales_[tier][lane], scale);
      replace_if(chosen, inverse_rows_[tier][lane], index(step));
      if constexpr (!Held::in_memory) {
        replace_if(row == first_position_ + step, inverse_columns_[tier][lane], pivot_row);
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
    each_row([&](int lane, int tier, int row) {
      at(columns - 1, tier)[lane] = select(index(row) == pivot_row, V(1), V(factors[tier][lane]));
    });
  }

  /// Adds multiples of the pivot row, and moves the columns one place to the left.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void update_columns(int first, const int (&pivot_rows)[slots],
                                                  const PerLane<Group, V>* factors) {
    V above[Count];
    for (int i = 0; i < Count; ++i) above[i] = entry_in_row(first + i, pivot_rows);
    PerLane<Group, V>* const target = &at(first - 1, 0);
    const std::ptrdiff_t pitch = Held::tiers(size_);
    each_row([&](int lane, int tier, int) {
      const V factor = factors[tier][lane];
      for (int i = 0; i < Count; ++i) {
        target[(i * pitch) + tier][lane] =
            add_product(target[((i + 1) * pitch) + tier][lane], factor, above[i]);
      }
    });
  }

  template <class Mask, class Item>
  KOKKOS_FORCEINLINE_FUNCTION static void replace_if(Mask condition, Item& target, Item value) {
    target = select(condition, value, Item(target));
  }

  /// Tells whether the inverse may be noise.
  KOKKOS_FORCEINLINE_FUNCTION PerLane<Group, MaskOf<V>> scale_rows() {
    PerLane<Group, Peak<V>> peaks;
    SPIKELET_UNROLL
    for (int column = 0; column < Held::columns(size_); ++column) {
      each_row([&](int lane, int tier, int) {
        V& entry = at(column, tier)[lane];
        peaks[lane].include(entry = product(entry, row_scales_[tier][lane]));
      });
    }
    return lanes_.map([&](int lane) { return may_be_noise(input_peak_, peaks[lane], size_); });
  }

  Group lanes_;
  int size_;
  int first_position_ = 0;  ///< where the column made by step 0 ends up
  Peak<V> input_peak_;
  MaskOf<V> finite_ = true;
  MaskOf<V> regular_ = true;
  PerLane<Group, V> row_scales_[Held::max_tiers];
  PerLane<Group, Index>
      inverse_rows_[Held::max_tiers];  ///< the step at which each row was the pivot
  PerLane<Group, Index>
      inverse_columns_[Held::max_tiers];  ///< by position: the pivot row that made it
  PerLane<Group, V> entries_[Size * Held::max_tiers];
};

}  // namespace spikelet::detail::inverse
