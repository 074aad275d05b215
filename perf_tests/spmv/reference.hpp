// A product worked out entry by entry on the host, in higher precision.
#pragma once

#include <harness/host_data.hpp>
#include <harness/host_loop.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

namespace spikelet::perf::spmv_job {

enum class Semiring : std::uint8_t { plus_times, min_plus, max_times, or_and };

struct Verdict {
  double error = 0;  ///< the largest over the rows, each relative to the size of its terms
  double bound = 0;

  void include(const Verdict& other) {
    error = std::max(error, other.error);
    bound = std::max(bound, other.bound);
  }
};

template <class T>
bool has_nan(const T& x) {
  return std::isnan(detail::real_part(x)) || std::isnan(detail::imaginary_part(x));
}

/// Compares z with row i of y + A x. Any order of n additions errs by less than (n + 4) epsilon.
template <class T>
Verdict check_sum(const HostCsr<T>& matrix, std::int64_t i, const T* x, const T& y, const T& z) {
  const auto size_of = [](const T& value) -> long double { return detail::magnitude(value); };
  Wide<T> sum = widen(y);
  long double size = size_of(y);
  for (int entry = matrix.offsets[i]; entry < matrix.offsets[i + 1]; ++entry) {
    sum += widen(matrix.values[entry]) * widen(x[matrix.indices[entry]]);
    size += size_of(matrix.values[entry]) * size_of(x[matrix.indices[entry]]);
  }
  const double terms = matrix.offsets[i + 1] - matrix.offsets[i];
  Verdict verdict{.bound = std::min(0.5, (terms + 4) * detail::epsilon<T>)};
  const bool finite = detail::is_finite(z);
  if (finite && std::isfinite(size)) {
    verdict.error =
        static_cast<double>(std::abs(widen(z) - sum) / (size + detail::smallest_normal<T>));
  } else if (finite || size < detail::largest_finite<T> / 2) {
    // NaN and Inf must come through, and may arise only where the terms can overflow.
    verdict.error = 1;
  }
  return verdict;
}

/// The other semirings round no sums, so z must be exact.
template <class T>
Verdict check_exactly(Semiring semiring, const HostCsr<T>& matrix, std::int64_t i, const T* x,
                      T exact, const T& z) {
  for (int entry = matrix.offsets[i]; entry < matrix.offsets[i + 1]; ++entry) {
    const T& a = matrix.values[entry];
    const T& factor = x[matrix.indices[entry]];
    if (semiring == Semiring::or_and) {
      exact = T(exact != T(0) || (a != T(0) && factor != T(0)) ? 1 : 0);
    } else if constexpr (!detail::is_complex<T>) {
      const bool least = semiring == Semiring::min_plus;
      const T term = least ? a + factor : a * factor;
      if (std::isnan(term) || (least ? term < exact : term > exact)) exact = term;
    }
  }
  return {.error = z == exact || (has_nan(z) && has_nan(exact)) ? 0.0 : 1.0};
}

template <class T>
Verdict check_product(Semiring semiring, const HostCsr<T>& matrix, const T* x, const T* y,
                      const T* z) {
  std::vector<Verdict> shares(host_threads());
  on_host_threads(matrix.rows, [&](int thread, std::int64_t begin, std::int64_t end) {
    Verdict share;
    for (std::int64_t i = begin; i < end; ++i) {
      share.include(semiring == Semiring::plus_times
                        ? check_sum(matrix, i, x, y[i], z[i])
                        : check_exactly(semiring, matrix, i, x, y[i], z[i]));
    }
    shares[thread] = share;
  });
  Verdict verdict;
  for (const Verdict& share : shares) verdict.include(share);
  return verdict;
}

/// By a comparison sort, which shares nothing with a plan's way.
template <class T>
HostCsr<T> transposed(const HostCsr<T>& matrix) {
  std::vector<std::tuple<int, std::int64_t, int>> places;
  places.reserve(matrix.indices.size());
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      places.emplace_back(matrix.indices[entry], row, entry);
    }
  }
  std::sort(places.begin(), places.end());
  HostCsr<T> result{.columns = matrix.rows};
  for (const auto& [column, row, entry] : places) {
    while (result.rows < column) result.end_row();
    result.add(row, matrix.values[entry]);
  }
  while (result.rows < matrix.columns) result.end_row();
  return result;
}

template <class T>
HostCsr<T> host_copy(const DeviceCsr<T>& matrix) {
  return {matrix.view.rows, matrix.view.columns, to_host(matrix.offsets), to_host(matrix.indices),
          to_host(matrix.values)};
}

}  // namespace spikelet::perf::spmv_job
