// Writes one matrix's results out: NaN where it has failed, and nothing outside its own size.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/sort.hpp>
#include <spikelet/detail/eigen/batch.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

/// Adding zero turns -0 into 0: the idle steps that a neighbour asks for may flip that sign.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T result_of(const T& x, Status status) {
  return status == Status::ok ? x + T(0) : failed_value<T>();
}

/// Where the work has the k-th result.
template <class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION int source_of(const Work& work, const Batch<T>& batch, int k,
                                          int slot) {
  return batch.task == Task::tred1 ? k : ranked(work, batch.pairs.first + k, slot);
}

template <Workers W, class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_values(const W& workers, const Work& work, Status status,
                                              const Batch<T>& batch, std::int64_t index, int slot) {
  const int count = batch.pairs.count_in(batch.sizes[index]);
  workers.single([&] { batch.status(index) = status; });
  workers.for_each(count, [&](int k) {
    batch.values_out(index, k) =
        result_of(element(work.d[source_of(work, batch, k, slot)], slot), status);
    if (batch.task == Task::tred1 && k < count - 1) {
      batch.off_diagonal_out(index, k) = result_of(element(work.e[k], slot), status);
    }
  });
}

template <Workers W, class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_matrix(const W& workers, const Work& work, Status status,
                                              const Batch<T>& batch, std::int64_t index, int slot) {
  const int rows = batch.sizes[index];
  const int columns = batch.pairs.count_in(rows);
  if (columns == 0) return;
  // Neighbouring threads write neighbouring addresses. A pack's one thread goes by columns.
  const auto& out = batch.matrices_out;
  const bool by_rows = pack_size<typename Work::V> == 1 && out.stride[1] <= out.stride[2];
  const std::int64_t step = by_rows ? out.stride[2] : out.stride[1];
  const bool is_triangle = batch.task == Task::tred1;
  workers.for_each(by_rows ? rows : columns, [&](int own) {
    T* const line = by_rows ? &out(index, own, 0) : &out(index, 0, own);
    const int own_source = by_rows ? 0 : source_of(work, batch, own, slot);
    const auto entry = [&](int other) {
      const int row = by_rows ? own : other;
      const int column = by_rows ? other : own;
      const T x =
          element(work.a(row, by_rows ? source_of(work, batch, column, slot) : own_source), slot);
      return is_triangle && row > column ? T(0) : x;
    };
    stream<Work::Blocks::ahead>(by_rows ? columns : rows, entry, [&](int other, const T& x) {
      line[other * step] = result_of(x, status);
    });
  });
}

}  // namespace spikelet::detail::eigen
