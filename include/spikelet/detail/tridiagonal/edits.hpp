// A system's shift, length and pinned row, put into its rows as they are read.
#pragma once

#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/tridiagonal/spike/access.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// The mask that holds `holds(slot)` in each slot.
template <class V, class Holds>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> make_mask(const Holds& holds) {
  if constexpr (pack_size<V> == 1) {
    return holds(0);
  } else {
    return V(0) < make_pack<V>(holds);
  }
}

/// Makes a row say x = 0. It keeps its diagonal, and so its size, unless that is zero.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void pin(const MaskOf<V>& where, V& lower, V& diag, V& upper, V& b) {
  diag = select(where && magnitude(diag) == RealOf<V>(0), V(1), diag);
  lower = select(where, V(0), lower);
  upper = select(where, V(0), upper);
  b = select(where, V(0), b);
}

/// Those of the systems in one pack. A length that is out of range counts as 0.
template <class V>
class LineEdits {
  using T = ElementOf<V>;
  static constexpr int slots = pack_size<V>;

 public:
  LineEdits() = default;
  KOKKOS_FORCEINLINE_FUNCTION LineEdits(const Problem<T>& problem, const PackPosition& position)
      : shift_(0), padding_(1), shortest_(problem.rows()), longest_(0) {
    const Edits<T>& edits = problem.edits;
    for (int slot = 0; slot < slots; ++slot) {
      const std::int64_t inner =
          position.inner + (position.row_step == 0 ? position.live(slot) : 0);
      const std::int64_t length =
          Kokkos::max(edits.length(inner, position.outer, problem.rows()), std::int64_t{0});
      const T shift = edits.shifts.data != nullptr ? edits.shifts(inner, position.outer) : T(0);
      set_element(shift_, slot, shift);
      if (length > 0 && length < problem.rows()) {
        const auto at = [&](const auto& band, std::int64_t row) {
          return band(row, inner, position.outer);
        };
        const T beside =
            length > 1 ? at(problem.lower, length - (problem.transposed ? 2 : 1)) : T(0);
        set_element(padding_, slot,
                    T(larger(magnitude(at(problem.diag, length - 1) + shift), magnitude(beside))));
      }
      // Where the slots are segments of one system, rows are counted as in the first.
      const std::int64_t offset = std::int64_t{position.live(slot)} * position.row_step;
      end_[slot] = length - offset;
      pinned_[slot] = edits.pinned_row >= 0 && is_zero(shift) ? edits.pinned_row - offset : -1;
      shortest_ = Kokkos::min(shortest_, end_[slot]);
      longest_ = Kokkos::max(longest_, end_[slot]);
    }
    if (edits.lengths.data == nullptr) shortest_ = problem.rows() + 1;
    pins_ = false;
    for (const std::int64_t row : pinned_) pins_ = pins_ || row >= 0;
    if (problem.conjugated) shift_ = conjugate(shift_);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t length() const { return longest_; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t pinned_row() const { return pinned_[0]; }
  KOKKOS_FORCEINLINE_FUNCTION const V& shift() const { return shift_; }

  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> has(std::int64_t row) const {
    return make_mask<V>([&](int slot) { return row < end_[slot]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> pins(std::int64_t row) const {
    return make_mask<V>([&](int slot) { return row == pinned_[slot]; });
  }

  /// Rows past the length say x[row] = x[row - 1], at the size of the last row. So they change
  /// neither the pivot rule nor the condition test.
  KOKKOS_FORCEINLINE_FUNCTION void apply(std::int64_t row, V& lower, V& diag, V& upper,
                                         V& b) const {
    diag += shift_;
    if (row + 1 >= shortest_) {
      const MaskOf<V> inside = has(row);
      lower = select(inside, lower, row > 0 ? -padding_ : V(0));
      diag = select(inside, diag, padding_);
      upper = select(has(row + 1), upper, V(0));
      b = select(inside, b, V(0));
    }
    if (!pins_) return;
    pin(pins(row), lower, diag, upper, b);
  }

  /// A partition with its corners cleared.
  KOKKOS_FORCEINLINE_FUNCTION void read(const Problem<T>& problem, const PackPosition& position,
                                        RowRange range, Rows<V, 1>& rows) const {
    if (range.begin < longest_) {
      read_rows(problem, PackPositions<1>{{position}}, range, rows);
      clear_corners(problem, range, rows);
    } else {
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; ++k) {
        rows.lower[k] = rows.upper[k] = rows.rhs[0][k] = V(0);
        rows.diag[k] = V(1);
      }
    }
    const bool replaces = pins_ || range.begin + range.count >= shortest_;
    SPIKELET_UNROLL
    for (int k = 0; k < partition_rows; ++k) {
      if (k >= range.count) break;
      if (replaces) {
        apply(range.begin + k, rows.lower[k], rows.diag[k], rows.upper[k], rows.rhs[0][k]);
      } else {
        rows.diag[k] += shift_;
      }
    }
  }

  /// Writes the slots that have this row. `x` starts at row `first`.
  KOKKOS_FORCEINLINE_FUNCTION void write(const Run<V, T>& x, std::int64_t first, std::int64_t row,
                                         const V& value) const {
    if (row < shortest_) {
      x.write_row(row - first, value);
    } else if (slots > 1 && row < longest_) {
      x.write_row(row - first, value, has(row));
    }
  }

 private:
  V shift_;
  V padding_;
  std::int64_t end_[slots];
  std::int64_t pinned_[slots];
  std::int64_t shortest_;  ///< past the rows where there are no lengths, which keeps a corner
  std::int64_t longest_;
  bool pins_;
};

template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void read_edited_rows(const Problem<T>& problem,
                                                  const PackPositions<1>& positions, RowRange range,
                                                  Rows<V, 1>& rows) {
  if (problem.edits.any()) {
    LineEdits<V>(problem, positions.of[0]).read(problem, positions.of[0], range, rows);
  } else {
    read_rows(problem, positions, range, rows);
  }
}

template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void write_edited_unknowns(const Problem<T>& problem,
                                                       const PackPositions<1>& positions,
                                                       RowRange range,
                                                       const Unknowns<V, 1>& unknowns) {
  if (problem.edits.lengths.data != nullptr) {
    const LineEdits<V> edits(problem, positions.of[0]);
    if (any_of(!edits.has(range.begin + range.count - 1))) {
      const Run<V, T> x(problem.x, positions.of[0], range.begin);
      SPIKELET_UNROLL
      for (int k = 0; k < partition_rows; ++k) {
        if (k < range.count) edits.write(x, range.begin, range.begin + k, unknowns.x[0][k]);
      }
      return;
    }
  }
  write_unknowns(problem, positions, range, unknowns);
}

}  // namespace spikelet::detail::tridiagonal
