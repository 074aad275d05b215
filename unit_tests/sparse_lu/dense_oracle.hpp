// One system as a dense matrix, and what LAPACK finds of it in double precision.
#pragma once

#include "cases.hpp"

#include <harness/lapack.hpp>

namespace spikelet::test::lu {

template <class T>
std::complex<double> in_double(const T& value) {
  return {detail::real_part(value), detail::imaginary_part(value)};
}

struct DenseOracle {
  int size;
  std::vector<std::complex<double>> items, factors;  ///< column-major
  std::vector<lapack_int> pivots;                    ///< from 1
  double condition = 0;                              ///< its reciprocal, in the 1-norm
  double log_size = 0;
  std::complex<double> sign = 1;

  template <class T>
  DenseOracle(const Systems<T>& systems, int system)
      : size(static_cast<int>(systems.pattern(system).rows)), items(size * size), pivots(size) {
    const HostCsr<T>& pattern = systems.pattern(system);
    for (int row = 0; row < size; ++row) {
      for (int i = pattern.offsets[row]; i < pattern.offsets[row + 1]; ++i) {
        items[row + (size * pattern.indices[i])] =
            in_double(systems.values[systems.first_entries[system] + i]);
      }
    }
    factors = items;
    auto* const data = reinterpret_cast<lapack_complex_double*>(factors.data());
    const double norm = LAPACKE_zlange(LAPACK_COL_MAJOR, '1', size, size, data, size);
    REQUIRE(LAPACKE_zgetrf(LAPACK_COL_MAJOR, size, size, data, size, pivots.data()) == 0);
    REQUIRE(LAPACKE_zgecon(LAPACK_COL_MAJOR, '1', size, data, size, norm, &condition) == 0);
    for (int i = 0; i < size; ++i) {
      const std::complex<double> pivot = factors[i * (size + 1)];
      log_size += std::log(std::abs(pivot));
      sign *= (pivots[i] == i + 1 ? pivot : -pivot) / std::abs(pivot);
    }
  }

  std::complex<double> operator()(int row, int column) const {
    return items[row + (size * column)];
  }
};

}  // namespace spikelet::test::lu
