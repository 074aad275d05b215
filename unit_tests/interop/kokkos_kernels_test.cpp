#include "chain.hpp"

#include <spikelet/core/validate.hpp>
#include <spikelet/interop/kokkos_kernels.hpp>
#include <spikelet/sparse_lu.hpp>
#include <spikelet/spmv.hpp>

#include <KokkosSparse_BsrMatrix.hpp>
#include <KokkosSparse_gmres.hpp>

namespace spikelet::test::kernels {

template <class Offset>
using Crs = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Memory>, void, Offset>;
using Handle =
    KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory>;
using Vector = Kokkos::View<double*>;

constexpr int rows = 60;

template <class Offset>
Crs<Offset> to_crs(const HostCsr<double>& host) {
  return Crs<Offset>("A", rows, rows, host.values.size(), to_device(host.values),
                     to_device(std::vector<Offset>(host.offsets.begin(), host.offsets.end())),
                     to_device(host.indices));
}

TEMPLATE_TEST_CASE("a CrsMatrix goes into every sparse call", "", int, std::size_t) {
  const Exec exec;
  const HostCsr<double> host = chain(rows, -1, 5, 2);
  const auto A = to_crs<TestType>(host);
  const std::vector<double> start = Random(1).vector(rows);
  const Vector x = to_device(start), b = to_device(times(host, start)), zero("zero", rows);
  const auto result_of = [](const auto& call) {
    const Vector out("out", rows);
    call(out);
    return to_host(out);
  };
  const auto gives_product = [&](const auto& call) {
    return are_close(result_of(call), to_host(b));
  };
  const auto gives_solution = [&](const auto& call) { return are_close(result_of(call), start); };

  CHECK(CsrView(A).values == A.values.data());
  CHECK_NOTHROW(validate(exec, A));
  const SpmvPlan plan(exec, A);
  const PlusTimes<double> ring;
  CHECK(gives_product([&](const Vector& y) { spikelet::spmv(exec, 1, A, x, 0, y); }));
  CHECK(gives_product([&](const Vector& y) { plan.apply(exec, 1, A, x, 0, y); }));
  CHECK(gives_product([&](const Vector& y) { plan.generalized(exec, A, x, zero, y, ring); }));
  CHECK(gives_product([&](const Vector& y) { generalized_spmv(exec, A, x, zero, y, ring); }));
  CHECK(gives_product(
      [&](const Vector& y) { ordered_spmv(exec, A, x, zero, y, ring.combine, ring.reduce); }));

  const KokkosSparse::Experimental::BsrMatrix<double, int, Kokkos::Device<Exec, Memory>, void,
                                              TestType>
      blocks(A, 3);
  CHECK(BsrView(blocks).values == blocks.values.data());
  CHECK(gives_product(
      [&](const Vector& y) { SpmvPlan(exec, blocks).apply(exec, 1, blocks, x, 0, y); }));

  BlockJacobi whole(exec, A, {.block_size = rows});
  whole.update(exec, A);
  CHECK(gives_solution([&](const Vector& y) { whole.apply(exec, b, y); }));
  CHECK(gives_solution([&](const Vector& y) { solve_sparse(exec, A, A.values, b, y); }));
}

TEST_CASE("the preconditioner applies block-Jacobi in each mode, and follows new values") {
  const auto A = to_crs<int>(chain(rows, -1, 5, 2));
  BlockJacobiPreconditioner M(Exec(), A, {.block_size = rows});
  const std::vector<double> start = Random(2).vector(rows);
  const Vector y = to_device(std::vector<double>(rows, detail::not_a_number<double>));

  M.apply(Vector(to_device(times(chain(rows, -1, 5, 2), start))), y);
  CHECK(are_close(to_host(y), start));
  M.apply(Vector(to_device(times(chain(rows, 2, 5, -1), start))), y, "T", 3, -2);
  CHECK(are_close(to_host(y), start));
  CHECK_THROWS_WITH(M.apply(y, y, "X"), ContainsSubstring("the mode is 'X'"));

  const HostCsr<double> changed = chain(rows, 1, 4, 1);
  Kokkos::deep_copy(A.values, to_device(changed.values));
  M.compute();
  M.apply(Vector(to_device(times(changed, start))), y);
  CHECK(are_close(to_host(y), start));
  Kokkos::deep_copy(A.values, 0);
  CHECK_THROWS_AS(M.compute(), NumericalError);
}

TEST_CASE("compute lets a failed block act as the identity, if asked") {
  const auto A = to_crs<int>(chain(rows, -1, 5, 2));
  BlockJacobiPreconditioner M(Exec(), A, {.identity_on_failure = true});
  Kokkos::deep_copy(A.values, 0);
  CHECK_NOTHROW(M.compute());
  CHECK(M.isComputed());
  const std::vector<double> start = Random(4).vector(rows);
  const Vector y("y", rows);
  M.apply(Vector(to_device(start)), y);
  CHECK(to_host(y) == start);
}

TEST_CASE("the preconditioner has the members of every solver, and opens regions") {
  const auto A = to_crs<int>(chain(rows, -1, 5, 2));
  BlockJacobiPreconditioner M(Exec(), A, {.block_size = rows / 2, .identity_on_failure = true});
  STATIC_CHECK(std::is_same_v<decltype(M)::value_type, double>);
  STATIC_CHECK(std::is_same_v<decltype(M)::execution_space, Exec>);
  CHECK(M.bytes() >= sizeof(double) * rows * rows / 2);
  CHECK_NOTHROW(M.throw_on_failure(Exec()));

  Kokkos::deep_copy(A.values, 0);
  const Vector y("y", rows);
  const std::string name = "spikelet::BlockJacobiPreconditioner::";
  CHECK(watch([&] { M.initialize(); }).regions.at(0) == name + "initialize");
  CHECK(watch([&] { M.compute(); }).regions.at(0) == name + "compute");
  CHECK(watch([&] { M.apply(y, y); }).regions.at(0) == name + "apply");
  CHECK(to_host(M.status()) == std::vector(2, Status::singular));
  CHECK_THROWS_WITH(M.throw_on_failure(Exec()), ContainsSubstring("block 0, rows 0 to 29"));
}

TEST_CASE("initialize takes in a changed graph, before its values are there") {
  // One entry in the first row and two in the next two, and then the other way about.
  const HostCsr<double> before{3, 3, {0, 1, 3, 5}, {0, 1, 2, 1, 2}, {1, 0, 1, 1, 0}};
  const HostCsr<double> after{3, 3, {0, 2, 4, 5}, {0, 1, 0, 1, 2}, {0, 2, 4, 0, 8}};
  const Crs<int> A("A", 3, 3, 5, to_device(before.values), to_device(before.offsets),
                   to_device(before.indices));
  BlockJacobiPreconditioner M(Exec(), A, {.max_block_size = 2, .accuracy = 0.1});
  Kokkos::deep_copy(detail::Borrowed<int, Memory>(const_cast<int*>(A.graph.row_map.data()), 4),
                    to_device(after.offsets));
  Kokkos::deep_copy(A.graph.entries, to_device(after.indices));
  Kokkos::deep_copy(A.values, 0);
  M.initialize();
  CHECK(!M.isComputed());
  Kokkos::deep_copy(A.values, to_device(after.values));
  M.compute();
  CHECK(to_host(M.jacobi().formats()) == std::vector(2, BlockFormat::bits16));
  const Vector y = to_device(std::vector<double>(3, 1));
  M.apply(y, y);
  CHECK(to_host(y) == std::vector{0.25, 0.5, 0.125});

  M.initialize(to_crs<int>(chain(rows, -1, 5, 2)));
  M.compute();
  CHECK(M.jacobi().rows() == rows);
}

TEST_CASE("GMRES takes the preconditioner, and needs fewer iterations with it") {
  constexpr double tolerance = 1e-10;
  const HostCsr<double> host = chain(rows, -1, 5, 2);
  auto A = to_crs<int>(host);
  const std::vector<double> start = Random(3).vector(rows);
  BlockJacobiPreconditioner M(Exec(), A, {.block_size = 16, .accuracy = 0.01});
  const auto iterations = [&](KokkosSparse::Experimental::Preconditioner<Crs<int>>* with) {
    Handle handle;
    handle.create_gmres_handle(rows, tolerance);
    Vector b = to_device(times(host, start)), x("x", rows);
    KokkosSparse::Experimental::gmres(&handle, A, b, x, with);
    CHECK(are_close(to_host(x), start, 4 * std::sqrt(rows) * tolerance));
    return handle.get_gmres_handle()->get_num_iters();
  };
  CHECK(2 * iterations(&M) < iterations(nullptr));
}

}  // namespace spikelet::test::kernels
