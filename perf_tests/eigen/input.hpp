// Matrix Market files as a batch of symmetric matrices.
#pragma once

#include <eigen/host_batch.hpp>
#include <harness/files.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace spikelet::perf::eigen {

inline constexpr std::int64_t max_rows = 8192;
inline constexpr std::int64_t max_batch_values = std::int64_t{1} << 28;

inline void require_within_limits(const std::string& source, std::int64_t count, std::int64_t n) {
  if (n > max_rows) {
    throw std::invalid_argument(source + ": " + std::to_string(n) + " rows are past the limit of " +
                                std::to_string(max_rows) + " for a dense eigenproblem");
  }
  if (count > max_batch_values / std::max<std::int64_t>(n * n, 1)) {
    throw std::invalid_argument(source + ": " + std::to_string(count) + " matrices of up to " +
                                std::to_string(n) + " rows are past the limit of 2^28 values");
  }
}

/// The first entry of a square matrix that differs from the conjugate of its mirror image by more
/// than rounding: 32 epsilon times the largest finite entry. NaN matches only NaN.
inline std::optional<matrix_market::Entry> find_asymmetry(const matrix_market::Matrix& matrix,
                                                          double epsilon) {
  using matrix_market::Entry;
  double largest = 0;
  for (const Entry& entry : matrix.entries) {
    for (const double part : {entry.value.real(), entry.value.imag()}) {
      if (std::isfinite(part)) largest = std::max(largest, std::abs(part));
    }
  }
  const auto match = [&](double a, double b) {
    return a == b || std::abs(a - b) <= 32 * epsilon * largest || (std::isnan(a) && std::isnan(b));
  };
  const auto precedes = [](const Entry& a, const Entry& b) {
    return std::tie(a.row, a.column) < std::tie(b.row, b.column);
  };
  for (const Entry& entry : matrix.entries) {
    Entry mirror{entry.column, entry.row, 0.0};
    const auto found =
        std::lower_bound(matrix.entries.begin(), matrix.entries.end(), mirror, precedes);
    if (found != matrix.entries.end() && !precedes(mirror, *found)) mirror = *found;
    if (!match(entry.value.real(), mirror.value.real()) ||
        !match(entry.value.imag(), -mirror.value.imag())) {
      return entry;
    }
  }
  return std::nullopt;
}

inline void require_hermitian(const MatrixFile& file, double epsilon) {
  const auto entry = find_asymmetry(file, epsilon);
  if (!entry) return;
  const std::string row = std::to_string(entry->row + 1);
  const std::string column = std::to_string(entry->column + 1);
  file.refuse(std::string("the matrix is not ") + (file.is_complex() ? "Hermitian" : "symmetric") +
              ": entry (" + row + ", " + column + ") " +
              (row == column ? "is not real" : "does not match (" + column + ", " + row + ")"));
}

template <class T>
HostBatch<T> batch_of(const std::vector<MatrixFile>& files) {
  const auto count = static_cast<std::int64_t>(files.size());
  std::int64_t n = 0;
  for (const MatrixFile& file : files) {
    file.require_square();
    require_within_limits(file.path, count, file.rows);
    require_hermitian(file, detail::epsilon<T>);
    n = std::max(n, file.rows);
  }
  HostBatch<T> batch(count, n);
  for (std::int64_t b = 0; b < count; ++b) {
    batch.sizes[b] = static_cast<int>(files[b].rows);
    for (const auto& entry : files[b].entries) {
      if (entry.row < entry.column) continue;
      const T value = files[b].value_of<T>(entry);
      // The solver would pass over a NaN in the diagonal's imaginary part.
      batch.set(b, entry.row, entry.column,
                detail::is_finite(value) ? value : T(detail::not_a_number<T>));
    }
  }
  return batch;
}

}  // namespace spikelet::perf::eigen
