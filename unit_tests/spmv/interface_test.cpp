// The spellings of each call, and the regions that a profiler sees.
#include <spmv/matrices.hpp>

namespace spikelet::test::spmv_tests {
namespace {

static_assert(std::is_same_v<SpmvPlan<Exec>::execution_space, Exec>);

/// [2 . 5]
/// [. 3 .]
DeviceCsr<double> two_by_three() {
  return DeviceCsr(HostCsr<double>{2, 3, {0, 2, 3}, {0, 2, 1}, {2, 5, 3}});
}

TEST_CASE("spmv: op comes last or second", "[spmv]") {
  const Exec exec;
  const auto a = two_by_three().view;
  const SpmvPlan plan(exec, a, {.transpose = true});
  const auto x = to_device<double>({1, 10});
  const DeviceVector<double> y("y", 3);
  const Op op = Op::transposed;
  const MinPlus<double> paths;
  const auto after = [&](const std::function<void()>& call) {
    Kokkos::deep_copy(y, 7);
    call();
    return to_host(y);
  };
  const std::vector<double> sums{9, 37, 12};
  CHECK(after([&] { spmv(exec, 1, a, x, 1, y, op); }) == sums);
  CHECK(after([&] { spmv(exec, op, 1, a, x, 1, y); }) == sums);
  CHECK(after([&] { plan.apply(exec, 1, a, x, 1, y, op); }) == sums);
  CHECK(after([&] { plan.apply(exec, op, 1, a, x, 1, y); }) == sums);
  const std::vector<double> least{3, 7, 6};
  CHECK(after([&] { plan.generalized(exec, a, x, y, y, paths, op); }) == least);
  CHECK(after([&] { plan.generalized(exec, op, a, x, y, y, paths); }) == least);
  CHECK(after([&] { plan.generalized(exec, a, x, y, y, paths.combine, paths.reduce, op); }) ==
        least);
  CHECK(after([&] { plan.generalized(exec, op, a, x, y, y, paths.combine, paths.reduce); }) ==
        least);
}

TEST_CASE("spmv: each call and phase opens one region", "[spmv]") {
  const Exec exec;
  const auto a = two_by_three().view;
  const DeviceVector<double> x("x", 3);
  const DeviceVector<double> y("y", 2);
  const MinPlus<double> paths;
  const Activity activity = watch([&] {
    spmv(exec, 1, a, x, 0, y);
    spmv(exec, Op::plain, 1, a, x, 0, y);
    generalized_spmv(exec, a, x, y, y, paths);
    ordered_spmv(exec, a, x, y, y, paths.combine, paths.reduce);
    const SpmvPlan plan(exec, a, {.transpose = true});
    plan.apply(exec, 1, a, x, 0, y);
    plan.generalized(exec, a, x, y, y, paths);
  });
  const std::string set_up = "spikelet::SpmvPlan::SpmvPlan";
  CHECK(activity.regions ==
        std::vector<std::string>{"spikelet::spmv", "spikelet::spmv", "spikelet::generalized_spmv",
                                 "spikelet::ordered_spmv", set_up, set_up + " > spikelet::validate",
                                 set_up + " > spikelet::spmv::cut_tiles",
                                 set_up + " > spikelet::spmv::transpose",
                                 "spikelet::SpmvPlan::apply", "spikelet::SpmvPlan::generalized"});
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
