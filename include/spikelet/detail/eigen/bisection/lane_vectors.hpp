// Several vectors in one group's registers, each spread over a few lanes. They take all the
// reflectors with no barrier and no store.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/matrix.hpp>
#include <spikelet/detail/eigen/bisection/sized_team.hpp>

namespace spikelet::detail::eigen {

/// The entries that one lane holds.
template <class T>
inline constexpr int lane_depth = sizeof(T) > 8 ? 8 : 16;

/// A vector has 2^shift lanes, with one of three shifts from `LeastShift` on.
template <class T, int LeastShift>
inline constexpr int most_in_lanes = lane_depth<T> << (LeastShift + 2);

template <class T, class Group, int LeastShift>
class LaneVectors {
  using R = RealOf<T>;
  static constexpr int depth = lane_depth<T>;
  static constexpr int stage = depth / 4;

  struct Entries {
    T items[depth];
  };

 public:
  KOKKOS_FORCEINLINE_FUNCTION LaneVectors(const Group& lanes, int n) : lanes_(lanes), n_(n) {
    while (depth << shift_ < n) ++shift_;
  }

  KOKKOS_FORCEINLINE_FUNCTION int count() const { return group_width >> shift_; }

  /// `source(vector)` gives a function from each row to its real entry, and to zero past the last.
  template <class Source>
  KOKKOS_FORCEINLINE_FUNCTION void load_normalized(const Source& source) {
    const auto squares = sum_over_vector(shift_, lanes_.map([&](int lane) {
      const auto entry = source(lane >> shift_);
      R square = 0;
      SPIKELET_UNROLL
      for (int k = 0; k < depth; ++k) {
        const R x = entry(row_of(shift_, lane, k));
        x_[lane].items[k] = T(x);
        square = multiply_add(x, x, square);
      }
      return square;
    }));
    lanes_.each([&](int lane) {
      const R factor = fast_rsqrt(squares[lane]);
      SPIKELET_UNROLL
      for (T& x : x_[lane].items) x = T(real_part(x) * factor);
    });
  }

  /// Runs `body(vector, row, entry)` on the first `vectors`.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(int vectors, const Body& body) const {
    lanes_.each([&](int lane) {
      if (lane >> shift_ >= vectors) return;
      SPIKELET_UNROLL
      for (int k = 0; k < depth; ++k) {
        const int row = row_of(shift_, lane, k);
        if (row < n_) body(lane >> shift_, row, x_[lane].items[k]);
      }
    });
  }

  /// x = Q x, with tred1's reflectors in the contiguous columns of `a`. Once these loops are
  /// unrolled, the shift and the entries that a reflector reaches are constants.
  KOKKOS_FORCEINLINE_FUNCTION void reflect(const MatrixRef<T, int>& a) {
    SPIKELET_UNROLL
    for (int shift = LeastShift; shift <= LeastShift + 2; ++shift) {
      if (shift != shift_) continue;
      SPIKELET_UNROLL
      for (int reached = stage; reached <= depth; reached += stage) {
        const int last = Kokkos::min(reached << shift, n_ - 1);
        SPIKELET_NO_UNROLL
        for (int i = ((reached - stage) << shift) + 1; i <= last; ++i) {
          reflect_once(shift, reached, a.data + (i * a.column_stride), i);
        }
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int row_of(int shift, int lane, int k) {
    return (k << shift) + (lane & ((1 << shift) - 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION void reflect_once(int shift, int reached, const T* column,
                                                int length) {
    const T tau = column[length];
    PerLane<Group, Entries> v;
    const auto products = sum_over_vector(shift, lanes_.map([&](int lane) {
      const int first_row = row_of(shift, lane, 0);
      const T* const own = column + first_row;
      T sums[2] = {T(0), T(0)};
      SPIKELET_UNROLL
      for (int k = 0; k < depth; ++k) {
        if (k >= reached) break;
        const bool inside = k < reached - stage || k << shift < length - first_row;
        v[lane].items[k] = inside ? own[k << shift] : T(0);
        sums[k % 2] = add_product(sums[k % 2], conjugate(v[lane].items[k]), x_[lane].items[k]);
      }
      return sums[0] + sums[1];
    }));
    lanes_.each([&](int lane) {
      const T weight = add_product(T(0), -tau, products[lane]);
      SPIKELET_UNROLL
      for (int k = 0; k < depth; ++k) {
        if (k >= reached) break;
        x_[lane].items[k] = add_product(x_[lane].items[k], v[lane].items[k], weight);
      }
    });
  }

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION Values sum_over_vector(int shift, Values values) const {
    SPIKELET_UNROLL
    for (int bit = 0; bit < LeastShift + 2; ++bit) {
      if (bit >= shift) break;
      const Values others = lanes_.exchange(values, 1 << bit);
      lanes_.each([&](int lane) { values[lane] += others[lane]; });
    }
    return values;
  }

  Group lanes_;
  int n_;
  int shift_ = LeastShift;
  PerLane<Group, Entries> x_;
};

}  // namespace spikelet::detail::eigen
