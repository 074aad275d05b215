// Times CVODE on Robertson cells with our solver and with SUNDIALS' KLU, which runs on the host.
#include "../../examples/sundials/robertson.hpp"
#include "alternate.hpp"

#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunmatrix/sunmatrix_sparse.h>
#include <sundials/sundials_context.hpp>

#include <iostream>

namespace {

using namespace robertson;

constexpr int cells = 2000;

/// CVODE clears the indices too.
int sparse_jacobian(sunrealtype /*time*/, N_Vector state, N_Vector /*change*/, SUNMatrix result,
                    void* matrix, N_Vector /*spare*/, N_Vector /*spare*/, N_Vector /*spare*/) {
  sunindextype* offsets = SUNSparseMatrix_IndexPointers(result);
  sunindextype* indices = SUNSparseMatrix_IndexValues(result);
  for (int cell = 0; cell < cells; ++cell) {
    for (int row = 0; row <= species; ++row) {
      offsets[(cell * species) + row] = (cell * entries) + row_offsets[row];
    }
    for (int entry = 0; entry < entries; ++entry) {
      indices[(cell * entries) + entry] = (cell * species) + column_indices[entry];
    }
  }
  fill_jacobian(static_cast<Matrix*>(matrix)->cells_of(state),
                Kokkos::View<sunrealtype**, Kokkos::LayoutRight, Exec>(SUNSparseMatrix_Data(result),
                                                                       cells, entries));
  return 0;
}

void require_right(double error) {
  if (error > tolerance) throw std::runtime_error("y1(40) is wrong");
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const sundials::Context context;
  Matrix matrix(Exec(), pattern(), cells, context);
  const auto ours = [&] {
    require_right(integrate(matrix, matrix, spikelet::SundialsSolver(matrix), jacobian));
  };
  const auto with_klu = [&] {
    constexpr int rows = cells * species;
    N_Vector model = N_VNew_Serial(rows, context);
    SUNMatrix sparse = SUNSparseMatrix(rows, rows, cells * entries, CSR_MAT, context);
    SUNLinearSolver klu = SUNLinSol_KLU(model, sparse, context);
    require_right(integrate(matrix, sparse, klu, sparse_jacobian));
    SUNLinSolFree(klu);
    SUNMatDestroy(sparse);
    N_VDestroy(model);
  };
  const auto [our_time, klu_time] = spikelet::perf::alternate(11, ours, with_klu);
  std::cout << cells << " Robertson cells to t = 40: " << our_time * 1e3 << " ms, with KLU "
            << klu_time * 1e3 << " ms: " << klu_time / our_time << "x (must: 1x)\n";
}
