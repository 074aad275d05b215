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
                                               MergeFactors<T>& factors, PivotFlags<T>& flags) {
  using Real = RealOf<T>;
  Real largest = 0;
  for (int i = 0; i < 2; ++i) {
    for (int end = 0; end < 4; ++end) {
      largest = larger(largest, larger(magnitude(left.interface.rows[i].a[end]),
                                       magnitude(right.interface.rows[i].a[end])));
    }
  }
  constexpr Real above_growth = 8;
  const T scale(above_growth * power_of_two<Real>(scale_exponent(largest)));
  const Equation<T, 4, 1> tie{{T(0), scale, -scale, T(0)}, {T(0)}};
  if (left_rows == 1) left.interface.rows[1] = tie;
  if (right_rows == 1) right.interface.rows[1] = tie;
  return merge(left, right, factors, flags);
}

/// Two runs of shares, each named by its first.
struct Meeting {
  std::int64_t left;
  std::int64_t right;
  std::int64_t left_rows;
  std::int64_t right_rows;
};

/// For the runs of `span` shares that meet, unless the right one is empty. Share i has the rows
/// `offsets[i]` to `offsets[i + 1] - 1`, which may be none.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_meeting(const std::int64_t* offsets, int shares,
                                                  std::int64_t span, const Body& body) {
  for (std::int64_t left = 0; left + span < shares; left += 2 * span) {
    const std::int64_t right = left + span;
    const std::int64_t right_rows =
        offsets[right + span < shares ? right + span : shares] - offsets[right];
    if (right_rows == 0) continue;
    body(Meeting{left, right, offsets[right] - offsets[left], right_rows});
  }
}

/// Solves the top of one system's tree, in one thread. Share i has its run in `nodes[i * stride]`.
/// Each node is left with its share's values, and node 0 with the whole system's profile. Unless
/// the system is periodic, its two corners must have been zero.
template <class T>
KOKKOS_INLINE_FUNCTION Status solve_shares(Node<T>* nodes, std::int64_t stride,
                                           const std::int64_t* offsets, int shares) {
  const auto each_meeting = [&](std::int64_t span, const auto& body) {
    for_each_meeting(offsets, shares, span, [&](const Meeting& meeting) {
      body(nodes[meeting.left * stride], nodes[meeting.right * stride], meeting.left_rows,
           meeting.right_rows);
    });
  };
  PivotFlags<T> flags;
  std::int64_t span = 1;
  for (; span < shares; span *= 2) {
    each_meeting(
        span, [&](Node<T>& left, Node<T>& right, std::int64_t left_rows, std::int64_t right_rows) {
          MergeFactors<T> factors{};
          const Reduced<T> other = right.run;
          left.run = left_rows == 0
                         ? other
                         : merge_shares(left.run, left_rows, other, right_rows, factors, flags);
          right.factors = factors;
        });
  }

  const std::int64_t rows = offsets[shares] - offsets[0];
  const Reduced<T> whole = nodes[0].run;
  InterfaceValues<T> values{};
  if (rows > 0) values = rows == 1 ? close_single_row(whole, flags) : close(whole, flags);
  nodes[0].down.values = values;
  nodes[0].down.whole = whole.profile;
  while ((span /= 2) > 0) {
    each_meeting(span, [&](Node<T>& left, Node<T>& right, std::int64_t left_rows,
                           std::int64_t /*right_rows*/) {
      const InterfaceValues<T> both = left.down.values;
      const MergeFactors<T> factors = right.factors;
      InterfaceValues<T> left_values = both;
      InterfaceValues<T> right_values = both;
      if (left_rows > 0) split(factors, both, left_values, right_values);
      left.down.values = left_values;
      right.down.values = right_values;
    });
  }
  const bool finite = is_finite(values.x[0][first]) && is_finite(values.x[0][last]);
  return finite ? flags.status() : Status::not_finite;
}

/// The tops of the systems that one rank looks after. The arrays go by share, then system.
template <class T>
struct SharesKernel {
  const InterfaceRows<T>* interfaces;
  Profile<RealOf<T>>* profiles;  ///< each share's, and then its whole system's
  Node<T>* nodes;
  InterfaceValues<T>* values;
  std::int64_t stride;
  const std::int64_t* row_offsets;
  int shares;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    const std::int64_t end = shares * stride;
    for (std::int64_t i = system; i < end; i += stride)
      nodes[i].run = Reduced<T>{interfaces[i], profiles[i]};
    statuses[system] = solve_shares(nodes + system, stride, row_offsets, shares);
    for (std::int64_t i = system; i < end; i += stride) {
      values[i] = nodes[i].down.values;
      profiles[i] = nodes[system].down.whole;
    }
  }
};

struct WorsenKernel {
  Status* statuses;
  const Status* others;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    statuses[system] = worse(statuses[system], others[system]);
  }
};

}  // namespace spikelet::detail::tridiagonal
