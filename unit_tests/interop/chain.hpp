// One small, well-conditioned problem that every job can take.
#pragma once

#include <support/support.hpp>

namespace spikelet::test {

/// The matrix with (lower, diagonal, upper) in each row.
inline HostCsr<double> chain(int rows, double lower, double diagonal, double upper) {
  HostCsr<double> matrix{.columns = rows};
  for (int row = 0; row < rows; ++row) {
    if (row > 0) matrix.add(row - 1, lower);
    matrix.add(row, diagonal);
    if (row + 1 < rows) matrix.add(row + 1, upper);
    matrix.end_row();
  }
  return matrix;
}

inline std::vector<double> times(const HostCsr<double>& matrix, const std::vector<double>& x) {
  std::vector<double> product;
  for (int row = 0; row < matrix.rows; ++row) {
    long double sum = 0;
    for (int k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      sum += widen(matrix.values[k]) * x[matrix.indices[k]];
    }
    product.push_back(static_cast<double>(sum));
  }
  return product;
}

/// For values under 8 and condition numbers under 4, with backward errors of 32 epsilon.
inline constexpr double chain_tolerance = 8 * 4 * 32 * detail::epsilon<double>;

inline bool are_close(const std::vector<double>& found, const std::vector<double>& expected,
                      double tolerance = chain_tolerance) {
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

}  // namespace spikelet::test
