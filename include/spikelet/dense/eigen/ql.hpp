// Implicit QL with Wilkinson's shift.
#pragma once

#include <spikelet/dense/eigen/rotations.hpp>
#include <spikelet/dense/eigen/work.hpp>

namespace spikelet::detail::eigen {

/// LAPACK's limit; fewer than two is usual.
inline constexpr int sweeps_per_eigenvalue = 30;

/// The serial chain on (d, e). Each slot of a pack works on its own unreduced block, and a sweep
/// leaves a slot exactly as it was outside that block.
template <class R>
class QlChain {
  using Float = FloatOf<R>;
  static constexpr int slots = pack_size<R>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION QlChain(R* d, R* e, int n, int sweep_limit)
      : d_(d), e_(e), n_(n), sweeps_left_(sweep_limit) {
    R largest = constant<R>(0);
    for (int i = 0; i < n; ++i) largest = larger(largest, larger(magnitude(d[i]), magnitude(e[i])));
    tolerance_ = largest * constant<R>(epsilon<Float> / 2);
  }

  /// Runs `Sweeps` sweeps, and gives the columns that they mix: none when the iteration is over.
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

 private:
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
      if (last <= first || element(narrowest_, slot) <= element(tolerance_, slot)) {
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
    R sine = one;
    R cosine = one;
    R bulge = one;
    R p = constant<R>(0);
    R narrowest = one;
    R d_below = d_[span.last];
    R d_next = d_[span.last - 1];
    R e_next = e_[span.last - 1];
    for (int i = span.last - 1; i >= span.first; --i) {
      const R d_here = d_next;
      const R e_here = e_next;
      d_next = d_[i > 0 ? i - 1 : 0];
      e_next = e_[i > 0 ? i - 1 : 0];
      const R position = constant<R>(static_cast<Float>(i));
      const MaskOf<R> inside = MaskOf<R>(slots == 1) || (first <= position && position < last);

      // The nudge keeps the radius from underflowing, with no test on the critical path.
      const R nudge = copysign(constant<R>(tiny<R>), bulge * e_here);
      const R f = multiply_add(sine, e_here, nudge);
      const R b = cosine * e_here;
      const R square = multiply_add(g, g, R(f * f));
      const R inverse = fast_rsqrt(square);
      const R h = d_below - p;
      const R r = multiply_add(R(d_here - h), f, R((b + b) * g)) * inverse;
      const R radius = square * inverse;

      bulge = select(inside, f, bulge);
      sine = select(inside, R(f * inverse), sine);
      cosine = select(inside, R(g * inverse), cosine);
      g = select(inside, multiply_add(cosine, r, R(-b)), g);
      p = select(inside, R(sine * r), p);
      narrowest = select(inside && radius <= tolerance_, radius, narrowest);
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
    narrowest_ = narrowest;
    --sweeps_left_;
  }

  R* d_;
  R* e_;
  int n_;
  int sweeps_left_;
  R tolerance_;
  R narrowest_ = constant<R>(0);  ///< under the tolerance where the last sweep split its block
  Span blocks_[slots] = {};
};

/// Leaves the eigenvalues in d, unsorted, and with `vectors` rotates the matrix's columns along.
template <class Crew, class Work>
KOKKOS_FORCEINLINE_FUNCTION void ql(const Crew& crew, const Work& work, bool vectors,
                                    int sweep_limit) {
  using R = typename Work::R;
  using Blocks = typename Work::Blocks;
  const Rotations<R, Blocks::sweeps> rotations(reinterpret_cast<R*>(work.spare));
  QlChain<R> chain(work.d, work.e, work.n, sweep_limit);
  for (bool going = true; going;) {
    crew.sync();
    const Span span = crew.lead([&] { return chain.record(rotations); });
    const bool mixed = span.first < span.last;
    spread_rows(crew, work.a, vectors && mixed ? work.n : 0, [&](int, const auto& walk) {
      rotations.template apply<Blocks::ahead>(walk, span);
    });
    going = crew.any_in_step(mixed);
  }
}

}  // namespace spikelet::detail::eigen
