// Hard matrices against LAPACK, and what the statuses say.
#include <tridiagonal/other_forms.hpp>

#include <array>
#include <fstream>
#include <functional>

namespace spikelet::test::tridiagonal {
namespace {

using Entries = std::array<double, 3>;

void add_system(Systems<double>& batch, Random& random,
                const std::function<Entries(std::int64_t)>& row) {
  for (std::int64_t i = 0; i < batch.rows; ++i) {
    const auto [lower, diag, upper] = row(i);
    batch.lower.push_back(lower);
    batch.diag.push_back(diag);
    batch.upper.push_back(upper);
    batch.b.push_back(random.uniform());
  }
  batch.matrices = ++batch.count;
}

Systems<double> hard_families(std::int64_t rows, int periodic_sets) {
  Systems<double> batch{.rows = rows, .count = 0};
  Random random(rows);
  const auto u = [&] { return random.uniform(); };
  const auto add = [&](const auto& row) { add_system(batch, random, row); };
  for (const double scale : {1.0, 1e150, 1e-150}) {
    add([&](auto) { return Entries{scale * u(), scale * u(), scale * u()}; });
    for (const Entries& row :
         {Entries{1, 1e-8, 1}, {1, 0, 1}, {1, 1, 1}, {-1, 4, 1}, {-1, 1.4, -1}, {-1, 2, -1}}) {
      add([&](auto) { return Entries{scale * row[0], scale * row[1], scale * row[2]}; });
    }
  }
  for (const double diag : {0.0, 1e-8, 64.0, 1e8})
    add([&](auto) { return Entries{u(), diag, u()}; });
  add([&](auto) { return Entries{1e-50 * u(), u(), u()}; });
  add([&](auto) { return Entries{u() < 0 ? 0 : u(), u(), u() < 0 ? 0 : u()}; });
  // Higham's lesp and dorr.
  add([&](double i) { return Entries{1 / (i + 1), -((2 * i) + 5), i + 2}; });
  add([&](double i) {
    const auto steps = static_cast<double>(rows + 1);
    const double diffusion = 0.01 * steps * steps;
    const double drift = (0.5 * steps) - (i + 1);
    const double lower = -diffusion + std::min(drift, 0.0);
    const double upper = -diffusion - std::max(drift, 0.0);
    return Entries{lower, -(lower + upper), upper};
  });
  for (int set = 0; set < periodic_sets; ++set) {
    const std::vector<double> values = random.vector(12);
    const int period = set % 2 == 0 ? 1 : 2 + (set % 3);
    add([&](std::int64_t i) {
      const double* row = &values[3 * (i % period)];
      return Entries{row[0], row[1], set % 4 < 2 ? row[2] : row[0]};
    });
  }
  return batch;
}

/// By LAPACK's estimate of the condition number.
bool is_regular(Systems<double>& factors, std::int64_t system) {
  const auto rows = static_cast<int>(factors.rows);
  double* lower = factors.lower.data() + (system * rows) + 1;
  double* diag = factors.diag.data() + (system * rows);
  double* upper = factors.upper.data() + (system * rows);
  double norm = 0;
  for (int i = 0; i < rows; ++i) {
    norm = std::max(norm, std::abs(lower[i - 1]) + std::abs(diag[i]) + std::abs(upper[i]));
  }
  std::vector<double> fill(rows);
  std::vector<int> exchanges(rows);
  double inverse_condition = 0;
  if (LAPACKE_dgttrf(rows, lower, diag, upper, fill.data(), exchanges.data()) != 0) return false;
  LAPACKE_dgtcon('I', rows, lower, diag, upper, fill.data(), exchanges.data(), norm,
                 &inverse_condition);
  return inverse_condition > detail::epsilon<double>;
}

/// The default solves each regular system, and no elimination calls a wrong answer ok. Returns
/// the number of regular systems.
int check_hard(const Systems<double>& batch) {
  const Solved<double> by_default[] = {
      solve(batch), solve(batch, {.interleaved = true}), solve<double, Unswept>(batch),
      solve<double, GpuShapes>(batch), solve_in_kernel(batch, {}, false)};
  const Solved<double> checked[] = {
      solve(batch, {{Pivoting::diagonal}}), solve(batch, {{Pivoting::none}}),
      solve(batch, {{.check_residual = true}}), solve_in_kernel(batch, {{Pivoting::none}}, false)};
  Systems<double> factors = batch;
  int regular = 0;
  for (std::int64_t system = 0; system < batch.count; ++system) {
    CAPTURE(batch.rows, system);
    for (const auto& solved : checked) {
      if (solved.statuses[system] != Status::ok) continue;
      CHECK(backward_error(batch, solved.x, system) <= bound<double>);
    }
    if (!is_regular(factors, system)) continue;
    ++regular;
    for (const auto& solved : by_default) {
      CHECK(solved.statuses[system] == Status::ok);
      CHECK(backward_error(batch, solved.x, system) <= bound<double>);
    }
    // By itself, a long system takes another kernel.
    if (batch.rows <= GpuShapes::SingleLaunch::threads * steps::partition_rows) continue;
    const Systems<double> one = alone(batch, system);
    check_solved(one, solve<double, GpuShapes>(one));
  }
  return regular;
}

Systems<double> read_collection_case(const std::filesystem::path& path) {
  std::ifstream file(path);
  Systems<double> batch{.count = 0};
  file >> batch.rows;
  Random random(1);
  double previous = 0;
  add_system(batch, random, [&](std::int64_t) {
    Entries row{previous};
    std::int64_t index = 0;
    file >> index >> row[1] >> row[2];
    previous = row[2];
    return row;
  });
  REQUIRE(file.good());
  return batch;
}

}  // namespace

TEST_CASE("tridiagonal: hard families", "[tridiagonal]") {
  for (const std::int64_t rows : {2, 3, 7, 8, 9, 10, 16, 17, 63, 64, 66, 255, 256, 258}) {
    CHECK(check_hard(hard_families(rows, 200)) > 100);
  }
  for (const std::int64_t rows : {1023, 1024, 1026, 4096, 4098, 8194}) {
    CHECK(check_hard(hard_families(rows, 12)) > 15);
  }
}

TEST_CASE("tridiagonal: an isolated exchange block at every position", "[tridiagonal]") {
  constexpr std::int64_t rows = 140;
  Systems<double> batch = dominant_systems<double>(rows, rows - 1, rows - 1);
  for (std::int64_t at = 0; at < batch.count; ++at) {
    const std::int64_t i = (at * rows) + at;
    batch.diag[i] = batch.diag[i + 1] = batch.lower[i] = batch.upper[i + 1] = 0;
    batch.upper[i] = batch.lower[i + 1] = 1;
    if (at > 0) batch.upper[i - 1] = 0;
    if (at + 2 < rows) batch.lower[i + 2] = 0;
  }
  CHECK(check_hard(batch) == batch.count);
  const auto diagonal = solve(batch, {{Pivoting::diagonal}});
  const auto none = solve(batch, {{Pivoting::none}});
  for (std::int64_t at = 0; at < batch.count; ++at) {
    const bool straddles = (at + 1) % steps::partition_rows == 0;
    CHECK(diagonal.statuses[at] == (straddles ? Status::singular : Status::ok));
    CHECK(none.statuses[at] == Status::singular);
  }
}

TEST_CASE("tridiagonal: the public collection", "[tridiagonal]") {
  int regular = 0;
  for (const auto& file : std::filesystem::directory_iterator(data_path("tridiagonal"))) {
    if (file.path().extension() != ".dat") continue;
    CAPTURE(file.path().string());
    regular += check_hard(read_collection_case(file.path()));
  }
  CHECK(regular >= 10);
}

TEST_CASE("tridiagonal: lost digits are flagged", "[tridiagonal]") {
  for (const std::int64_t rows : {64, 20000}) {
    auto systems = random_systems<double>(rows, 1, 1);
    std::fill(systems.diag.begin(), systems.diag.end(), 1e-8);
    CHECK(solve(systems, {{Pivoting::none}}).statuses[0] == Status::inaccurate);
  }
}

TEST_CASE("tridiagonal: one row that is not dominant has its system measured", "[tridiagonal]") {
  for (const std::int64_t rows : {40, 300, 1500}) {
    auto systems = dominant_systems<double>(rows, 9, 9);
    // The first pivot of a partition, which costs some 5 digits.
    const std::int64_t at = (4 * rows) + 16;
    systems.diag[at] = 1e-5;
    systems.lower[at + 1] = systems.upper[at] = 1;
    std::vector expected(9, Status::ok);
    expected[4] = Status::inaccurate;
    for (const bool interleaved : {false, true}) {
      CAPTURE(rows, interleaved);
      CHECK(
          solve<double, GpuShapes>(systems, {{Pivoting::none}, Op::plain, interleaved}).statuses ==
          expected);
    }
  }
}

TEMPLATE_TEST_CASE("tridiagonal: a bad system is flagged and spoils no other", "[tridiagonal]",
                   Native<double>, Unswept, GpuShapes) {
  constexpr std::int64_t count = 11;
  for (const std::int64_t rows : {1, 2, 9, 64, 300, 8300}) {
    for (const Pivoting pivoting : all_pivotings) {
      auto systems = dominant_systems<double>(rows, count, count);
      const auto at = [&](std::int64_t system) {
        return (system * rows) + (rows * system / count);
      };
      systems.lower[at(1)] = systems.diag[at(1)] = systems.upper[at(1)] = 0;
      systems.diag[at(3)] = detail::not_a_number<double>;
      systems.diag[at(4)] = detail::infinity<double>;
      systems.b[at(7)] = detail::infinity<double>;
      systems.b[at(10)] = detail::not_a_number<double>;
      const auto solved = solve<double, TestType>(systems, {{pivoting}, Op::plain, rows == 300});
      for (std::int64_t system = 0; system < count; ++system) {
        CAPTURE(rows, pivoting, system);
        const bool not_finite = system == 3 || system == 4 || system == 7 || system == 10;
        const Status expected = not_finite ? Status::not_finite : Status::ok;
        CHECK(solved.statuses[system] == (system == 1 ? Status::singular : expected));
        if (solved.statuses[system] != Status::ok) continue;
        CHECK(backward_error(systems, solved.x, system) <= bound<double>);
      }
    }
    auto shared = dominant_systems<double>(rows, count, 1);
    shared.b[5 * rows] = detail::not_a_number<double>;
    std::vector<Status> expected(count, Status::ok);
    expected[5] = Status::not_finite;
    CHECK(solve<double, TestType>(shared).statuses == expected);
  }
}

TEMPLATE_TEST_CASE("tridiagonal: a solution that overflows is flagged", "[tridiagonal]",
                   Native<double>, Unswept, GpuShapes) {
  // x[i] = 1 + 1e30 x[i+1], from the last row up.
  constexpr std::int64_t rows = 20;
  constexpr std::int64_t count = 3;
  const auto all = [](double value) { return std::vector<double>(rows * count, value); };
  const Systems<double> systems{rows, count, count, all(0), all(1), all(-1e30), all(1)};
  for (const bool interleaved : {false, true}) {
    for (const Status status :
         solve<double, TestType>(systems, {.interleaved = interleaved}).statuses) {
      CHECK(status != Status::ok);
    }
  }
}

TEST_CASE("tridiagonal: NaN and Inf are flagged wherever they stand", "[tridiagonal]") {
  constexpr std::int64_t rows = 27;
  for (const double bad : {detail::not_a_number<double>, detail::infinity<double>}) {
    auto systems = random_systems<double>(rows, 4 * rows, 4 * rows);
    std::vector<double>* arrays[] = {&systems.lower, &systems.diag, &systems.upper, &systems.b};
    for (std::int64_t i = 0; i < systems.count; ++i)
      (*arrays[i / rows])[(i * rows) + (i % rows)] = bad;
    for (const Pivoting pivoting : all_pivotings) {
      std::vector<Status> expected(systems.count, Status::not_finite);
      CHECK(solve(systems, {{pivoting, true}}).statuses == expected);
      auto statuses = solve(systems, {{pivoting}}).statuses;
      for (const std::int64_t corner : {std::int64_t{0}, (3 * rows) - 1}) {
        CHECK(statuses[corner] != Status::not_finite);
        expected[corner] = statuses[corner];
      }
      CHECK(statuses == expected);
      CHECK(solve(systems, {{pivoting}, Op::plain, true}).statuses == expected);
    }
  }
}

}  // namespace spikelet::test::tridiagonal
