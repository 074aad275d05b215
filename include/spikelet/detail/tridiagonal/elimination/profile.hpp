// The sizes of a run's rows and right-hand sides. They go up the tree beside its interface, where
// they choose the pivot rule, and the whole system's come back for the test of its condition.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/logarithm.hpp>
#include <spikelet/detail/tridiagonal/spike/partition.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Pivoting by magnitude can lose the spread of the rows' sizes, so these spreads, in octaves, make
/// a run graded: within a partition; within one, for every merge above it; and between the largest
/// rows of two runs. Chance hardly reaches them.
inline constexpr int graded_partition = 6;
inline constexpr int graded_above_partition = 11;
inline constexpr int graded_neighbours = 3;

/// The evidence, in octaves, that tells scaled columns from chance, and the most that is kept.
inline constexpr int clear_evidence = 4;
inline constexpr int most_evidence = 63;

template <class V>
KOKKOS_FORCEINLINE_FUNCTION RealOf<V> row_size(const V& lower, const V& diag, const V& upper) {
  return magnitude(lower) + magnitude(diag) + magnitude(upper);
}

/// The logarithms of a partition's. Padding takes that of the first row.
template <class V>
struct RowSizes {
  using L = Log<RealOf<V>>;
  typename L::Value of[partition_rows];
  typename L::Value largest;
  typename L::Value smallest;

  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION RowSizes(const Rows<V, K>& rows, int count) {
    largest = smallest = of[0] = L::of(row_size(rows.lower[0], rows.diag[0], rows.upper[0]));
    SPIKELET_UNROLL_ALWAYS
    for (int k = 1; k < partition_rows; ++k) {
      of[k] = k < count ? L::of(row_size(rows.lower[k], rows.diag[k], rows.upper[k])) : of[0];
      largest = L::max(largest, of[k]);
      smallest = L::min(smallest, of[k]);
    }
  }
};

/// The largest |b|, as it stands and over its row's size.
template <class Real>
struct Load {
  using L = Log<Real>;
  typename L::Value plain = L::constant(0);
  typename L::Value relative = L::constant(-L::unsigned_part);

  KOKKOS_FORCEINLINE_FUNCTION void include(typename L::Value row, const Real& b) {
    // The last bit keeps a literal zero from making a negation, which nvcc 13 drops in a maximum.
    const typename L::Value size = L::of(b) | 1;
    plain = L::max(plain, size);
    relative = L::max(relative, size - row);
  }

  KOKKOS_FORCEINLINE_FUNCTION void include(const Load& other) {
    plain = L::max(plain, other.plain);
    relative = L::max(relative, other.relative);
  }

  KOKKOS_FORCEINLINE_FUNCTION Load<ElementOf<Real>> of_slot(int slot) const {
    return {L::of_slot(plain, slot), L::of_slot(relative, slot)};
  }
};

/// Aligned so that a scalar's moves as whole words.
template <class Real, int K = 1>
struct alignas(pack_size<Real> > 1 || K == 1 ? sizeof(Real) : 4) Profile {
  using L = Log<Real>;
  using Single = Profile<ElementOf<Real>>;

  typename L::Stored largest_row;
  /// Twice the evidence that columns are scaled rather than rows, plus 1 if the run is graded.
  typename LogTraits<Real>::Small grading;
  MaskOf<Real> anchored;  ///< some row does not sum to zero; else constants are null vectors
  typename L::Stored load[K];
  typename L::Stored relative_load[K];

  KOKKOS_FORCEINLINE_FUNCTION void set_load(int column, const Load<Real>& found) {
    load[column] = L::store(found.plain);
    relative_load[column] = L::store(found.relative);
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_grading(const MaskOf<Real>& graded,
                                               typename L::Value evidence) {
    evidence = L::max(L::min(evidence, L::constant(most_evidence)), L::constant(-most_evidence));
    grading = static_cast<decltype(grading)>(evidence + evidence +
                                             L::where(graded, L::constant(1), L::constant(0)));
  }
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_graded() const {
    return L::less(L::constant(0), grading & 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION typename L::Value evidence() const { return grading >> 1; }

  /// Scaled columns leave pivoting by magnitude right.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> needs_vote() const {
    return is_graded() && L::less(evidence(), L::constant(clear_evidence));
  }

  KOKKOS_FORCEINLINE_FUNCTION void include(const Profile& other, bool may_vote) {
    const auto own = L::load(largest_row);
    const auto others = L::load(other.largest_row);
    const MaskOf<Real> differ =
        L::exceeds(L::max(own, others) - L::min(own, others), graded_neighbours);
    if (may_vote && any_of(differ || L::less(L::constant(0), (grading | other.grading) & 0xff)))
        [[unlikely]] {
      set_grading(differ || is_graded() || other.is_graded(), evidence() + other.evidence());
    }
    raise(largest_row, other.largest_row);
    include_loads(other);
  }

  KOKKOS_FORCEINLINE_FUNCTION void include_loads(const Profile& other) {
    anchored = anchored || other.anchored;
    SPIKELET_UNROLL
    for (int column = 0; column < K; ++column) {
      raise(load[column], other.load[column]);
      raise(relative_load[column], other.relative_load[column]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> has_bad_matrix() const {
    return L::is_not_finite(L::load(largest_row));
  }

  KOKKOS_FORCEINLINE_FUNCTION Single get(int column, int slot) const {
    std::int8_t own_grading = 0;
    if constexpr (pack_size<Real> > 1) {
      own_grading = static_cast<std::int8_t>(grading[slot]);
    } else {
      own_grading = grading;
    }
    return {L::get(largest_row, slot),
            own_grading,
            element(anchored, slot),
            {L::get(load[column], slot)},
            {L::get(relative_load[column], slot)}};
  }

  /// Leaves out `grading`, which finishing does not need.
  KOKKOS_FORCEINLINE_FUNCTION void set(int column, int slot, const Single& single) {
    L::set(largest_row, slot, single.largest_row);
    L::set(load[column], slot, single.load[0]);
    L::set(relative_load[column], slot, single.relative_load[0]);
    if constexpr (pack_size<Real> > 1) {
      anchored.bits[slot] = single.anchored ? -1 : 0;
    } else {
      anchored = single.anchored;
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void raise(typename L::Stored& own, typename L::Stored other) {
    own = own < other ? other : own;
  }
};

/// A run of rows on the way up.
template <class V, int K = 1>
struct Reduced {
  InterfaceRows<V, K> interface;
  Profile<RealOf<V>, K> profile;
};

/// Whether a row's sum is more than the rounding of its entries. One that is not has half of its
/// size on the diagonal, or more beside it.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> anchors(const V& lower, const V& diag, const V& upper) {
  constexpr auto condition = singular_condition<ElementOf<V>>;
  return magnitude(diag) < RealOf<V>(condition / 2) * magnitude(lower + diag + upper);
}

template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> is_anchored(const Rows<V, K>& rows, int count) {
  MaskOf<V> anchored = anchors(rows.lower[0], rows.diag[0], rows.upper[0]);
  if (!any_of(!anchored)) return anchored;
  SPIKELET_UNROLL
  for (int k = 1; k < partition_rows; ++k) {
    if (k < count) anchored = anchored || anchors(rows.lower[k], rows.diag[k], rows.upper[k]);
  }
  return anchored;
}

/// The product of the rows' largest entries over that of the columns', in octaves. Both products
/// bound the determinant, and the one on the scaled side does so better.
template <class V, int K>
KOKKOS_INLINE_FUNCTION auto rows_over_columns(const Rows<V, K>& rows, int count) {
  using L = Log<RealOf<V>>;
  const auto size = [](const V& entry) { return L::of(magnitude(entry)); };
  // The entries in the neighbours' columns count only where they stand out.
  const auto outer = [&](const V& entry) { return size(entry) - (clear_evidence * L::octave); };
  auto mean = L::constant(0);
  SPIKELET_UNROLL
  for (int k = 0; k < partition_rows; ++k) {
    if (k >= count) break;
    auto row = size(rows.diag[k]);
    auto column = row;
    row = L::max(row, k > 0 ? size(rows.lower[k]) : outer(rows.lower[k]));
    row = L::max(row, k + 1 < count ? size(rows.upper[k]) : outer(rows.upper[k]));
    if (k > 0) column = L::max(column, size(rows.upper[(k + partition_rows - 1) % partition_rows]));
    if (k + 1 < count) column = L::max(column, size(rows.lower[(k + 1) % partition_rows]));
    mean += L::where(L::vanishes(column), L::constant(0), (row - column) / partition_rows);
  }
  return mean / (L::octave / partition_rows);
}

/// With `may_vote`, returns whether the partition's own pivots need the vote.
template <class V, int K>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> take_profile(const Rows<V, K>& rows, int count,
                                                   Profile<RealOf<V>, K>& profile,
                                                   bool may_vote = true) {
  using L = Log<RealOf<V>>;
  const RowSizes<V> sizes(rows, count);
  SPIKELET_UNROLL
  for (int column = 0; column < K; ++column) {
    Load<RealOf<V>> load;
    SPIKELET_UNROLL_ALWAYS
    for (int k = 0; k < partition_rows; ++k)
      load.include(sizes.of[k], magnitude(rows.rhs[column][k]));
    profile.set_load(column, load);
  }
  profile.largest_row = L::store(sizes.largest);
  profile.grading = decltype(profile.grading){};
  profile.anchored = is_anchored(rows, count);
  const MaskOf<V> graded =
      MaskOf<V>(may_vote) && L::exceeds(sizes.largest - sizes.smallest, graded_partition);
  if (!any_of(graded)) [[likely]]
    return graded;

  const auto evidence = rows_over_columns(rows, count);
  profile.set_grading(L::exceeds(sizes.largest - sizes.smallest, graded_above_partition),
                      L::where(graded, evidence, L::constant(0)));
  return graded && L::less(evidence, L::constant(clear_evidence));
}

}  // namespace spikelet::detail::tridiagonal
