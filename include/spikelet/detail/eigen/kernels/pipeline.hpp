// What the workers do with one matrix of a batch, or with a pack of them, before and after QL.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/ql.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/tred1.hpp>
#include <spikelet/detail/eigen/kernels/factor.hpp>
#include <spikelet/detail/eigen/kernels/recombine.hpp>
#include <spikelet/detail/eigen/kernels/store.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// Whether `start_task` is all of it.
KOKKOS_FORCEINLINE_FUNCTION bool ends_at_start(Task task) {
  return task == Task::factor || task == Task::recombine;
}

/// What comes before the matrices from `first` on are read.
template <Workers W, class Work, class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void start_task(const W& workers, const Work& work,
                                            PackedFactor<V> factor, const Batch<T>& batch,
                                            std::int64_t first) {
  if (batch.task == Task::recombine) recombine(workers, work, batch, first);
  if (batch.metric == Metric::given) make_factor(workers, work, factor, batch, first);
  if (batch.metric == Metric::kept) fetch_factor(workers, work.n, factor, batch, first);
}

/// Brings the matrices from `first` on, one in each slot, to tridiagonal form.
template <Workers W, class Work, class V, class T>
KOKKOS_FORCEINLINE_FUNCTION auto reduce_input(const W& workers, const Work& work,
                                              PackedFactor<V> factor, const Batch<T>& batch,
                                              std::int64_t first) {
  const auto scaling = load_input(workers, work, batch, first, factor);
  if (batch.task != Task::tridiagonal_ql) {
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

template <Workers W, class Work, class V, class R, class T>
KOKKOS_FORCEINLINE_FUNCTION void write_output(const W& workers, const Work& work,
                                              PackedFactor<V> factor, const Scaling<R>& scaling,
                                              const Batch<T>& batch, std::int64_t first) {
  if (batch.metric != Metric::none && batch.vectors) from_standard_form(workers, work, factor);
  const Outcome<R> outcome = scaling.undo(workers, work);
  if (batch.task != Task::tred1) {
    find_order(workers, work, Slots<V>(batch.sizes, first).each_size());
  }
  for (int slot = 0; slot < pack_size<R> && first + slot < batch.sizes.count; ++slot) {
    const Status status = with_metric(outcome.status(slot), factor, batch, slot);
    store_values(workers, work, status, batch, first + slot, slot);
    if (batch.vectors || batch.task == Task::tred1) {
      store_matrix(workers, work, status, batch, first + slot, slot);
    }
  }
}

}  // namespace spikelet::detail::eigen
