// Reads one matrix of a batch, or a pack of them. One that is smaller than its pack's largest is
// padded with zeros, on which every step is exactly the identity.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/load.hpp>
#include <spikelet/detail/dense/symmetric_eigen/steps/metric.hpp>
#include <spikelet/detail/eigen/batch.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// The matrices from `first` on, one in each slot.
template <class V>
struct Slots {
  using T = ElementOf<V>;
  using R = RealOf<V>;

  std::int64_t first;
  int sizes[pack_size<V>];
  int smallest;

  KOKKOS_FORCEINLINE_FUNCTION Slots(const Sizes& all, std::int64_t first_matrix)
      : first(first_matrix), smallest(all.largest) {
    for (int slot = 0; slot < pack_size<V>; ++slot) {
      sizes[slot] = all[first + slot];
      smallest = Kokkos::min(smallest, sizes[slot]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION R each_size() const {
    return make_pack<R>([&](int slot) { return sizes[slot]; });
  }

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION V entry(const Strided<Item, 3>& matrices, int row, int column,
                                      RealOf<T> padding = 0) const {
    if (pack_size<V> > 1 && row < smallest && column < smallest) {
      const Item* const entries = &matrices(first, row, column);
      return make_pack<V>([&](int slot) { return entries[slot * matrices.stride[0]]; });
    }
    return make_pack<V>([&](int slot) {
      const bool inside = row < sizes[slot] && column < sizes[slot];
      return inside ? matrices(first + slot, row, column) : T(padding);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION V entry(const Triangles<T>& matrices, int row, int column,
                                      RealOf<T> padding = 0) const {
    const V x = entry(matrices.entries, row, column, padding);
    return matrices.conjugated ? conjugate(x) : x;
  }

  /// Of a vector with `shortfall` fewer entries than rows.
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION R value(const Strided<Item, 2>& values, int i, int shortfall) const {
    return make_pack<R>([&](int slot) {
      return i + shortfall < sizes[slot] ? values(first + slot, i) : RealOf<T>(0);
    });
  }
};

/// Loads the task's matrices, scaled. With a metric, it loads their standard form.
template <Workers W, class Work, class T, class Factor>
KOKKOS_FORCEINLINE_FUNCTION auto load_input(const W& workers, const Work& work,
                                            const Batch<T>& batch, std::int64_t first,
                                            const Factor& factor) {
  const Slots<typename Work::V> slots(batch.sizes, first);
  if (batch.task == Task::tridiagonal_ql) {
    return load_tridiagonal(
        workers, work, slots.each_size(), [&](int i) { return slots.value(batch.diagonal, i, 0); },
        [&](int i) { return slots.value(batch.off_diagonal, i, 1); });
  }
  const auto given = [&](int row, int column) { return slots.entry(batch.matrices, row, column); };
  const bool generalized = batch.metric != Metric::none;
  if (generalized) {
    load_unscaled<Work::Blocks::ahead>(workers, work.a, work.n, batch.matrices.upper, given);
    to_standard_form(workers, work, factor);
  }
  return load_matrix(
      workers, work, slots.each_size(), batch.matrices.upper && !generalized,
      batch.task == Task::tred1 ? RowOrder::kept : RowOrder::free,
      [&](int row, int column) { return generalized ? work.a(row, column) : given(row, column); });
}

}  // namespace spikelet::detail::eigen
