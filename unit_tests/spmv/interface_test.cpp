// The spellings of each call, the regions that a profiler sees, what is refused, and a plan's size.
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

using Vector = DeviceVector<double>;
using RealMatrix = CsrView<double, int, int, Memory>;

template <class Matrix, class X, class Y>
concept CanMultiply = requires(Matrix matrix, X x, Y y) { spmv(Exec(), 1, matrix, x, 0, y); };

static_assert(CanMultiply<RealMatrix, Vector, Vector>);
static_assert(!CanMultiply<RealMatrix, Vector, Kokkos::View<const double*, Memory>>);
static_assert(!CanMultiply<RealMatrix, DeviceVector<ComplexDouble>, Vector>);
static_assert(!CanMultiply<RealMatrix, Kokkos::View<double***, Memory>, Vector>);
static_assert(!CanMultiply<Vector, Vector, Vector>);

TEST_CASE("spmv: wrong extents and shared memory are refused before any work", "[spmv]") {
  const Exec exec;
  const DeviceCsr matrix(HostCsr<double>{2, 3, {0, 1, 2}, {2, 0}, {1, 1}});
  const DeviceCsr fuller(HostCsr<double>{2, 3, {0, 1, 3}, {2, 0, 1}, {1, 1, 1}});
  const RealMatrix& a = matrix.view;
  const SpmvPlan plan(exec, a);
  const Vector two("two", 2);
  const Vector three("three", 3);
  const Vector room("room", 8);
  const auto part = [&](int begin, int end) { return Vector(room.data() + begin, end - begin); };
  const MinPlus<double> paths;

  check_refused("spikelet::spmv: x has 8 rows, but needs 3",
                [&] { spmv(exec, 1, a, room, 0, two); });
  check_refused("y has 8 rows, but needs 2", [&] { spmv(exec, 0, a, three, 0, room); });
  check_refused("x has 3 rows, but needs 2",
                [&] { spmv(exec, 1, a, three, 0, two, Op::transposed); });
  check_refused("y has 4 vectors, but needs 1",
                [&] { spmv(exec, 1, a, three, 0, as_vectors(room, 2, 4)); });
  check_refused("y has 8 rows, but needs 2",
                [&] { generalized_spmv(exec, a, three, room, two, paths); });
  check_refused("y shares memory with x", [&] { spmv(exec, 1, a, part(0, 3), 0, part(2, 4)); });
  check_refused("z shares memory with x",
                [&] { generalized_spmv(exec, a, part(0, 3), two, part(0, 2), paths); });
  check_refused("z shares memory with y, but is not the same view",
                [&] { generalized_spmv(exec, a, three, part(0, 2), part(1, 3), paths); });
  check_refused("the matrix has 3 entries, but needs 2",
                [&] { plan.apply(exec, 1, fuller.view, three, 0, two); });
  check_refused("{.transpose = true}",
                [&] { plan.apply(exec, 1, a, two, 0, three, Op::transposed); });
  CHECK_NOTHROW(spmv(exec, 1, a, part(0, 3), 0, part(3, 5)));
}

TEST_CASE("spmv: an output may overlap no array of the matrix, and no vector with gaps", "[spmv]") {
  const Exec exec;
  const DeviceCsr matrix(HostCsr<double>{2, 2, {0, 1, 2}, {1, 0}, {2, 3}});
  const RealMatrix& a = matrix.view;
  const SpmvPlan plan(exec, a);
  const Vector x("x", 2);
  const PlusTimes<int> ring;
  check_refused("y shares memory with the matrix's values",
                [&] { plan.apply(exec, 1, a, x, 0, matrix.values); });
  const auto refuse_as_z = [&](const std::string& array, const DeviceVector<int>& z) {
    check_refused("z shares memory with the matrix's " + array,
                  [&] { ordered_spmv(exec, a, x, z, z, ring.combine, ring.reduce); });
  };
  refuse_as_z("column indices", matrix.indices);
  refuse_as_z("row offsets", DeviceVector<int>(matrix.offsets.data() + 1, 2));

  const auto room = to_device<double>({1, 2, 3, 4, 5});
  const auto every_other = [&](int first) {
    return Kokkos::View<double*, Kokkos::LayoutStride, Memory>(room.data() + first,
                                                               Kokkos::LayoutStride(2, 2));
  };
  check_refused("y shares memory with x",
                [&] { spmv(exec, 1, a, every_other(0), 0, every_other(2)); });
  spmv(exec, 1, a, every_other(0), 0, every_other(1));
  CHECK(to_host(room) == std::vector<double>{1, 6, 3, 3, 5});

  // At alpha = 0, neither A nor x is read.
  spmv(exec, 0, a, every_other(0), 2, every_other(2));
  CHECK(to_host(room) == std::vector<double>{1, 6, 6, 3, 10});
  spmv(exec, 0, a, x, 2, matrix.values);
  CHECK(to_host(matrix.values) == std::vector<double>{4, 6});
}

TEST_CASE("spmv: a plan validates its pattern", "[spmv]") {
  const DeviceCsr falling(HostCsr<double>{3, 3, {0, 2, 1, 2}, {2, 0}, {1, 1}});
  const DeviceCsr outside(HostCsr<double>{2, 3, {0, 1, 2}, {2, 3}, {1, 1}});
  CHECK_THROWS_WITH(SpmvPlan(Exec(), falling.view), ContainsSubstring("row_offsets[2] is 1"));
  CHECK_THROWS_WITH(SpmvPlan(Exec(), outside.view), ContainsSubstring("column_indices[1]"));
}

TEST_CASE("spmv: a plan takes under 2% of the matrix", "[spmv]") {
  Random random(14);
  for (const Shape& shape : shapes()) {
    CAPTURE(shape.name);
    const DeviceCsr matrix(make_matrix<float>(shape, random, [] { return 1.0F; }));
    const std::size_t bytes = (matrix.offsets.size() + (2 * matrix.values.size())) * 4;
    CHECK(SpmvPlan(Exec(), matrix.view).bytes() * 50 <= bytes);
  }
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
