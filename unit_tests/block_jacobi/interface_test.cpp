#include "cases.hpp"

#include <thread>

namespace spikelet::test::block_jacobi {

using enum BlockFormat;
constexpr double not_a_number = detail::not_a_number<double>;
constexpr double infinity = detail::infinity<double>;

std::vector<double> apply_to_ones(const BlockJacobi<double>& m) {
  const auto x = to_device(std::vector<double>(m.rows(), 1));
  m.apply(Exec(), x, x);
  return to_host(x);
}

TEST_CASE("found blocks are runs of rows with one pattern, joined while they fit") {
  Random random(4);
  const Offsets natural = offsets_of({3, 3, 5, 2, 11, 1, 1});
  HostCsr<double> matrix{.columns = natural.back()};
  for (std::size_t k = 0; k + 1 < natural.size(); ++k) {
    Offsets columns(natural[k + 1] - natural[k]);
    std::iota(columns.begin(), columns.end(), natural[k]);
    for (std::size_t row = 0; row < columns.size(); ++row) {
      shuffle(columns, random);
      for (const std::int64_t column : columns) matrix.add(column, random.uniform());
      matrix.end_row();
    }
  }
  const DeviceCsr<double> device(matrix);
  const auto blocks = [&](const BlockJacobiOptions& options) {
    return read(BlockJacobi(Exec(), device.view, options).block_offsets());
  };
  CHECK(blocks({.max_block_size = 8}) == offsets_of({6, 7, 8, 5}));
  CHECK(blocks({.max_block_size = 4}) == offsets_of({3, 3, 4, 3, 4, 4, 4, 1}));
  CHECK(blocks({}) == offsets_of({26}));
  CHECK(blocks({.block_size = 11}) == offsets_of({11, 11, 4}));

  int on_host[] = {0, -1, 6, -1, 26};
  const Kokkos::View<int*, Kokkos::LayoutStride, Kokkos::HostSpace> given(
      on_host, Kokkos::LayoutStride(3, 2));
  CHECK(read(BlockJacobi(Exec(), device.view, given).block_offsets()) == offsets_of({6, 20}));
  const auto narrow = to_device(std::vector<unsigned>{0, 6, 26});
  CHECK(read(BlockJacobi(Exec(), device.view, narrow).block_offsets()) == offsets_of({6, 20}));
}

TEST_CASE("each block takes the narrowest format that its condition number allows") {
  const DeviceCsr<double> matrix(
      pairs_matrix({1, 0, 0, 16, 1, 0, 0, 32, 1, 0, 0, 0x1p17, 1, 0, 0, 0x1p18}));
  const auto formats = [&](double accuracy) {
    return read(
        BlockJacobi(Exec(), matrix.view, {.block_size = 2, .accuracy = accuracy}).formats());
  };
  CHECK(formats(0) == std::vector{full, full, full, full});
  CHECK(formats(0x1p-6) == std::vector{bits16, bits32, bits32, full});
  CHECK(formats(1e9) == std::vector{bits16, bits16, bits32, bits32});

  const BlockJacobi m(Exec(), matrix.view, {.block_size = 2, .accuracy = 0x1p-6});
  CHECK(read(m.condition_numbers()) == std::vector<double>{16, 32, 0x1p17, 0x1p18});
  CHECK(m.inverse_bytes() == 8 + 16 + 16 + 32 + (on_gpu ? 8 : 0));  // a device aligns to 16 bytes

  const BlockJacobi fixed(Exec(), matrix.view, {.block_size = 2, .format = bits16});
  CHECK(read(fixed.status()) ==
        std::vector{Status::ok, Status::ok, Status::inaccurate, Status::inaccurate});
}

TEST_CASE("memory is the stored inverses and a few words a block") {
  Random random(5);
  const Offsets offsets = mixed_offsets(random);
  const DeviceCsr<double> matrix(blocked_matrix<double>(offsets, random, {.dominant = true}));
  const auto given = to_device(offsets);
  std::size_t entries = 0;
  for (std::size_t k = 1; k < offsets.size(); ++k)
    entries += (offsets[k] - offsets[k - 1]) * (offsets[k] - offsets[k - 1]);
  for (const double accuracy : {0.0, 0.1}) {
    std::size_t bytes = 0;
    const Activity seen = watch(
        [&] { bytes = BlockJacobi(Exec(), matrix.view, given, {.accuracy = accuracy}).bytes(); });
    CHECK(bytes <= (entries * (accuracy > 0 ? 2 : 8)) + (64 * offsets.size()));
    CHECK(seen.allocated_bytes <= bytes + 65536);  // Kokkos' headers, and its reduction buffers
  }
}

TEST_CASE("an update keeps the formats, and reports the blocks that have outgrown theirs") {
  const DeviceCsr<double> before(pairs_matrix({2, 0, 0, 2, 2, 0, 0, 2}));
  const DeviceCsr<double> after(pairs_matrix({0, 0x1p100, 0x1p101, 0, 1, 0, 0, 1024}));
  BlockJacobi m(Exec(), before.view, {.block_size = 2, .accuracy = 0.1});
  m.update(Exec(), after.view);
  CHECK(read(m.formats()) == std::vector{bits16, bits16});
  CHECK(apply_to_ones(m) == std::vector<double>{0x1p-101, 0x1p-100, 1, 0x1p-10});
  CHECK_THROWS_WITH(m.throw_on_failure(Exec()),
                    ContainsSubstring("block 1, rows 2 to 3, is inaccurate (1 of 2"));
  m.update(Exec(), before.view);
  CHECK_NOTHROW(m.throw_on_failure(Exec()));
}

TEST_CASE("a rebuild takes a new pattern, and keeps the options and any given blocks") {
  const DeviceCsr<double> before(pairs_matrix({2, 0, 0, 2, 2, 0, 0, 2}));
  const HostCsr<double> host{4, 4, {0, 1, 3, 5, 6}, {0, 1, 2, 1, 2, 3}, {2, 0, 4, 8, 0, 1}};
  const DeviceCsr<double> after(host);
  BlockJacobi found(Exec(), before.view, {.max_block_size = 2, .accuracy = 0.1});
  found.rebuild(Exec(), after.view);
  CHECK(read(found.block_offsets()) == offsets_of({1, 2, 1}));
  CHECK(read(found.formats()) == std::vector(3, bits16));
  CHECK(apply_to_ones(found) == std::vector{0.5, 0.125, 0.25, 1.0});

  BlockJacobi given(Exec(), before.view, to_device(offsets_of({2, 2})));
  given.rebuild(Exec(), after.view);
  CHECK(read(given.status()) == std::vector(2, Status::singular));
  CHECK_THROWS_WITH(given.rebuild(Exec(), DeviceCsr<double>(pairs_matrix({1, 0, 0, 1})).view),
                    ContainsSubstring("must run from 0 to 2"));
  CHECK(read(given.block_offsets()) == offsets_of({2, 2}));
}

TEST_CASE("a failed block is named, and spoils no other") {
  const DeviceCsr<double> good(pairs_matrix(Random(6).vector(28)));
  const DeviceCsr<double> bad(
      pairs_matrix({2, 0, 0, 4, 49, 3,        49,     3, 0, 0, 0, 0, 1, not_a_number,
                    0, 1, 1, 0, 0,  infinity, 1e-320, 0, 0, 1, 0, 2, 4, 0}));
  const std::vector statuses{Status::ok,         Status::singular,   Status::singular,
                             Status::not_finite, Status::not_finite, Status::not_finite,
                             Status::ok};
  for (const BlockFormat format : {bits16, bits32, full}) {
    CAPTURE(format);
    CHECK_THROWS_WITH(BlockJacobi(Exec(), bad.view, {.block_size = 2, .format = format}),
                      ContainsSubstring("block 1, rows 2 to 3, is singular (5 of 7 failed)"));

    const BlockJacobi patched(Exec(), bad.view,
                              {.block_size = 2, .format = format, .identity_on_failure = true});
    CHECK(read(patched.status()) == statuses);
    CHECK(read(patched.condition_numbers())[1] == infinity);
    CHECK(apply_to_ones(patched) ==
          std::vector<double>{0.5, 0.25, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0.25, 0.5});

    BlockJacobi updated(Exec(), good.view, {.block_size = 2, .format = format});
    updated.update(Exec(), bad.view);
    CHECK(read(updated.status()) == statuses);
    CHECK_THROWS_AS(updated.throw_on_failure(Exec()), NumericalError);
    const auto x = apply_to_ones(updated);
    for (int row = 0; row < 14; ++row) CHECK(std::isnan(x[row]) == (row >= 2 && row < 12));
  }
}

TEST_CASE("an empty row or a NaN fails its own block, at every size") {
  Random random(7);
  const Offsets offsets = mixed_offsets(random);
  const auto whole = blocked_matrix<double>(offsets, random, {.dominant = true});
  HostCsr<double> matrix{.columns = whole.columns};
  std::vector<Status> statuses;
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    const Status status =
        statuses.emplace_back(std::array{Status::ok, Status::singular, Status::not_finite}[k % 3]);
    const std::int64_t bad_row = offsets[k] + random.below(offsets[k + 1] - offsets[k]);
    const std::int64_t bad_column = offsets[k] + random.below(offsets[k + 1] - offsets[k]);
    for (std::int64_t row = offsets[k]; row < offsets[k + 1]; ++row) {
      for (int entry = whole.offsets[row]; entry < whole.offsets[row + 1]; ++entry) {
        if (row == bad_row && status == Status::singular) break;
        const bool spoil =
            row == bad_row && whole.indices[entry] == bad_column && status != Status::ok;
        matrix.add(whole.indices[entry], spoil ? not_a_number : whole.values[entry]);
      }
      matrix.end_row();
    }
  }
  const BlockJacobi m(Exec(), DeviceCsr<double>(matrix).view, to_device(offsets),
                      {.accuracy = 0.1, .identity_on_failure = true});
  CHECK(read(m.status()) == statuses);
  const auto x = apply_to_ones(m);
  for (std::size_t k = 0; k < statuses.size(); ++k) {
    const bool identity = std::all_of(&x[offsets[k]], x.data() + offsets[k + 1],
                                      [](double value) { return value == 1; });
    REQUIRE(identity == (statuses[k] != Status::ok));
  }
}

TEST_CASE("apply takes any layout, and at alpha = 0 lets no NaN through") {
  const DeviceCsr<double> matrix(pairs_matrix({0, 2, 4, 0}));
  const BlockJacobi m(Exec(), matrix.view);
  const auto b = to_device(std::vector<double>{2, 4, not_a_number, 8, 16, 0});
  const auto x = to_device(std::vector<double>{1, 2, 3, 4, 5, 6});
  const Vectors<const double, Kokkos::LayoutRight> rows(b.data(), 2, 3);
  const Vectors<double> columns(x.data(), 2, 3);
  m.apply(Exec(), 0, rows, 2, columns);
  CHECK(to_host(x) == std::vector<double>{2, 4, 6, 8, 10, 12});
  m.apply(Exec(), Kokkos::subview(rows, Kokkos::ALL, 1),
          Kokkos::subview(columns, 1, std::pair(1, 3)));
  CHECK(to_host(x) == std::vector<double>{2, 4, 6, 4, 10, 2});
}

TEST_CASE("apply refuses an overlap before it writes, and takes what is safe") {
  const BlockJacobi m(Exec(), DeviceCsr<double>(pairs_matrix({0, 2, 4, 0})).view);
  const auto storage = to_device(std::vector<double>{2, 1, 4, 3});
  const auto from = [&](int first) {
    return Kokkos::subview(storage, std::pair(first, first + 2));
  };
  const Vectors<double, Kokkos::LayoutRight> rows(storage.data(), 2, 2);
  CHECK_THROWS_WITH(m.apply(Exec(), from(0), from(1)),
                    ContainsSubstring("x shares memory with b, but is not the same view"));
  CHECK_THROWS_AS(m.apply(Exec(), rows, Vectors<double>(storage.data(), 2, 2)),
                  std::invalid_argument);
  CHECK(to_host(storage) == std::vector<double>{2, 1, 4, 3});

  m.apply(Exec(), Kokkos::subview(rows, Kokkos::ALL, 0), Kokkos::subview(rows, Kokkos::ALL, 1));
  CHECK(to_host(storage) == std::vector<double>{2, 1, 4, 1});
  m.apply(Exec(), 0, from(0), 2, from(1));  // b plays no part
  CHECK(to_host(storage) == std::vector<double>{2, 2, 8, 1});
}

TEST_CASE("each call and phase opens a region") {
  const DeviceCsr<double> matrix(pairs_matrix({0, 2, 4, 0}));
  const auto x = to_device(std::vector<double>{1, 1});
  const auto opens = [](const std::string& call, const std::vector<std::string>& phases,
                        const std::function<void()>& body) {
    const std::string outer = "spikelet::BlockJacobi::" + call;
    const std::string inner = outer + " > spikelet::block_jacobi::";
    const auto regions = watch(body).regions;
    CAPTURE(outer, regions);
    CHECK(std::ranges::count(regions, outer) == 1);
    for (const std::string& phase : phases) CHECK(std::ranges::count(regions, inner + phase) == 1);
  };
  const std::vector<std::string> set_up{"partition", "describe_blocks", "choose_formats",
                                        "generate"};
  BlockJacobi m(Exec(), matrix.view);
  opens("BlockJacobi", set_up, [&] { m = BlockJacobi(Exec(), matrix.view); });
  opens("rebuild", set_up, [&] { m.rebuild(Exec(), matrix.view); });
  opens("update", {"generate"}, [&] { m.update(Exec(), matrix.view); });
  opens("apply", {}, [&] { m.apply(Exec(), x, x); });
  opens("throw_on_failure", {}, [&] { m.throw_on_failure(Exec()); });
  opens("to_csr", {}, [&] { m.to_csr(Exec()); });
}

TEST_CASE("update and apply only queue work, and repeat to the bit on two instances at once") {
  Random random(8);
  const Offsets offsets = mixed_offsets(random);
  const DeviceCsr<double> matrix(blocked_matrix<double>(offsets, random, {.repeats = true}));
  const auto b = to_device(random.vector(offsets.back()));
  const auto work = [&](const Exec& exec, BlockJacobi<double>& m, const DeviceVector<double>& x) {
    m.update(exec, matrix.view);
    m.apply(exec, b, x);
  };
  std::vector<BlockJacobi<double>> ms;
  std::vector<DeviceVector<double>> xs;
  for (int i = 0; i < 3; ++i) {
    ms.emplace_back(Exec(), matrix.view, to_device(offsets), BlockJacobiOptions{.accuracy = 0.1});
    xs.push_back(to_device(std::vector<double>(b.size())));
  }
  const Exec exec;
  check_only_queues_work("spikelet::block_jacobi::", [&] { work(exec, ms[2], xs[2]); });

  const auto instances = exec.concurrency() > 1
                             ? Kokkos::Experimental::partition_space(exec, std::vector{1, 1})
                             : std::vector{exec, exec};
  std::thread other([&] { work(instances[0], ms[0], xs[0]); });
  work(instances[1], ms[1], xs[1]);
  other.join();
  Kokkos::fence();
  CHECK(to_host(xs[0]) == to_host(xs[2]));
  CHECK(to_host(xs[1]) == to_host(xs[2]));
}

TEST_CASE("size zero is valid") {
  const DeviceCsr<double> empty{HostCsr<double>{}};
  BlockJacobi m(Exec(), empty.view, {.accuracy = 0.1});
  m.update(Exec(), empty.view);
  CHECK(m.block_count() == 0);
  CHECK(apply_to_ones(m).empty());
  CHECK(m.to_csr(Exec()).view().rows == 0);
  CHECK(BlockJacobi(Exec(), empty.view, to_device(Offsets{})).block_count() == 0);

  const BlockJacobi two(Exec(), DeviceCsr<double>(pairs_matrix({1, 0, 0, 1})).view);
  CHECK_NOTHROW(two.apply(Exec(), Vectors<double>(nullptr, 2, 0), Vectors<double>(nullptr, 2, 0)));
}

TEST_CASE("bad arguments are refused by name") {
  Random random(9);
  auto host = blocked_matrix<double>(offsets_of({35, 35}), random, {.dominant = true});
  const DeviceCsr<double> matrix(host);
  const auto refusal = [&](const Offsets& offsets,
                           const BlockJacobiOptions& options) -> std::string {
    try {
      offsets.empty() ? BlockJacobi(Exec(), matrix.view, options)
                      : BlockJacobi(Exec(), matrix.view, to_device(offsets), options);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  };
  CHECK_THAT(refusal({}, {.max_block_size = 0}), ContainsSubstring("max_block_size is 0"));
  CHECK_THAT(refusal({}, {.block_size = 65}), ContainsSubstring("block_size is 65"));
  CHECK_THAT(refusal({}, {.accuracy = not_a_number}), ContainsSubstring("accuracy"));
  CHECK_THAT(refusal({}, {.format = full, .formats = {full}}), ContainsSubstring("not both"));
  CHECK_THAT(refusal({0, 35, 70}, {.formats = {full}}),
             ContainsSubstring("formats has 1 entries, but needs 2"));
  CHECK_THAT(refusal({0, 35, 70}, {.block_size = 2}), ContainsSubstring("not both"));
  CHECK_THAT(refusal({0, 35}, {}), ContainsSubstring("must run from 0 to 70"));
  CHECK_THAT(refusal({0, 5, 70}, {}), ContainsSubstring("block 1 has the offsets 5 and 70"));
  CHECK_THAT(refusal({0, 35, 35, 70}, {}), ContainsSubstring("block 1 has the offsets 35 and 35"));

  BlockJacobi m(Exec(), matrix.view);
  const auto right = to_device(std::vector<double>(70));
  const auto wrong = to_device(std::vector<double>(140));
  CHECK_THROWS_WITH(m.apply(Exec(), wrong, right),
                    ContainsSubstring("b has 140 rows, but needs 70"));
  CHECK_THROWS_WITH(m.apply(Exec(), right, wrong),
                    ContainsSubstring("x has 140 rows, but needs 70"));
  CHECK_THROWS_WITH(m.apply(Exec(), right, Vectors<double>(wrong.data(), 70, 2)),
                    ContainsSubstring("x has 2 columns"));
  CHECK_THROWS_WITH(m.update(Exec(), DeviceCsr<double>(pairs_matrix({1, 0, 0, 1})).view),
                    ContainsSubstring("has 2 rows, but needs 70"));

  host.indices[3] = 70;
  CHECK_THROWS_WITH(BlockJacobi(Exec(), DeviceCsr<double>(host).view),
                    ContainsSubstring("column_indices[3]"));
  host.columns = 71;
  CHECK_THROWS_WITH(m.update(Exec(), DeviceCsr<double>(host).view),
                    ContainsSubstring("has 71 columns, but needs 70"));
  host.columns = 69;
  CHECK_THROWS_WITH(BlockJacobi(Exec(), DeviceCsr<double>(host).view),
                    ContainsSubstring("has 69 columns, but needs at least 70"));
}

}  // namespace spikelet::test::block_jacobi
