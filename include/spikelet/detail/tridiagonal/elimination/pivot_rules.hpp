// Which of a few equations eliminates their last unknown. A rule is made from all the rivals, and
// then plays them off in twos: `compete<From, To>(pivot, rival)` leaves the winner in `pivot`,
// and returns whether they changed places.
// The loser is meant to go on to determine the unknowns From .. To. The last match says so.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/equation.hpp>
#include <spikelet/detail/tridiagonal/elimination/logarithm.hpp>

namespace spikelet::detail::tridiagonal {

/// What an elimination leaves, the formulas that it keeps, and its flags.
template <class V, int K, class Kept>
struct Eliminated {
  InterfaceRows<V, K> interface;
  Kept kept;
  PivotFlags<V> flags;
};

template <class V, int N, int K>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> has_smaller_pivot(const Equation<V, N, K>& row,
                                                        const Equation<V, N, K>& rival) {
  return magnitude(row.a[N - 1]) < magnitude(rival.a[N - 1]);
}

/// Partial pivoting, for rows of like sizes. No scaling of columns changes its choice.
struct ByMagnitude {
  template <class... Rivals>
  KOKKOS_FORCEINLINE_FUNCTION ByMagnitude among(const Rivals&... /*rivals*/) const {
    return {};
  }

  template <int From, int To, bool is_last = false, class V, int N, int K>
  KOKKOS_FORCEINLINE_FUNCTION static MaskOf<V> compete(Equation<V, N, K>& pivot,
                                                       Equation<V, N, K>& rival) {
    return swap_if(has_smaller_pivot(pivot, rival), pivot, rival);
  }
};

/// For rows of unlike sizes, which may come from scaled rows or from scaled columns. Magnitude is
/// right for the one, and the share of the row for the other. Where the two disagree, the cross
/// ratio with the loser's unknowns decides, which neither scaling changes.
template <class V>
struct ByVote {
  using L = Log<RealOf<V>>;

  MaskOf<V> graded;  ///< the other slots go by magnitude
  /// A pivot with this share of its row adds no more than the largest rival to any, which keeps
  /// the growth of partial pivoting.
  typename L::Value safe_share{};

  template <int N, int K, class... Rivals>
  KOKKOS_FORCEINLINE_FUNCTION ByVote among(const Equation<V, N, K>& row,
                                           const Rivals&... rivals) const {
    auto pivot = size<N - 1, N - 1>(row);
    auto whole = size<0, N - 1>(row);
    ((pivot = L::max(pivot, size<N - 1, N - 1>(rivals))), ...);
    ((whole = L::max(whole, size<0, N - 1>(rivals))), ...);
    return {graded, pivot - whole};
  }

  template <int From, int To, bool is_last = false, int N, int K>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<V> compete(Equation<V, N, K>& pivot,
                                                Equation<V, N, K>& rival) const {
    const auto own = size<N - 1, N - 1>(pivot);
    const auto other = size<N - 1, N - 1>(rival);
    const auto own_share = own - size<0, N - 1>(pivot);
    const auto other_share = other - size<0, N - 1>(rival);
    const MaskOf<V> by_magnitude = has_smaller_pivot(pivot, rival);
    const MaskOf<V> by_share = L::less(own_share, other_share);
    const MaskOf<V> by_ratio = L::less(own - size<From, To>(pivot), other - size<From, To>(rival));
    const MaskOf<V> vote = (by_magnitude && by_share) || ((by_magnitude || by_share) && by_ratio);
    const MaskOf<V> own_is_unsafe = L::vanishes(own) || L::less(own_share, safe_share);
    const MaskOf<V> other_is_safe = !(L::vanishes(other) || L::less(other_share, safe_share));
    // Only a safe pivot may beat a larger one. So the last match has one, and must end with it.
    const MaskOf<V> swaps =
        is_last ? other_is_safe && (own_is_unsafe || vote)
                : (by_magnitude && (vote || own_is_unsafe)) || (vote && other_is_safe);
    return swap_if((graded && swaps) || (!graded && by_magnitude), pivot, rival);
  }

 private:
  template <int From, int To, int N, int K>
  KOKKOS_FORCEINLINE_FUNCTION static typename L::Value size(const Equation<V, N, K>& row) {
    RealOf<V> sum = magnitude(row.a[From]);
    SPIKELET_UNROLL
    for (int i = From + 1; i <= To; ++i) sum += magnitude(row.a[i]);
    return L::of(sum);
  }
};

/// What a caller expects. A rare vote is a call of its own, which leaves the common case its
/// registers. Where one is likely, all threads go through it, so that a warp takes one path.
struct RareVote {
  static constexpr bool is_rare = true;
  static constexpr bool allowed = true;
};
struct LikelyVote {
  static constexpr bool is_rare = false;
  bool allowed;
};

}  // namespace spikelet::detail::tridiagonal
