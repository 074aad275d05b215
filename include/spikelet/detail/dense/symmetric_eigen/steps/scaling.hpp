// The powers of two that bring each block's largest entry near 1, so that no square overflows or
// is lost, and one tolerance suits all blocks.
#pragma once

#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/dense/symmetric_eigen/work.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::eigen {

/// An entry is negligible at this fraction of another's size.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R negligible_ratio() {
  return constant<R>(epsilon<FloatOf<R>> / 2);
}

/// What `Scaling` takes for a row: the size of the entry that joins it to its neighbour, or a
/// negative number if the row is not finite. NaN or Inf would not get through fast math.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R link_size(const R& size, MaskOf<R> has_neighbour, MaskOf<R> finite) {
  const R linked = select(has_neighbour, size, constant<R>(largest_finite<FloatOf<R>>));
  return select(finite, linked, constant<R>(-1));
}

template <class R>
struct Outcome {
  MaskOf<R> converged;
  MaskOf<R> finite;

  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot) const {
    if (!element(converged, slot)) return Status::not_converged;
    return element(finite, slot) ? Status::ok : Status::not_finite;
  }
};

/// A matrix that is not finite becomes zero, which ends at once.
template <class R>
class Scaling {
  using Float = FloatOf<R>;

 public:
  Scaling() = default;

  /// From each row's largest `entry_size` and its `link_size`.
  template <Workers W>
  KOKKOS_FORCEINLINE_FUNCTION Scaling(const W& workers, const R* row_sizes, const R* links, int n) {
    R largest = constant<R>(0);
    R weakest = constant<R>(largest_finite<Float>);
    for (int i = 0; i < n; ++i) {
      largest = larger(largest, row_sizes[i]);
      weakest = smaller(weakest, links[i]);
    }
    const auto power = [&](int sign) {
      return make_pack<R>([&](int slot) {
        return power_of_two<Float>(sign * scale_exponent(element(largest, slot)));
      });
    };
    factor_ = power(-1);
    inverse_ = power(1);
    finite_ = constant<R>(0) <= weakest;
    by_block_ = any_in_step(workers, any_of(finite_ && weakest <= largest * negligible_ratio<R>()));
  }

  /// Whether a matrix may have several blocks. The work's `RowOrigin`s must then be filled in.
  /// For a matrix of one block they give the same bits.
  KOKKOS_FORCEINLINE_FUNCTION bool by_block() const { return by_block_; }

  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION R factor(const Work& work, int row) const {
    return by_block_ ? block_power(work, row, -1) : factor_;
  }
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION V apply(const V& x, const R& row_factor) const {
    return select(finite_, V(x * row_factor), constant<V>(0));
  }

  /// Brings d and e back to the input's scale, at which they may overflow.
  template <Workers W, class Work>
  KOKKOS_FORCEINLINE_FUNCTION Outcome<R> undo(const W& workers, const Work& work) const {
    Outcome<R> outcome{MaskOf<R>(true), finite_};
    if (work.n > 0) outcome.converged = is_finite(work.d[0]);
    workers.barrier();
    workers.for_each(work.n, [&](int row) {
      const R inverse = by_block_ ? block_power(work, row, 1) : inverse_;
      work.d[row] *= inverse;
      work.e[row] *= inverse;
    });
    workers.barrier();
    for (int row = 0; row < work.n; ++row) {
      outcome.finite = is_finite(work.d[row]) && is_finite(work.e[row]) && outcome.finite;
    }
    return outcome;
  }

 private:
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION static R block_power(const Work& work, int row, int sign) {
    return make_pack<R>(
        [&](int slot) { return power_of_two<Float>(sign * work.origin(row, slot).exponent); });
  }

  R factor_;
  R inverse_;
  MaskOf<R> finite_;
  bool by_block_;
};

}  // namespace spikelet::detail::eigen
