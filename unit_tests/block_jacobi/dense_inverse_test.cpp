#include "cases.hpp"

namespace spikelet::test::block_jacobi {

template <class T>
using BatchView =
    Kokkos::View<T***, Kokkos::LayoutStride, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

enum class Order : std::uint8_t { column_major, row_major, interleaved };

/// Random matrices with gaps between rows or columns. Matrix 1 has a zero row, and 2 holds a NaN.
template <class T>
struct Batch {
  static constexpr int count = 67;
  int size;
  Kokkos::LayoutStride layout;
  std::vector<T> before;
  DeviceVector<T> storage;
  BatchView<T> view;

  Batch(int rows, Order order, Random& random)
      : size(rows), before(random.vector<T>(count * rows * (rows + 1))) {
    const std::size_t n = rows;
    const std::size_t pitch = n + 1;
    if (order == Order::column_major)
      layout = Kokkos::LayoutStride(count, n * pitch, n, 1, n, pitch);
    if (order == Order::row_major) layout = Kokkos::LayoutStride(count, n * pitch, n, pitch, n, 1);
    if (order == Order::interleaved)
      layout = Kokkos::LayoutStride(count, 1, n, count, n, count * pitch);
    for (int j = 0; j < size; ++j) before[at(1, size / 2, j)] = T{};
    before[at(2, 0, size - 1)] = detail::not_a_number<T> * T(1);
    storage = to_device(before);
    view = BatchView<T>(storage.data(), layout);
  }

  std::size_t at(int k, int i, int j) const {
    return (k * layout.stride[0]) + (i * layout.stride[1]) + (j * layout.stride[2]);
  }

  Square<Wide<T>> matrix(const std::vector<T>& values, int k) const {
    Square<Wide<T>> square(size);
    for (int i = 0; i < size * size; ++i)
      square.entries[i] = widen(values[at(k, i % size, i / size)]);
    return square;
  }
};

template <class T>
void check_batch(const Batch<T>& from, const Batch<T>& to, const DeviceVector<Status>& status) {
  auto after = to_host(to.storage);
  std::vector<Status> statuses(from.count, Status::ok);
  statuses[1] = Status::singular;
  statuses[2] = Status::not_finite;
  REQUIRE(to_host(status) == statuses);
  for (int k = 0; k < from.count; k += from.size > 16 && k >= 3 ? 9 : 1) {
    CAPTURE(k);
    const auto inverse = to.matrix(after, k);
    if (statuses[k] != Status::ok) {
      REQUIRE(
          std::ranges::all_of(inverse.entries, [](auto x) { return std::isnan(std::real(x)); }));
      continue;
    }
    const auto matrix = from.matrix(from.before, k);
    const auto exact = exact_inverse(matrix);
    REQUIRE(distance(inverse, exact) <=
            exact.norm() * error_bound<T>(from.size, matrix.norm() * exact.norm()));
  }

  auto gaps = to.before;
  for (int i = 0; i < to.count * to.size * to.size; ++i) {
    const std::size_t place = to.at(i % to.count, i / to.count % to.size, i / to.count / to.size);
    gaps[place] = after[place] = T{};
  }
  REQUIRE((after == gaps));
}

template <class T, class Invert>
void check_sizes_and_layouts(const Invert& invert) {
  Random random(10);
  const auto status = to_device(std::vector<Status>(Batch<T>::count));
  for (const int size : {1, 2, 3, 4, 7, 8, 13, 16, 17, 32, 33, 64}) {
    for (const int order : {0, 1, 2}) {
      CAPTURE(size, order);
      const Batch<T> from(size, static_cast<Order>(order), random);
      const Batch<T> to(size, static_cast<Order>((order + size) % 3), random);
      invert(from.view, to.view, status);
      check_batch(from, to, status);
      invert(from.view, from.view, status);
      check_batch(from, from, status);
    }
  }
}

TEMPLATE_TEST_CASE("the batched inverse, in every layout and in place", "", double, ComplexFloat) {
  check_sizes_and_layouts<TestType>([](const auto& from, const auto& to, const auto& status) {
    const Exec exec;
    check_only_queues_work("spikelet::inverse::", [&] { batched_inverse(exec, from, to, status); });
  });
}

template <class Space>
void check_device_batch_shapes() {
  if constexpr (detail::is_device<Space>) {
    SKIP("the other tests run this device's own shapes");
  } else {
    check_sizes_and_layouts<double>([](const auto& from, const auto& to, const auto& status) {
      using namespace detail;
      inverse::invert_batch<inverse::DeviceTuning<32>>(Space(), as_input<3>(from), as_output<3>(to),
                                                       as_output<1>(status));
    });
  }
}

TEST_CASE("the host runs the batched inverse in a GPU's shapes") {
  check_device_batch_shapes<Exec>();
}

TEST_CASE("the batched inverse throws in its one-call form, and checks its extents") {
  Random random(11);
  const Batch<double> batch(3, Order::row_major, random);
  const auto part = [&](int count, int rows, int columns) {
    return BatchView<double>(batch.storage.data(),
                             Kokkos::LayoutStride(count, 12, rows, 4, columns, 1));
  };
  CHECK_NOTHROW(batched_inverse(Exec(), part(1, 3, 3), part(1, 3, 3)));
  CHECK_NOTHROW(batched_inverse(Exec(), part(0, 3, 3), part(0, 3, 3)));
  CHECK_NOTHROW(batched_inverse(Exec(), part(5, 0, 0), part(5, 0, 0)));
  CHECK_THROWS_WITH(batched_inverse(Exec(), batch.view, batch.view),
                    ContainsSubstring("matrix 1 is singular (2 of 67 failed)"));
  CHECK_THROWS_WITH(batched_inverse(Exec(), part(1, 3, 2), part(1, 3, 2)),
                    ContainsSubstring("matrices has 2 columns, but needs 3"));
  CHECK_THROWS_WITH(batched_inverse(Exec(), part(2, 3, 3), part(1, 3, 3)),
                    ContainsSubstring("inverses has 1 matrices, but needs 2"));
  CHECK_THROWS_WITH(batched_inverse(Exec(), part(0, 65, 65), part(0, 65, 65)),
                    ContainsSubstring("is 65, but must be from 0 to 64"));
}

template <int MaxSize>
struct InKernel {
  BatchView<double> matrices;
  Status* status;

  KOKKOS_FUNCTION void operator()(int k) const {
    status[k] = invert_in_place<MaxSize>(Kokkos::subview(matrices, k, Kokkos::ALL, Kokkos::ALL));
  }

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const int k = (team.league_rank() * team.team_size()) + team.team_rank();
    if (k >= matrices.extent_int(0)) return;
    const Status result =
        invert_in_place<MaxSize>(team, Kokkos::subview(matrices, k, Kokkos::ALL, Kokkos::ALL));
    Kokkos::single(Kokkos::PerThread(team), [&] { status[k] = result; });
  }
};

template <int MaxSize, class Policy>
void check_in_kernel(const Policy& policy) {
  Random random(MaxSize);
  const auto status = to_device(std::vector<Status>(Batch<double>::count));
  for (const int size : {MaxSize, MaxSize - 1}) {
    CAPTURE(size);
    const Batch<double> batch(size, Order::column_major, random);
    Kokkos::parallel_for(policy, InKernel<MaxSize>{batch.view, status.data()});
    check_batch(batch, batch, status);
  }
}

TEST_CASE("the inverse inside a caller's kernel") {
  constexpr int count = Batch<double>::count;
  check_in_kernel<3>(Kokkos::RangePolicy<Exec>(0, count));
  check_in_kernel<9>(Kokkos::RangePolicy<Exec>(0, count));
  const int threads = on_gpu ? 4 : 1;
  check_in_kernel<6>(Kokkos::TeamPolicy<Exec>(count, threads, inverse_vector_length<6>));
  check_in_kernel<35>(Kokkos::TeamPolicy<Exec>(count, threads, inverse_vector_length<35>));
}

}  // namespace spikelet::test::block_jacobi
