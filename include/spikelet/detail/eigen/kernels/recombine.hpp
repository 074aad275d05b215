// The last step of a matrix function: V F V^H in V's place, Hermitian to the last bit.
#pragma once

#include <spikelet/detail/eigen/kernels/input.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <Workers W, class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION void recombine(const W& workers, const Work& work,
                                           const Batch<T>& batch, std::int64_t first) {
  using V = typename Work::V;
  const int n = work.n;
  const Slots<V> slots(batch.sizes, first);
  workers.for_each(n, [&](int row) {
    work.d[row] = slots.value(batch.values_out, row, 0);
    stream<Work::Blocks::ahead>(
        n, [&](int k) { return slots.entry(batch.matrices_out, row, k); },
        [&](int k, const V& x) { work.a(row, k) = x; });
  });
  workers.barrier();

  const auto store = [&](int row, int column, const V& sum) {
    for (int slot = 0; slot < pack_size<V>; ++slot) {
      if (row >= slots.sizes[slot]) continue;
      T x = element(sum, slot);
      if (row == column) x = T(real_part(x));
      if (batch.status(first + slot) != Status::ok) x = failed_value<T>();
      batch.matrices_out(first + slot, column, row) = conjugate(x);
      batch.matrices_out(first + slot, row, column) = x;
    }
  };
  for (int column = 0; column < n; column += tile_width) {
    workers.for_each(n - column, [&](int below) {
      const int row = column + below;
      V sums[tile_width];
      SPIKELET_UNROLL
      for (V& sum : sums) sum = constant<V>(0);
      subtract_products<1>(
          sums, n, [&](int k) { return V(work.a(row, k) * -work.d[k]); },
          [&](int c, int k) { return conjugate(work.a(Kokkos::min(column + c, n - 1), k)); });
      SPIKELET_UNROLL
      for (int c = 0; c < tile_width; ++c) {
        if (c <= below) store(row, column + c, sums[c]);
      }
    });
  }
}

}  // namespace spikelet::detail::eigen
