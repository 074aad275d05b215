// The eigenvalues of the segments, one to a thread. Sturm counts keep each in a bracket, which
// multisection opens, bisection narrows until it holds no other, and secants close.
#pragma once

#include <spikelet/detail/eigen/bisection/segments.hpp>

namespace spikelet::detail::eigen {

/// det(T - x) = `value` 2^`exponent`, and how many eigenvalues lie below x.
template <class R>
struct SturmSample {
  R x;
  R value;
  int exponent;
  int below;
};

/// The three-term recurrence, which has no division. A step shrinks it by a coupling at most, or
/// about epsilon / 12, so a power of two brings it back in range every few steps.
template <class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION SturmSample<R> sturm_sample(const Segments<R, Index>& t,
                                                        Interval segment, R x) {
  constexpr int steps = sizeof(R);
  constexpr int bits = 8 * sizeof(R);
  constexpr int headroom = 16;
  SturmSample<R> sample{x, power_of_two<R>(headroom), 0, 0};
  R before = 0;
  unsigned signs = 0;
  const auto step = [&](int i) {
    const auto pair = t.pair(i);
    const R next = multiply_add(pair.items[0] - x, sample.value, -(pair.items[1] * before));
    before = sample.value;
    sample.value = next;
    signs = (signs << 1U) | static_cast<unsigned>(Kokkos::bit_cast<BitsOf<R>>(next) >> (bits - 1));
  };
  const auto count_changes = [&](int count) {
    const unsigned changes = (signs ^ (signs >> 1U)) & ((1U << count) - 1);
    sample.below += Kokkos::Experimental::popcount_builtin(changes);
  };
  int i = segment.first;
  SPIKELET_NO_UNROLL
  for (; i + steps <= segment.end; i += steps) {
    SPIKELET_UNROLL
    for (int k = 0; k < steps; ++k) step(i + k);
    count_changes(steps);
    const unsigned leading = Kokkos::max(leading_bits(sample.value), leading_bits(before));
    const int field = static_cast<int>(leading >> (mantissa_bits<R> + 32 - bits));
    const int excess = Kokkos::max(field - headroom, 0) - exponent_bias<R>;
    sample.value *= power_of_two<R>(-excess);
    before *= power_of_two<R>(-excess);
    sample.exponent += excess;
  }
  SPIKELET_UNROLL
  for (int k = 0; k < steps - 1; ++k) {
    if (i + k < segment.end) step(i + k);
  }
  count_changes(segment.end - i);
  return sample;
}

/// Point -1 to `size` of an even grid from -1 to 1.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R grid_point(int point, int size) {
  return multiply_add(R(2 * (point + 1)), fast_reciprocal(R(size + 1)), R(-1));
}

/// The `rank`-th eigenvalue of a segment whose rows note the counts at its grid points.
template <class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION R find_root(const Segments<R, Index>& t, Interval segment, int rank) {
  constexpr R tolerance = epsilon<R>;
  constexpr int most_secants = 32;
  constexpr int widest_ratio = 60;
  const int size = segment.size();
  Interval cell{-1, size};
  Interval counts{0, size};
  while (cell.size() > 1) {
    const int point = (cell.first + cell.end) / 2;
    const int below = t.rows[segment.first + point].note;
    cell = below > rank ? Interval{cell.first, point} : Interval{point, cell.end};
    counts = below > rank ? Interval{counts.first, below} : Interval{below, counts.end};
  }
  R low = grid_point<R>(cell.first, size);
  R high = smaller(grid_point<R>(cell.end, size), R(1));
  R root = (low + high) / 2;
  R x = root;
  SturmSample<R> last{};
  for (int step = 0; high - low > tolerance; ++step) {
    const SturmSample<R> now = sturm_sample(t, segment, x);
    const bool above = now.below > rank;
    low = above ? low : x;
    high = above ? x : high;
    counts = above ? Interval{counts.first, now.below} : Interval{now.below, counts.end};
    root = x = (low + high) / 2;

    const int ratio = Kokkos::clamp(last.exponent - now.exponent, -widest_ratio, +widest_ratio);
    const R rise = multiply_add(last.value, -power_of_two<R>(ratio), now.value);
    if (step > 0 && step < most_secants && counts.size() == 1 &&
        magnitude(rise) > (magnitude(now.value) * tolerance) + smallest_normal<R>) {
      const R secant = multiply_add(now.value * fast_reciprocal(rise), last.x - now.x, now.x);
      if (low - (2 * tolerance) < secant && secant < high + (2 * tolerance)) {
        root = smaller(larger(secant, low), high);
        // A least step from each end closes the bracket from the far side.
        x = smaller(larger(secant, low + (tolerance / 2)), high - (tolerance / 2));
      }
    }
    last = now;
  }
  return root;
}

/// Fills in the `wanted` roots and values.
template <Workers W, class R, class Index>
KOKKOS_FORCEINLINE_FUNCTION void find_roots(const W& workers, const Segments<R, Index>& t,
                                            Interval wanted) {
  workers.for_each(t.n, [&](int k) {
    const Interval segment = t.rows[k].segment();
    const R x = grid_point<R>(k - segment.first, segment.size());
    t.rows[k].note = static_cast<Index>(sturm_sample(t, segment, x).below);
  });
  workers.barrier();
  workers.for_each(wanted.size(), [&](int index) {
    const int k = wanted.first + index;
    const Interval segment = t.rows[k].segment();
    t.roots[k] = segment.size() > 1 ? find_root(t, segment, k - segment.first) : R(0);
    t.values[k] = multiply_add(t.roots[k], power_of_two<R>(t.rows[k].exponent), t.values[k]);
  });
  workers.barrier();
}

}  // namespace spikelet::detail::eigen
