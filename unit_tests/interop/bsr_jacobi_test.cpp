#include "chain.hpp"

#include <spikelet/interop/kokkos_kernels.hpp>

#include <KokkosSparse_BsrMatrix.hpp>

namespace spikelet::test::kernels_bsr_jacobi {

TEST_CASE("a BsrMatrix goes into block-Jacobi, and into its Kokkos Kernels preconditioner") {
  using Bsr =
      KokkosSparse::Experimental::BsrMatrix<double, int, Kokkos::Device<Exec, Memory>, void, int>;
  // Two block rows of 2 x 2 blocks, each row by row; the second is the one off the diagonal.
  const auto values = to_device(std::vector<double>{0, 2, 4, 0, 9, 9, 9, 9, 1, 1, 0, 1});
  const Bsr A("A", 2, 2, 3, values, to_device(std::vector{0, 2, 3}),
              to_device(std::vector{0, 1, 1}), 2);
  const Exec exec;
  const Kokkos::View<double*> b = to_device(std::vector<double>{2, 8, 3, 1}), x("x", 4);

  const BlockJacobi m(exec, A);
  CHECK(to_host(m.block_offsets()) == std::vector<std::int64_t>{0, 2, 4});
  m.apply(exec, b, x);
  CHECK(to_host(x) == std::vector<double>{2, 1, 2, 1});

  BlockJacobiPreconditioner adapter(exec, A);
  Kokkos::deep_copy(Kokkos::subview(values, 1), 1.0);
  adapter.compute();
  adapter.apply(b, x);
  CHECK(to_host(x) == std::vector<double>{2, 2, 2, 1});
}

}  // namespace spikelet::test::kernels_bsr_jacobi
