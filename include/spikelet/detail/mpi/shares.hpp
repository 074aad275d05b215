// The top of the tree for a system whose rows are shared out as open slabs, such as over ranks.
#pragma once

#include <spikelet/detail/tridiagonal/single_row.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Merges runs of one row or more. One row's second equation is first = last, scaled so that it
/// wins its pivot and the substitution is exact.
template <class T>
KOKKOS_INLINE_FUNCTION Reduced<T> merge_shares(Reduced<T> left, std::int64_t left_rows,
                                               Reduced<T> right, std::int64_t right_rows,
                                               Joint<T>& joint, Trouble<T>& trouble) {
  using Real = RealOf<T>;
  Real largest = 0;
  for (int i = 0; i < 2; ++i) {
    for (int end = 0; end < 4; ++end) {
      largest = larger(largest, larger(magnitude(left.pair.rows[i].a[end]),
                                       magnitude(right.pair.rows[i].a[end])));
    }
  }
  constexpr Real above_growth = 8;
  const T scale(above_growth * power_of_two<Real>(scale_exponent(largest)));
  const Equation<T, 4, 1> tie{{T(0), scale, -scale, T(0)}, {T(0)}};
  if (left_rows == 1) left.pair.rows[1] = tie;
  if (right_rows == 1) right.pair.rows[1] = tie;
  return merge(left, right, joint, trouble);
}

/// Finds the ends of share `own`, and the profile of the whole system, in one thread. Share i has
/// the rows `offsets[i]` to `offsets[i + 1] - 1`, which may be none, and the pair and profile at `i
/// * stride`; those are overwritten, and the whole's profile is left in `profiles[0]`. Unless the
/// system is periodic, its two corners must have been zero. Every share gets the same status, and
/// the same bits for the unknowns that it has in common with another.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_shares(Pair<T>* pairs, Profile<RealOf<T>>* profiles,
                                           std::int64_t stride, const std::int64_t* offsets,
                                           int shares, int own, Ends<T>& ends) {
  const auto run = [&](std::int64_t share) {
    return Reduced<T>{pairs[share * stride], profiles[share * stride]};
  };
  constexpr int most_levels = 31;
  Joint<T> joints[most_levels];
  bool is_right[most_levels];
  int height = 0;
  Trouble<T> trouble;
  for (std::int64_t span = 1; span < shares; span *= 2) {
    for (std::int64_t left = 0; left + span < shares; left += 2 * span) {
      const std::int64_t right = left + span;
      const std::int64_t end = right + span < shares ? right + span : shares;
      const std::int64_t left_rows = offsets[right] - offsets[left];
      const std::int64_t right_rows = offsets[end] - offsets[right];
      if (right_rows == 0) continue;
      Joint<T> joint{};
      const Reduced<T> whole = left_rows == 0 ? run(right)
                                              : merge_shares(run(left), left_rows, run(right),
                                                             right_rows, joint, trouble);
      pairs[left * stride] = whole.pair;
      profiles[left * stride] = whole.profile;
      if (left_rows == 0 || own < left || own >= end) continue;
      joints[height] = joint;
      is_right[height++] = own >= right;
    }
  }

  const std::int64_t rows = offsets[shares] - offsets[0];
  ends = {};
  if (rows > 0) ends = rows == 1 ? close_single_row(run(0), trouble) : close(run(0), trouble);
  const bool finite = is_finite(ends.x[0][first]) && is_finite(ends.x[0][last]);
  while (height-- > 0) {
    Ends<T> left;
    Ends<T> right;
    split(joints[height], ends, left, right);
    ends = is_right[height] ? right : left;
  }
  return finite ? trouble.status() : Status::not_finite;
}

}  // namespace spikelet::detail::tridiagonal
