// Implicit QL with Wilkinson's shift.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/rotations.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/scaling.hpp>

namespace spikelet::detail::eigen {

/// LAPACK's limit; about two is usual.
inline constexpr int sweeps_per_eigenvalue = 30;

/// The serial chain on (d, e). Each slot of a pack works on its own unreduced block, and a sweep
/// leaves a slot exactly as it was outside that block.
template <class R>
class QlChain {
  using Float = FloatOf<R>;
  static constexpr int slots = pack_size<R>;

 public:
  QlChain() = default;

  KOKKOS_FORCEINLINE_FUNCTION QlChain(R* d, R* e, int n, int sweep_limit)
      : d_(d), e_(e), n_(n), sweeps_left_(sweep_limit) {
    R largest = constant<R>(0);
    for (int i = 0; i < n; ++i) largest = larger(largest, larger(magnitude(d[i]), magnitude(e[i])));
    tolerance_ = largest * negligible_ratio<R>();
  }

  /// Runs `Sweeps` sweeps, and gives the columns that they mix: none when the iteration is over.
  /// Without `vectors` nobody waits for the rotations, so it runs to the end.
  template <int Sweeps>
  KOKKOS_FORCEINLINE_FUNCTION Span advance(const Rotations<R, Sweeps>& rotations, bool vectors) {
    Span span{};
    do {
      span = record(rotations);
    } while (!vectors && span.first < span.last);
    return span;
  }

 private:
  template <int Sweeps>
  KOKKOS_FORCEINLINE_FUNCTION Span record(const Rotations<R, Sweeps>& rotations) {
    Span own[Sweeps];
    Span all{n_, 0};
    SPIKELET_NO_UNROLL
    for (int k = 0; k < Sweeps; ++k) {
      own[k] = find_blocks();
      if (own[k].first < own[k].last) sweep(own[k], rotations, k);
      all = joined(all, own[k]);
    }
    if (Sweeps > 1 && all.first < all.last) {
      SPIKELET_NO_UNROLL
      for (int k = 0; k < Sweeps; ++k) rotations.pad(k, own[k], all);
    }
    return all;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Span joined(Span a, Span b) {
    if (b.first >= b.last) return a;
    return {a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
  }

  /// A slot that has run out of sweeps stops with NaN in d[0].
  KOKKOS_FORCEINLINE_FUNCTION Span find_blocks() {
    Span all{n_, 0};
    for (int slot = 0; slot < slots; ++slot) {
      const auto coupled = [&](int i) {
        return magnitude(element(e_[i], slot)) > element(tolerance_, slot);
      };
      auto [first, last] = blocks_[slot];
      while (first < n_ - 1 && !coupled(first)) ++first;
      if (last <= first || element(split_, slot)) {
        last = first;
        while (last < n_ - 1 && coupled(last)) ++last;
      }
      if (first < last && sweeps_left_ <= 0) {
        set_element(d_[0], slot, failed_value<Float>());
        first = last = n_ - 1;
      }
      blocks_[slot] = {first, last};
      all = joined(all, blocks_[slot]);
    }
    return all;
  }

  /// The block's last diagonal entry, less the shift from its leading 2 x 2.
  KOKKOS_FORCEINLINE_FUNCTION R shifted_corner() const {
    using Kokkos::copysign;
    const auto gather = [&](const R* values, int offset, bool from_last) {
      return make_pack<R>([&](int slot) {
        const Span block = blocks_[slot];
        if (slots > 1 && block.first == block.last) return Float{1};
        return element(values[(from_last ? block.last : block.first) + offset], slot);
      });
    };
    const R top = gather(d_, 0, false);
    const R half_gap = (gather(d_, 1, false) - top) * constant<R>(0.5);
    const R coupling = gather(e_, 0, false) * gather(e_, 0, false);
    const R square = multiply_add(half_gap, half_gap, coupling);
    const R divisor = half_gap + copysign(square * fast_rsqrt(square), half_gap);
    return multiply_add(coupling, fast_reciprocal(divisor), R(gather(d_, 0, true) - top));
  }

  template <int Sweeps>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(Span span, const Rotations<R, Sweeps>& rotations, int k) {
    using Kokkos::copysign;
    const R first = make_pack<R>([&](int slot) { return blocks_[slot].first; });
    const R last = make_pack<R>([&](int slot) { return blocks_[slot].last; });
    const R one = constant<R>(1);
    R g = shifted_corner();
    R bulge = one;
    R inverse = one;  // of the last radius: the last sine is bulge * inverse
    R cosine = one;
    R p = constant<R>(0);
    MaskOf<R> split(false);
    R d_below = d_[span.last];
    R d_next = d_[span.last - 1];
    R e_next = e_[span.last - 1];
    for (int i = span.last - 1; i >= span.first; --i) {
      const R d_here = d_next;
      const R e_here = e_next;
      // At i = 0 these read the work's previous array, and are not used.
      d_next = d_[i - 1];
      e_next = e_[i - 1];
      const R position = index_value<R>(i);
      const MaskOf<R> inside = MaskOf<R>(slots == 1) || (first <= position && position < last);

      // Adding `tiny` keeps the radius from underflowing, with no test on the critical path.
      const R lifted = bulge * e_here;
      const R f = multiply_add(lifted, inverse, R(copysign(constant<R>(tiny<R>), lifted)));
      const R b = cosine * e_here;
      const R square = multiply_add(g, g, R(f * f));
      inverse = select(inside, fast_rsqrt(square), inverse);
      const R h = d_below - p;
      const R r = multiply_add(R(d_here - h), f, R((b + b) * g)) * inverse;
      const R radius = square * inverse;
      const R sine = f * inverse;

      bulge = select(inside, f, bulge);
      cosine = select(inside, R(g * inverse), cosine);
      g = select(inside, multiply_add(cosine, r, R(-b)), g);
      p = select(inside, R(sine * r), p);
      split = split || (inside && radius <= tolerance_);
      d_[i + 1] = select(inside, multiply_add(sine, r, h), d_below);
      e_[i + 1] = select(inside, radius, e_[i + 1]);
      rotations.set(i, k, select(inside, cosine, one), select(inside, sine, constant<R>(0)));
      d_below = d_here;
    }
    for (int slot = 0; slot < slots; ++slot) {
      const Span block = blocks_[slot];
      if (slots > 1 && block.first == block.last) continue;
      set_element(d_[block.first], slot, element(d_[block.first], slot) - element(p, slot));
      set_element(e_[block.first], slot, element(g, slot));
      set_element(e_[block.last], slot, Float{0});
    }
    split_ = split;
    --sweeps_left_;
  }

  R* d_ = nullptr;
  R* e_ = nullptr;
  int n_ = 0;
  int sweeps_left_ = 0;
  R tolerance_{};
  MaskOf<R> split_ = false;  ///< where the last sweep may have split its block
  Span blocks_[slots] = {};
};

template <class Work>
KOKKOS_FORCEINLINE_FUNCTION auto rotations_of(const Work& work) {
  using R = typename Work::R;
  return Rotations<R, Work::Blocks::sweeps>(reinterpret_cast<R*>(work.spare));
}

template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void rotate_columns(const W& workers, const Work& work, Span span) {
  if (span.first >= span.last) return;
  for_each_row(workers, work.a, work.n, [&](int, const auto& cursor) {
    rotations_of(work).template apply<Work::Blocks::ahead>(cursor, span);
  });
}

/// Leaves the eigenvalues in d, unsorted, and with `vectors` rotates the matrix's columns along.
template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void ql(const W& workers, const Work& work, bool vectors,
                                    int sweep_limit) {
  QlChain<typename Work::R> chain(work.d, work.e, work.n, sweep_limit);
  Span span{};
  do {
    workers.barrier();
    span = workers.single_broadcast([&] { return chain.advance(rotations_of(work), vectors); });
    rotate_columns(workers, work, span);
  } while (span.first < span.last);
}

}  // namespace spikelet::detail::eigen
