// The sparse and the dense LU inside a caller's kernel, by threads and by teams.
#include "../dense_oracle.hpp"

#include <support/draws.hpp>
#include <support/guarded.hpp>

#include <spikelet/dense/lu.hpp>

#include <catch2/generators/catch_generators_range.hpp>

namespace spikelet::test::lu {

using TeamPolicy = Kokkos::TeamPolicy<Exec>;

/// Runs `kernel.run([team,] system)` for each system.
template <class Kernel>
struct EachSystem {
  Kernel kernel;
  DeviceVector<Status> statuses;

  KOKKOS_FUNCTION void operator()(int system) const { statuses(system) = kernel.run(system); }
  KOKKOS_FUNCTION void operator()(const TeamPolicy::member_type& team) const {
    const Status status = kernel.run(team.league_rank(), team);
    if (team.team_rank() == team.team_size() - 1) {
      Kokkos::single(Kokkos::PerThread(team), [&] { statuses(team.league_rank()) = status; });
    }
  }
};

/// By threads, or by teams of a drawn shape.
template <class Kernel>
std::vector<Status> run_on_each(const Kernel& kernel, int count, Random& random) {
  const EachSystem<Kernel> each{kernel, DeviceVector<Status>("statuses", count)};
  if (random.below(3) == 0) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(0, count), each);
  } else {
    const int threads = on_gpu ? random.one_of({1, 3, 4}) : std::min(2, Exec().concurrency());
    Kokkos::parallel_for(TeamPolicy(count, threads, random.one_of({1, 8, 32})), each);
  }
  return to_host(each.statuses);
}

template <class T>
struct SparseKernel {
  InKernelSparseLU<T> lu;
  typename Guarded<T, 2>::View values, x, work;
  Op op = Op::plain;
  bool factors = true;
  bool refines = true;

  template <class... Team>
  KOKKOS_FUNCTION Status run(int system, const Team&... team) const {
    const auto matrix = Kokkos::subview(values, Kokkos::ALL, system);
    const auto own_x = Kokkos::subview(x, Kokkos::ALL, system);
    const auto own_work = Kokkos::subview(work, Kokkos::ALL, system);
    if (factors) lu.factor(team..., matrix, own_work);
    return refines ? lu.solve(team..., matrix, own_x, own_x, own_work, op)
                   : lu.substitute(team..., own_x, own_x, own_work, op);
  }
};

template <class T>
struct InKernelBatch {
  const Systems<T>& systems;
  Random& random;
  InKernelSparseLU<T> lu = DeviceSystems<T>(systems).analyse().in_kernel(Exec());
  Guarded<T, 2> values{random, {lu.entries(), systems.count()}};
  Guarded<T, 2> x{random, {lu.rows(), systems.count()}};
  Guarded<T, 2> work{random, {lu.work_size(), systems.count()}, random.below(4) == 0 ? 1 : 0};
  SparseKernel<T> kernel{lu, values.view, x.view, work.view};

  std::vector<Status> run() {
    values.upload(systems.values);
    x.upload(systems.b);
    const std::vector<Status> statuses = run_on_each(kernel, systems.count(), random);
    work.download();
    return statuses;
  }
};

template <class T>
void check_sparse_in_kernel(Random& random) {
  const auto size = static_cast<int>(random.log_uniform(1, 90));
  HostCsr<T> matrix = random_matrix<T>(size, random, {random.coin(), random.coin(), true});
  if (random.coin()) {
    matrix = partly_full<T>(size, random.unit(), random);
    draw_dominant_values(matrix, random);
  }
  Systems<T> systems = neighbours_of(matrix, 3, random);
  systems.values[systems.first_entries[1]] = detail::not_a_number<T>;
  InKernelBatch<T> batch{systems, random};
  const Op op = batch.kernel.op =
      random.one_of({Op::plain, Op::transposed, Op::conjugate_transposed});
  const bool refines = batch.kernel.refines = random.below(4) != 0;
  CAPTURE(size, op, refines);
  CHECK(batch.run() == std::vector{Status::ok, Status::not_finite, Status::ok});
  const std::vector<T> x = batch.x.download();
  for (const int system : {0, 2}) {
    CHECK(backward_error(systems, system, x, op) <=
          checked_bound<T> + (refines ? 0 : size * detail::epsilon<T>));
  }
}

TEST_CASE("Drawn systems are solved inside a kernel, within their arrays", "[draws]") {
  for_each_draw(80, [](Random& random) {
    (random.coin() ? check_sparse_in_kernel<double> : check_sparse_in_kernel<ComplexFloat>)(random);
  });
}

TEST_CASE("Trouble inside a kernel gets the statuses of a batch") {
  Random random(GENERATE(range(0, 8)));
  const auto systems = batch_of<double>({full_matrix({{9, 2, 3}, {4, 9, 6}, {1, 2, 9}}),
                                         full_matrix({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}),
                                         full_matrix({{1, 2, 3}, {0, 0, 0}, {7, 8, 9}}),
                                         full_matrix({{0, 1, 0}, {1, 0, 0}, {0, 0, 1}})},
                                        {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 2, 3});
  InKernelBatch<double> batch{systems, random};
  batch.kernel.factors = false;
  CHECK(batch.run() == std::vector(4, Status::not_factored));
  batch.kernel.factors = true;
  CHECK(batch.run() == std::vector{Status::ok, Status::inaccurate, Status::singular, Status::ok});
  batch.kernel.x = batch.values.view;
  CHECK(batch.run() == std::vector(4, Status::invalid_argument));
  CHECK_THROWS_WITH(
      DeviceSystems<double>(different_grids<double>(2, 9, 40)).analyse().in_kernel(Exec()),
      ContainsSubstring("has 2 patterns, but needs 1"));
}

template <class T>
struct DenseKernel {
  typename Guarded<T, 2>::View matrix;
  typename Guarded<int, 1>::View pivots;
  typename Guarded<T, 1>::View x, work;
  Op op;

  template <class... Team>
  KOKKOS_FUNCTION Status run(int /*system*/, const Team&... team) const {
    const Status status = dense::lu_factor(team..., matrix, pivots, work);
    return status == Status::ok ? dense::lu_solve(team..., matrix, pivots, x, op) : status;
  }
};

template <class T>
struct DenseRun {
  Status status;
  std::vector<int> pivots;
  std::vector<T> x;
};

/// The system stores every position, row by row.
template <class T>
DenseRun<T> run_dense(const Systems<T>& system, Op op, Random& random) {
  const std::int64_t size = system.rows();
  Guarded<T, 2> matrix(random, {size, size});
  Guarded<T, 1> x(random, {size});
  const Guarded<T, 1> work(random, {2 * size});
  const Guarded<int, 1> pivots(random, {size});
  std::vector<T> items(size * size);
  for (std::int64_t i = 0; i < size * size; ++i)
    items[i] = system.values[(i % size * size) + (i / size)];
  matrix.upload(items);
  x.upload(system.b);
  const Status status =
      run_on_each(DenseKernel<T>{matrix.view, pivots.view, x.view, work.view, op}, 1, random)[0];
  matrix.download();
  work.download();
  return {status, pivots.download(), x.download()};
}

template <class T>
Systems<T> full_system(int size, Random& random) {
  HostCsr<T> matrix = partly_full<T>(size, 2, random);
  matrix.values = random.vector<T>(size * size);
  return batch_of<T>({matrix}, random.vector<T>(size));
}

template <class T>
void check_dense_in_kernel(Random& random) {
  const auto size = static_cast<int>(random.log_uniform(1, 70));
  const Systems<T> system = full_system<T>(size, random);
  const Op op = random.one_of({Op::plain, Op::transposed, Op::conjugate_transposed});
  CAPTURE(size, op);
  DenseRun<T> run = run_dense(system, op, random);
  REQUIRE(run.status == Status::ok);
  CHECK(backward_error(system, 0, run.x, op) <= 4 * size * detail::epsilon<T>);
  if constexpr (std::is_same_v<T, double>) {
    for (int& pivot : run.pivots) ++pivot;
    CHECK(std::ranges::equal(run.pivots, DenseOracle(system, 0).pivots));
  }
}

TEST_CASE("Drawn dense matrices are solved, with LAPACK's pivots", "[draws]") {
  for_each_draw(80, [](Random& random) {
    (random.coin() ? check_dense_in_kernel<double> : check_dense_in_kernel<ComplexFloat>)(random);
  });
}

TEST_CASE("A dense matrix that is singular or not finite is never ok") {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto size = static_cast<int>(random.log_uniform(2, 40));
    Systems<double> system = full_system<double>(size, random);
    // One row is a combination of the others, up to rounding; then all are scaled.
    const std::vector<double> weights = random.vector(size);
    for (int j = 0; j < size; ++j) {
      long double sum = 0;
      for (int i = 1; i < size; ++i)
        sum += static_cast<long double>(weights[i]) * system.values[(i * size) + j];
      system.values[j] = static_cast<double>(sum);
    }
    for (int i = 0; i < size * size; ++i)
      system.values[i] *= std::exp2(trial % 2 * std::round(30 * weights[i / size]));
    CAPTURE(trial, size);
    CHECK(run_dense(system, Op::plain, random).status == Status::singular);
    system.values[random.below(size * size)] = detail::infinity<double>;
    CHECK(run_dense(system, Op::plain, random).status == Status::not_finite);
  }
}

}  // namespace spikelet::test::lu
