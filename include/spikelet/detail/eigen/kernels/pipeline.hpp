// What the workers do with one matrix of a batch, or with a pack of them, before and after QL.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/form_q.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/load.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/ql.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/tred1.hpp>
#include <spikelet/detail/eigen/kernels/store.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// Brings the matrices from `first` on, one in each slot, to tridiagonal form. One that is smaller
/// than `work.n` is padded with zeros, on which every step is exactly the identity.
template <Workers W, class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION auto reduce_input(const W& workers, const Work& work,
                                              const Batch<T>& batch, std::int64_t first) {
  using V = typename Work::V;
  using R = typename Work::R;
  constexpr int slots = pack_size<V>;
  int sizes[slots];
  for (int slot = 0; slot < slots; ++slot) sizes[slot] = batch.sizes[first + slot];

  const auto entry = [&](int row, int column) {
    const V x = make_pack<V>([&](int slot) {
      const bool inside = row < sizes[slot] && column < sizes[slot];
      return inside ? batch.matrices(first + slot, row, column) : T(0);
    });
    return batch.conjugated ? conjugate(x) : x;
  };
  const auto band = [&](const Strided<const RealOf<T>, 2>& values, int i, int shortfall) {
    return make_pack<R>([&](int slot) {
      return i + shortfall < sizes[slot] ? values(first + slot, i) : RealOf<T>(0);
    });
  };
  const bool tridiagonal = batch.task == Task::tridiagonal_ql;
  const R each_size = make_pack<R>([&](int slot) { return sizes[slot]; });
  const RowOrder row_order = batch.task == Task::tred1 ? RowOrder::kept : RowOrder::free;
  const Scaling<R> scaling =
      tridiagonal ? load_tridiagonal(
                        workers, work, each_size, [&](int i) { return band(batch.diagonal, i, 0); },
                        [&](int i) { return band(batch.off_diagonal, i, 1); })
                  : load_matrix(workers, work, each_size, batch.upper, row_order, entry);

  if (!tridiagonal) {
    tred1(workers, work);
    if (batch.vectors) {
      form_q(workers, work);
      restore_row_order(workers, work, scaling);
    }
  } else if (batch.vectors) {
    load_identity(workers, work);
  }
  return scaling;
}

template <Workers W, class Work, class R, class T>
KOKKOS_FORCEINLINE_FUNCTION void write_output(const W& workers, const Work& work,
                                              const Scaling<R>& scaling, const Batch<T>& batch,
                                              std::int64_t first) {
  const Outcome<R> outcome = scaling.undo(workers, work);
  if (batch.task != Task::tred1) {
    find_order(workers, work, make_pack<R>([&](int slot) { return batch.sizes[first + slot]; }));
  }
  for (int slot = 0; slot < pack_size<R> && first + slot < batch.sizes.count; ++slot) {
    store_results(workers, work, outcome.status(slot), batch, first + slot, slot);
  }
}

}  // namespace spikelet::detail::eigen
