// Writes one matrix's results out: NaN where it has failed, and nothing outside its own size.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/sort.hpp>
#include <spikelet/detail/eigen/batch.hpp>

#include <cstdint>

namespace spikelet::detail::eigen {

template <Workers W, class Work, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_results(const W& workers, const Work& work, Status status,
                                               const Batch<T>& batch, std::int64_t index,
                                               int slot) {
  using Real = RealOf<T>;
  const int n = batch.sizes[index];
  const bool reduced = batch.task == Task::tred1;
  const bool ok = status == Status::ok;
  const auto source = [&](int k) { return reduced ? k : ranked(work, k, slot); };
  // Adding zero turns -0 into 0: the idle steps that a neighbour asks for may flip that sign.
  const auto result = [&](const typename Work::R& x) {
    return ok ? element(x, slot) + Real(0) : failed_value<Real>();
  };

  workers.single([&] { batch.status(index) = status; });
  workers.for_each(n, [&](int k) {
    batch.values_out(index, k) = result(work.d[source(k)]);
    if (reduced && k < n - 1) batch.off_diagonal_out(index, k) = result(work.e[k]);
  });
  if (!reduced && !batch.vectors) return;

  // Neighbouring threads write neighbouring addresses.
  const auto& out = batch.matrices_out;
  const bool by_rows = out.stride[1] <= out.stride[2];
  const std::int64_t step = by_rows ? out.stride[2] : out.stride[1];
  workers.for_each(n, [&](int own) {
    T* const line = by_rows ? &out(index, own, 0) : &out(index, 0, own);
    const auto entry = [&](int other) {
      const int row = by_rows ? own : other;
      const int column = by_rows ? other : own;
      const T x = element(work.a(row, source(column)), slot);
      return reduced && row > column ? T(0) : x;
    };
    stream<Work::Blocks::ahead>(n, entry, [&](int other, const T& x) {
      line[other * step] = ok ? x + T(0) : failed_value<T>();
    });
  });
}

}  // namespace spikelet::detail::eigen
