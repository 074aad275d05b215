// A diagonal block and its inverse in extended precision. The tests use them too.
#pragma once

#include <harness/host_data.hpp>
#include <spikelet/block_jacobi/options.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace spikelet::perf::jacobi {

/// Column-major.
template <class W>
struct Square {
  int size;
  std::vector<W> entries;

  explicit Square(int rows) : size(rows), entries(rows * rows) {}

  W& operator()(int i, int j) { return entries[i + (j * size)]; }
  const W& operator()(int i, int j) const { return entries[i + (j * size)]; }

  /// The infinity norm; NaN if an entry is.
  long double norm() const {
    long double largest = 0;
    for (int i = 0; i < size; ++i) {
      long double sum = 0;
      for (int j = 0; j < size; ++j) sum += std::abs((*this)(i, j));
      if (std::isnan(sum)) return sum;
      largest = std::max(largest, sum);
    }
    return largest;
  }
};

template <class T, class Index, class Offset>
Square<Wide<T>> diagonal_block(const HostCsr<T, Index, Offset>& matrix, std::int64_t first,
                               std::int64_t end) {
  Square<Wide<T>> block(static_cast<int>(end - first));
  for (std::int64_t row = first; row < end; ++row) {
    for (auto entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      const auto column = static_cast<std::int64_t>(matrix.indices[entry]);
      if (column >= first && column < end)
        block(row - first, column - first) += widen(matrix.values[entry]);
    }
  }
  return block;
}

/// By elimination with row exchanges, and back substitution. Not finite if `a` is singular.
template <class W>
Square<W> exact_inverse(Square<W> a) {
  const int n = a.size;
  Square<W> x(n);
  for (int i = 0; i < n; ++i) x(i, i) = 1;
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    for (int i = k + 1; i < n; ++i) pivot = std::abs(a(i, k)) > std::abs(a(pivot, k)) ? i : pivot;
    for (int j = 0; j < n; ++j) {
      std::swap(a(k, j), a(pivot, j));
      std::swap(x(k, j), x(pivot, j));
    }
    for (int i = k + 1; i < n; ++i) {
      const W factor = a(i, k) / a(k, k);
      for (int j = k + 1; j < n; ++j) a(i, j) -= factor * a(k, j);
      for (int j = 0; j < n; ++j) x(i, j) -= factor * x(k, j);
    }
  }
  for (int j = 0; j < n; ++j) {
    for (int i = n - 1; i >= 0; --i) {
      W sum = x(i, j);
      for (int k = i + 1; k < n; ++k) sum -= a(i, k) * x(k, j);
      x(i, j) = sum / a(i, i);
    }
  }
  return x;
}

/// The documented bound on norm(M - inverse) / norm(inverse), with no growth in the elimination.
template <class T>
long double error_bound(int size, long double condition, BlockFormat format = BlockFormat::full) {
  const long double storage = format == BlockFormat::bits16 ? 0x1p-11L + 0x1p-21L : 0x1p-24L;
  return (4 * size * condition * detail::epsilon<T>)+(format == BlockFormat::full ? 0 : storage);
}

}  // namespace spikelet::perf::jacobi
