// Conjugate gradients on the public positive definite matrices. Prints the table of the manual.
#include "cases.hpp"

#include <harness/files.hpp>

#include <iostream>
#include <optional>
#include <sstream>

namespace spikelet::test::block_jacobi {

constexpr int max_iterations = 5000;

template <class T>
double real_dot(const std::vector<T>& a, const std::vector<T>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    sum += detail::real_part(detail::conjugate(a[i]) * b[i]);
  return sum;
}

template <class T>
std::vector<T> times(const HostCsr<T>& a, const std::vector<T>& x) {
  std::vector<T> y(x.size());
  for (int row = 0; row < a.rows; ++row) {
    T sum{};
    for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry)
      sum += a.values[entry] * x[a.indices[entry]];
    y[row] = sum;
  }
  return y;
}

/// Iterations until the residual falls by 1e-8, for a random solution and a start at zero.
template <class T>
int cg_iterations(const HostCsr<T>& a, const std::optional<BlockJacobi<T>>& m) {
  auto r = times(a, Random(12).vector<T>(a.rows));
  const double target = 1e-16 * real_dot(r, r);
  const auto work = to_device(r);
  std::vector<T> p(r.size());
  double last_rho = 1;
  int iteration = 0;
  for (; iteration < max_iterations && !(real_dot(r, r) <= target); ++iteration) {
    auto z = r;
    if (m) {
      detail::copy_bytes_and_wait<Memory, Kokkos::HostSpace>(Exec(), work.data(), r.data(),
                                                             r.size() * sizeof(T));
      m->apply(Exec(), work, work);
      z = to_host(work);
    }
    const double rho = real_dot(r, z);
    for (std::size_t i = 0; i < p.size(); ++i) p[i] = z[i] + ((rho / last_rho) * p[i]);
    const auto q = times(a, p);
    const double step = rho / real_dot(p, q);
    for (std::size_t i = 0; i < r.size(); ++i) r[i] -= step * q[i];
    last_rho = rho;
  }
  return iteration;
}

/// Adds the matrix's line to the table. Gives adaptive iterations over full-precision ones.
template <class T>
double compare_preconditioners(const MatrixFile& file, std::ostream& table) {
  CAPTURE(file.name());
  const auto a = file.csr<T>();
  const DeviceCsr<T> device(a);
  const int plain = cg_iterations<T>(a, std::nullopt);
  table << "| " << file.name() << " | " << a.rows << " | "
        << (plain < max_iterations ? "" : "over ") << plain;
  std::vector<int> iterations;
  for (const BlockJacobiOptions& options :
       {BlockJacobiOptions{.block_size = 1}, {}, {.accuracy = 0.01}}) {
    const BlockJacobi m(Exec(), device.view, options);
    iterations.push_back(cg_iterations<T>(a, m));
    CHECK(iterations.back() < max_iterations);
    table << " | " << iterations.back() << " | " << m.inverse_bytes();
  }
  table << " |\n";
  return static_cast<double>(iterations[2]) / iterations[1];
}

TEST_CASE("adaptive precision costs CG at most 10% more iterations", "[cg]") {
  std::ostringstream table;
  table << "| matrix | rows | none | point | bytes | block | bytes | adaptive | bytes |\n";
  const std::vector<std::string> names{"1138_bus", "ani4",     "bcsstk03",
                                       "bcsstk09", "bcsstk13", "mhd1280b"};
  double product = 1;
  for (const std::string& name : names) {
    const MatrixFile file(data_path("sparse/" + name + ".mtx").string());
    product *= file.is_complex() ? compare_preconditioners<ComplexDouble>(file, table)
                                 : compare_preconditioners<double>(file, table);
  }
  const double mean = std::pow(product, 1.0 / static_cast<double>(names.size()));
  std::cout << table.str() << "adaptive over block, geometric mean: " << mean << '\n';
  CHECK(mean <= 1.1);
}

}  // namespace spikelet::test::block_jacobi
