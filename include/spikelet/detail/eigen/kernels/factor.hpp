// The metric's Cholesky factor, as the kernels hold it and a solver keeps it.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/cholesky.hpp>
#include <spikelet/detail/eigen/kernels/input.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// The status, and then L row by row, with the reciprocals of its diagonal. All zeros stand for a
/// metric that has not been factored.
template <class V>
struct PackedFactor {
  V* data;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t size(int n) {
    return 1 + ((std::int64_t{n} * (n + 1)) >> 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION V& operator()(int row, int column) const {
    return data[size(row) + column];
  }
  KOKKOS_FORCEINLINE_FUNCTION RealOf<V> inverse_pivot(int row) const {
    return real_part((*this)(row, row));
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_status(const Definiteness<RealOf<V>>& found) const {
    data[0] = V(make_pack<RealOf<V>>([&](int slot) { return static_cast<int>(found.status(slot)) + 1; }));
  }
  KOKKOS_FORCEINLINE_FUNCTION Status status(int slot) const {
    const auto code = static_cast<int>(element(real_part(data[0]), slot));
    return code == 0 ? Status::not_factored : static_cast<Status>(code - 1);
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
  workers.single([&] { factor.set_status(found); });
  workers.for_each(work.n, [&](int row) {
    stream<ahead>(
        row, [&](int k) { return work.a(row, k); }, [&](int k, const V& x) { factor(row, k) = x; });
    factor(row, row) = V(fast_reciprocal(real_part(work.a(row, row))));
  });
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
