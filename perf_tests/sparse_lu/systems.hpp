// A batch of sparse systems on the host, and the check of its solutions. The tests use it too.
#pragma once

#include <harness/host_data.hpp>
#include <harness/host_loop.hpp>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace spikelet::perf::lu {

/// Values and rows are stacked, system after system. `b` and solutions are column-major.
template <class T>
struct Systems {
  std::vector<HostCsr<T>> patterns;  ///< without values; neighbours that are equal are kept once
  std::vector<int> pattern_numbers;
  std::vector<std::int64_t> first_entries{0};
  std::vector<std::int64_t> first_rows{0};
  std::vector<T> values;
  std::vector<T> b;
  std::int64_t columns = 1;

  int count() const { return static_cast<int>(pattern_numbers.size()); }
  std::int64_t rows() const { return first_rows.back(); }
  bool has_one_pattern() const { return patterns.size() == 1; }
  const HostCsr<T>& pattern(std::int64_t system) const { return patterns[pattern_numbers[system]]; }

  void add(const HostCsr<T>& matrix) {
    if (patterns.empty() || patterns.back().offsets != matrix.offsets ||
        patterns.back().indices != matrix.indices) {
      patterns.push_back({matrix.rows, matrix.columns, matrix.offsets, matrix.indices});
    }
    pattern_numbers.push_back(static_cast<int>(patterns.size()) - 1);
    values.insert(values.end(), matrix.values.begin(), matrix.values.end());
    first_entries.push_back(std::ssize(values));
    first_rows.push_back(rows() + matrix.rows);
  }

  void draw_right_hand_sides(Random& random, std::int64_t column_count = 1) {
    columns = column_count;
    b = random.vector<T>(rows() * columns);
  }
};

/// The same real systems in another precision.
template <class To, class From>
Systems<To> converted(const Systems<From>& from) {
  Systems<To> to{{},
                 from.pattern_numbers,
                 from.first_entries,
                 from.first_rows,
                 {from.values.begin(), from.values.end()},
                 {from.b.begin(), from.b.end()},
                 from.columns};
  for (const HostCsr<From>& pattern : from.patterns) {
    to.patterns.push_back({pattern.rows, pattern.columns, pattern.offsets, pattern.indices});
  }
  return to;
}

/// The library's bound, and the rounding of the residual that it is checked by.
template <class T>
inline constexpr double checked_bound = 40 * detail::epsilon<T>;

/// The largest |b - op(A) x|[i] / (sum |op(A)[i, :]| max |x| + |b[i]|) over all rows and columns,
/// in extended precision. Infinite where anything is not finite.
template <class T>
double backward_error(const Systems<T>& systems, std::int64_t system, const std::vector<T>& x,
                      Op op = Op::plain) {
  const HostCsr<T>& pattern = systems.pattern(system);
  const T* values = systems.values.data() + systems.first_entries[system];
  long double worst = 0;
  for (std::int64_t column = 0; column < systems.columns; ++column) {
    const std::int64_t first = systems.first_rows[system] + (column * systems.rows());
    std::vector<Wide<T>> products(pattern.rows);
    std::vector<long double> norms(pattern.rows);
    for (std::int64_t row = 0; row < pattern.rows; ++row) {
      for (int entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
        std::int64_t i = row;
        std::int64_t j = pattern.indices[entry];
        if (op != Op::plain) std::swap(i, j);
        const T value =
            op == Op::conjugate_transposed ? detail::conjugate(values[entry]) : values[entry];
        products[i] += widen(value) * widen(x[first + j]);
        norms[i] += std::abs(widen(value));
      }
    }
    long double unknown = 0;
    for (std::int64_t i = 0; i < pattern.rows; ++i) {
      unknown = std::max(unknown, std::abs(widen(x[first + i])));
    }
    for (std::int64_t i = 0; i < pattern.rows; ++i) {
      const Wide<T> given = widen(systems.b[first + i]);
      const long double miss = std::abs(given - products[i]);
      if (!detail::is_finite(static_cast<double>(miss))) return detail::infinity<double>;
      if (miss > 0) worst = std::max(worst, miss / ((norms[i] * unknown) + std::abs(given)));
    }
  }
  return static_cast<double>(worst);
}

template <class T>
double worst_backward_error(const Systems<T>& systems, const std::vector<T>& x) {
  std::vector<double> errors(host_threads(), 0);
  on_host_threads(systems.count(), [&](int thread, std::int64_t begin, std::int64_t end) {
    for (std::int64_t system = begin; system < end; ++system) {
      errors[thread] = std::max(errors[thread], backward_error(systems, system, x));
    }
  });
  return *std::max_element(errors.begin(), errors.end());
}

}  // namespace spikelet::perf::lu
