#include "chain.hpp"

#include <spikelet/block_jacobi.hpp>
#include <spikelet/eigen.hpp>
#include <spikelet/sparse_lu.hpp>
#include <spikelet/spmv.hpp>
#include <spikelet/tridiagonal.hpp>

#include <numbers>
#include <thread>

namespace spikelet::test::instances {

constexpr int rows = 3000, block = 40;

// All five jobs in a row on one instance, each reading what the one before has written.
struct Pipeline {
  Exec exec;
  double diagonal;
  std::vector<double> start = Random(static_cast<int>(diagonal)).vector(rows);
  DeviceCsr<double> matrix{chain(rows, 1, diagonal, 1)};
  DeviceVector<double> ones = to_device(std::vector<double>(rows, 1));
  DeviceVector<double> diagonals = to_device(std::vector<double>(rows, diagonal));
  DeviceVector<double> x = to_device(start), b{"b", rows}, y{"y", rows}, z{"z", rows};
  Kokkos::View<double***> dense{"dense", 1, block, block};
  Kokkos::View<double**> eigenvalues{"eigenvalues", 1, block};
  DeviceVector<Status> status{"status", 1};

  SpmvPlan<Exec> plan{exec, matrix.view};
  TridiagonalSolver<double> tridiagonal{exec, x};
  BatchedSparseLU<double> lu{exec, matrix.view, matrix.values};
  BlockJacobi<double> jacobi{exec, matrix.view, {.block_size = 1}};
  SymmetricEigenSolver<double> eigen{exec, 1, block};

  Pipeline(const Exec& instance, double entry) : exec(instance), diagonal(entry) {
    const auto host = Kokkos::create_mirror_view(dense);
    for (int i = 0; i < block; ++i) host(0, i, i) = diagonal;
    for (int i = 1; i < block; ++i) host(0, i, i - 1) = 1;
    Kokkos::deep_copy(dense, host);
  }

  void queue() {
    plan.apply(exec, 1, matrix.view, x, 0, b);
    tridiagonal.solve(exec, ones, diagonals, ones, b, y);
    plan.apply(exec, 1, matrix.view, y, 0, b);
    lu.factor(exec, matrix.values);
    lu.solve(exec, matrix.values, b, y);
    jacobi.update(exec, matrix.view);
    jacobi.apply(exec, diagonal, y, 0, z);
    eigen.solve(exec, dense, eigenvalues, status);
  }

  void check() const {
    exec.fence();
    CHECK(are_close(to_host(z), start));
    std::vector<double> expected;
    for (int k = block; k > 0; --k) {
      expected.push_back(diagonal + (2 * std::cos(k * std::numbers::pi / (block + 1))));
    }
    CHECK(are_close(to_host(eigenvalues), expected));
  }
};

TEST_CASE("after set-up, no job allocates, copies or fences") {
  Pipeline pipeline(Exec(), 4);
  check_only_queues_work("spikelet::", [&] { pipeline.queue(); });
  pipeline.check();
}

TEST_CASE("two solvers of each job run at once on two instances") {
  if (Exec().concurrency() < 2 && std::string(Exec::name()) == "OpenMP") SKIP("only one thread");
  const auto spaces = Kokkos::Experimental::partition_space(Exec(), 1, 1);
  Pipeline first(spaces[0], 4);
  Pipeline second(spaces[1], 5);
  Kokkos::fence();
  const auto repeat = [](Pipeline* pipeline) {
    for (int i = 0; i < 10; ++i) pipeline->queue();
  };
  std::thread other(repeat, &second);
  repeat(&first);
  other.join();
  first.check();
  second.check();
}

}  // namespace spikelet::test::instances
