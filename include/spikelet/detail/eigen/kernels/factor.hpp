// The metric's Cholesky factor, as the kernels hold it and a solver keeps it.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/cholesky.hpp>
#include <spikelet/detail/eigen/kernels/input.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// L row by row, with the reciprocals of its diagonal. The first is positive unless it stands for a
/// status: zero for a metric that has not been factored, and minus the status of one that failed.
template <class V>
struct PackedFactor {
  using R = RealOf<V>;

  V* data;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t row_start(int row) {
    return (std::int64_t{row} * (row + 1)) >> 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t size(int n) {
    return row_start(n > 0 ? n : 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION V& entry(int row, int column) const {
    return data[row_start(row) + column];
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_status(int n, const Definiteness<R>& found) const {
    const R codes = make_pack<R>([&](int slot) { return -static_cast<int>(found.status(slot)); });
    data[0] = V(select(codes < constant<R>(0), codes, n > 0 ? real_part(data[0]) : constant<R>(1)));
  }
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot) const {
    const auto first = element(real_part(data[0]), slot);
    if (first > 0) return Status::ok;
    return first < 0 ? static_cast<Status>(static_cast<int>(-first)) : Status::not_factored;
  }
};

/// A metric that has failed explains whatever else went wrong.
template <class V, class T>
KOKKOS_FORCEINLINE_FUNCTION Status with_metric(Status status, PackedFactor<V> factor,
                                               const Batch<T>& batch, int slot) {
  return batch.metric == Metric::none || factor.status(slot) == Status::ok ? status
                                                                           : factor.status(slot);
}

/// Factors the metrics from `first` on, in the working matrix, and keeps them if the batch does.
template <Workers W, class Work, class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void make_factor(const W& workers, const Work& work,
                                             PackedFactor<V> factor, const Batch<T>& batch,
                                             std::int64_t first) {
  constexpr int ahead = Work::Blocks::ahead;
  const Slots<V> slots(batch.sizes, first);
  load_unscaled<ahead>(workers, work.a, work.n, batch.metrics.upper, [&](int row, int column) {
    return slots.entry(batch.metrics, row, column, row == column ? 1 : 0);
  });
  const auto found = cholesky<ahead>(workers, work.a, work.n, work.spare);
  workers.for_each(work.n, [&](int row) {
    stream<ahead>(
        row, [&](int k) { return work.a(row, k); },
        [&](int k, const V& x) { factor.entry(row, k) = x; });
    factor.entry(row, row) = V(fast_reciprocal(real_part(work.a(row, row))));
  });
  // The worker that `single` picks has also taken row 0.
  workers.single([&] { factor.set_status(work.n, found); });
  workers.barrier();
  for (int slot = 0; slot < pack_size<V> && first + slot < batch.sizes.count; ++slot) {
    if (batch.factors.data != nullptr) {
      workers.for_each(static_cast<int>(factor.size(slots.sizes[slot])), [&](int i) {
        batch.factors(first + slot, i) = element(factor.data[i], slot);
      });
    }
    if (batch.task == Task::factor) {
      workers.single([&] { batch.status(first + slot) = found.status(slot); });
    }
  }
}

template <Workers W, class V, class T>
KOKKOS_FORCEINLINE_FUNCTION void fetch_factor(const W& workers, int n, PackedFactor<V> factor,
                                              const Batch<T>& batch, std::int64_t first) {
  const Slots<V> slots(batch.sizes, first);
  workers.for_each(static_cast<int>(factor.size(n)), [&](int i) {
    factor.data[i] = make_pack<V>([&](int slot) {
      const bool inside = first + slot < batch.sizes.count && i < factor.size(slots.sizes[slot]);
      return inside ? batch.factors(first + slot, i) : T(0);
    });
  });
  workers.barrier();
}

}  // namespace spikelet::detail::eigen
