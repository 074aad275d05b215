// Over 2^31 entries. It needs 16 GB, so it runs only when "[huge]" is asked for.
#include <spmv/matrices.hpp>

#include <numeric>

namespace spikelet::test::spmv_tests {
namespace {

/// Entry e is 1, in column e mod `period`, and x[j] = j. Row 1 has `long_row` more entries than the
/// others.
struct Huge {
  static constexpr std::int64_t period = 1021;
  static constexpr std::int64_t length = 27;
  std::int64_t long_row;

  KOKKOS_FUNCTION std::int64_t offset(std::int64_t row) const {
    return (row * length) + (row > 1 ? long_row : 0);
  }
  KOKKOS_FUNCTION static std::int64_t sum_before(std::int64_t entry) {
    const std::int64_t rest = entry % period;
    return (((entry / period) * period * (period - 1)) + (rest * (rest - 1))) / 2;
  }
};

struct FillHuge {
  Huge huge;
  std::int64_t rows;
  std::int64_t* offsets;
  int* columns;
  std::int8_t* values;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i <= rows) offsets[i] = huge.offset(i);
    columns[i] = static_cast<int>(i % Huge::period);
    values[i] = 1;
  }
};

struct IsWrongRow {
  Huge huge;
  const std::int64_t* z;

  KOKKOS_FUNCTION bool operator()(std::int64_t row) const {
    return z[row] != Huge::sum_before(huge.offset(row + 1)) - Huge::sum_before(huge.offset(row));
  }
};

TEST_CASE("spmv: over 2^31 entries, in short rows and in one row", "[.huge]") {
  const Exec exec;
  const std::int64_t many = (std::int64_t{1} << 31) + 12345678;
  std::vector<int> host_x(Huge::period);
  std::iota(host_x.begin(), host_x.end(), 0);
  const auto x = to_device(host_x);
  for (const Huge huge : {Huge{0}, Huge{many}}) {
    const std::int64_t rows = huge.long_row == 0 ? many / Huge::length : 100000;
    const auto offsets = detail::allocate<std::int64_t>(exec, "offsets", rows + 1);
    const auto columns = detail::allocate<int>(exec, "columns", huge.offset(rows));
    const auto values = detail::allocate<std::int8_t>(exec, "values", huge.offset(rows));
    detail::launch_range("fill", exec, huge.offset(rows),
                         FillHuge{huge, rows, offsets.data(), columns.data(), values.data()});
    const CsrView matrix(Huge::period, offsets, columns, values);
    const auto check = [&](const auto& multiply) {
      const DeviceVector<std::int64_t> z("z", rows);
      multiply(z, PlusTimes<std::int64_t>{});
      CHECK(detail::find_first("check", exec, rows, IsWrongRow{huge, z.data()}) == -1);
    };
    check([&](const auto& z, auto ring) { generalized_spmv(exec, matrix, x, z, z, ring); });
    for (const bool narrow : {false, true}) {
      const SpmvPlan plan(exec, matrix, {.narrow_indices = narrow});
      check([&](const auto& z, auto ring) { plan.generalized(exec, matrix, x, z, z, ring); });
    }
  }
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
