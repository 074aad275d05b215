// Multiplies tred1's reflectors out, in their own place: Q = H(n-1) ... H(1).
// It builds Q^H, in which each row needs only itself, and then transposes.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/work.hpp>

namespace spikelet::detail::eigen {

/// `Count` reflectors in a row, moved out of the matrix.
template <class V, int Count>
struct ReflectorBlock {
  V* memory;

  /// Above the diagonal, v(l)^H v(k); on it, the conjugate of tau.
  KOKKOS_FORCEINLINE_FUNCTION V& product(int l, int k) const { return memory[(l * Count) + k]; }
  KOKKOS_FORCEINLINE_FUNCTION V& entry(int row, int k) const { return product(Count + row, k); }
};

/// Moves reflectors `first` to `last` into the block, and leaves columns of the identity.
template <Workers W, class Work, class V, int Count>
KOKKOS_FORCEINLINE_FUNCTION void take_reflectors(const W& workers, const Work& work, int first,
                                                 int last, ReflectorBlock<V, Count> block) {
  workers.for_each(last + 1, [&](int row) {
    V taken[Count];
    SPIKELET_UNROLL
    for (int k = 0; k < Count; ++k) {
      taken[k] = row <= first + k && first + k <= last ? work.a(row, first + k) : constant<V>(0);
    }
    SPIKELET_UNROLL
    for (int k = 0; k < Count; ++k) {
      const int column = first + k;
      block.entry(row, k) = row < column ? taken[k] : constant<V>(0);
      if (row == (column < last ? column : last)) block.product(k, k) = conjugate(taken[k]);
      if (row <= column && column <= last) work.a(row, column) = constant<V>(row == column ? 1 : 0);
    }
  });
  workers.barrier();
  if constexpr (Count > 1) {
    workers.for_each(Count * Count, [&](int pair) {
      const int l = pair / Count;
      const int k = pair % Count;
      if (l >= k) return;
      V sum = constant<V>(0);
      for (int row = 0; row < last; ++row) {
        sum = add_product(sum, conjugate(block.entry(row, l)), block.entry(row, k));
      }
      block.product(l, k) = sum;
    });
    workers.barrier();
  }
}

template <int Ahead, class Cursor, class V, int Count>
KOKKOS_FORCEINLINE_FUNCTION void reflect_row(const Cursor& cursor, int length,
                                             ReflectorBlock<V, Count> block) {
  using Row = typename Cursor::Row;
  const auto load = [&](int j) { return cursor.load(j); };
  Row weights[Count];
  SPIKELET_UNROLL
  for (Row& weight : weights) weight = constant<Row>(0);
  stream<Ahead>(length, load, [&](int j, const Row& x) {
    SPIKELET_UNROLL
    for (int k = 0; k < Count; ++k) weights[k] = add_product(weights[k], x, Row(block.entry(j, k)));
  });
  SPIKELET_UNROLL
  for (int k = 0; k < Count; ++k) {
    SPIKELET_UNROLL
    for (int l = 0; l < k; ++l) {
      weights[k] = add_product(weights[k], weights[l], Row(block.product(l, k)));
    }
    weights[k] *= Row(-block.product(k, k));
  }
  const auto reflected = [&](int j) {
    Row x = cursor.load(j);
    SPIKELET_UNROLL
    for (int k = 0; k < Count; ++k)
      x = add_product(x, weights[k], Row(conjugate(block.entry(j, k))));
    return x;
  };
  stream<Ahead>(length, reflected, [&](int j, const Row& x) { cursor.store(j, x); });
}

template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void conjugate_transpose(const W& workers, const Work& work) {
  using V = typename Work::V;
  struct MirroredEntries {
    V below;
    V above;
  };
  // Neighbouring threads follow one diagonal, which keeps both sides free of bank conflicts.
  workers.for_each(work.n, [&](int row) {
    stream<divide_up(Work::Blocks::ahead, 2)>(
        row + 1, [&](int k) { return MirroredEntries{work.a(row, row - k), work.a(row - k, row)}; },
        [&](int k, const MirroredEntries& pair) {
          work.a(row, row - k) = conjugate(pair.above);
          work.a(row - k, row) = conjugate(pair.below);
        });
  });
  workers.barrier();
}

template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void form_q(const W& workers, const Work& work) {
  using V = typename Work::V;
  constexpr int count = Work::Blocks::reflectors;
  const int n = work.n;
  workers.for_each(Work::padded(n), [&](int row) {
    for (int j = 0; j < row && j < n; ++j) work.a(row, j) = constant<V>(0);
    if (row == 0) work.a(0, 0) = constant<V>(1);
  });
  workers.barrier();

  const ReflectorBlock<V, count> block{work.spare};
  for (int first = 1; first < n; first += count) {
    const int last = first + count < n ? first + count - 1 : n - 1;
    take_reflectors(workers, work, first, last, block);
    for_each_row(workers, work.a, last, [&](int, const auto& cursor) {
      reflect_row<Work::Blocks::ahead>(cursor, last, block);
    });
    workers.barrier();
  }
  conjugate_transpose(workers, work);
}

}  // namespace spikelet::detail::eigen
