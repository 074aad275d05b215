// Test matrices by their row lengths, and the plain loop that products are compared with.
#pragma once

#include <spikelet/spmv.hpp>
#include <support/support.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace spikelet::test::spmv_tests {

struct Shape {
  std::string name;
  std::int64_t rows;
  std::int64_t columns;
  std::function<std::int64_t(std::int64_t row, Random&)> length;
  std::int64_t band = 0;            ///< columns lie this near the diagonal; 0: anywhere
  std::int64_t scattered_rows = 0;  ///< so many first rows ignore the band
};

inline std::vector<Shape> shapes() {
  const auto all = [](std::int64_t length) {
    return [length](std::int64_t, Random&) { return length; };
  };
  const auto power_law = [](std::int64_t, Random& random) {
    return static_cast<std::int64_t>(std::min(9000.0, std::pow(random.unit(), -1.2))) - 1;
  };
  return {
      {"no rows", 0, 5, all(0)},
      {"no columns", 5000, 0, all(0)},
      {"one entry", 1, 1, all(1)},
      {"one long row", 1, 300, all(30000)},
      {"diagonal", 9000, 9000, all(1), 1},
      {"band of 7", 5000, 200000, all(7), 40},
      {"partly scattered", 5000, 200000, all(7), 40, 2000},
      {"band of 27", 1000, 1000, all(27), 100},
      {"even and scattered", 3000, 200000, all(5)},
      {"rows of 32", 400, 77, all(32)},
      {"rows of 95", 200, 500, all(95)},
      {"rows of 700", 40, 900, all(700)},
      {"short and ragged", 6000, 300, [](std::int64_t, Random& random) { return random.below(6); }},
      {"long and ragged", 90, 50, [](std::int64_t, Random& random) { return random.below(900); }},
      {"power law", 4000, 3000, power_law},
      {"half in one row", 5000, 5000,
       [](std::int64_t row, Random&) { return row == 1234 ? 20000 : 4; }},
      {"empty runs", 40000, 3,
       [](std::int64_t row, Random&) { return row % 15000 == 7000 ? 5000 : 0; }},
  };
}

/// Even rows, ragged ones, or short ones with a few that are very long.
inline Shape draw_shape(Random& random, std::int64_t most_entries) {
  const std::int64_t work = random.coin() ? random.log_uniform(1, most_entries)
                                          : random.log_uniform(most_entries / 16, most_entries);
  const std::int64_t length = random.log_uniform(1, random.below(4) == 0 ? work : 300);
  const std::int64_t rows = random.below(30) == 0 ? 0 : 1 + (work / (length + 1));
  const std::int64_t columns = random.log_uniform(1, 1 + work) - 1;
  const std::int64_t kind = columns == 0 ? -1 : random.below(4);
  const auto row_length = [=](std::int64_t, Random& own) -> std::int64_t {
    switch (kind) {
      case 0: return length;
      case 1: return own.below(2 * length);
      case 2: return own.below(rows) < 2 ? own.below(work) : own.below(length + 1);
      case 3: return own.below(50) == 0 ? 50 * length % work : 0;
      default: return 0;
    }
  };
  const std::string name = std::to_string(rows) + " x " + std::to_string(columns) + ", kind " +
                           std::to_string(kind) + ", length " + std::to_string(length);
  return {name,
          rows,
          columns,
          row_length,
          random.coin() ? random.log_uniform(1, 500) : 0,
          random.below(rows + 1) / 2};
}

/// Rows are unsorted, and may repeat a column.
template <class T, class Index = int, class Offset = int, class Draw>
HostCsr<T, Index, Offset> make_matrix(const Shape& shape, Random& random, const Draw& draw) {
  HostCsr<T, Index, Offset> matrix{.columns = shape.columns};
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    for (std::int64_t left = shape.length(row, random); left > 0; --left) {
      const std::int64_t near = row * shape.columns / shape.rows;
      matrix.add(shape.band > 0 && row >= shape.scattered_rows
                     ? (near + random.below(shape.band)) % shape.columns
                     : random.below(shape.columns),
                 draw());
    }
    matrix.end_row();
  }
  return matrix;
}

inline Shape shape_named(const std::string& name) {
  for (const Shape& shape : shapes()) {
    if (shape.name == name) return shape;
  }
  throw std::invalid_argument("no shape is called " + name);
}

template <class T, class Index = int, class Offset = int>
HostCsr<T, Index, Offset> uniform_matrix(const std::string& name, Random& random) {
  return make_matrix<T, Index, Offset>(shape_named(name), random,
                                       [&] { return random.uniform<T>(); });
}

/// Calls `body(i, j, a)` for each entry of A, or of its transpose, in stored order.
template <class Matrix, class Body>
void each_entry(const Matrix& matrix, Op op, const Body& body) {
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (auto entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      const auto column = static_cast<std::int64_t>(matrix.indices[entry]);
      body(op == Op::plain ? row : column, op == Op::plain ? column : row, matrix.values[entry]);
    }
  }
}

/// Any order of n additions errs by less than (n + 8) epsilon times the size of the terms.
template <class Matrix, class X, class Y>
void check_scaled(const Matrix& matrix, Op op, Y alpha, const std::vector<X>& x, Y beta,
                  const std::vector<Y>& before, const std::vector<Y>& after) {
  std::vector<Wide<Y>> sums(before.size());
  std::vector<long double> sizes(before.size());
  std::vector<int> terms(before.size());
  each_entry(matrix, op, [&](std::int64_t i, std::int64_t j, const auto& a) {
    const Wide<Y> term =
        widen(op == Op::conjugate_transposed ? detail::conjugate(a) : a) * widen(x[j]);
    sums[i] += term;
    sizes[i] += std::abs(term);
    ++terms[i];
  });
  std::int64_t wrong_rows = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Wide<Y> kept = widen(beta) * widen(before[i]);
    const long double bound = (terms[i] + 8) * detail::epsilon<Y> *
                              ((std::abs(widen(alpha)) * sizes[i]) + std::abs(kept));
    if (!(std::abs(widen(after[i]) - ((widen(alpha) * sums[i]) + kept)) <= bound)) ++wrong_rows;
  }
  CHECK(wrong_rows == 0);
}

/// `flat` as (row, vector), a vector after another.
template <class T>
auto as_vectors(const DeviceVector<T>& flat, std::int64_t rows, std::int64_t vectors) {
  return Kokkos::View<T**, Kokkos::LayoutLeft, Memory>(flat.data(), rows, vectors);
}

/// The first place where two results differ, or -1: a failure prints one number, not thousands.
template <class T>
std::int64_t first_difference(const std::vector<T>& a, const std::vector<T>& b) {
  const auto [left, right] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return left == a.end() && right == b.end() ? -1 : left - a.begin();
}

inline void check_refused(const std::string& message, const std::function<void()>& call) {
  const Activity activity = watch([&] {
    CHECK_THROWS_AS(call(), std::invalid_argument);
    CHECK_THROWS_WITH(call(), ContainsSubstring(message));
  });
  CHECK(activity.kernels.empty());
}

}  // namespace spikelet::test::spmv_tests
