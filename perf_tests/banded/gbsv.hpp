// LAPACK's band solver: the peer on a CPU, and the tests' oracle.
#pragma once

#include <harness/lapack.hpp>
#include <spikelet/detail/common/arithmetic.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace spikelet::perf::banded {

/// A matrix in `gbsv`'s storage, with room for its fill.
struct LapackBand {
  int rows;
  int lower;
  int upper;

  int pitch() const { return (2 * lower) + upper + 1; }
  std::int64_t values() const { return std::int64_t{pitch()} * rows; }
  std::int64_t at(std::int64_t row, std::int64_t column) const {
    return (column * pitch()) + lower + upper + row - column;
  }

  /// Overwrites `band`, and `x` from the right-hand sides to the solutions. Returns `info`.
  template <class T>
  int solve(T* band, lapack_int* pivots, T* x, int sides = 1) const {
    const auto call = [&]<class Scalar>(auto gbsv, Scalar) {
      return gbsv(LAPACK_COL_MAJOR, rows, lower, upper, sides, reinterpret_cast<Scalar*>(band),
                  pitch(), pivots, reinterpret_cast<Scalar*>(x), rows);
    };
    if constexpr (std::is_same_v<T, float>) {
      return call(LAPACKE_sgbsv_work, T());
    } else if constexpr (std::is_same_v<T, double>) {
      return call(LAPACKE_dgbsv_work, T());
    } else if constexpr (std::is_same_v<RealOf<T>, float>) {
      return call(LAPACKE_cgbsv_work, std::complex<float>());
    } else {
      return call(LAPACKE_zgbsv_work, std::complex<double>());
    }
  }
};

}  // namespace spikelet::perf::banded
