// Batches on the host, their solves through guarded arrays, and two oracles: the residual in long
// double, and LAPACK's gbsv.
#pragma once

#include <banded/gbsv.hpp>
#include <spikelet/banded.hpp>
#include <support/guarded.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <type_traits>
#include <vector>

namespace spikelet::test::banded {

namespace steps = detail::banded;
using perf::banded::LapackBand;

struct Form {
  Bandwidths widths{1, 1};
  int block = 0;  ///< 0 for a band
  bool periodic = false;

  int size() const { return std::max(block, 1); }
  int diagonals() const { return widths.lower + widths.upper + 1; }
};

inline Form blocks(int size, bool periodic = false) { return {{1, 1}, size, periodic}; }

inline std::ostream& operator<<(std::ostream& out, const Form& form) {
  return out << form.widths.lower << " + " << form.widths.upper << " bands, block " << form.block
             << (form.periodic ? ", periodic" : "");
}

/// One of each kernel and size class.
inline const std::vector<Form>& typical_forms() {
  static const std::vector<Form> forms{{{2, 2}},  {{1, 1}},   {{2, 2}, 0, true}, {{5, 5}},
                                       {{8, 8}},  blocks(2),  blocks(3),         blocks(5),
                                       blocks(8), blocks(16), blocks(3, true)};
  return forms;
}

template <class T>
struct Case {
  Form form;
  int block_rows;
  int systems;
  bool shares_matrix = false;
  Op op = Op::plain;
  /// (system, row, diagonal, j). The ignored corners hold NaN.
  std::vector<T> matrix =
      std::vector<T>(std::size_t(systems) * rows() * row_length(), T(detail::not_a_number<T>));
  std::vector<T> b = std::vector<T>(std::size_t(systems) * rows());

  int rows() const { return block_rows * form.size(); }
  int row_length() const { return form.diagonals() * form.size(); }

  /// Calls `body(row, column, place in matrix)` for each entry of A.
  template <class Body>
  void each_entry(int system, const Body& body) const {
    const int n = form.size();
    for (int row = 0; row < rows(); ++row) {
      for (int k = 0; k < row_length(); ++k) {
        int column = (((row / n) - form.widths.lower) * n) + k;
        if (form.periodic) column = (column + (max_bandwidth * rows())) % rows();
        if (column < 0 || column >= rows()) continue;
        body(row, column, ((((shares_matrix ? 0 : system) * rows()) + row) * row_length()) + k);
      }
    }
  }

  /// The same for op(A), with the value.
  template <class Body>
  void each_term(int system, const Body& body) const {
    each_entry(system, [&](int row, int column, int place) {
      const T value =
          op == Op::conjugate_transposed ? detail::conjugate(matrix[place]) : matrix[place];
      op == Op::plain ? body(row, column, value) : body(column, row, value);
    });
  }

  /// From `entry(row, column, k)`, where k is 0 on the main diagonal and 1 just after it.
  template <class Entry>
  void set_matrix(const Entry& entry) {
    for (int system = 0; system < systems; ++system) {
      each_entry(system, [&](int row, int column, int place) {
        const int k =
            (place % row_length()) - (form.widths.lower * form.size()) - (row % form.size());
        matrix[place] = T(entry(row, column, k));
      });
    }
  }

  /// Uniform in (-1, 1), with `shift` times the row's length added on the diagonal.
  void fill(Random& random, double shift = 0) {
    set_matrix([&](int, int, int k) {
      return random.uniform<T>() + T(k == 0 ? shift * row_length() : 0);
    });
    b = random.vector<T>(std::ssize(b));
  }

  void set_solution(const std::vector<T>& x) {
    for (int system = 0; system < systems; ++system) {
      std::vector<Wide<T>> sums(rows());
      each_term(system, [&](int row, int column, const T& value) {
        sums[row] += widen(value) * widen(x[(system * rows()) + column]);
      });
      for (int row = 0; row < rows(); ++row) {
        if constexpr (detail::is_complex<T>) {
          b[(system * rows()) + row] = T(sums[row].real(), sums[row].imag());
        } else {
          b[(system * rows()) + row] = static_cast<T>(sums[row]);
        }
      }
    }
  }

  /// In epsilons.
  double backward_error(int system, const std::vector<T>& x) const {
    const int first = system * rows();
    std::vector<Wide<T>> products(rows());
    std::vector<long double> sizes(rows());
    each_term(system, [&](int row, int column, const T& value) {
      products[row] += widen(value) * widen(x[first + column]);
      sizes[row] += Kokkos::abs(value);
    });
    long double residual = 0, matrix_size = 0, x_size = 0, b_size = 0;
    for (int row = 0; row < rows(); ++row) {
      if (!detail::is_finite(x[first + row])) return detail::infinity<double>;
      residual = std::max(residual, std::abs(widen(b[first + row]) - products[row]));
      matrix_size = std::max(matrix_size, sizes[row]);
      x_size = std::max<long double>(x_size, Kokkos::abs(x[first + row]));
      b_size = std::max<long double>(b_size, Kokkos::abs(b[first + row]));
    }
    if (residual == 0) return 0;
    return static_cast<double>(residual / ((matrix_size * x_size) + b_size) / detail::epsilon<T>);
  }

  /// A periodic matrix is a full band. A zero pivot gives NaN.
  std::vector<T> solve_by_lapack(int system) const {
    LapackBand band{rows(), 0, 0};
    each_term(system, [&](int row, int column, const T&) {
      band.lower = std::max(band.lower, row - column);
      band.upper = std::max(band.upper, column - row);
    });
    std::vector<T> values(band.values());
    each_term(system,
              [&](int row, int column, const T& value) { values[band.at(row, column)] += value; });
    std::vector<T> x(b.begin() + (system * rows()), b.begin() + ((system + 1) * rows()));
    std::vector<lapack_int> pivots(rows());
    if (rows() > 0 && band.solve(values.data(), pivots.data(), x.data()) != 0) {
      x.assign(rows(), T(detail::not_a_number<T>));
    }
    return x;
  }
};

template <class T>
struct Solved {
  std::vector<T> x;
  std::vector<Status> statuses;
};

struct Way {
  bool keeps_factors = false;
  bool checks_condition = true;
};

inline constexpr Way both_ways[] = {{false}, {true}};

/// Draws the grid's rank and axis, each array's layout, and whether x is b.
template <class T, class Tuning = detail::DefaultTuning>
Solved<T> solve(const Case<T>& problem, Way way, Random& random) {
  const Form& form = problem.form;
  const int n = form.size();
  int later = static_cast<int>(random.between(1, 4));
  if (problem.systems % later != 0) later = 1;
  const int earlier = problem.systems / later;
  const int rank = static_cast<int>(random.between(later > 1 ? 3 : (earlier == 1 ? 1 : 2), 3));
  const auto axis = static_cast<int>(random.below(rank));

  // The arrays are all (earlier, later, block row, i, j), and their axes are put in order here.
  using Array = Guarded<T, 5>;
  const auto operand = [&](const char* name, const Array& array, bool is_shared, auto item) {
    std::vector<int> axes{2};
    if (!is_shared && rank > 1) {
      axes = rank == 2 ? std::vector{0} : std::vector{0, 1};
      axes.insert(axes.begin() + axis, 2);
    }
    steps::Operand<std::remove_pointer_t<decltype(item)>> result{
        name, {array.view.data(), {1, 1, 1, 1, 1}}, static_cast<int>(axes.size())};
    if (form.block > 0) axes.push_back(3);
    axes.push_back(4);
    for (std::size_t k = 0; k < axes.size(); ++k) {
      result.array.extent[k] = array.view.extent(axes[k]);
      result.array.stride[k] = array.view.stride(axes[k]);
    }
    return result;
  };
  const auto each_item = [&](const Array& array, const auto& body) {
    const auto extent = [&](int k) { return static_cast<int>(array.view.extent(k)); };
    for (int item = 0; item < static_cast<int>(array.view.size()); ++item) {
      std::array<int, 5> at{};
      for (int k = 0, rest = item; k < 5; rest /= extent(k++)) at[k] = rest % extent(k);
      body(item, (((at[0] * later) + at[1]) * problem.rows()) + (at[2] * n) + at[3], at[4]);
    }
  };

  const bool shared = problem.shares_matrix;
  std::vector<Array> parts;
  steps::Matrix<T> matrix;
  for (int k = 0; k < (form.block > 0 ? 3 : 1); ++k) {
    Array& part =
        parts.emplace_back(random, typename Array::Extents{shared ? 1 : earlier, shared ? 1 : later,
                                                           problem.block_rows, n,
                                                           form.block > 0 ? n : form.diagonals()});
    std::vector<T> items(part.view.size());
    each_item(part, [&](int item, int row, int j) {
      items[item] = problem.matrix[(row * problem.row_length()) + (k * n) + j];
    });
    part.upload(items);
    matrix[k] = operand("matrix", part, shared, static_cast<const T*>(nullptr));
  }
  const typename Array::Extents extents{earlier, later, problem.block_rows, n, 1};
  Array b(random, extents);
  std::vector<T> loads(problem.b.size());
  each_item(b, [&](int item, int row, int) { loads[item] = problem.b[row]; });
  b.upload(loads);
  const Array x = random.coin() ? b : Array(random, extents);
  const steps::Sides<T> sides{operand("b", b, false, static_cast<const T*>(nullptr)),
                              operand("x", x, false, static_cast<T*>(nullptr))};

  const Exec exec;
  const steps::Shape shape =
      steps::shape_of("test", sides.x, {0, n, form.widths.lower, form.widths.upper},
                      form.block == 0, BandedOptions{form.periodic, axis, way.checks_condition});
  using Driver = steps::Driver<T, Exec, Tuning>;
  const Driver driver =
      way.keeps_factors ? Driver(exec, "test", shape, matrix) : Driver(exec, "test", shape);
  way.keeps_factors ? driver.substitute(exec, sides, problem.op)
                    : driver.solve(exec, matrix, sides, problem.op);

  Solved<T> solved{problem.b, to_host(driver.statuses())};
  const std::vector<T> items = x.download();
  each_item(x, [&](int item, int row, int) { solved.x[row] = items[item]; });
  return solved;
}

/// On a CPU, one of each kind of a GPU's kernels, with few teams, so that each takes several
/// shares.
struct FewDeviceKernels : steps::DeviceTuning<double> {
  using Classes = steps::FirstOf<Class<1, 3, 6>, Class<4, 2, 16>, Class<32, 1, 50>>;
  using Quick = steps::FirstOf<steps::Pentadiagonal<double, 32, 8, 3>, Blocks<2>, Blocks<5>>;
  static constexpr int threads_of_processor = 64;
};

using DeviceKernels = std::conditional_t<on_gpu, detail::DefaultTuning, FewDeviceKernels>;

/// In double on a CPU, half of the solves take a GPU's kernels.
template <class T>
Solved<T> solve_on_any_kernel(const Case<T>& problem, Way way, Random& random) {
  if constexpr (std::is_same_v<T, double> && !on_gpu) {
    if (random.coin()) return solve<T, FewDeviceKernels>(problem, way, random);
  }
  return solve(problem, way, random);
}

template <class T>
void check_all_ok(const Case<T>& problem, const Solved<T>& solved) {
  REQUIRE(solved.statuses == std::vector(problem.systems, Status::ok));
  double worst = 0;
  for (int s = 0; s < problem.systems; ++s)
    worst = std::max(worst, problem.backward_error(s, solved.x));
  CHECK(worst <= steps::error_bound);
}

inline Op draw_op(Random& random) {
  return random.one_of({Op::plain, Op::plain, Op::transposed, Op::conjugate_transposed});
}

}  // namespace spikelet::test::banded
