// What a call through C costs beyond the same call in C++, on problems too small to hide it.
#include "alternate.hpp"

#include <spikelet/spikelet.h>
#include <spikelet/eigen.hpp>
#include <spikelet/sparse_lu.hpp>
#include <spikelet/tridiagonal.hpp>

#include <cmath>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
constexpr int calls = 200;

template <class View>
spikelet_array array_of(const View& view) {
  const bool is_real = std::is_same_v<typename View::value_type, double>;
  spikelet_array array{
      view.data(), is_real ? SPIKELET_DOUBLE : SPIKELET_INT32, View::rank(), {}, {}};
  for (int axis = 0; axis < array.rank; ++axis) {
    array.extent[axis] = view.extent(axis);
    array.stride[axis] = view.stride(axis);
  }
  return array;
}

void require(spikelet_error error) {
  if (error != SPIKELET_SUCCESS) throw std::runtime_error(spikelet_error_message());
}

/// Each call must leave `answer` in `result`, which has one item.
template <class View, class InCpp, class InC>
void compare(const char* name, const View& result, double answer, const InCpp& in_cpp,
             const InC& in_c) {
  const auto check = [&](const auto& call) {
    Kokkos::deep_copy(result, 0);
    call();
    if (!(std::abs(*Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), result).data() -
                   answer) < 1e-15)) {
      throw std::runtime_error(std::string(name) + " is wrong");
    }
  };
  const auto repeated = [](const auto& call) {
    return [&] {
      for (int i = 0; i < calls; ++i) call();
    };
  };
  const auto checked_c = [&] { require(in_c()); };
  check(in_cpp);
  check(checked_c);
  const auto [cpp, c] = spikelet::perf::alternate(101, repeated(in_cpp), repeated(checked_c));
  constexpr double to_microseconds = 1e6 / calls;
  std::cout << name << ": " << cpp * to_microseconds << " us in C++, "
            << (c - cpp) * to_microseconds << " more in C (must: 2)\n";
}

void run() {
  const Exec exec;
  const Kokkos::View<double**> a("a", 1, 1), b("b", 1, 1), x("x", 1, 1);
  Kokkos::deep_copy(a, 4);
  Kokkos::deep_copy(b, 2);
  const spikelet_array c_a = array_of(a), c_b = array_of(b), c_x = array_of(x);

  spikelet::TridiagonalSolver lines(exec, x);
  spikelet_tridiagonal_solver c_lines = nullptr;
  require(spikelet_tridiagonal_create(nullptr, SPIKELET_DOUBLE, c_x, nullptr, &c_lines));
  compare(
      "tridiagonal solve", x, 0.5, [&] { lines.solve(exec, a, a, a, b, x); },
      [&] {
        return spikelet_tridiagonal_solve(c_lines, c_a, c_a, c_a, c_b, c_x, SPIKELET_PLAIN,
                                          nullptr);
      });

  const Kokkos::View<int*> offsets("offsets", 2), indices("indices", 1);
  Kokkos::deep_copy(Kokkos::subview(offsets, 1), 1);
  spikelet::BatchedSparseLU lu(exec, spikelet::CsrPattern(1, offsets, indices), a);
  lu.factor(exec, a);
  spikelet_pattern pattern = nullptr;
  spikelet_lu c_lu = nullptr;
  require(
      spikelet_pattern_create(nullptr, 1, array_of(offsets), array_of(indices), nullptr, &pattern));
  require(spikelet_lu_create(&pattern, 1, c_a, nullptr, &c_lu));
  require(spikelet_lu_factor(c_lu, c_a, nullptr));
  compare(
      "sparse LU solve", x, 0.5, [&] { lu.solve(exec, a, b, x); },
      [&] { return spikelet_lu_solve(c_lu, c_a, c_b, c_x, SPIKELET_PLAIN, nullptr); });

  const Kokkos::View<double***> matrices(a.data(), 1, 1, 1), vectors("vectors", 1, 1, 1);
  const spikelet_array c_matrices = array_of(matrices), c_vectors = array_of(vectors);
  const spikelet::SymmetricEigenSolver<double> eigen(exec, 1, 1);
  spikelet_eigen_solver c_eigen = nullptr;
  require(spikelet_eigen_create(nullptr, c_matrices, spikelet_none(), 0, nullptr, &c_eigen));
  compare(
      "eigen solve", x, 4, [&] { eigen.solve(exec, matrices, x, vectors); },
      [&] { return spikelet_eigen_solve(c_eigen, c_matrices, spikelet_none(), c_x, c_vectors); });
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  require(spikelet_initialize());
  run();
  require(spikelet_finalize());
}
