// Matrices with known blocks, and the comparison of a preconditioner with exact inverses.
#pragma once

#include <block_jacobi/reference.hpp>
#include <spikelet/block_jacobi.hpp>
#include <support/support.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace spikelet::test::block_jacobi {

using namespace spikelet::perf::jacobi;
using Offsets = std::vector<std::int64_t>;

inline Offsets offsets_of(const std::vector<int>& sizes) {
  Offsets offsets{0};
  for (const int size : sizes) offsets.push_back(offsets.back() + size);
  return offsets;
}

inline Offsets uniform_offsets(std::int64_t rows, std::int64_t size) {
  Offsets offsets{0};
  while (offsets.back() < rows) offsets.push_back(std::min(offsets.back() + size, rows));
  return offsets;
}

template <class Item>
void shuffle(std::vector<Item>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

/// Each size from 1 to 64, and more of the small ones, in no order.
inline Offsets mixed_offsets(Random& random) {
  std::vector<int> sizes(64);
  std::iota(sizes.begin(), sizes.end(), 1);
  for (int i = 0; i < 90; ++i) sizes.push_back(1 + static_cast<int>(random.below(9)));
  shuffle(sizes, random);
  return offsets_of(sizes);
}

struct Style {
  double scale = 1;
  bool dominant = false;  ///< else the diagonal is absent, so every block needs pivoting
  bool repeats = false;
  int ghosts = 0;  ///< columns past the last row
};

/// Unsorted rows, with entries outside the blocks too.
template <class T, class Index = int, class Offset = int>
HostCsr<T, Index, Offset> blocked_matrix(const Offsets& offsets, Random& random, Style style = {}) {
  HostCsr<T, Index, Offset> matrix{.columns = offsets.back() + style.ghosts};
  for (std::size_t block = 0; block + 1 < offsets.size(); ++block) {
    const std::int64_t first = offsets[block];
    const std::int64_t size = offsets[block + 1] - first;
    for (std::int64_t row = first; row < first + size; ++row) {
      std::vector<std::int64_t> columns;
      for (std::int64_t column = first; column < first + size; ++column) {
        if (column != row || style.dominant || size == 1) columns.push_back(column);
      }
      if (style.repeats) columns.insert(columns.end(), 2, first + random.below(size));
      for (int i = 0; i < 3; ++i) {
        const std::int64_t column = random.below(matrix.columns);
        if (column < first || column >= first + size) columns.push_back(column);
      }
      shuffle(columns, random);
      for (const std::int64_t column : columns) {
        const auto boost = static_cast<RealOf<T>>(style.dominant && column == row ? 3 * size : 0);
        matrix.add(column, (random.uniform<T>() + boost) * static_cast<RealOf<T>>(style.scale));
      }
      matrix.end_row();
    }
  }
  return matrix;
}

/// A block-diagonal matrix of 2 x 2 blocks, each given row by row.
inline HostCsr<double> pairs_matrix(const std::vector<double>& values) {
  HostCsr<double> matrix{.columns = static_cast<std::int64_t>(values.size() / 2)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    matrix.add(static_cast<std::int64_t>((i / 4 * 2) + (i % 2)), values[i]);
    if (i % 2 == 1) matrix.end_row();
  }
  return matrix;
}

template <class T>
std::vector<T> read(const Kokkos::View<const T*, Memory>& view) {
  return detail::download(Exec(), view.data(), static_cast<std::int64_t>(view.size()));
}

/// What a preconditioner says of itself, on the host.
template <class T>
struct Contents {
  Offsets offsets;
  std::vector<Status> statuses;
  std::vector<BlockFormat> formats;
  std::vector<RealOf<T>> conditions;
  HostCsr<T> inverse;

  template <class Preconditioner>
  explicit Contents(const Preconditioner& m)
      : offsets(read(m.block_offsets())),
        statuses(read(m.status())),
        formats(read(m.formats())),
        conditions(read(m.condition_numbers())) {
    const auto csr = m.to_csr(Exec());
    validate(Exec(), csr.view());
    inverse = {m.rows(), m.rows(), to_host(csr.row_offsets), to_host(csr.column_indices),
               to_host(csr.values)};
  }
};

template <class W>
long double distance(Square<W> a, const Square<W>& b) {
  for (std::size_t i = 0; i < a.entries.size(); ++i) a.entries[i] -= b.entries[i];
  return a.norm();
}

template <class T, class Index, class Offset>
void check_inverses(const Contents<T>& seen, const HostCsr<T, Index, Offset>& matrix) {
  for (std::size_t k = 0; k < seen.statuses.size(); ++k) {
    const auto block = diagonal_block(matrix, seen.offsets[k], seen.offsets[k + 1]);
    const auto exact = exact_inverse(block);
    const long double condition = block.norm() * exact.norm();
    CAPTURE(k, block.size, condition);
    REQUIRE(seen.statuses[k] == Status::ok);
    REQUIRE(distance(diagonal_block(seen.inverse, seen.offsets[k], seen.offsets[k + 1]), exact) <=
            exact.norm() * error_bound<T>(block.size, condition, seen.formats[k]));
    REQUIRE(std::abs(seen.conditions[k] - condition) <=
            2 * condition * error_bound<T>(block.size, condition));
  }
}

/// Compares x, column-major, with alpha op(M) b + beta x0, entry by entry.
template <class T>
void check_product(const HostCsr<T>& m, Op op, T alpha, const std::vector<T>& b, T beta,
                   const std::vector<T>& x0, const std::vector<T>& x) {
  std::vector<Wide<T>> exact(x.size());
  std::vector<long double> size(x.size());
  const auto add = [&](std::size_t i, Wide<T> term) {
    exact[i] += term;
    size[i] += std::abs(term);
  };
  for (std::size_t start = 0; start < x.size(); start += m.rows) {
    for (int row = 0; row < m.rows; ++row) {
      if (beta != T{}) add(start + row, widen(beta) * widen(x0[start + row]));
      for (int entry = m.offsets[row]; entry < m.offsets[row + 1]; ++entry) {
        const int column = m.indices[entry];
        const T value =
            op == Op::conjugate_transposed ? detail::conjugate(m.values[entry]) : m.values[entry];
        add(start + (op == Op::plain ? row : column),
            widen(alpha) * widen(value) * widen(b[start + (op == Op::plain ? column : row)]));
      }
    }
  }
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!(std::abs(widen(x[i]) - exact[i]) <= (64 + 8) * detail::epsilon<T> * size[i])) ++wrong;
  }
  REQUIRE(wrong == 0);
}

template <class T, class Layout = Kokkos::LayoutLeft>
using Vectors = Kokkos::View<T**, Layout, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// Every op, on one vector and on several, in place and not.
template <class T, class Preconditioner>
void check_apply(const Preconditioner& m, const HostCsr<T>& inverse, Random& random) {
  for (const int count : {1, 6}) {
    const auto b = random.vector<T>(m.rows() * count);
    const std::vector<T> nans(b.size(), T(RealOf<T>{detail::not_a_number<T>}));
    for (const Op op : {Op::plain, Op::transposed, Op::conjugate_transposed}) {
      CAPTURE(count, op);
      const auto input = to_device(b);
      const auto output = to_device(nans);
      const Vectors<T> in(input.data(), m.rows(), count);
      m.apply(Exec(), in, Vectors<T>(output.data(), m.rows(), count), op);
      check_product(inverse, op, T(1), b, T(0), nans, to_host(output));

      const auto alpha = random.uniform<T>();
      const auto beta = random.uniform<T>();
      m.apply(Exec(), alpha, in, beta, in, op);
      check_product(inverse, op, alpha, b, beta, b, to_host(input));
    }
  }
}

}  // namespace spikelet::test::block_jacobi
