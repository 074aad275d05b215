// The factors of the top of the tree, which joins the ranks' slabs, and a right-hand side's way
// through them. They are the merges of `solve_shares`, applied to unit right-hand sides.
#pragma once

#include <spikelet/detail/mpi/slab_factors.hpp>
#include <spikelet/detail/tridiagonal/shares.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

/// What a merge makes of the two runs' right-hand sides: the merged run's, and those of its two
/// formulas.
template <class T>
struct TopMerge {
  T from_sides[4][4];
  MergeFactors<T> factors;
};

/// The whole system's first and last unknown, from the right-hand sides of its interface.
template <class T>
struct TopClosing {
  Equation<T, 1, 2> first_formula;
  T last_from_sides[2];
};

/// A merge lies with its right run, and the closing with share 0.
template <class T>
union TopNode {
  TopMerge<T> merge;
  TopClosing<T> closing;
};

/// The arrays of the tops that one rank looks after go by share, then matrix or system.
template <class T>
struct TopFactors {
  TopNode<T>* nodes;
  std::int64_t stride;
  const std::int64_t* row_offsets;
  int shares;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t rows() const { return row_offsets[shares]; }
  KOKKOS_FORCEINLINE_FUNCTION TopNode<T>& node(std::int64_t share, std::int64_t matrix) const {
    return nodes[(share * stride) + matrix];
  }
};

template <class T>
struct TopFactorKernel {
  TopFactors<T> top;
  SlabInterface<T>* interfaces;

  KOKKOS_FUNCTION void operator()(std::int64_t matrix) const {
    const auto slab = [&](std::int64_t share) -> SlabInterface<T>& {
      return interfaces[(share * top.stride) + matrix];
    };
    PivotFlags<T> flags;
    for (std::int64_t span = 1; span < top.shares; span *= 2) {
      for_each_meeting(top.row_offsets, top.shares, span, [&](const Meeting& meeting) {
        Reduced<T>& left = slab(meeting.left).run;
        const Reduced<T>& right = slab(meeting.right).run;
        left = meeting.left_rows == 0
                   ? right
                   : factor_merge(left, right, meeting, top.node(meeting.right, matrix), flags);
      });
    }
    SlabInterface<T> whole = slab(0);
    if (top.rows() > 0) top.node(0, matrix).closing = factor_closing(whole.run, flags);
    whole.status = flags.status();
    for (int share = 0; share < top.shares; ++share)
      whole.status = worse(whole.status, slab(share).status);
    for (int share = 0; share < top.shares; ++share) slab(share) = whole;
  }

 private:
  /// The pivots do not depend on the right-hand side.
  KOKKOS_INLINE_FUNCTION static Reduced<T> factor_merge(Reduced<T> left, Reduced<T> right,
                                                        const Meeting& meeting, TopNode<T>& node,
                                                        PivotFlags<T>& flags) {
    TopMerge<T> merge{};
    Reduced<T> merged{};
    SPIKELET_NO_UNROLL
    for (int side = 0; side < 4; ++side) {
      for (int i = 0; i < 2; ++i) {
        left.interface.rows[i].rhs[0] = T(side == i ? 1 : 0);
        right.interface.rows[i].rhs[0] = T(side == 2 + i ? 1 : 0);
      }
      merged =
          merge_shares(left, meeting.left_rows, right, meeting.right_rows, merge.factors, flags);
      merge.from_sides[0][side] = merged.interface.rows[0].rhs[0];
      merge.from_sides[1][side] = merged.interface.rows[1].rhs[0];
      merge.from_sides[2][side] = merge.factors.left_last.rhs[0];
      merge.from_sides[3][side] = merge.factors.right_first.rhs[0];
    }
    node.merge = merge;
    return merged;
  }

  /// It stays triangular, since a product with the inverse would not be backward stable.
  KOKKOS_INLINE_FUNCTION TopClosing<T> factor_closing(const Reduced<T>& whole,
                                                      PivotFlags<T>& flags) const {
    TopClosing<T> closing{};
    if (top.rows() == 1) {
      Reduced<T> row = whole;
      row.interface.rows[0].rhs[0] = T(1);
      closing.last_from_sides[0] = close_single_row(row, flags).x[0][last];
      closing.first_formula.a[0] = T(-1);
      return closing;
    }
    Equation<T, 2, 2> rows[2] = {};
    for (int i = 0; i < 2; ++i) {
      const T* a = whole.interface.rows[i].a;
      rows[i].a[0] = a[last] + a[before];
      rows[i].a[1] = a[first] + a[after];
      rows[i].rhs[i] = T(1);
    }
    const auto contest = ByVote<T>{whole.profile.needs_vote()}.among(rows[0], rows[1]);
    contest.template compete<0, 0, true>(rows[0], rows[1]);
    closing.first_formula = isolate(rows[0], flags);
    const auto last_formula = substitute(closing.first_formula, rows[1]);
    const T inverse = invert(last_formula.a[0], flags);
    for (int i = 0; i < 2; ++i) closing.last_from_sides[i] = last_formula.rhs[i] * inverse;
    return closing;
  }
};

template <class T>
struct TopSolveKernel {
  TopFactors<T> top;
  bool is_one;
  SlabSides<T>* all_sides;
  SlabValues<T>* all_values;
  std::int64_t stride;

  KOKKOS_FUNCTION void operator()(std::int64_t system) const {
    const std::int64_t matrix = is_one ? 0 : system;
    const auto sides = [&](std::int64_t share) {
      return +all_sides[(share * stride) + system].rhs;
    };
    const auto values = [&](std::int64_t share) -> InterfaceValues<T>& {
      return all_values[(share * stride) + system].values;
    };
    std::int64_t span = 1;
    for (; span < top.shares; span *= 2) {
      for_each_meeting(top.row_offsets, top.shares, span, [&](const Meeting& meeting) {
        T* left = sides(meeting.left);
        T* right = sides(meeting.right);
        const T given[] = {left[0], left[1], right[0], right[1]};
        const TopMerge<T>& merge = top.node(meeting.right, matrix).merge;
        for (int i = 0; i < 2; ++i) {
          left[i] = meeting.left_rows == 0 ? right[i] : product(merge.from_sides[i], given);
          if (meeting.left_rows > 0) right[i] = product(merge.from_sides[2 + i], given);
        }
      });
    }

    const TopClosing<T>& closing = top.node(0, matrix).closing;
    T* x = values(0).x[0];
    x[before] = x[last] = product(closing.last_from_sides, sides(0));
    x[after] = x[first] =
        product(closing.first_formula.rhs, sides(0)) - (closing.first_formula.a[0] * x[last]);

    while ((span /= 2) > 0) {
      for_each_meeting(top.row_offsets, top.shares, span, [&](const Meeting& meeting) {
        const InterfaceValues<T> both = values(meeting.left);
        values(meeting.right) = both;
        if (meeting.left_rows == 0) return;
        MergeFactors<T> factors = top.node(meeting.right, matrix).merge.factors;
        factors.left_last.rhs[0] = sides(meeting.right)[0];
        factors.right_first.rhs[0] = sides(meeting.right)[1];
        split(factors, both, values(meeting.left), values(meeting.right));
      });
    }
    Load<RealOf<T>> load;
    const std::int64_t end = top.shares * stride;
    for (std::int64_t i = system; i < end; i += stride) load.include(all_sides[i].load);
    for (std::int64_t i = system; i < end; i += stride) all_values[i].load = load;
  }

 private:
  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION static T product(const T (&weights)[N], const T* sides) {
    T sum = weights[0] * sides[0];
    for (int i = 1; i < N; ++i) sum += weights[i] * sides[i];
    return sum;
  }
};

}  // namespace spikelet::detail::tridiagonal
