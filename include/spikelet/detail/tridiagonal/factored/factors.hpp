// The factors of SPIKE with row exchanges: what the elimination of a matrix did to its rows, kept
// so that it can be done again to any right-hand side. `T` is a scalar, and `V` that or a pack.
#pragma once

#include <spikelet/detail/tridiagonal/elimination/condition.hpp>
#include <spikelet/detail/tridiagonal/spike/tree.hpp>

#include <cstdint>

namespace spikelet::detail::tridiagonal {

inline constexpr int interior_rows = partition_rows - 2;

/// The bits that each step has for its exchanges.
inline constexpr int exchange_bits = 3;

/// A partition's way up.
template <class T>
struct alignas(16) CellSteps {
  T inverse[interior_rows];
  T multiplier[2 * interior_rows];
  std::uint32_t exchanges;
  std::uint32_t row_sizes[partition_rows / 2];  ///< logarithms, two to a word

  KOKKOS_FORCEINLINE_FUNCTION std::int16_t row_size(int k) const {
    return static_cast<std::int16_t>(row_sizes[k / 2] >> (16U * (k % 2)));
  }
};

/// A partition's way down.
template <class T>
struct alignas(16) CellFormulas {
  T coefficient[4 * interior_rows];
};

template <class T>
struct CellFactors {
  CellSteps<T> steps;
  CellFormulas<T> formulas;
};

template <class T>
struct alignas(16) MergeSteps {
  T inverse[2];
  T multiplier[5];
  std::uint32_t exchanges;
};

template <class T>
struct alignas(16) MergeFormulas {
  T coefficient[9];
};

/// A run's interface on the way up, and then the factors of the merge at its left edge. Node 0 ends
/// with those that close the whole system.
template <class T>
union FactorNode {
  struct Run {
    Reduced<T> reduced;
    Status status;
  } run;
  struct Merge {
    MergeSteps<T> steps;
    MergeFormulas<T> formulas;
  } merge;
  struct Root {
    MergeSteps<T> steps;
    T coefficient;
    Profile<RealOf<T>> whole;
    Status status;
  } root;
};

/// Takes an elimination's steps down. Each step's numbers follow those of the one before, of which
/// there are `Multipliers` and `Coefficients`.
template <class T, class Steps, int Multipliers, int Coefficients>
struct Notes {
  Steps& steps;
  T* coefficients;
  PivotFlags<T> flags{};
  T inverse{};

  template <int Matches, int N, class... Losers>
  KOKKOS_FORCEINLINE_FUNCTION void note(int step, const bool (&exchanged)[Matches],
                                        const Equation<T, N, 1>& formula, const Losers&... losers) {
    const T multipliers[] = {losers.a[N]...};
    steps.inverse[step] = inverse;
    SPIKELET_UNROLL
    for (int i = 0; i < Matches; ++i) {
      steps.exchanges |= (exchanged[i] ? 1U : 0U) << ((step * exchange_bits) + i);
      steps.multiplier[(step * Multipliers) + i] = multipliers[i];
    }
    SPIKELET_UNROLL
    for (int i = 0; i < N; ++i) coefficients[(step * Coefficients) + i] = formula.a[i];
  }
};

template <class T, class Steps, int Multipliers, int Coefficients>
inline constexpr bool notes_steps<Notes<T, Steps, Multipliers, Coefficients>> = true;

template <class T, class Steps, int Multipliers, int Coefficients>
KOKKOS_FORCEINLINE_FUNCTION T invert(const T& pivot,
                                     Notes<T, Steps, Multipliers, Coefficients>& notes) {
  notes.inverse = invert(pivot, notes.flags);
  return notes.inverse;
}

/// `rows` have their corners cleared. Unless they are `padded`, those past `count` get steps that
/// pass the last row on, so that a right-hand side needs no branch.
template <bool padded, class T>
KOKKOS_FORCEINLINE_FUNCTION typename FactorNode<T>::Run factor_cell(Rows<T, 1>& rows, int count,
                                                                    CellFactors<T>& factors) {
  using L = Log<RealOf<T>>;
  SPIKELET_UNROLL
  for (T& side : rows.rhs[0]) side = T(0);
  factors = CellFactors<T>{};
  const RowSizes<T> sizes(rows, count);
  SPIKELET_UNROLL
  for (int k = 0; k < partition_rows; ++k) {
    const std::uint32_t size = static_cast<std::uint16_t>(L::store(sizes.of[k]));
    factors.steps.row_sizes[k / 2] |= size << (16U * (k % 2));
  }
  Profile<RealOf<T>> profile;
  const bool graded = take_profile(rows, count, profile);
  Notes<T, CellSteps<T>, 2, 4> notes{factors.steps, factors.formulas.coefficient};
  Interior<T, 1> unused;
  const int steps = padded ? partition_rows : count;
  const InterfaceRows<T> interface =
      graded ? eliminate_with_exchanges(rows, steps, ByVote<T>{true}, unused, notes)
             : eliminate_with_exchanges(rows, steps, ByMagnitude{}, unused, notes);
  SPIKELET_UNROLL
  for (int step = 0; step < interior_rows; ++step) {
    if (step + 2 < steps) continue;
    factors.steps.exchanges |= 2U << (step * exchange_bits);
    factors.formulas.coefficient[(4 * step) + last] = T(-1);
  }
  return {{interface, profile}, notes.flags.status()};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void factor_merge(FactorNode<T>& left, FactorNode<T>& right) {
  auto run = left.run;
  const auto other = right.run;
  run.reduced.profile.include(other.reduced.profile, true);
  typename FactorNode<T>::Merge merge{};
  Notes<T, MergeSteps<T>, 3, 5> notes{merge.steps, merge.formulas.coefficient};
  MergeFactors<T> unused;
  const InterfaceRows<T> own = run.reduced.interface;
  run.reduced.interface =
      run.reduced.profile.needs_vote()
          ? merge_interfaces(own, other.reduced.interface, ByVote<T>{true}, unused, notes)
          : merge_interfaces(own, other.reduced.interface, ByMagnitude{}, unused, notes);
  run.status = worse(worse(run.status, other.status), notes.flags.status());
  left.run = run;
  right.merge = merge;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void factor_root(FactorNode<T>& node) {
  const auto run = node.run;
  typename FactorNode<T>::Root root{};
  root.whole = run.reduced.profile;
  Notes<T, MergeSteps<T>, 1, 1> notes{root.steps, &root.coefficient};
  notes.flags.overflow = root.whole.has_bad_matrix();
  close_interface(run.reduced.interface, ByVote<T>{root.whole.needs_vote()}, notes);
  root.steps.inverse[1] = notes.inverse;
  root.status = worse(run.status, notes.flags.status());
  node.root = root;
}

/// Factors the tree above the cells' runs. `nodes` is a store of `FactorNode`.
template <class Nodes>
KOKKOS_FORCEINLINE_FUNCTION void factor_tree(const Nodes& nodes) {
  SPIKELET_NO_UNROLL
  for (int level = 0; (1 << level) < nodes.cells; ++level) {
    nodes.barrier();
    for_each_meeting(nodes, level, [](int, auto& left, auto& right) { factor_merge(left, right); });
  }
  // The last merge of a line was that of the same thread.
  if (nodes.cells == 1) nodes.barrier();
  nodes.for_each(1, [&](int line, int root) { factor_root(nodes.node(line, root)); });
}

}  // namespace spikelet::detail::tridiagonal
