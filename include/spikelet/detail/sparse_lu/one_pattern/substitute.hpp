// The one-pattern engine's forward and backward substitution.
#pragma once

#include <spikelet/detail/sparse_lu/one_pattern/factor.hpp>

namespace spikelet::detail::lu {

/// Subtracts a task's products from `sums`. With `Transposed` fixed, a microblock's loads need only
/// one address between them.
template <bool Transposed, int Depth, class V, int Size, class Array>
KOKKOS_FORCEINLINE_FUNCTION void subtract_products(V (&sums)[Size], const Array& factors,
                                                   const Array& work, const Task& task,
                                                   const Product* products) {
  constexpr int area = Size * Size;
  pipelined_for<Depth>(
      task.first_product, task.first_product + static_cast<int>(task.products), 1,
      [&](int p) {
        const Product product = load<Reuse::read_only>(products + p);
        const auto microblock = factors.from(product.left * area);
        Fetched<Kokkos::Array<V, area>, Kokkos::Array<V, Size>> term;
        SPIKELET_UNROLL_ALWAYS
        for (int i = 0; i < area; ++i) {
          term.first[i] = microblock[Transposed ? (i % Size * Size) + (i / Size) : i];
        }
        SPIKELET_UNROLL_ALWAYS
        for (int j = 0; j < Size; ++j) term.second[j] = work.from(product.right * Size)[j];
        return term;
      },
      [&](const auto& term) {
        SPIKELET_UNROLL_ALWAYS
        for (int i = 0; i < area; ++i) sums[i / Size] -= term.first[i] * term.second[i % Size];
      });
}

/// With the transposed task list, forward goes through U^T and backward through L^T.
template <int Size, class TeamType, class Systems>
KOKKOS_FORCEINLINE_FUNCTION void substitute_microblocks(const TeamType& team,
                                                        const Systems& systems,
                                                        const TaskListIndex& list,
                                                        bool transposed) {
  using V = typename Systems::Pack;
  constexpr int depth = product_depth<TeamType, V, Size>;
  constexpr int area = Size * Size;
  for_each_task(team, list, [&](int pack, const Task& task) {
    const auto factors = systems.factors(pack);
    const auto work = systems.vector(Vector::work, pack);
    const auto finish = static_cast<Finish>(task.finish);
    const auto target = work.from(task.target * Size);
    V sums[Size];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) sums[i] = target[i];

    // The triangle is read first, and an upper one backwards, which makes it a lower one.
    const bool backward = finish == Finish::upper;
    const int row_step = (backward ? -1 : 1) * (transposed ? 1 : Size);
    const int column_step = (backward ? -1 : 1) * (transposed ? Size : 1);
    const auto corner = factors.from((task.diagonal * area) + (backward ? area - 1 : 0));
    V triangle[Size][Size];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) {
      SPIKELET_UNROLL_ALWAYS
      for (int j = 0; j <= i; ++j) {
        const bool stored = finish != Finish::nothing && (j < i || backward != transposed);
        triangle[i][j] = stored ? corner[(i * row_step) + (j * column_step)] : V(1);
      }
    }

    if (transposed) {
      subtract_products<true, depth>(sums, factors, work, task, list.products);
    } else {
      subtract_products<false, depth>(sums, factors, work, task, list.products);
    }

    V ordered[Size];
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) {
      ordered[i] = backward ? sums[Size - 1 - i] : sums[i];
      if (finish != Finish::nothing) {
        SPIKELET_UNROLL_ALWAYS
        for (int j = 0; j < i; ++j) ordered[i] -= triangle[i][j] * ordered[j];
        ordered[i] *= triangle[i][i];
      }
      target[backward ? Size - 1 - i : i] = ordered[i];
    }
  });
}

}  // namespace spikelet::detail::lu
