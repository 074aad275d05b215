#include "inverters.hpp"

namespace spikelet::test::block_jacobi {

TEST_CASE("the batched inverse only queues work, or throws in its one-call form") {
  Random random(11);
  auto entries = random.vector(5 * 9);
  std::fill_n(&entries[9], 3, 0.0);
  entries[20] = detail::not_a_number<double>;
  const auto storage = to_device(entries);
  const auto part = [&](int count, int rows, int columns) {
    return Guarded<double, 3>::View(storage.data(),
                                    Kokkos::LayoutStride(count, 9, rows, 3, columns, 1));
  };
  const Exec exec;
  const DeviceVector<Status> status("status", 1);
  check_only_queues_work("spikelet::inverse::",
                         [&] { batched_inverse(exec, part(1, 3, 3), part(1, 3, 3), status); });
  CHECK_NOTHROW(batched_inverse(exec, part(1, 3, 3), part(1, 3, 3)));
  CHECK_NOTHROW(batched_inverse(exec, part(0, 3, 3), part(0, 3, 3)));
  CHECK_NOTHROW(batched_inverse(exec, part(5, 0, 0), part(5, 0, 0), {.check_condition = false}));
  CHECK_THROWS_WITH(batched_inverse(exec, part(5, 3, 3), part(5, 3, 3)),
                    ContainsSubstring("matrix 1 is singular (2 of 5 failed)"));
  CHECK_THROWS_WITH(batched_inverse(exec, part(1, 3, 2), part(1, 3, 2)),
                    ContainsSubstring("matrices has 2 columns, but needs 3"));
  CHECK_THROWS_WITH(batched_inverse(exec, part(2, 3, 3), part(1, 3, 3)),
                    ContainsSubstring("inverses has 1 matrices, but needs 2"));
  CHECK_THROWS_WITH(batched_inverse(exec, part(0, 65, 65), part(0, 65, 65)),
                    ContainsSubstring("is 65, but must be from 0 to 64"));
}

TEST_CASE("the batched inverse refuses an overlap before it writes, and takes what is safe") {
  using Batch = Guarded<double, 3>::View;
  const std::vector<double> start{1, 9, 2, 9, 0, 9, 4, 9, 2, 9, 0, 9, 0, 9, 8, 9};
  const auto storage = to_device(start);
  const auto part = [&](int first, int count, int row_stride = 4) {
    return Batch(storage.data() + first,
                 Kokkos::LayoutStride(count, 8, 2, row_stride, 2, 6 - row_stride));
  };
  const Exec exec;
  const detail::Borrowed<Status, Memory> inside(reinterpret_cast<Status*>(storage.data()), 1);
  CHECK_THROWS_WITH(batched_inverse(exec, part(0, 1), part(2, 1)),
                    ContainsSubstring("inverses shares memory with matrices, but is not the same"));
  CHECK_THROWS_WITH(batched_inverse(exec, part(0, 1), part(8, 1), inside),
                    ContainsSubstring("status shares memory with matrices"));
  CHECK_THROWS_WITH(batched_inverse(exec, part(8, 1), part(0, 1), inside),
                    ContainsSubstring("status shares memory with inverses"));
  CHECK(to_host(storage) == start);

  batched_inverse(exec, part(0, 2), part(1, 2));     // interleaved
  batched_inverse(exec, part(0, 2), part(0, 2, 2));  // in place, but transposed
  CHECK(to_host(storage) == std::vector<double>{1, 1, 0, -0.5, -0.5, 0, 0.25, 0.25, 0.5, 0.5, 0, 0,
                                                0, 0, 0.125, 0.125});
}

TEST_CASE("the batched inverse opens a region") {
  const Kokkos::View<double***, Memory> none("none", 0, 2, 2);
  const DeviceVector<Status> status("status", 0);
  using Names = std::vector<std::string>;
  CHECK(watch([&] { batched_inverse(Exec(), none, none, status); }).regions ==
        Names{"spikelet::batched_inverse"});
  CHECK(watch([&] { batched_inverse(Exec(), none, none); }).regions ==
        Names{"spikelet::batched_inverse", "spikelet::batched_inverse > spikelet::find_failures"});
}

}  // namespace spikelet::test::block_jacobi
