// The guards that the property tests rely on do catch what they are for.
#include <support/guard_pages.hpp>
#include <support/guarded.hpp>

namespace spikelet::test::guards {

#ifndef __SANITIZE_ADDRESS__
TEST_CASE("a workspace starts as NaN, and a write past its end is counted") {
  const auto write_at = [](int index) {
    return count_overruns([&] {
      const auto work = detail::allocate<double>(Kokkos::DefaultHostExecutionSpace(), "work", 3);
      CHECK_FALSE(detail::is_finite(work(0)));
      detail::opaque(work.data())[index] = 1;
    });
  };
  CHECK(write_at(2) == 0);
  CHECK(write_at(3) == 1);
}
#endif

TEST_CASE("a guarded view holds its items where its strides say") {
  Random random(1);
  for (int draw = 0; draw < 50; ++draw) {
    Guarded<double, 3> guarded(random, {3, 4, 5});
    const std::vector<double> items = random.vector(60);
    guarded.upload(items);
    const auto strided = detail::as_input<3>(guarded.view);
    CHECK(detail::download(Exec(), &strided(2, 1, 3), 1)[0] == items[2 + (3 * (1 + (4 * 3)))]);
    CHECK(guarded.download() == items);
  }
}

}  // namespace spikelet::test::guards
