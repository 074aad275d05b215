#include "inverters.hpp"

namespace spikelet::test::block_jacobi {

template <class T, class Tuning = detail::DefaultTuning>
void check_against_exact_inverses() {
  using Preconditioner = BlockJacobi<T, Exec, Tuning>;
  Random random(1);
  const auto check = [&](const Offsets& offsets, Style style, const BlockJacobiOptions& options) {
    const auto matrix = blocked_matrix<T>(offsets, random, style);
    const Preconditioner m(Exec(), DeviceCsr<T>(matrix).view, to_device(offsets), options);
    const Contents<T> seen(m);
    REQUIRE(seen.offsets == offsets);
    check_inverses(seen, matrix);
    check_apply(m, seen.inverse, random);
  };

  const Offsets mixed = mixed_offsets(random);
  std::vector<BlockFormat> formats(mixed.size() - 1);
  for (auto& format : formats) format = static_cast<BlockFormat>(random.below(3));
  check(mixed, {}, {});
  check(mixed, {.dominant = true, .repeats = true}, {.formats = formats});
  for (const int size : {1, 3, 4, 7, 9, 16, 32}) {
    CAPTURE(size);
    const Offsets uniform = uniform_offsets(150, size);
    check(uniform, {}, {});
    check(uniform, {.dominant = true}, {.format = BlockFormat::bits16});
  }
}

TEMPLATE_TEST_CASE("blocks of every size and format match exact inverses", "", float, double,
                   ComplexFloat, ComplexDouble) {
  check_against_exact_inverses<TestType>();
}

template <class Space>
void check_device_shapes() {
  if constexpr (detail::is_device<Space>) {
    SKIP("the other tests run this device's own shapes");
  } else {
    check_against_exact_inverses<double, detail::jacobi::DeviceTuning<warp>>();
    check_against_exact_inverses<double, InWavefronts>();
  }
}

TEST_CASE("the host runs the shapes of both kinds of GPU") { check_device_shapes<Exec>(); }

TEST_CASE("64-bit indices and unsigned offsets") {
  Random random(2);
  const Offsets offsets = offsets_of({3, 40, 1, 17, 8, 12});
  const auto matrix = blocked_matrix<float, std::int64_t, std::size_t>(offsets, random);
  const DeviceCsr device(matrix);
  const BlockJacobi m(Exec(), device.view, to_device(offsets));
  const Contents<float> seen(m);
  check_inverses(seen, matrix);
  const auto wide = m.to_csr<std::int64_t>(Exec());
  CHECK(std::ranges::equal(to_host(wide.row_offsets), seen.inverse.offsets));
  CHECK(std::ranges::equal(to_host(wide.column_indices), seen.inverse.indices));
}

TEMPLATE_TEST_CASE("a scaled matrix neither overflows nor flushes in a narrow format", "", float,
                   double) {
  using T = TestType;
  const double extreme = std::is_same_v<T, double> ? 1e300 : 1e34;
  for (const double scale : {1e30, 1e-30, extreme, 1 / extreme}) {
    CAPTURE(scale);
    Random random(3);
    const Offsets offsets = offsets_of({1, 5, 32, 8, 47, 2});
    const auto matrix = blocked_matrix<T>(offsets, random, {.scale = scale, .dominant = true});
    const DeviceCsr<T> device(matrix);
    const BlockJacobi adaptive(Exec(), device.view, to_device(offsets), {.accuracy = 0.01});
    const Contents<T> seen(adaptive);
    CHECK(seen.formats == std::vector(6, BlockFormat::bits16));
    check_inverses(seen, matrix);
    check_inverses(Contents<T>(BlockJacobi(Exec(), device.view, to_device(offsets),
                                           {.format = BlockFormat::bits32})),
                   matrix);
  }
}

TEST_CASE("the 16-bit format rounds to nearest, and reads back all that it writes") {
  using detail::jacobi::Bits16;
  int wrong = 0;
  for (int bits = 1 << 10; bits < (1 << 15) - 1; ++bits) {
    const float value = Bits16::widen(static_cast<std::int16_t>(bits));
    const float next = Bits16::widen(static_cast<std::int16_t>(bits + 1));
    const float gap = next - value;
    const bool right = gap > 0 && gap <= value * 0x1p-10F &&
                       Bits16::widen(Bits16::narrow(-value)) == -value &&
                       Bits16::narrow(value + (0.49F * gap)) == bits &&
                       Bits16::narrow(value + (0.51F * gap)) == bits + 1;
    if (!right) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(Bits16::widen(Bits16::narrow(0x1p-28F)) == 0x1p-28F);
  CHECK(Bits16::widen(Bits16::narrow(4.0F)) == 4);
  CHECK(Bits16::widen(Bits16::narrow(0x1p-29F)) == 0);
}

}  // namespace spikelet::test::block_jacobi
