// A product worked out entry by entry on the host, in higher precision.
#pragma once

#include <harness/host_data.hpp>
#include <harness/host_loop.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace spikelet::perf::spmv_job {

enum class Semiring : std::uint8_t { plus_times, min_plus, max_times, or_and };

struct Verdict {
  double error = 0;  ///< the largest over the rows, each relative to the size of its terms
  double bound = 0;
};

template <class T>
bool has_nan(const T& x) {
  return std::isnan(detail::real_part(x)) || std::isnan(detail::imaginary_part(x));
}

/// Calls `body(i, j, a)` for each entry of A or of its transpose; one thread has all of one i.
template <class T, class Body>
void for_each_entry(const HostCsr<T>& matrix, bool transpose, const Body& body) {
  const auto visit = [&](int /*thread*/, std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
        const std::int64_t column = matrix.indices[entry];
        body(transpose ? column : row, transpose ? row : column, matrix.values[entry]);
      }
    }
  };
  transpose ? visit(0, 0, matrix.rows) : on_host_threads(matrix.rows, visit);
}

/// Compares z with y + op(A) x. Any order of n additions errs by less than (n + 4) epsilon.
template <class T>
Verdict check_sums(const HostCsr<T>& matrix, bool transpose, const T* x, const T* y, const T* z) {
  struct Exact {
    Wide<T> sum;
    long double size;
    std::int64_t terms;
  };
  const auto size_of = [](const T& value) -> long double { return detail::magnitude(value); };
  std::vector<Exact> rows(transpose ? matrix.columns : matrix.rows);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {widen(y[i]), size_of(y[i]), 0};
  for_each_entry(matrix, transpose, [&](std::int64_t i, std::int64_t j, const T& a) {
    rows[i].sum += widen(a) * widen(x[j]);
    rows[i].size += size_of(a) * size_of(x[j]);
    ++rows[i].terms;
  });

  Verdict verdict;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Exact& exact = rows[i];
    const bool finite = detail::is_finite(z[i]);
    double error = 0;
    if (finite && std::isfinite(exact.size)) {
      error = static_cast<double>(std::abs(widen(z[i]) - exact.sum) /
                                  (exact.size + detail::smallest_normal<T>));
    } else if (finite || exact.size < detail::largest_finite<T> / 2) {
      // NaN and Inf must come through, and may arise only where the terms can overflow.
      error = 1;
    }
    verdict.error = std::max(verdict.error, error);
    verdict.bound = std::max(
        verdict.bound, std::min(0.5, static_cast<double>(exact.terms + 4) * detail::epsilon<T>));
  }
  return verdict;
}

/// The other semirings round no sums, so z must be exact: the error is the share of wrong rows.
template <class T>
Verdict check_exactly(Semiring semiring, const HostCsr<T>& matrix, bool transpose, const T* x,
                      const T* y, const T* z) {
  std::vector<T> exact(y, y + (transpose ? matrix.columns : matrix.rows));
  for_each_entry(matrix, transpose, [&](std::int64_t i, std::int64_t j, const T& a) {
    if (semiring == Semiring::or_and) {
      exact[i] = T(exact[i] != T(0) || (a != T(0) && x[j] != T(0)) ? 1 : 0);
    } else if constexpr (!detail::is_complex<T>) {
      const bool least = semiring == Semiring::min_plus;
      const T term = least ? a + x[j] : a * x[j];
      if (std::isnan(term) || (least ? term < exact[i] : term > exact[i])) exact[i] = term;
    }
  });
  Verdict verdict;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const bool same = z[i] == exact[i] || (has_nan(z[i]) && has_nan(exact[i]));
    if (!same) verdict.error += 1.0 / static_cast<double>(exact.size());
  }
  return verdict;
}

template <class T>
Verdict check_product(Semiring semiring, const HostCsr<T>& matrix, bool transpose, const T* x,
                      const T* y, const T* z) {
  return semiring == Semiring::plus_times ? check_sums(matrix, transpose, x, y, z)
                                          : check_exactly(semiring, matrix, transpose, x, y, z);
}

template <class T>
HostCsr<T> host_copy(const DeviceCsr<T>& matrix) {
  return {matrix.view.rows, matrix.view.columns, to_host(matrix.offsets), to_host(matrix.indices),
          to_host(matrix.values)};
}

}  // namespace spikelet::perf::spmv_job
