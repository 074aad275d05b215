// Matrix Market files as working-precision arrays, and back.
#pragma once

#include <harness/data_folder.hpp>
#include <harness/host_data.hpp>
#include <harness/request.hpp>
#include <spikelet/matrix_market.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <limits>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::perf {

/// A job holds a dozen vectors, so a file of three lines could otherwise use up the memory.
inline constexpr matrix_market::Limits file_limits{.max_dimension = 1 << 26};

/// Once for each message, though `demo` gives a file to several jobs.
inline void warn(const std::string& message) {
  static std::set<std::string> shown;
  if (shown.insert(message).second) std::cerr << "spikelet_perf: warning: " << message << '\n';
}

struct MatrixFile : matrix_market::Matrix {
  std::string path;

  explicit MatrixFile(std::string file)
      : Matrix(matrix_market::read(file, file_limits)), path(std::move(file)) {
    for (const std::string& warning : warnings) warn(warning);
  }

  bool is_complex() const { return field == matrix_market::Field::complex; }
  std::string name() const { return std::filesystem::path(path).filename().string(); }
  std::string shape() const { return std::to_string(rows) + " x " + std::to_string(columns); }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::invalid_argument(path + ": " + cause);
  }
  void require_square() const {
    if (rows != columns) refuse("the matrix is " + shape() + ", but must be square");
  }
  void require_rows(std::int64_t needed) const {
    if (rows == needed) return;
    refuse("it has " + std::to_string(rows) + " rows, but needs " + std::to_string(needed));
  }

  template <class T>
  T value_of(const matrix_market::Entry& entry) const {
    const auto part = [&](double value) {
      if (std::isfinite(value) && std::abs(value) > detail::largest_finite<T>) {
        refuse(name_of(entry) + " is too large for single precision");
      }
      if (std::is_same_v<RealOf<T>, float> && vanishes_in_single(value)) warn_of_underflow();
      return static_cast<RealOf<T>>(value);
    };
    if constexpr (detail::is_complex<T>) {
      return T(part(entry.value.real()), part(entry.value.imag()));
    } else {
      return part(entry.value.real());
    }
  }

  template <class T>
  HostCsr<T> csr() const {
    if (entries.size() > std::numeric_limits<int>::max()) refuse("it has over 2^31 entries");
    HostCsr<T> matrix{.rows = rows, .columns = columns, .offsets = std::vector<int>(rows + 1)};
    for (const auto& entry : entries) {
      ++matrix.offsets[entry.row + 1];
      matrix.add(entry.column, value_of<T>(entry));
    }
    std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
    return matrix;
  }

  /// Column-major.
  template <class T>
  std::vector<T> dense() const {
    constexpr std::int64_t limit = std::int64_t{1} << 28;
    if (rows * columns > limit) refuse(shape() + " is past the limit of 2^28 dense values");
    std::vector<T> values(rows * columns);
    for (const auto& entry : entries)
      values[entry.row + (entry.column * rows)] = value_of<T>(entry);
    return values;
  }

 private:
  static std::string name_of(const matrix_market::Entry& entry) {
    return "entry (" + std::to_string(entry.row + 1) + ", " + std::to_string(entry.column + 1) +
           ")";
  }

  static bool vanishes_in_single(double value) {
    return value != 0 && static_cast<float>(value) == 0;
  }

  void warn_of_underflow() const {
    if (std::exchange(has_warned_, true)) return;
    const auto vanishes = [](const auto& entry) {
      return vanishes_in_single(entry.value.real()) || vanishes_in_single(entry.value.imag());
    };
    const auto count = std::count_if(entries.begin(), entries.end(), vanishes);
    const auto& first = *std::find_if(entries.begin(), entries.end(), vanishes);
    warn(path + ": a value in " + name_of(first) +
         " is too small for single precision, and becomes 0" +
         (count > 1 ? " (" + std::to_string(count) + " entries in all)" : ""));
  }

  mutable bool has_warned_ = false;
};

/// `copies` of `items`, one after another.
template <class T>
std::vector<T> repeated(const std::vector<T>& items, std::int64_t copies) {
  std::vector<T> all(items.size() * copies);
  for (auto to = all.begin(); to != all.end();) to = std::copy(items.begin(), items.end(), to);
  return all;
}

/// The form that `Report::output` takes.
template <class T>
auto for_output(const std::vector<T>& values) {
  using Stored = std::conditional_t<detail::is_complex<T>, std::complex<double>, double>;
  std::vector<Stored> stored;
  stored.reserve(values.size());
  for (const T& value : values) stored.push_back(static_cast<Stored>(widen(value)));
  return stored;
}

/// Calls `body(T{})` with the scalar type that the request and its files select.
template <class Body>
void with_scalar(const Request& request, bool is_complex, const Body& body) {
#ifdef SPIKELET_PERF_DEMO
  if (is_complex || request.precision == "single") {
    throw std::invalid_argument("this build computes only in real double: use ./dev perf demo");
  }
  body(double{});
#else
  if (request.precision == "single") {
    is_complex ? body(Kokkos::complex<float>{}) : body(float{});
  } else {
    is_complex ? body(Kokkos::complex<double>{}) : body(double{});
  }
#endif
}

}  // namespace spikelet::perf
