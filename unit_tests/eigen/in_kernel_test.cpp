// The forms that a user's own kernel calls.
#include <eigen/blocks.hpp>
#include <eigen/families.hpp>

namespace spikelet::test::eigen {
namespace {

template <class T>
struct OnArrays {
  DeviceBatch<T> x;

  KOKKOS_FUNCTION void operator()(std::int64_t b) const {
    T a[3][3];
    RealOf<T> w[3];
    for (int k = 0; k < 9; ++k) a[k / 3][k % 3] = x.a(b, k / 3, k % 3);
    x.status(b) = dense::symmetric_eigen(a, w, a, Triangle::upper);
    for (int k = 0; k < 9; ++k) x.v(b, k / 3, k % 3) = a[k / 3][k % 3];
    for (int k = 0; k < 3; ++k) x.w(b, k) = w[k];
  }
};

/// With a View for `work`. Those forms call the ones that take a pointer.
template <class T>
struct OnViews {
  using TeamHandle = Kokkos::TeamPolicy<Exec>::member_type;
  using ScratchWork =
      Kokkos::View<T*, Exec::scratch_memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  DeviceBatch<T> x;
  DeviceVector<T> work;
  int work_size;
  bool vectors;

  KOKKOS_FUNCTION void operator()(std::int64_t b) const {
    x.status(b) =
        call(b, Kokkos::subview(work, Kokkos::make_pair(b * work_size, (b + 1) * work_size)));
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle& team) const {
    const ScratchWork scratch(team.team_scratch(0), work_size);
    const Status status = call(team.league_rank(), scratch, team);
    if (team.team_rank() != team.team_size() - 1) return;
    Kokkos::single(Kokkos::PerThread(team), [&] { x.status(team.league_rank()) = status; });
  }

  template <class Work, class... Team>
  KOKKOS_FUNCTION Status call(std::int64_t b, const Work& memory, const Team&... team) const {
    const auto a = Kokkos::subview(x.a, b, Kokkos::ALL, Kokkos::ALL);
    const auto v = Kokkos::subview(x.v, b, Kokkos::ALL, Kokkos::ALL);
    const auto w = Kokkos::subview(x.w, b, Kokkos::ALL);
    return vectors ? dense::symmetric_eigen(team..., a, w, v, memory, Triangle::upper)
                   : dense::symmetric_eigenvalues(team..., a, w, memory, Triangle::upper);
  }
};

/// Runs `solve` on the hard families with NaN below the diagonal, and in the whole of matrix 1.
/// Then it runs on blocks of different scales.
template <class T, class Solve>
void check_form(int n, bool vectors, const Solve& solve) {
  const auto batch = hard_families<T>(n);
  auto given = batch;
  for (std::int64_t k = 0; k < batch.count() * n * n; ++k) {
    if (k % n > k / n % n || k / (n * n) == 1) given.entries[k] = T(detail::not_a_number<T>);
  }
  const DeviceBatch<T> x(given);
  solve(x);
  const auto pairs = x.pairs();
  CHECK(pairs.status[1] == Status::not_finite);
  CHECK(all_nan(pairs.values, 1, n));
  for (std::int64_t b = 0; b < batch.count(); ++b) {
    if (b == 1) continue;
    CAPTURE(n, vectors, b);
    CHECK(pairs.status[b] == Status::ok);
    CHECK((vectors
               ? eigen_error(batch, pairs, b)
               : distance_of_values(&pairs.values[b * n], lapack_values(batch, b))) < error_bound);
  }

  if (!vectors) return;
  const auto blocks = scaled_blocks<T>(n, true);
  const DeviceBatch<T> of_blocks(blocks.batch);
  solve(of_blocks);
  blocks.check(of_blocks.pairs());
}

}  // namespace

TEMPLATE_TEST_CASE("eigen: one thread solves a 3 x 3 in plain arrays", "[eigen][small]", float,
                   double) {
  check_form<TestType>(3, true, [](const DeviceBatch<TestType>& x) {
    detail::launch_range("test", Exec(), x.status.extent(0), OnArrays<TestType>{x});
  });
}

TEMPLATE_TEST_CASE("eigen: one thread or a team solves a matrix in Views", "[eigen][team]", double,
                   ComplexFloat) {
  using T = TestType;
  for (const int n : {1, 6, 37}) {
    const int work_size = dense::symmetric_eigen_work_size<T>(n);
    for (const bool vectors : {true, false}) {
      check_form<T>(n, vectors, [&](const DeviceBatch<T>& x) {
        const DeviceVector<T> work("work", x.status.extent(0) * work_size);
        detail::launch_range("test", Exec(), x.status.extent(0),
                             OnViews<T>{x, work, work_size, vectors});
      });
      // Threads of the host that share a core wait long at each barrier.
      const int threads = on_gpu ? 12 : n > 6 ? 1 : std::min(2, Exec().concurrency());
      check_form<T>(n, vectors, [&](const DeviceBatch<T>& x) {
        Kokkos::TeamPolicy<Exec> policy(x.status.extent_int(0), threads, on_gpu ? 4 : 1);
        policy.set_scratch_size(0, Kokkos::PerTeam(OnViews<T>::ScratchWork::shmem_size(work_size)));
        Kokkos::parallel_for("test", policy, OnViews<T>{x, {}, work_size, vectors});
      });
    }
  }
}

}  // namespace spikelet::test::eigen
