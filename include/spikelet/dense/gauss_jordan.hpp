// Gauss-Jordan inversion of one small matrix that a lane group holds in registers.
#pragma once

#include <spikelet/core/lanes.hpp>
#include <spikelet/core/scalar.hpp>
#include <spikelet/core/status.hpp>

namespace spikelet::detail::inverse {

inline constexpr int max_size = 64;

/// Inverts a matrix of up to `Size` rows. Row `lane + slot * width` lives in that lane and slot.
///
/// Rows never move: partial pivoting is implicit. Columns rotate, one place a step, so the pivot
/// column is always the first and the loop over steps needs no unrolling to stay in registers.
/// Pivot rows are scaled once, at the end, which leaves one multiply-add an entry and step.
template <class T, int Size, class Group>
class GaussJordan {
  static_assert(Size <= max_size);
  static constexpr int width = Group::width;

 public:
  static constexpr int slots = divide_up(Size, width);

  /// `entry(lane, slot, column)` gives the matrix. Groups in lockstep may differ in `size`.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION GaussJordan(const Group& lanes, int size, const Entry& entry)
      : lanes_(lanes), size_(size) {
    SPIKELET_UNROLL
    for (int column = 0; column < Size; ++column) {
      each_row([&](int lane, int slot, int row) {
        columns_[column][slot][lane] =
            row < size && column < size ? entry(lane, slot, column) : T{};
      });
    }
    each_row([&](int lane, int slot, int row) {
      row_scales_[slot][lane] = T{};
      inverse_rows_[slot][lane] = row < size ? no_pivot_yet : row;
      inverse_columns_[slot][lane] = 0;
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Status invert() {
    while (!lanes_.any_in_step(first_position_ + size_ >= Size)) ++first_position_;
    Status status = Status::ok;
    SPIKELET_NO_UNROLL
    for (int step = 0; step < Size - first_position_; ++step) status = worse(status, pivot(step));
    const bool finite = scale_rows();
    return status == Status::ok && !finite ? Status::not_finite : status;
  }

  /// The row of the inverse that this lane and slot hold after `invert`.
  KOKKOS_FORCEINLINE_FUNCTION int inverse_row(int lane, int slot) const {
    return inverse_rows_[slot][lane];
  }

  /// Calls `body(lane, slot, column, value)` for each entry of the inverse.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(const Body& body) const {
    SPIKELET_UNROLL
    for (int position = 0; position < Size; ++position) {
      const int column = lanes_.broadcast(inverse_columns_[position / width], position % width);
      const bool used = position >= first_position_ && position < first_position_ + size_;
      each_row([&](int lane, int slot, int row) {
        if (used && row < size_) body(lane, slot, column, columns_[position][slot][lane]);
      });
    }
  }

  /// Calls `body(lane, slot, row)` for each row, those past the matrix's size too.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(const Body& body) const {
    SPIKELET_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      lanes_.each([&](int lane) { body(lane, slot, lane + (slot * width)); });
    }
  }

 private:
  using Real = RealOf<T>;
  using Column = PerLane<Group, T>[slots];
  static constexpr int no_pivot_yet = -1;
  static constexpr unsigned row_bits = max_size - 1;

  /// The leading bits of the magnitude above the row's number, so that one integer maximum finds
  /// the pivot. NaN beats every number, and the first row wins a tie.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned pivot_key(const T& candidate, int row) {
    const auto bits = Kokkos::bit_cast<BitsOf<Real>>(magnitude(candidate));
    const auto leading = static_cast<unsigned>(bits >> ((8 * sizeof(Real)) - 32));
    return (leading | 0x80000000U | row_bits) ^ static_cast<unsigned>(row);
  }

  KOKKOS_FORCEINLINE_FUNCTION int find_pivot_row() const {
    auto best = lanes_.map([](int) { return 0U; });
    each_row([&](int lane, int slot, int row) {
      const unsigned key = pivot_key(columns_[0][slot][lane], row);
      const unsigned open = inverse_rows_[slot][lane] == no_pivot_yet ? key : 0U;
      best[lane] = open > best[lane] ? open : best[lane];
    });
    return static_cast<int>(~lanes_.max(best) & row_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION T entry_in_row(const Column& column, int row) const {
    if constexpr (slots == 1) {
      return lanes_.broadcast(column[0], row);
    } else if constexpr (slots > 4) {
      return lanes_.broadcast(column[row / width], row % width);
    } else {
      // Selects, because an index that is not a constant would move the matrix out of registers.
      const auto held = lanes_.map([&](int lane) {
        T value = column[0][lane];
        SPIKELET_UNROLL
        for (int slot = 1; slot < slots; ++slot) {
          const T other = column[slot][lane];
          value = row >= slot * width ? other : value;
        }
        return value;
      });
      return lanes_.broadcast(held, row & (width - 1));
    }
  }

  /// Past its own size, a group only rotates its columns, to keep step with its neighbours.
  KOKKOS_FORCEINLINE_FUNCTION Status pivot(int step) {
    const bool live = step < size_;
    const int found = find_pivot_row();
    const int pivot_row = live ? found : 0;
    const T pivot = entry_in_row(columns_[0], pivot_row);
    const bool usable = live && pivot != T{};
    const T scale = reciprocal(usable ? pivot : T(1));

    Column factors;
    each_row([&](int lane, int slot, int row) {
      const T entry = columns_[0][slot][lane];
      const bool chosen = live && row == pivot_row;
      // A row equal to the pivot row must cancel exactly, and pivot * scale may miss 1.
      const T factor = usable && entry == pivot ? T(1) : entry * scale;
      factors[slot][lane] = chosen ? T{} : -factor;
      row_scales_[slot][lane] = chosen ? scale : T(row_scales_[slot][lane]);
      inverse_rows_[slot][lane] = chosen ? step : +inverse_rows_[slot][lane];
      inverse_columns_[slot][lane] =
          row == first_position_ + step ? pivot_row : +inverse_columns_[slot][lane];
    });
    SPIKELET_UNROLL
    for (int column = 1; column < Size; ++column) {
      const T above = entry_in_row(columns_[column], pivot_row);
      each_row([&](int lane, int slot, int) {
        columns_[column - 1][slot][lane] =
            columns_[column][slot][lane] + (factors[slot][lane] * above);
      });
    }
    each_row([&](int lane, int slot, int row) {
      const T factor = factors[slot][lane];
      columns_[Size - 1][slot][lane] = row == pivot_row ? T(1) : factor;
    });

    // NaN or Inf anywhere in the input spreads down its column, and so becomes a pivot.
    if (!live) return Status::ok;
    if (!is_finite(pivot)) return Status::not_finite;
    return usable ? Status::ok : Status::singular;
  }

  /// Whether the inverse is finite.
  KOKKOS_FORCEINLINE_FUNCTION bool scale_rows() {
    auto zeros = lanes_.map([](int) { return T{}; });
    SPIKELET_UNROLL
    for (int column = 0; column < Size; ++column) {
      each_row([&](int lane, int slot, int) {
        columns_[column][slot][lane] *= row_scales_[slot][lane];
        zeros[lane] += columns_[column][slot][lane] * Real{0};
      });
    }
    return !lanes_.any(lanes_.map([&](int lane) { return zeros[lane] != T{}; }));
  }

  Group lanes_;
  int size_;
  int first_position_ = 0;  ///< where the column made by step 0 ends up
  Column columns_[Size];
  Column row_scales_;
  PerLane<Group, int> inverse_rows_[slots];     ///< the step at which each row was the pivot
  PerLane<Group, int> inverse_columns_[slots];  ///< by position: the pivot row that made it
};

/// A matrix in any memory, with any strides.
template <class T, class Stride = std::int64_t>
struct MatrixAt {
  T* data;
  Stride row_stride;
  Stride column_stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int row, int column) const {
    return data[(row * row_stride) + (column * column_stride)];
  }
};

/// `from` and `to` may be the same matrix. A failed inverse is all NaN.
template <class T, int Size, class Group, class From, class To>
KOKKOS_FORCEINLINE_FUNCTION Status invert_matrix(const Group& lanes, int size, const From& from,
                                                 const To& to) {
  GaussJordan<T, Size, Group> matrix(lanes, size, [&](int lane, int slot, int column) {
    return from(lane + (slot * Group::width), column);
  });
  const Status status = matrix.invert();
  lanes.sync();
  matrix.each_entry([&](int lane, int slot, int column, const T& value) {
    to(matrix.inverse_row(lane, slot), column) = value;
  });
  if (status != Status::ok) {
    SPIKELET_NO_UNROLL
    for (int column = 0; column < size; ++column) {
      matrix.each_row([&](int lane, int slot, int row) {
        if (row < size) to(matrix.inverse_row(lane, slot), column) = T(RealOf<T>{not_a_number<T>});
      });
    }
  }
  return status;
}

}  // namespace spikelet::detail::inverse
