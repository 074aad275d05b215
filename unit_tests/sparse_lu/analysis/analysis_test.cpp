// The host's analysis, against brute force.
#include "../cases.hpp"
#include "../sparse_patterns.hpp"

#include <ctime>

#include <sparse_lu/peers/klu.hpp>

#include <set>

namespace spikelet::test::lu {

TEST_CASE("The matching has the largest product") {
  constexpr int size = 7;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    HostCsr<double> matrix = random_matrix<double>(size, random, {seed % 2 == 0});
    scale_rows(matrix, random, 20);
    double sizes[size][size] = {};
    for (int row = 0; row < size; ++row) {
      for (int i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
        sizes[row][matrix.indices[i]] = std::abs(matrix.values[i]);
      }
    }
    const auto analysis = analyse_on_host(matrix);
    const auto product = [&](const std::vector<int>& columns) {
      double result = 1;
      for (int k = 0; k < size; ++k) result *= sizes[analysis.pivot_rows[k]][columns[k]];
      return result;
    };
    std::vector<int> columns = analysis.pivot_columns;
    std::ranges::sort(columns);
    double best = 0;
    do {
      best = std::max(best, product(columns));
    } while (std::ranges::next_permutation(columns).found);
    CHECK(product(analysis.pivot_columns) >= best * (1 - 1e-12));
  }
}

TEST_CASE("The tree and the column counts are those of the filled graph") {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const int size = 10 + (3 * seed);
    const auto matrix = random_matrix<double>(size, random, {false, seed % 2 == 0});
    const auto analysis = analyse_on_host(matrix, {.permutation = shuffled(size, random)});
    std::vector<std::set<int>> below(size);
    for (int i = 0; i < size; ++i) {
      for (const int column : analysis.pattern->rows[analysis.pivot_rows[i]]) {
        const auto j = static_cast<int>(std::ranges::find(analysis.pivot_columns, column) -
                                        analysis.pivot_columns.begin());
        if (i != j) below[std::min(i, j)].insert(std::max(i, j));
      }
    }
    std::vector<int> parents, counts;
    for (const std::set<int>& rows : below) {
      counts.push_back(static_cast<int>(rows.size()) + 1);
      parents.push_back(rows.empty() ? -1 : *rows.begin());
      if (!rows.empty()) below[*rows.begin()].insert(std::next(rows.begin()), rows.end());
    }
    CHECK(analysis.parents == parents);
    CHECK(analysis.counts == counts);
  }
}

TEST_CASE("An unsymmetric pattern gives short and absent U panels") {
  const auto has = [](const HostCsr<double>& matrix, const std::vector<int>& order,
                      const auto& property) {
    check_all_solved(batch_of<double>({matrix}),
                     {{.permutation = order, .max_refinement_steps = 0}});
    const auto plan =
        detail::lu::plan_supernodes(analyse_on_host(matrix, {.permutation = order}), 0);
    for (std::size_t k = 0; k < plan.sizes.size(); ++k) {
      const int rows_below = plan.lower.offsets[k + 1] - plan.lower.offsets[k];
      if (property(plan.sizes[k], plan.heights[k], rows_below)) return true;
    }
    return false;
  };
  Random random(1);
  CHECK(has(random_matrix<double>(300, random, {.dominant = true}), {},
            [](int size, int height, int) { return height > 0 && height < size; }));

  HostCsr<double> full_last_row{.columns = 40};
  for (int row = 0; row < 40; ++row) {
    for (int column = row < 39 ? row : 0; column <= row; ++column)
      full_last_row.add(column, 1 + column);
    full_last_row.end_row();
  }
  std::vector<int> in_order(40);
  std::iota(in_order.begin(), in_order.end(), 0);
  CHECK(has(full_last_row, in_order,
            [](int, int height, int rows_below) { return height == 0 && rows_below > 0; }));
}

TEST_CASE("A block triangular matrix fills in about as little as under KLU") {
  Random random(2);
  const auto matrix = random_matrix<double>(20000, random, {.reducible = true, .dominant = true});
  const auto systems = batch_of<double>({matrix});
  const Klu klu(matrix, matrix.values.data());
  CHECK(detail::lu::plan_supernodes(analyse_on_host(matrix), 0).placement.factor_entries <
        2 * (klu.numeric->lnz + klu.numeric->unz + klu.numeric->nzoff));
  check_all_solved(systems, {{.engine = each_engine()}});
}

// Scanning the long row in every search would take minutes.
TEST_CASE("An arrow with a weak diagonal is matched in linear time") {
  constexpr int size = 400000;
  Random random(9);
  const auto entry = [&] { return 0.1 + (0.9 * random.unit()); };
  HostCsr<double> arrow{.columns = size};
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < (row == 0 ? size : 1); ++column) arrow.add(column, entry());
    if (row > 0) arrow.add(row, entry() / 100);
    arrow.end_row();
  }
  const std::clock_t start = std::clock();
  const detail::lu::Analysis analysis = analyse_on_host(arrow);
  const std::clock_t middle = std::clock();
  analyse_on_host(tridiagonal_matrix<double>(size, -1, 4, -1));
  CHECK(middle - start < 30 * (std::clock() - middle));
  CHECK(analysis.factor_entries() < 6 * size);
}

TEST_CASE("Factors past 2^31 entries are refused from their column counts") {
  constexpr int size = 50000;
  SparseLuOptions options{.permutation = std::vector<int>(size)};
  std::iota(options.permutation.begin(), options.permutation.end(), 0);
  Random random(10);
  const auto arrow = [&](bool symmetric) {
    return linked_matrix<double>(size, 1, symmetric, random, [](int) { return 0; });
  };
  CHECK_THROWS_WITH(analyse_on_host(arrow(true), options),
                    ContainsSubstring("needs 2500000000 or more factor entries"));
  // Half an arrow has the same counts, but no fill.
  CHECK_NOTHROW(analyse_on_host(arrow(false), options));
}

TEST_CASE("Factors past 2^31 entries are refused at once where no entry has a mirror image") {
  constexpr int size = 100000;
  SparseLuOptions options{.permutation = std::vector<int>(size)};
  std::iota(options.permutation.begin(), options.permutation.end(), 0);
  // The first column fills the odd rows and the first row the even columns, up to `reach`.
  const auto analyse = [&](int reach) {
    HostCsr<double> matrix{.columns = size};
    for (int row = 0; row < size; ++row) {
      if (row % 2 == 1) matrix.add(0, 1);
      matrix.add(row, 4);
      for (int column = 2; row == 0 && column < reach; column += 2) matrix.add(column, 1);
      matrix.end_row();
    }
    return analyse_on_host(matrix, options);
  };
  const detail::lu::Analysis full = analyse(size);
  const std::clock_t start = std::clock();
  CHECK_THROWS_AS(detail::lu::plan_supernodes(full, 0), std::length_error);
  CHECK_THROWS_AS(detail::lu::plan_microblocks(full, 0), std::length_error);
  const std::clock_t middle = std::clock();
  const detail::lu::Analysis narrow = analyse(4);
  CHECK(middle - start < 10 * (std::clock() - middle));

  // Its column counts are past the limit too, but it fits.
  CHECK(narrow.factor_entries() > detail::lu::most_entries);
  CHECK(detail::lu::plan_microblocks(narrow, 0).placement.factor_entries < 16 * size);
  CHECK_NOTHROW(detail::lu::plan_supernodes(narrow, 0));
}

}  // namespace spikelet::test::lu
