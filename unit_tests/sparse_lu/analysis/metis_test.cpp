// METIS leaves the caller's random numbers and signal handlers as they were.
#include "../cases.hpp"

#include <csignal>
#include <cstdlib>
#include <future>

namespace spikelet::test::lu {

inline std::vector<int> metis_order() {
  Random random(1);
  const HostCsr<double> matrix = nine_point_grid<double>(60, 50, random);
  return analyse_on_host(matrix, {.ordering = LuOrdering::metis}).pivot_columns;
}

inline std::vector<int> metis_order_or_skip() {
  try {
    return metis_order();
  } catch (const std::invalid_argument& error) {
    SKIP(error.what());
  }
  return {};
}

#ifdef __GLIBC__
TEST_CASE("METIS does not disturb rand") {
  std::srand(7);
  const std::vector<int> expected{std::rand(), std::rand(), std::rand()};
  std::srand(7);
  const int before = std::rand();
  metis_order_or_skip();
  CHECK(std::vector<int>{before, std::rand(), std::rand()} == expected);
}
#endif

TEST_CASE("METIS leaves signal handlers whole") {
  const int number = GENERATE(SIGABRT, SIGTERM);
  metis_order_or_skip();
  struct sigaction own{}, earlier{}, found{};
  own.sa_sigaction = [](int, siginfo_t*, void*) {};
  own.sa_flags = SA_SIGINFO;
  sigaddset(&own.sa_mask, SIGUSR1);
  sigaction(number, &own, &earlier);
  metis_order();
  sigaction(number, &earlier, &found);
  CHECK(found.sa_sigaction == own.sa_sigaction);
  CHECK((found.sa_flags & SA_SIGINFO) != 0);
  CHECK(sigismember(&found.sa_mask, SIGUSR1) == 1);
}

TEST_CASE("Threads that use METIS at once get the same order") {
  const std::vector<int> alone = metis_order_or_skip();
  std::vector<std::future<std::vector<int>>> orders(6);
  for (auto& order : orders) order = std::async(std::launch::async, metis_order);
  for (auto& order : orders) CHECK(order.get() == alone);
}

}  // namespace spikelet::test::lu
