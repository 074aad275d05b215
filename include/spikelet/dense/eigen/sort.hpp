// The ascending order of the eigenvalues, and the status that they imply.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/dense/eigen/load.hpp>

namespace spikelet::detail::eigen {

/// Ranks d by counting, which has no serial part, and keeps the order in e. A slot's eigenvalues
/// are the first `sizes[slot]`; its padding comes last, and so does a NaN.
template <class Crew, class Work, class R>
KOKKOS_FORCEINLINE_FUNCTION void find_order(const Crew& crew, const Work& work, const R& sizes) {
  using Float = FloatOf<R>;
  R* const keys = reinterpret_cast<R*>(work.spare);
  crew.spread(work.n, [&](int i) {
    keys[i] = select(constant<R>(static_cast<Float>(i)) < sizes && is_finite(work.d[i]), work.d[i],
                     constant<R>(infinity<Float>));
  });
  crew.sync();
  crew.spread(work.n, [&](int i) {
    const R key = keys[i];
    R rank = constant<R>(0);
    for (int j = 0; j < work.n; ++j) {
      const auto before = keys[j] < key || (MaskOf<R>(j < i) && keys[j] == key);
      rank += select(before, constant<R>(1), constant<R>(0));
    }
    for (int slot = 0; slot < pack_size<R>; ++slot) {
      set_element(work.e[static_cast<int>(element(rank, slot))], slot, static_cast<Float>(i));
    }
  });
  crew.sync();
}

/// Where the eigenvalue of this rank is, after `find_order`.
template <class Work>
KOKKOS_FORCEINLINE_FUNCTION int ranked(const Work& work, int rank, int slot) {
  return static_cast<int>(element(work.e[rank], slot));
}

/// The status of a slot with `size` eigenvalues, after `find_order`.
template <class Work, class R>
KOKKOS_FORCEINLINE_FUNCTION Status spectrum_status(const Work& work, const Scaling<R>& scaling,
                                                   int size, int slot) {
  if (size == 0) return Status::ok;
  if (!is_finite(element(work.d[0], slot))) return Status::not_converged;
  const auto fits = [&](int rank) {
    return is_finite(scaling.undo(work.d[ranked(work, rank, slot)], slot));
  };
  return scaling.was_finite(slot) && fits(0) && fits(size - 1) ? Status::ok : Status::not_finite;
}

/// Puts the matrix's columns in the order found, in their own place.
template <class Crew, class Work>
KOKKOS_FORCEINLINE_FUNCTION void sort_columns(const Crew& crew, const Work& work) {
  using R = typename Work::R;
  // By the time of swap k, the swaps before it may have moved the column that it wants.
  R* const partners = reinterpret_cast<R*>(work.spare);
  crew.spread(work.n, [&](int k) {
    int partner = ranked(work, k, 0);
    while (partner < k) partner = ranked(work, partner, 0);
    partners[k] = static_cast<R>(partner);
  });
  crew.sync();
  crew.spread(work.n, [&](int row) {
    for (int k = 0; k < work.n; ++k) {
      Kokkos::kokkos_swap(work.a(row, k), work.a(row, static_cast<int>(partners[k])));
    }
  });
}

}  // namespace spikelet::detail::eigen
