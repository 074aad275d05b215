// Solves A x = b for a symmetric positive definite Matrix Market file: by CG with Spikelet's SpMV
// and block-Jacobi and, where Kokkos Kernels is found, by its GMRES with the same preconditioner.
#include <spikelet/block_jacobi.hpp>
#include <spikelet/matrix_market.hpp>
#include <spikelet/spmv.hpp>

#ifdef SPIKELET_HAS_KOKKOS_KERNELS
#include <KokkosSparse_gmres.hpp>
#include <spikelet/interop/kokkos_kernels.hpp>
#endif

#include <cmath>
#include <iostream>
#include <numeric>

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;
using Csr = spikelet::CsrView<double, int, int, Exec::memory_space>;

constexpr double tolerance = 1e-8;

double dot(const Vector& x, const Vector& y) {
  double sum = 0;
  Kokkos::parallel_reduce(x.size(), KOKKOS_LAMBDA(int i, double& s) { s += x(i) * y(i); }, sum);
  return sum;
}

// y = a x + b y
void combine(double a, const Vector& x, double b, const Vector& y) {
  Kokkos::parallel_for(x.size(), KOKKOS_LAMBDA(int i) { y(i) = (a * x(i)) + (b * y(i)); });
}

int conjugate_gradients(const Exec& exec, const Csr& A, const spikelet::BlockJacobi<double>& M,
                        const Vector& b, const Vector& x) {
  const spikelet::SpmvPlan plan(exec, A);
  const Vector r("r", A.rows), z("z", A.rows), p("p", A.rows), q("q", A.rows);
  Kokkos::deep_copy(r, b);
  const double goal = tolerance * tolerance * dot(b, b);
  double rho = 1;
  int iterations = 0;
  for (; dot(r, r) > goal && iterations < 10 * A.rows; ++iterations) {
    M.apply(exec, r, z);
    const double previous = std::exchange(rho, dot(r, z));
    combine(1, z, rho / previous, p);
    plan.apply(exec, 1, A, p, 0, q);
    const double step = rho / dot(p, q);
    combine(step, p, 1, x);
    combine(-step, q, 1, r);
  }
  return iterations;
}

// The true residual drifts a little from the one that the iteration carries.
bool check(const char* method, int iterations, const Csr& A, const Vector& b, const Vector& x) {
  const Vector r("r", A.rows);
  Kokkos::deep_copy(r, b);
  spikelet::spmv(Exec(), -1, A, x, 1, r);
  const double residual = std::sqrt(dot(r, r) / dot(b, b));
  std::cout << method << ": " << iterations << " iterations, residual " << residual << '\n';
  return residual <= 2 * tolerance;
}

bool solve(const spikelet::matrix_market::Matrix& file) {
  if (file.field == spikelet::matrix_market::Field::complex) {
    throw std::invalid_argument("this example takes real matrices");
  }
  const Exec exec;
  const Kokkos::View<int*, Kokkos::HostSpace> host_offsets("offsets", file.rows + 1);
  const Kokkos::View<int*, Kokkos::HostSpace> host_columns("columns", file.entries.size());
  const Kokkos::View<double*, Kokkos::HostSpace> host_values("values", file.entries.size());
  for (std::size_t k = 0; k < file.entries.size(); ++k) {
    ++host_offsets(file.entries[k].row + 1);
    host_columns(k) = file.entries[k].column;
    host_values(k) = file.entries[k].value.real();
  }
  std::partial_sum(&host_offsets(0), &host_offsets(file.rows) + 1, &host_offsets(0));
  const auto offsets = Kokkos::create_mirror_view_and_copy(Exec::memory_space(), host_offsets);
  const auto columns = Kokkos::create_mirror_view_and_copy(Exec::memory_space(), host_columns);
  const auto values = Kokkos::create_mirror_view_and_copy(Exec::memory_space(), host_values);

  const Csr A(file.columns, offsets, columns, values);
  const spikelet::BlockJacobi M(exec, A, {.max_block_size = 16, .accuracy = 0.01});
  const Vector ones("ones", A.rows), b("b", A.rows), x("x", A.rows);
  Kokkos::deep_copy(ones, 1);
  spikelet::spmv(exec, 1, A, ones, 0, b);
  bool solved = check("CG", conjugate_gradients(exec, A, M, b, x), A, b, x);

#ifdef SPIKELET_HAS_KOKKOS_KERNELS
  using Crs = KokkosSparse::CrsMatrix<double, int, Vector::device_type, void, int>;
  using Handle =
      KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Exec::memory_space,
                                                       Exec::memory_space>;
  Crs crs("A", A.rows, A.columns, A.entries, values, offsets, columns);
  spikelet::BlockJacobiPreconditioner preconditioner(exec, crs, M);
  Handle handle;
  handle.create_gmres_handle(100, tolerance, 200);
  Vector rhs = b, solution("solution", A.rows);
  KokkosSparse::Experimental::gmres(&handle, crs, rhs, solution, &preconditioner);
  solved &= check("GMRES", handle.get_gmres_handle()->get_num_iters(), A, b, solution);
#endif
  return solved;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw std::invalid_argument("usage: krylov A.mtx");
  return solve(spikelet::matrix_market::read(argv[1])) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
