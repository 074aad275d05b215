// Robertson's three stiff reactions in many cells, and their integration with CVODE.
#pragma once

#include <spikelet/interop/sundials.hpp>

#include <cvode/cvode.h>
#if __has_include(<nvector/nvector_kokkos.hpp>)
#include <nvector/nvector_kokkos.hpp>
#else
#include <nvector/nvector_serial.h>
#endif

#include <memory>
#include <stdexcept>

namespace robertson {

// SUNDIALS has its Kokkos vector only where it was built with Kokkos. Any other vector whose array
// the execution space can reach will do.
#if __has_include(<nvector/nvector_kokkos.hpp>)
using Exec = Kokkos::DefaultExecutionSpace;
inline N_Vector new_vector(int length, SUNContext context) {
  return N_VClone(sundials::kokkos::Vector<Exec>(length, context));
}
#else
using Exec = Kokkos::DefaultHostExecutionSpace;
inline N_Vector new_vector(int length, SUNContext context) {
  return N_VNew_Serial(length, context);
}
#endif

using Matrix = spikelet::SundialsMatrix<Exec>;
using EachCell = Kokkos::RangePolicy<Exec>;

constexpr int species = 3, entries = 8;
constexpr int row_offsets[] = {0, 3, 6, 8}, column_indices[] = {0, 1, 2, 0, 1, 2, 1, 2};

inline auto pattern() {
  const auto on_device = [](const auto& items) {
    Kokkos::View<int*, Exec> copy("pattern", std::size(items));
    Kokkos::deep_copy(copy, Kokkos::View<const int*, Kokkos::HostSpace>(items, std::size(items)));
    return copy;
  };
  return spikelet::CsrPattern(species, on_device(row_offsets), on_device(column_indices));
}

// CVODE hands the callbacks the matrix, which knows how the vectors hold the cells.
inline int rates(sunrealtype /*time*/, N_Vector state, N_Vector change, void* matrix) {
  const auto y = static_cast<Matrix*>(matrix)->cells_of(state);
  const auto dy = static_cast<Matrix*>(matrix)->cells_of(change);
  Kokkos::parallel_for(
      EachCell(0, y.extent(0)), KOKKOS_LAMBDA(int cell) {
        dy(cell, 0) = (-0.04 * y(cell, 0)) + (1e4 * y(cell, 1) * y(cell, 2));
        dy(cell, 2) = 3e7 * y(cell, 1) * y(cell, 1);
        dy(cell, 1) = -dy(cell, 0) - dy(cell, 2);
      });
  return 0;
}

template <class State, class Values>
void fill_jacobian(const State& y, const Values& values) {
  Kokkos::parallel_for(
      EachCell(0, y.extent(0)), KOKKOS_LAMBDA(int cell) {
        const double by_second = 1e4 * y(cell, 2), by_third = 1e4 * y(cell, 1);
        const double pairing = 6e7 * y(cell, 1);
        const double row_by_row[entries] = {
            -0.04, by_second, by_third, 0.04, -by_second - pairing, -by_third, pairing, 0};
        for (int entry = 0; entry < entries; ++entry) values(cell, entry) = row_by_row[entry];
      });
}

inline int jacobian(sunrealtype /*time*/, N_Vector state, N_Vector /*change*/, SUNMatrix result,
                    void* matrix, N_Vector /*spare*/, N_Vector /*spare*/, N_Vector /*spare*/) {
  fill_jacobian(static_cast<Matrix*>(matrix)->cells_of(state), Matrix::values_of(result));
  return 0;
}

/// Takes each cell from (1, 0, 0) to t = 40, and gives the largest error in its first species.
inline double integrate(Matrix& shape, SUNMatrix matrix, SUNLinearSolver solver,
                        CVLsJacFn jacobian_of) {
  const int cells = Matrix::values_of(shape).extent_int(0);
  const std::shared_ptr<_generic_N_Vector> state(new_vector(cells * species, matrix->sunctx),
                                                 N_VDestroy);
  const auto y = shape.cells_of(state.get());
  Kokkos::deep_copy(y, 0);
  Kokkos::deep_copy(Kokkos::subview(y, Kokkos::ALL, 0), 1);

  const std::shared_ptr<void> owner(CVodeCreate(CV_BDF, matrix->sunctx),
                                    [](void* memory) { CVodeFree(&memory); });
  void* cvode = owner.get();
  sunrealtype time = 0;
  if (CVodeInit(cvode, rates, 0, state.get()) != 0 || CVodeSStolerances(cvode, 1e-10, 1e-14) != 0 ||
      CVodeSetUserData(cvode, &shape) != 0 || CVodeSetMaxNumSteps(cvode, 5000) != 0 ||
      CVodeSetLinearSolver(cvode, solver, matrix) != 0 || CVodeSetJacFn(cvode, jacobian_of) != 0 ||
      CVode(cvode, 40, state.get(), &time, CV_NORMAL) != 0) {
    throw std::runtime_error("CVODE failed");
  }

  double error = 0;
  Kokkos::parallel_reduce(
      EachCell(0, cells),
      KOKKOS_LAMBDA(int cell, double& most) {
        const double off = Kokkos::abs(y(cell, 0) - 0.7158271);
        most = Kokkos::max(most, Kokkos::isnan(off) ? 1.0 : off);
      },
      Kokkos::Max<double>(error));
  return error;
}

/// The reference has seven digits.
constexpr double tolerance = 5e-8;

}  // namespace robertson
