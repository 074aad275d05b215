// The top of the tree for a system whose rows are shared out as open slabs, such as over ranks.
#pragma once

#include <spikelet/tridiagonal/single_row.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// Merges runs of one row or more. One row's second equation is first = last, scaled so that it
/// wins its pivot and the substitution is exact.
template <class T>
KOKKOS_INLINE_FUNCTION Pair<T> merge_shares(Pair<T> left, std::int64_t left_rows, Pair<T> right,
                                            std::int64_t right_rows, Joint<T>& joint,
                                            Trouble<T>& trouble) {
  using Real = RealOf<T>;
  Real largest = 0;
  for (int i = 0; i < 2; ++i) {
    for (int end = 0; end < 4; ++end) {
      largest =
          larger(largest, larger(magnitude(left.rows[i].a[end]), magnitude(right.rows[i].a[end])));
    }
  }
  constexpr Real above_growth = 8;
  const T scale(above_growth * power_of_two<Real>(scale_exponent(largest)));
  const Equation<T, 4, 1> tie{{T(0), scale, -scale, T(0)}, {T(0)}};
  if (left_rows == 1) left.rows[1] = tie;
  if (right_rows == 1) right.rows[1] = tie;
  return merge(left, right, joint, trouble);
}

/// Finds the ends of share `own` in one thread. Share i has the rows `offsets[i]` to
/// `offsets[i + 1] - 1`, which may be none, and the pair `pairs[i * stride]`; the pairs are
/// overwritten. Unless the system is periodic, its two corners must have been zero. Every share
/// gets the same status, and the same bits for the unknowns that it has in common with another.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_shares(Pair<T>* pairs, std::int64_t stride,
                                           const std::int64_t* offsets, int shares, int own,
                                           Ends<T>& ends) {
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
      Pair<T>& whole = pairs[left * stride];
      if (left_rows == 0) {
        whole = pairs[right * stride];
        continue;
      }
      Joint<T> joint;
      whole = merge_shares(whole, left_rows, pairs[right * stride], right_rows, joint, trouble);
      if (own < left || own >= end) continue;
      joints[height] = joint;
      is_right[height++] = own >= right;
    }
  }

  const std::int64_t rows = offsets[shares] - offsets[0];
  ends = {};
  if (rows > 0) ends = rows == 1 ? close_single_row(pairs[0], trouble) : close(pairs[0], trouble);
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
