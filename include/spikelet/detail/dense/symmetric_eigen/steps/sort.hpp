// The ascending order of the eigenvalues.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/work.hpp>

namespace spikelet::detail::eigen {

/// How many keys come before key i, where equal keys stay as they stand.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R rank_of(const R* keys, int n, int i) {
  const R key = keys[i];
  R rank = constant<R>(0);
  for (int j = 0; j < n; ++j) {
    const auto before = keys[j] < key || (MaskOf<R>(j < i) && keys[j] == key);
    rank += select(before, constant<R>(1), constant<R>(0));
  }
  return rank;
}

/// Lists the keys' indices in ascending order. It counts, which has no serial part.
template <Workers W, class R>
KOKKOS_FORCEINLINE_FUNCTION void order_by(const W& workers, const R* keys, int n, R* order) {
  workers.for_each(n, [&](int i) {
    const R rank = rank_of(keys, n, i);
    for (int slot = 0; slot < pack_size<R>; ++slot) {
      set_element(order[static_cast<int>(element(rank, slot))], slot, static_cast<FloatOf<R>>(i));
    }
  });
  workers.barrier();
}

/// Swapping k with this, for k = 0, 1, ..., gives the order. By the time of swap k, the swaps
/// before it may have moved the item that it wants.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION int swap_partner(const R* order, int k, int slot) {
  int partner = index_at(order, k, slot);
  while (partner < k) partner = index_at(order, partner, slot);
  return partner;
}

/// Keeps the order of the eigenvalues in e. A slot's eigenvalues are the first `sizes[slot]`; its
/// padding comes last, and so does what is not finite.
template <Workers W, class Work, class R>
KOKKOS_FORCEINLINE_FUNCTION void find_order(const W& workers, const Work& work, const R& sizes) {
  R* const keys = reinterpret_cast<R*>(work.spare);
  workers.for_each(work.n, [&](int i) {
    const R value = work.d[i];
    keys[i] = select(index_value<R>(i) < sizes && is_finite(value), value,
                     constant<R>(largest_finite<FloatOf<R>>));
  });
  workers.barrier();
  order_by(workers, keys, work.n, work.e);
}

/// Where the eigenvalue of this rank is, after `find_order`.
template <class Work>
KOKKOS_FORCEINLINE_FUNCTION int ranked(const Work& work, int rank, int slot) {
  return index_at(work.e, rank, slot);
}

/// Puts the matrix's columns in the order found, in their own place.
template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void sort_columns(const W& workers, const Work& work) {
  using R = typename Work::R;
  R* const partners = reinterpret_cast<R*>(work.spare);
  workers.for_each(work.n,
                   [&](int k) { partners[k] = index_value<R>(swap_partner(work.e, k, 0)); });
  workers.barrier();
  workers.for_each(work.n, [&](int row) {
    for (int k = 0; k < work.n; ++k) {
      Kokkos::kokkos_swap(work.a(row, k), work.a(row, index_at(partners, k, 0)));
    }
  });
}

}  // namespace spikelet::detail::eigen
