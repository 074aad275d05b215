#include <spikelet/core/status.hpp>
#include <support/support.hpp>

namespace spikelet::test::status {

TEST_CASE("statuses that are all ok throw nothing") {
  CHECK_NOTHROW(throw_on_failure(Exec(), DeviceVector<Status>("none", 0)));
  CHECK(find_failures(Exec(), DeviceVector<Status>("ok", 1000)).first == -1);
}

TEST_CASE("the summary names the first failure and counts them all") {
  std::vector<Status> statuses(100000, Status::ok);
  statuses[70001] = Status::inaccurate;
  statuses[70002] = Status::not_finite;
  statuses.back() = Status::singular;
  const auto device = to_device(statuses);
  const Failures failures = find_failures(Exec(), device);
  CHECK(failures.count == 3);
  CHECK(failures.first == 70001);
  CHECK(failures.status == Status::inaccurate);
  CHECK_THROWS_AS(throw_on_failure(Exec(), device), NumericalError);
  CHECK_THROWS_WITH(throw_on_failure(Exec(), device, "solve"),
                    "spikelet::solve: system 70001 is inaccurate (3 of 100000 failed)");
}

TEST_CASE("a complex reciprocal survives the ends of the range") {
  for (const double scale : {1e-300, 1.0, 1e300}) {
    const ComplexDouble x(3 * scale, -4 * scale);
    CHECK(std::abs((widen(detail::reciprocal(x)) * widen(x)) - 1.0L) <=
          4 * detail::epsilon<double>);
  }
}

TEMPLATE_TEST_CASE("scale exponents and their powers of two are exact and normal", "", float,
                   double) {
  CHECK(detail::scale_exponent(TestType(-12)) == 3);
  CHECK(detail::power_of_two<TestType>(-3) == TestType(0.125));
  for (const TestType x :
       {TestType(0), detail::largest_finite<TestType>, detail::infinity<TestType>}) {
    CHECK(std::isnormal(detail::power_of_two<TestType>(detail::scale_exponent(x))));
    CHECK(std::isnormal(detail::power_of_two<TestType>(-detail::scale_exponent(x))));
  }
}

}  // namespace spikelet::test::status
