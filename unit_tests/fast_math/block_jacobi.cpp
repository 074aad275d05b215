#include <spikelet/block_jacobi.hpp>
#include <support/support.hpp>

namespace spikelet::test::fast_math_block_jacobi {

using Batch = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
constexpr int size = 3;

/// Good, singular, with a zero pivot, badly scaled, overflowing; then NaN and Inf in each place.
std::vector<double> matrices() {
  const std::vector<double> good{0, 2, 0, 4, 0, 0, 0, 0, 8};
  std::vector<double> all = good;
  all.insert(all.end(), {1, 2, 3, 4, 5, 6, 7, 8, 9});
  all.insert(all.end(), {1, 2, 3, 0, 0, 0, 7, 8, 9});
  all.insert(all.end(), {1e-30, 0, 0, 1, 1, 0, 0, 1e30, 1});
  all.insert(all.end(), {1e-200, 1e200, 0, 0, 1, 0, 0, 0, 1});
  for (const double bad : {detail::make_nan<double>(), detail::make_infinity<double>()}) {
    for (int place = 0; place < size * size; ++place) {
      all.insert(all.end(), good.begin(), good.end());
      all[all.size() - 1 - place] = bad;
    }
  }
  return all;
}

std::vector<Status> statuses() {
  std::vector all{Status::ok, Status::singular, Status::singular, Status::ok};
  all.resize(matrices().size() / (size * size), Status::not_finite);
  return all;
}

TEST_CASE("the batched inverse flags what it should, and writes NaN") {
  const auto entries = to_device(matrices());
  const Batch batch(entries.data(), statuses().size(), size, size);
  const DeviceVector<Status> status("status", batch.extent(0));
  batched_inverse(Exec(), batch, batch, status);
  CHECK(to_host(status) == statuses());
  const auto inverses = to_host(entries);
  CHECK(inverses[1] == 0.25);
  CHECK(detail::is_nan(inverses[2 * size * size]));
  CHECK(detail::is_nan(inverses.back()));
}

TEST_CASE("block-Jacobi flags what it should, and lets NaN through") {
  const auto values = matrices();
  HostCsr<double> host{.columns = std::ssize(values) / size};
  for (int i = 0; i < std::ssize(values); ++i) {
    host.add((i / (size * size) * size) + (i % size), values[i]);
    if (i % size == size - 1) host.end_row();
  }
  const auto matrix = DeviceCsr<double>(host).view;
  const double nan = detail::make_nan<double>();
  const auto product = [&](const BlockJacobi<double>& m, double alpha, double beta) {
    const auto x = to_device(std::vector<double>(host.rows, 1));
    m.apply(Exec(), alpha, x, beta, x);
    return to_host(x);
  };

  const BlockJacobi patched(Exec(), matrix,
                            {.block_size = size, .accuracy = 0.1, .identity_on_failure = true});
  CHECK(to_host(patched.status()) == statuses());
  CHECK(!detail::is_finite(to_host(patched.condition_numbers()).back()));
  CHECK(to_host(patched.formats()).back() == BlockFormat::full);
  CHECK(product(patched, 1, 0)[0] == 0.25);
  CHECK(detail::is_nan(product(patched, nan, 0)[0]));
  CHECK(detail::is_nan(product(patched, 1, nan)[0]));
  CHECK_THROWS_WITH(BlockJacobi(Exec(), matrix, {.accuracy = nan}), ContainsSubstring("accuracy"));

  for (std::size_t i = 0; i < values.size(); ++i) host.values[i] = values[i % (size * size)];
  for (const BlockFormat format : {BlockFormat::bits16, BlockFormat::full}) {
    BlockJacobi m(Exec(), DeviceCsr<double>(host).view, {.block_size = size, .format = format});
    m.update(Exec(), matrix);
    CHECK(detail::is_nan(product(m, 1, 0).back()));
  }
}

}  // namespace spikelet::test::fast_math_block_jacobi
