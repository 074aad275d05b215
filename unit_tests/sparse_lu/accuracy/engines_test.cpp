// Both engines on regular systems.
#include "../cases.hpp"

#include <harness/files.hpp>
#include <sparse_lu/peers/klu.hpp>
#include <sparse_lu/public_batch.hpp>

namespace spikelet::test::lu {

// The counts make a CPU copy the values of 2 to 8 packs at once, with a last run that is short.
TEMPLATE_TEST_CASE("The layout of a large batch changes no bit", "", double, float, ComplexDouble) {
  Random random(5);
  const auto matrix = random_matrix<TestType>(13, random, {true, false, true});
  for (const int per_thread : {3, 17, 70}) {
    const auto systems = neighbours_of(matrix, (per_thread * host_threads()) + 3, random, 2);
    for (const Op op : {Op::plain, Op::transposed}) {
      CAPTURE(per_thread, op);
      const Solved<TestType> interleaved = solve(systems, {.op = op, .interleaved = true});
      for (int i = 0; i < systems.count(); ++i) check_solved(systems, interleaved, i, op);
      CHECK(interleaved.x == solve(systems, {.op = op}).x);
    }
  }
}

TEST_CASE("The factors are right without refinement") {
  const LuEngine engine = each_engine();
  Random random(2);
  for (int trial = 0; trial < 24; ++trial) {
    const auto matrix = trial % 4 == 3
                            ? nine_point_grid<double>(trial + 1, 40 - trial, random)
                            : random_matrix<double>(5 + (trial * 9), random,
                                                    {trial % 4 == 1, trial % 4 == 2, true});
    for (const Op op : {Op::plain, Op::transposed}) {
      CAPTURE(engine, trial, op);
      check_all_solved(neighbours_of(matrix, 2, random),
                       {{.engine = engine, .max_refinement_steps = 0}, op});
    }
  }
}

TEST_CASE("Whatever KLU solves is solved, and to the same answer") {
  const LuEngine engine = each_engine();
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const int size = 2 + static_cast<int>(random.below(90));
    HostCsr<double> matrix = random_matrix<double>(size, random, {seed % 2 == 0, seed % 3 == 0});
    Systems<double> systems;
    for (int system = 0; system < 4; ++system) {
      matrix.values = random.vector(std::ssize(matrix.values));
      if (seed % 5 < 2) scale_rows(matrix, random, 20);
      systems.add(matrix);
    }
    // With b = A y, the solution is about as large as y however the rows are scaled.
    const std::vector<double> y = random.vector(size);
    for (int i = 0; i < 4 * size; ++i) {
      const double* values = systems.values.data() + systems.first_entries[i / size];
      double& sum = systems.b.emplace_back();
      for (int entry = matrix.offsets[i % size]; entry < matrix.offsets[(i % size) + 1]; ++entry) {
        sum += values[entry] * y[matrix.indices[entry]];
      }
    }
    const Solved<double> solved = solve(systems, {.options = {.engine = engine}, .rescue = true});
    for (int system = 0; system < 4; ++system) {
      CAPTURE(engine, seed);
      check_solved(systems, solved, system);

      // KLU gets rows of equal size. Its estimate is for the transpose in the 1-norm.
      std::vector<double> values(matrix.values.size());
      std::vector<double> x(size);
      for (int row = 0; row < size; ++row) {
        const double* own = systems.values.data() + systems.first_entries[system];
        double norm = 0;
        for (int i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i)
          norm += std::abs(own[i]);
        for (int i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i)
          values[i] = own[i] / norm;
        x[row] = systems.b[(system * size) + row] / norm;
      }
      Klu klu(matrix, values.data());
      REQUIRE(klu.is_regular());
      klu.solve(x.data());
      klu_condest(matrix.offsets.data(), values.data(), klu.symbolic, klu.numeric, &klu.common);
      klu_rgrowth(matrix.offsets.data(), matrix.indices.data(), values.data(), klu.symbolic,
                  klu.numeric, &klu.common);
      double distance = 0;
      for (int i = 0; i < size; ++i) {
        distance = std::max(distance, std::abs(x[i] - solved.x[(system * size) + i]));
      }
      CHECK(distance <=
            klu.common.condest * (64 + (size / klu.common.rgrowth)) * detail::epsilon<double>);
    }
  }
}

TEST_CASE("Each system is equilibrated by itself") {
  Random random(3);
  const auto matrix = random_matrix<double>(60, random, {.dominant = true});
  std::vector<HostCsr<double>> matrices(9, matrix);
  for (std::size_t system = 1; system < matrices.size(); ++system) {
    scale_rows(matrices[system], random, 400);
    const std::vector<double> exponents = random.vector(matrix.rows);
    for (std::size_t i = 0; i < matrix.values.size(); ++i) {
      matrices[system].values[i] *= std::pow(10, 10 * exponents[matrix.indices[i]]);
    }
  }
  Systems<double> systems = batch_of(matrices);
  for (int i = 0; i < systems.rows(); ++i) {
    systems.b[i] = matrices[i / 60].values[matrix.offsets[i % 60]];
  }
  const Solved<double> solved = solve(systems, {{.engine = each_engine()}});
  for (int system = 0; system < systems.count(); ++system) check_solved(systems, solved, system);
  CHECK(solved.replaced == std::vector<int>(9, 0));
}

TEST_CASE("Systems may differ in size and pattern") {
  Random random(4);
  Systems<double> systems = different_grids<double>(4, 30, 900);
  for (const int size : {0, 1, 90, 0, 33}) {
    systems.add(random_matrix<double>(size, random, {size == 33, size == 90, true}));
  }
  systems.draw_right_hand_sides(random, 2);
  check_all_solved(systems);
  check_all_solved(systems, {.op = Op::transposed});
}

TEST_CASE("A batch of one may have 100,000 rows") {
  Random random(5);
  check_all_solved(batch_of<double>({nine_point_grid<double>(5000, 20, random)}));
}

TEST_CASE("The rounding of a long row's sum does not pass for an error") {
  check_all_solved(one_long_row(), {{.engine = each_engine()}});
}

TEST_CASE("Every ordering gives a solution, and the fill that it should") {
  const auto systems = equal_grids<double>(30, 1);
  const auto bytes = [&](const SparseLuOptions& options) {
    check_all_solved(systems, {options});
    return DeviceSystems<double>(systems).analyse(options).factor_bytes();
  };
  Random random(6);
  const std::int64_t unordered = bytes({.permutation = shuffled(900, random)});
  CHECK(bytes({}) < unordered / 2);
  try {
    CHECK(DeviceSystems<double>(systems).analyse({.ordering = LuOrdering::metis}).factor_bytes() >
          0);
  } catch (const std::invalid_argument& error) {
    CHECK_THAT(error.what(), ContainsSubstring("built without METIS"));
    return;
  }
  CHECK(bytes({.ordering = LuOrdering::metis}) < unordered / 2);
}

template <class T>
void check_public_matrix(const MatrixFile& file, LuEngine engine) {
  const Systems<T> systems = batch_of<T>({file.csr<T>()});
  const Solved<T> solved = solve(systems, {.options = {.engine = engine}, .rescue = true});
  CHECK(solved.statuses[0] == Status::ok);
  CHECK(backward_error(systems, 0, solved.x) < 1e-14);
}

TEST_CASE("The public matrices are solved") {
  for (const std::string name : {"1138_bus", "adder_dcop_05", "ani4", "bcsstk03", "bcsstk09",
                                 "bcsstk13", "hangGlider_2", "jagmesh7", "mhd1280b", "orsirr_1",
                                 "rajat19", "rdb1250l", "west0067", "west0479", "young1c"}) {
    const MatrixFile file(data_path("sparse/" + name + ".mtx"));
    for (const LuEngine engine : {LuEngine::one_pattern, LuEngine::supernodal}) {
      CAPTURE(name, engine);
      (file.is_complex() ? check_public_matrix<ComplexDouble>
                         : check_public_matrix<double>)(file, engine);
    }
  }
}

TEST_CASE("The public batches are solved") {
  for (const auto& folder : std::filesystem::directory_iterator(data_path("batches"))) {
    const Systems<double> systems = read_batch(folder);
    for (const LuEngine engine : {LuEngine::one_pattern, LuEngine::supernodal}) {
      CAPTURE(folder.path(), engine);
      check_all_solved(systems, {{.engine = engine}});
      check_all_solved(converted<float>(systems), {{.engine = engine}});
    }
  }
}

}  // namespace spikelet::test::lu
