#include <spikelet/core/validate.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <support/support.hpp>

namespace spikelet::test::csr {

using Host = HostCsr<double, int, std::size_t>;
using Device = DeviceCsr<double, int, std::size_t>;

Host three_by_four() { return {3, 4, {0, 2, 2, 5}, {3, 0, 1, 2, 3}, {1, 2, 3, 4, 5}}; }

void check(const Host& matrix) { validate(Exec(), Device(matrix).view); }

static_assert(CsrMatrixIn<decltype(Device::view), Exec>);
static_assert(!CsrMatrixIn<DeviceVector<double>, Exec>);
static_assert(InputView<Kokkos::View<const float**>, float, Exec, 1, 2>);
static_assert(!OutputView<Kokkos::View<const float**>, float, Exec, 1, 2>);
static_assert(!InputView<Kokkos::View<float***>, float, Exec, 1, 2>);
static_assert(ScalarType<ComplexFloat> && !ScalarType<int> && !IndexType<short>);

TEST_CASE("a CSR view shares its arrays") {
  const Device matrix(three_by_four());
  CHECK(matrix.view.rows == 3);
  CHECK(matrix.view.columns == 4);
  CHECK(matrix.view.entries == 5);
  CHECK(matrix.view.values == matrix.values.data());
  CHECK_NOTHROW(validate(Exec(), matrix.view));
}

TEST_CASE("a CSR view and a pattern keep their arrays alive, and let go of them") {
  const Host host = three_by_four();
  const auto offsets = to_device(host.offsets);
  const auto indices = to_device(host.indices);
  const auto values = to_device(host.values);
  const auto users = [&] {
    return std::vector{offsets.use_count(), indices.use_count(), values.use_count()};
  };
  decltype(Device::view) matrix;
  const Activity seen = watch([&] {
    const Kokkos::View<const int*, Memory> read_only = indices;
    matrix = CsrView(4, offsets, read_only, Kokkos::subview(values, std::pair(0, 5)));
  });
  CHECK(seen.allocations.empty());
  CHECK(seen.fences.empty());
  CHECK(users() == std::vector{2, 2, 2});
  auto pattern = matrix.pattern();
  matrix = {};
  CHECK(users() == std::vector{2, 2, 1});
  pattern = {};
  CHECK(users() == std::vector{1, 1, 1});

  matrix = CsrView(4, offsets, detail::Borrowed<int, Memory>(indices),
                   DeviceVector<double>(values.data(), 5));
  CHECK(users() == std::vector{2, 1, 1});
  CHECK(matrix.values == values.data());
}

struct SumRow {
  decltype(Device::view) matrix;
  double* sums;

  KOKKOS_FUNCTION void operator()(int row) const {
    const auto copy = matrix;
    for (auto entry = copy.row_offsets[row]; entry < copy.row_offsets[row + 1]; ++entry) {
      sums[row] += copy.values[entry];
    }
  }
};

TEST_CASE("a CSR view outlives the function that assembled it, and serves in a kernel") {
  const auto matrix = Device(three_by_four()).view;
  const auto sums = to_device(std::vector<double>(3));
  Kokkos::parallel_for(3, SumRow{matrix, sums.data()});
  CHECK(to_host(sums) == std::vector<double>{3, 0, 12});
}

TEST_CASE("an empty CSR matrix is valid, with or without its one offset") {
  CHECK_NOTHROW(check({}));
  CHECK_NOTHROW(check({.offsets = {}}));
  CHECK_NOTHROW(check({.offsets = {0, 0, 0}}));
}

TEST_CASE("a CSR view refuses arrays that do not fit together") {
  const Device matrix(three_by_four());
  CHECK_THROWS_WITH(CsrView(4, matrix.offsets, matrix.indices, DeviceVector<double>("short", 4)),
                    ContainsSubstring("values has 4 entries, but needs 5"));
  const Kokkos::View<double*, Kokkos::LayoutStride> gaps("gaps", Kokkos::LayoutStride(5, 2));
  CHECK_THROWS_WITH(CsrView(4, matrix.offsets, matrix.indices, gaps),
                    ContainsSubstring("values has stride 2"));
  CHECK_THROWS_AS(CsrView(-1, matrix.offsets, matrix.indices, matrix.values),
                  std::invalid_argument);
}

TEST_CASE("validate names the first bad row offset") {
  const auto with_offsets = [](std::vector<std::size_t> offsets) {
    Host matrix = three_by_four();
    matrix.offsets = std::move(offsets);
    check(matrix);
  };
  CHECK_THROWS_WITH(with_offsets({1, 2, 2, 5}), ContainsSubstring("row_offsets[0] is 1"));
  CHECK_THROWS_WITH(with_offsets({0, 2, 1, 5}), ContainsSubstring("row_offsets[2] is 1"));
  CHECK_THROWS_WITH(with_offsets({0, 9, 2, 5}), ContainsSubstring("row_offsets[1] is 9"));
  CHECK_THROWS_WITH(with_offsets({0, 2, 2, 4}), ContainsSubstring("row_offsets[3] is 4"));
}

TEST_CASE("validate names the first bad column index and its row") {
  Host matrix = three_by_four();
  matrix.indices[4] = 4;
  CHECK_THROWS_WITH(check(matrix), ContainsSubstring("column_indices[4], in row 2, is 4"));
  matrix.indices[2] = -1;
  CHECK_THROWS_WITH(check(matrix), ContainsSubstring("column_indices[2], in row 2, is -1"));
}

TEST_CASE("a strided array addresses what its view does") {
  const Kokkos::View<int***, Kokkos::HostSpace> whole("whole", 4, 5, 6);
  const auto part = Kokkos::subview(whole, std::pair(1, 3), 2, Kokkos::ALL);
  const auto strided = detail::as_output<3>(part);
  CHECK(strided.extent[0] == 2);
  CHECK(strided.extent[2] == 1);
  CHECK(&strided(1, 4, 0) == &whole(2, 2, 4));
}

}  // namespace spikelet::test::csr
