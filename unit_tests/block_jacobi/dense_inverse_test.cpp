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

}  // namespace spikelet::test::block_jacobi
