// The blocks that set-up finds, and the matrices that it takes besides square CSR.
#include "inverters.hpp"

#include <support/draws.hpp>

namespace spikelet::test::block_jacobi {

/// The rule as the manual gives it, one row after another.
inline Offsets blocks_by_the_rule(const HostCsr<float>& matrix, int max_size) {
  const auto columns_of = [&](std::int64_t row) {
    std::vector<int> columns(matrix.indices.begin() + matrix.offsets[row],
                             matrix.indices.begin() + matrix.offsets[row + 1]);
    std::erase_if(columns, [&](int column) { return column >= matrix.rows; });
    std::ranges::sort(columns);
    return columns;
  };
  Offsets offsets{0};
  for (std::int64_t start = 0, end = 0; start < matrix.rows; start = end) {
    const auto columns = columns_of(start);
    end = start + 1;
    while (end < matrix.rows && end - start < max_size && columns_of(end) == columns) ++end;
    if (end - offsets.back() > max_size) offsets.push_back(start);
  }
  if (matrix.rows > 0) offsets.push_back(matrix.rows);
  return offsets;
}

/// Runs of rows with the same few columns in any order, but for their ghost columns.
inline HostCsr<float> draw_pattern(Random& random, std::int64_t rows) {
  const std::int64_t ghosts = random.coin() ? 0 : random.between(1, 9);
  const std::int64_t longest = random.log_uniform(1, 300);
  const bool even = random.coin();
  const std::int64_t most_columns = rows < 2000 ? 20 : 2;
  HostCsr<float> matrix{.columns = rows + ghosts};
  while (matrix.rows < rows) {
    Offsets columns(random.below(most_columns + 1));
    for (auto& column : columns) column = random.below(rows);
    for (auto left = even ? longest : random.between(1, longest); left > 0 && matrix.rows < rows;
         --left) {
      shuffle(columns, random);
      if (ghosts > 0 && random.coin()) matrix.add(rows + random.below(ghosts), 1);
      for (const std::int64_t column : columns) matrix.add(column, 1);
      matrix.end_row();
    }
  }
  return matrix;
}

inline auto find_blocks(Random& random, const HostCsr<float>& host, int max_size) {
  using namespace detail::jacobi;
  const DeviceCsr<float> matrix(host);
  const auto pattern = detail::ref_of(matrix.view.pattern());
  return random.coin()
             ? partition_rows<TuningFor<Exec>>(Exec(), pattern, host.rows, {}, 0, max_size)
             : partition_rows<DeviceTuning<warp>>(Exec(), pattern, host.rows, {}, 0, max_size);
}

TEST_CASE("found blocks follow the rule, and are sorted into their classes", "[draws]") {
  using detail::jacobi::SizeClasses;
  for_each_draw(300, [](Random& random) {
    const std::int64_t rows = random.log_uniform(1, long_run() ? 1000000 : 60000) - 1;
    const auto max_size = static_cast<int>(random.log_uniform(1, 64));
    CAPTURE(rows, max_size);
    const auto host = draw_pattern(random, rows);
    const auto found = find_blocks(random, host, max_size);
    const Offsets offsets = blocks_by_the_rule(host, max_size);
    REQUIRE(to_host(found.offsets) == offsets);
    if (rows == 0) return;
    CHECK(found.uniform_size == (offsets == uniform_offsets(rows, offsets[1]) ? offsets[1] : 0));

    SizeClasses classes;
    const auto order = to_host(
        detail::jacobi::sort_by_class(Exec(), found.offsets.data(), found.count(), classes));
    Offsets expected(found.count());
    std::iota(expected.begin(), expected.end(), 0);
    const auto class_of = [&](std::int64_t k) {
      return SizeClasses::of_size(static_cast<int>(offsets[k + 1] - offsets[k]));
    };
    std::ranges::stable_sort(expected, {}, class_of);
    CHECK((order.empty() ? std::ranges::is_sorted(expected) : order == expected));
    for (int c = 0; c <= SizeClasses::count; ++c) {
      CHECK(classes.starts[c] ==
            std::ranges::lower_bound(expected, c, {}, class_of) - expected.begin());
    }
  });
}

TEST_CASE("set-up names any one bad offset or column, and reads nothing past it", "[draws]") {
  for_each_draw(200, [](Random& random) {
    auto host = draw_pattern(random, random.log_uniform(1, 1500));
    const auto entries = static_cast<int>(host.indices.size());
    const bool in_offsets = entries == 0 || random.coin();
    const std::int64_t place = random.below(in_offsets ? host.rows + 1 : entries);
    const int past = in_offsets ? entries + 1 : static_cast<int>(host.columns);
    (in_offsets ? host.offsets : host.indices)[place] = random.one_of({-1, past, 1 << 30});
    CHECK_THROWS_WITH(find_blocks(random, host, 32),
                      ContainsSubstring((in_offsets ? "row_offsets[" : "column_indices[") +
                                        std::to_string(place) + "]"));
  });
}

/// A block CSR matrix with unsorted rows, repeated blocks and ghosts, and the same as CSR.
template <class T>
struct BothForms {
  HostCsr<T> blocks, points;
  std::vector<T> values;
  int size;

  BothForms(Random& random, std::int64_t rows, int block_size) : size(block_size) {
    blocks.columns = rows + random.below(3);
    points.columns = blocks.columns * size;
    for (std::int64_t row = 0; row < rows; ++row) {
      Offsets columns{row};
      for (auto more = random.below(4); more > 0; --more) {
        columns.push_back(
            std::clamp<std::int64_t>(row + random.between(-2, 2), 0, blocks.columns - 1));
      }
      shuffle(columns, random);
      const std::size_t first = values.size();
      for (const std::int64_t column : columns) {
        blocks.add(column, T{});
        for (int item = 0; item < size * size; ++item) {
          const bool on_diagonal = column == row && item / size == item % size;
          values.push_back(random.uniform<T>() + RealOf<T>(on_diagonal ? 12 * size : 0));
        }
      }
      blocks.end_row();
      for (int i = 0; i < size; ++i) {
        for (std::size_t k = 0; k < columns.size(); ++k) {
          for (int j = 0; j < size; ++j) {
            points.add((columns[k] * size) + j, values[first + (((k * size) + i) * size) + j]);
          }
        }
        points.end_row();
      }
    }
  }

  BsrView<T, int, int, Memory> bsr() const {
    return {blocks.columns, to_device(blocks.offsets), to_device(blocks.indices), to_device(values),
            size};
  }
};

template <class T, class Tuning = detail::DefaultTuning>
void check_drawn_bsr(Random& random) {
  using Preconditioner = BlockJacobi<T, Exec, Tuning>;
  const auto size = static_cast<int>(random.log_uniform(1, 64));
  BothForms<T> matrix(random, random.below(2 + (100 / size)), size);
  const std::int64_t rows = matrix.points.rows;
  const int asked = random.one_of({0, 0, 1, size * static_cast<int>(random.between(1, 64 / size))});
  const bool given = random.below(3) == 0;
  CAPTURE(size, rows, asked, given, sizeof(T));
  Offsets offsets = given ? Offsets{0} : uniform_offsets(rows, asked == 0 ? size : asked);
  while (offsets.back() < rows) {
    offsets.push_back(std::min(offsets.back() + random.log_uniform(1, 64), rows));
  }
  Preconditioner m = given ? Preconditioner(Exec(), matrix.bsr(), to_device(offsets))
                           : Preconditioner(Exec(), matrix.bsr(), {.block_size = asked});
  if (random.coin()) {
    for (T& value : matrix.values) value *= RealOf<T>(-2);
    for (T& value : matrix.points.values) value *= RealOf<T>(-2);
    random.coin() ? m.update(Exec(), matrix.bsr()) : m.rebuild(Exec(), matrix.bsr());
  }
  const Contents<T> seen(m);
  REQUIRE(seen.offsets == offsets);
  check_inverses(seen, matrix.points);
}

TEST_CASE("drawn block CSR matrices", "[draws]") {
  for_each_draw(150, [](Random& random) {
    if (random.coin()) return check_drawn_bsr<double, detail::jacobi::DeviceTuning<warp>>(random);
    with_drawn_scalar(random, [&](auto zero) { check_drawn_bsr<decltype(zero)>(random); });
  });
}

TEST_CASE("block sizes that do not suit a block CSR matrix are refused by name") {
  Random random(18);
  const BothForms<double> six(random, 2, 6), large(random, 1, 66);
  CHECK_THROWS_WITH(BlockJacobi(Exec(), six.bsr(), {.block_size = 4}),
                    ContainsSubstring("block_size is 4, but must divide"));
  CHECK_THROWS_WITH(BlockJacobi(Exec(), large.bsr()),
                    ContainsSubstring("the matrix's block size is 66"));
  CHECK(BlockJacobi(Exec(), large.bsr(), {.block_size = 33}).block_count() == 2);
  BlockJacobi m(Exec(), six.bsr());
  CHECK_THROWS_WITH(m.update(Exec(), DeviceCsr<double>(six.points).view),
                    ContainsSubstring("has 1 rows in a block, but needs 6"));
}

}  // namespace spikelet::test::block_jacobi
