// Matrices and checks that the sparse LU's tests share.
#pragma once

#include <sparse_lu/device_systems.hpp>
#include <sparse_lu/workloads.hpp>
#include <support/support.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <map>
#include <numeric>

namespace spikelet::test::lu {

using namespace spikelet::perf::lu;

inline LuEngine each_engine() { return GENERATE(LuEngine::one_pattern, LuEngine::supernodal); }

/// Every position is stored, zeros included.
template <class T = double>
HostCsr<T> full_matrix(const std::vector<std::vector<double>>& rows) {
  HostCsr<T> matrix{.columns = std::ssize(rows)};
  for (const auto& row : rows) {
    for (int column = 0; column < std::ssize(row); ++column) matrix.add(column, T(row[column]));
    matrix.end_row();
  }
  return matrix;
}

inline std::vector<int> shuffled(int count, Random& random) {
  std::vector<int> items(count);
  std::iota(items.begin(), items.end(), 0);
  for (int i = count - 1; i > 0; --i) std::swap(items[i], items[random.below(i + 1)]);
  return items;
}

struct Traits {
  bool dense_lines = false;  ///< a full row and a full column
  bool reducible = false;    ///< block triangular, before the shuffle
  bool dominant = false;     ///< one entry of each row outweighs the rest
};

/// Structurally regular, with its transversal off the diagonal and its rows unsorted.
template <class T>
HostCsr<T> random_matrix(int size, Random& random, Traits traits = {}) {
  const std::vector<int> names = shuffled(size, random);
  HostCsr<T> matrix{.columns = size};
  for (const int row : shuffled(size, random)) {
    const int first = traits.reducible ? row / 5 * 5 : 0;
    std::map<int, T> entries;
    for (int i = 0; i < 3; ++i) entries[first + random.below(size - first)] = random.uniform<T>();
    if (traits.dense_lines) {
      for (int j = row == 0 ? 0 : size - 1; j < size; ++j) entries[j] = random.uniform<T>();
    }
    entries[row] = random.uniform<T>() + T(traits.dominant ? 3 * entries.size() + 2 : 0);
    for (const auto& [column, value] : entries) matrix.add(names[column], value);
    matrix.end_row();
  }
  return matrix;
}

/// Rows (below, diagonal, above), cut off at the ends.
template <class T>
HostCsr<T> tridiagonal_matrix(int size, double below, double diagonal, double above) {
  HostCsr<T> matrix{.columns = size};
  for (int row = 0; row < size; ++row) {
    if (row > 0) matrix.add(row - 1, T(below));
    matrix.add(row, T(diagonal));
    if (row + 1 < size) matrix.add(row + 1, T(above));
    matrix.end_row();
  }
  return matrix;
}

template <class T>
HostCsr<T> block_diagonal(HostCsr<T> first, const HostCsr<T>& second) {
  for (int row = 0; row < second.rows; ++row) {
    for (int i = second.offsets[row]; i < second.offsets[row + 1]; ++i) {
      first.add(first.columns + second.indices[i], second.values[i]);
    }
    first.end_row();
  }
  first.columns = first.rows;
  return first;
}

/// Runs `body(row, column, value)` for each entry.
template <class Matrix, class Body>
void each_entry(Matrix& matrix, const Body& body) {
  for (int row = 0; row < matrix.rows; ++row) {
    for (int i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
      body(row, matrix.indices[i], matrix.values[i]);
    }
  }
}

template <class T>
void scale_rows(HostCsr<T>& matrix, Random& random, double orders_of_magnitude) {
  for (int row = 0; row < matrix.rows; ++row) {
    const auto scale =
        static_cast<RealOf<T>>(std::pow(10, orders_of_magnitude * (random.unit() - 0.5)));
    for (int i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) matrix.values[i] *= scale;
  }
}

/// Systems whose values are within a fifth of this matrix's.
template <class T>
Systems<T> neighbours_of(const HostCsr<T>& matrix, int count, Random& random, int columns = 1) {
  Systems<T> systems;
  for (int system = 0; system < count; ++system) {
    HostCsr<T> own = matrix;
    for (T& value : own.values) value *= 1 + (random.uniform<RealOf<T>>() / 5);
    systems.add(own);
  }
  systems.draw_right_hand_sides(random, columns);
  return systems;
}

template <class T>
Systems<T> batch_of(const std::vector<HostCsr<T>>& matrices, std::vector<T> b = {}) {
  Systems<T> systems;
  for (const HostCsr<T>& matrix : matrices) systems.add(matrix);
  systems.b = b.empty() ? std::vector<T>(systems.rows(), T(1)) : std::move(b);
  return systems;
}

/// The plain sum of its first row gathers rounding errors of one sign.
inline Systems<double> one_long_row() {
  constexpr int size = 20000;
  HostCsr<double> arrow{.columns = size};
  for (int column = 0; column < size; ++column) arrow.add(column, 0.1);
  arrow.end_row();
  for (int row = 1; row < size; ++row) {
    arrow.add(row, 3);
    arrow.end_row();
  }
  std::vector<double> b(size, 1);
  b[0] = size / 30.0;
  return batch_of<double>({arrow}, b);
}

/// The first system is dominant on the diagonal; the others have almost nothing there.
template <class T>
Systems<T> drifted_systems() {
  Random random(8);
  HostCsr<T> matrix = nine_point_grid<T>(10, 10, random);
  Systems<T> systems;
  for (int system = 0; system < 6; ++system) {
    systems.add(matrix);
    for (int row = 0; row < matrix.rows; ++row) {
      for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
        matrix.values[entry] = random.uniform<T>() * (matrix.indices[entry] == row ? 1e-19 : 1);
      }
    }
  }
  systems.draw_right_hand_sides(random, 2);
  return systems;
}

inline detail::lu::Analysis analyse_on_host(const HostCsr<double>& matrix,
                                            const SparseLuOptions& options = {}) {
  const std::vector<std::complex<double>> values(matrix.values.begin(), matrix.values.end());
  const detail::lu::Lists<> rows{matrix.offsets, matrix.indices};
  return detail::lu::analyse(std::make_shared<detail::lu::Pattern>(rows, 0), values, options,
                             options.permutation, 0);
}

template <class T>
struct Solved {
  std::vector<T> x;
  std::vector<Status> statuses;
  std::vector<RealOf<T>> errors;
  std::vector<int> replaced;
};

template <class T, class Lu>
Solved<T> read_results(const DeviceSystems<T>& device, const Lu& lu) {
  return {device.solution(), to_host(lu.status()), to_host(lu.backward_error()),
          to_host(lu.replaced_pivots())};
}

struct Run {
  SparseLuOptions options{};
  Op op = Op::plain;
  bool interleaved = false;
  bool rescue = false;
};

template <class T>
Solved<T> solve(const Systems<T>& systems, const Run& run = {}) {
  const DeviceSystems<T> device(systems, run.interleaved);
  BatchedSparseLU<T> lu = device.analyse(run.options);
  device.factor_and_solve(lu, run.op);
  if (run.rescue) device.rescue(lu, run.op);
  return read_results(device, lu);
}

/// The reported error must bound the true one, up to the rounding of the library's residual.
template <class T>
void check_solved(const Systems<T>& systems, const Solved<T>& solved, int system,
                  Op op = Op::plain) {
  CAPTURE(system, solved.replaced[system], solved.errors[system]);
  REQUIRE(solved.statuses[system] == Status::ok);
  CHECK(solved.errors[system] <= 32 * detail::epsilon<T>);
  CHECK(backward_error(systems, system, solved.x, op) <=
        solved.errors[system] + (4 * detail::epsilon<T>));
}

template <class T>
void check_all_solved(const Systems<T>& systems, const Run& run = {}) {
  const Solved<T> solved = solve(systems, run);
  for (int system = 0; system < systems.count(); ++system) {
    check_solved(systems, solved, system, run.op);
  }
}

}  // namespace spikelet::test::lu
