#include <spikelet/core/failures.hpp>
#include <spikelet/version.hpp>

#include "arrays.hpp"

#include <array>
#include <atomic>
#include <thread>

namespace spikelet::test::c {
namespace {

static_assert(SPIKELET_STATUS_SINGULAR == static_cast<int>(Status::singular));
static_assert(SPIKELET_STATUS_INVALID_ARGUMENT == static_cast<int>(Status::invalid_argument));

constexpr spikelet_error invalid = SPIKELET_INVALID_ARGUMENT;

/// Two systems of three rows, along axis 1.
struct Lines {
  Started started;
  Random random{1};
  Array ones{random, SPIKELET_DOUBLE, {2, 3}, Numbers(6, 1), false};
  Array diag{random, SPIKELET_DOUBLE, {2, 3}, Numbers(6, 4), false};
  Array result{random, SPIKELET_DOUBLE, {2, 3}, Numbers(6, 7), false};
  spikelet_array x = result;
  spikelet_array b = ones;
  spikelet_array host_status = spikelet_none();
  spikelet_op op = SPIKELET_PLAIN;
  spikelet_tridiagonal_options options = SPIKELET_TRIDIAGONAL_DEFAULTS;

  Lines() { options.axis = 1; }

  spikelet_error solve() const {
    return spikelet_solve_tridiagonal(nullptr, ones, diag, ones, b, x, host_status, &options, op,
                                      nullptr);
  }
};

TEST_CASE("a wrong argument gets a code and its cause, and nothing is written") {
  const auto refused = [](spikelet_error code, const char* words, void (*spoil)(Lines&)) {
    Lines lines;
    spoil(lines);
    fails(lines.solve(), code, std::string("spikelet_solve_tridiagonal: ") + words);
    check_close(lines.result.download(), Numbers(6, 7), 0);
  };
  refused(SPIKELET_NULL_POINTER, "b is null", [](Lines& l) { l.b.data = nullptr; });
  refused(invalid, "b has no type, but needs double", [](Lines& l) { l.b = spikelet_none(); });
  refused(invalid, "b has float, but needs double", [](Lines& l) { l.b.type = SPIKELET_FLOAT; });
  refused(invalid, "x has the unknown type 99", [](Lines& l) { l.x.type = 99; });
  refused(invalid, "the rank of x is 9", [](Lines& l) { l.x.rank = 9; });
  refused(invalid, "b has 1 axes, but needs 2", [](Lines& l) { l.b.rank = 1; });
  refused(invalid, "x has the negative extent -2", [](Lines& l) { l.x.extent[0] = -2; });
  refused(invalid, "b has the negative stride -1", [](Lines& l) { l.b.stride[1] = -1; });
  refused(invalid, "b spans over 2^48", [](Lines& l) { l.b.stride[0] = INT64_MAX; });
  refused(invalid, "x spans over 2^48", [](Lines& l) { l.x.extent[0] = INT64_MAX; });
  refused(invalid, "x is written, but its strides", [](Lines& l) { l.x.stride[0] = 0; });
  refused(invalid, "x is written, but its strides",
          [](Lines& l) { l.x.stride[0] = l.x.stride[1] = 1; });
  refused(invalid, "the items of b must lie at multiples of 8",
          [](Lines& l) { l.b.data = static_cast<const char*>(l.b.data) + 4; });
  refused(invalid, "b has 2 entries along axis 1, but needs 3",
          [](Lines& l) { l.b.extent[1] = 2; });
  refused(invalid, "op is 3", [](Lines& l) { l.op = 3; });
  refused(invalid, "pivoting is 256", [](Lines& l) { l.options.pivoting = 256; });
  refused(invalid, "axis is 4294967297", [](Lines& l) { l.options.axis = 0x100000001; });
  refused(invalid, "options->size is 0", [](Lines& l) { l.options = {}; });
  refused(invalid, "options->size is 88", [](Lines& l) { l.options.size += 8; });
  refused(invalid, "host_status has 1 items, but needs 2", [](Lines& l) {
    static spikelet_status one;
    l.host_status = spikelet_vector(SPIKELET_INT32, &one, 1);
  });
  if (on_gpu) {
    refused(SPIKELET_UNREACHABLE, "host_status is in a device's memory",
            [](Lines& l) { l.host_status = spikelet_vector(SPIKELET_INT32, l.b.data, 2); });
  }
}

TEST_CASE("host memory is solved in, or refused where the device cannot reach it") {
  Lines lines;
  const double b[] = {5, 6, 5, 5, 6, 5};
  const std::int64_t extents[] = {2, 3};
  lines.b = spikelet_row_major(SPIKELET_DOUBLE, b, 2, extents);
  if (const spikelet_error error = lines.solve(); on_gpu && error != SPIKELET_SUCCESS) {
    fails(error, SPIKELET_UNREACHABLE, "b is in memory that the device cannot reach");
  } else {
    check_close(lines.result.download(), Numbers(6, 1), 8 * epsilon_of(SPIKELET_DOUBLE));
  }
}

TEMPLATE_TEST_CASE("managed and pinned memory serve the device and the host", "",
                   Kokkos::SharedSpace, Kokkos::SharedHostPinnedSpace) {
  Lines lines;
  const Kokkos::View<double[2][3], Kokkos::LayoutRight, TestType> b("b");
  const Kokkos::View<spikelet_status[2], TestType> statuses("statuses");
  Kokkos::deep_copy(b, 7);
  Kokkos::deep_copy(statuses, SPIKELET_STATUS_SINGULAR);
  const std::int64_t extents[] = {2, 3};
  lines.b = spikelet_row_major(SPIKELET_DOUBLE, b.data(), 2, extents);
  lines.host_status = spikelet_vector(SPIKELET_INT32, statuses.data(), 2);
  succeeds(lines.solve());
  check_close(lines.result.download(), {1.5, 1, 1.5, 1.5, 1, 1.5}, 8 * epsilon_of(SPIKELET_DOUBLE));
  CHECK((statuses(0) == SPIKELET_STATUS_OK && statuses(1) == SPIKELET_STATUS_OK));
}

TEST_CASE("a new thread's first call knows the device's memory") {
  const Lines lines;
  spikelet_tridiagonal_solver solver = nullptr;
  succeeds(spikelet_tridiagonal_create(nullptr, SPIKELET_DOUBLE, lines.x, &lines.options, &solver));
  spikelet_error error = invalid;
  std::thread([&] {
    error = spikelet_tridiagonal_solve(solver, lines.ones, lines.diag, lines.ones, lines.b, lines.x,
                                       lines.op, nullptr);
  }).join();
  CHECK(error == SPIKELET_SUCCESS);
  succeeds(spikelet_check(solver));
}

TEST_CASE("a program with a shorter struct of options gets the defaults for the rest") {
  Lines lines;
  lines.options.size = offsetof(spikelet_tridiagonal_options, check_residual);
  lines.options.pinned_row = 1000;
  succeeds(lines.solve());
}

TEST_CASE("one failed system is named, and the other is solved") {
  Lines lines;
  lines.diag.upload({4, 4, 4, 1, 2, 1});
  spikelet_status statuses[] = {-1, -1};
  lines.host_status = spikelet_vector(SPIKELET_INT32, statuses, 2);
  fails(lines.solve(), SPIKELET_NUMERICAL_FAILURE,
        "system 1 is singular (1 of 2 failed), at x(1, :)");
  CHECK_THAT(spikelet_error_message_from_one(),
             ContainsSubstring("system 2 is singular (1 of 2 failed), at x(2, :)"));
  CHECK(statuses[0] == SPIKELET_STATUS_OK);
  CHECK(statuses[1] == SPIKELET_STATUS_SINGULAR);
  CHECK(std::abs(lines.result.download()[1] - (1.0L / 7)) < epsilon_of(SPIKELET_DOUBLE));

  std::string in_other_thread = "unset";
  std::thread([&] { in_other_thread = spikelet_error_message(); }).join();
  CHECK(in_other_thread.empty());

  lines.options.accumulate_status = 1;
  spikelet_tridiagonal_solver solver = nullptr;
  succeeds(spikelet_tridiagonal_create(nullptr, SPIKELET_DOUBLE, lines.x, &lines.options, &solver));
  succeeds(spikelet_tridiagonal_solve(solver, lines.b, lines.diag, lines.b, lines.b, lines.x,
                                      SPIKELET_PLAIN, nullptr));
  spikelet_array own = spikelet_none();
  succeeds(spikelet_device_status(solver, &own));
  statuses[1] = -1;
  succeeds(spikelet_copy_to_host(nullptr, statuses, own.data, own.extent[0] * 4));
  CHECK(statuses[1] == SPIKELET_STATUS_SINGULAR);
  succeeds(spikelet_tridiagonal_reset_status(solver));
  succeeds(spikelet_check(solver));
}

TEST_CASE("null, stale and mistaken handles get a code") {
  const Lines lines;
  spikelet_queue queue = nullptr;
  succeeds(spikelet_queue_create(nullptr, &queue));
  spikelet_banded_solver solver = nullptr;
  succeeds(spikelet_banded_create(queue, 0, 0, lines.x, nullptr, &solver));
  fails(spikelet_check(nullptr), SPIKELET_NULL_POINTER, "solver is null");
  fails(spikelet_check(queue), invalid, "solver is not the handle of a solver");
  fails(spikelet_tridiagonal_reset_status(solver), invalid, "not the handle of a tridiagonal");
  fails(spikelet_block_tridiagonal_solve(solver, lines.b, lines.b, lines.b, lines.b, lines.x, 0),
        invalid, "it was made for a band, but is given blocks");
  fails(spikelet_bytes(solver, nullptr), SPIKELET_NULL_POINTER, "bytes is null");
  fails(spikelet_banded_create(queue, 0, 0, lines.x, nullptr, nullptr), SPIKELET_NULL_POINTER,
        "solver is null");
  fails(spikelet_lu_create(nullptr, 1, lines.b, nullptr, nullptr), SPIKELET_NULL_POINTER, "null");
  succeeds(spikelet_destroy(queue));
  fails(spikelet_wait(queue), invalid, "queue has been destroyed");
  succeeds(spikelet_check(solver));
  succeeds(spikelet_destroy(solver));
  fails(spikelet_destroy(solver), invalid, "has been destroyed");
  succeeds(spikelet_destroy(nullptr));
  fails(spikelet_banded_create(nullptr, 9, 0, lines.x, nullptr, &solver), invalid,
        "bandwidth is 9");
  CHECK(solver == nullptr);
  int no_stream = 0;
  if (!on_gpu) fails(spikelet_queue_create(&no_stream, &queue), SPIKELET_UNSUPPORTED, "no GPU");
}

/// Null where the back end has no streams.
template <class Space>
void* stream_of(const Space& instance) {
  if constexpr (requires { instance.cuda_stream(); }) return instance.cuda_stream();
  if constexpr (requires { instance.hip_stream(); }) return instance.hip_stream();
  return nullptr;
}

TEST_CASE("an object works in the order of the caller's stream") {
  constexpr std::int64_t rows = on_gpu ? 1 << 24 : 64;
  const Started started;
  const Exec exec = on_gpu ? Kokkos::Experimental::partition_space(Exec(), 1, 1)[0] : Exec();
  const DeviceVector<double> beside("beside", rows), diag("diag", rows), x("x", rows);
  const auto array = [](const DeviceVector<double>& vector) {
    return spikelet_vector(SPIKELET_DOUBLE, vector.data(), rows);
  };
  spikelet_queue queue = nullptr;
  spikelet_tridiagonal_solver solver = nullptr;
  succeeds(spikelet_queue_create(stream_of(exec), &queue));
  succeeds(spikelet_tridiagonal_create(queue, SPIKELET_DOUBLE, array(x), nullptr, &solver));
  Kokkos::deep_copy(exec, diag, 4);
  Kokkos::deep_copy(exec, x, 1);
  succeeds(spikelet_tridiagonal_solve(solver, array(beside), array(diag), array(beside), array(x),
                                      array(x), SPIKELET_PLAIN, nullptr));
  Kokkos::deep_copy(exec, diag, x);
  exec.fence();
  CHECK(std::ranges::count(to_host(diag), 0.25) == rows);
}

TEST_CASE("sizes that no machine has get a code") {
  const Started started;
  double other = 0;
  void* memory = &other;
  fails(spikelet_allocate(-1, &memory), invalid, "bytes is -1");
  CHECK(memory == nullptr);
  CHECK(spikelet_allocate(std::int64_t{1} << 55, &memory) == SPIKELET_OUT_OF_MEMORY);
  fails(spikelet_free(&other), invalid, "not from spikelet_allocate");
  fails(spikelet_copy_to_host(nullptr, nullptr, &other, 8), SPIKELET_NULL_POINTER, "host_to");
  const std::int64_t extents[] = {std::int64_t{1} << 46, 1, 1};
  spikelet_eigen_solver solver = nullptr;
  CHECK(spikelet_eigen_create(nullptr, spikelet_column_major(SPIKELET_DOUBLE, nullptr, 3, extents),
                              spikelet_none(), 0, nullptr, &solver) == SPIKELET_OUT_OF_MEMORY);
}

TEST_CASE("a bad pattern is named, from 0 or from 1") {
  const Started started;
  Random random(1);
  spikelet_pattern_options options = SPIKELET_PATTERN_DEFAULTS;
  options.index_base = 1;
  spikelet_pattern pattern = nullptr;
  const auto create = [&](const Numbers& offsets, const Numbers& indices) {
    const Array first(random, SPIKELET_INT64, {std::ssize(offsets)}, offsets);
    const Array second(random, SPIKELET_INT64, {std::ssize(indices)}, indices);
    return spikelet_pattern_create(nullptr, 2, first, second, &options, &pattern);
  };
  fails(create({1, 2, 3}, {1, 0}), invalid, "column_indices[1], in row 1, is -1");
  CHECK_THAT(spikelet_error_message_from_one(),
             ContainsSubstring("column_indices[2], in row 2, is 0, but must be from 1 to 2"));
  CHECK(create({0, 1, 2}, {1, 2}) == invalid);
  CHECK_THAT(spikelet_error_message_from_one(),
             ContainsSubstring("row_offsets[1] is 0, but offsets must start at 1, never fall, and "
                               "end one past the entry count, 2"));
  fails(create({1, 2, 3}, {1, 0x100000001L}), invalid, "column_indices[1]");

  const Array values(random, SPIKELET_DOUBLE, {2}, {1, 1}, false);
  spikelet_lu lu = nullptr;
  succeeds(create({1, 1, 3}, {1, 1}));
  CHECK(spikelet_lu_create(&pattern, 1, values, nullptr, &lu) == invalid);
  CHECK_THAT(spikelet_error_message_from_one(),
             ContainsSubstring("row 2 of system 1 holds column 1 twice"));

  succeeds(create({1, 2, 3}, {1, 1}));
  fails(spikelet_lu_create(&pattern, 1, values, nullptr, &lu), invalid, "structurally singular");
  spikelet_block_jacobi jacobi = nullptr;
  CHECK(spikelet_block_jacobi_create(pattern, values, spikelet_none(), nullptr, &jacobi) ==
        SPIKELET_NUMERICAL_FAILURE);
  CHECK_THAT(spikelet_error_message_from_one(),
             ContainsSubstring("block 1, rows 1 to 2, is singular (1 of 1 failed)"));
  fails(spikelet_spmv(pattern, {1, 1}, values, values, spikelet_real(0), values, SPIKELET_PLAIN),
        invalid, "alpha is complex, but the arrays are real");
}

TEST_CASE("it never ends a Kokkos that the program started") {
  fails(spikelet_wait(nullptr), SPIKELET_NOT_STARTED, "spikelet_initialize must be called first");
  spikelet_queue queue = nullptr;
  {
    const Started outer;
    succeeds(spikelet_queue_create(nullptr, &queue));
    {
      const Started inner;
    }
    succeeds(spikelet_wait(queue));
  }
  CHECK(Kokkos::is_initialized());
  CHECK(spikelet_finalize() == SPIKELET_NOT_STARTED);
  const Started again;
  fails(spikelet_wait(queue), invalid, "has been destroyed");
  CHECK(spikelet_version() == SPIKELET_VERSION);
  CHECK((spikelet_uses_device() != 0) == on_gpu);
}

TEST_CASE("threads may solve side by side") {
  const std::array<Lines, 3> problems;
  std::atomic<int> solved = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(problems.size());
    for (const Lines& lines : problems) {
      threads.emplace_back([&] {
        for (int i = 0; i < 20; ++i) solved += lines.solve() == SPIKELET_SUCCESS;
      });
    }
  }
  CHECK(solved == 60);
  const long double edge = 3.0L / 14, middle = 1.0L / 7;
  for (const Lines& lines : problems) {
    check_close(lines.result.download(), {edge, middle, edge, edge, middle, edge},
                epsilon_of(SPIKELET_DOUBLE));
  }
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST_CASE("a call inside an OpenMP region is refused, where Kokkos would abort") {
  if (!std::is_same_v<Exec, Kokkos::OpenMP>) SKIP("the back end is not OpenMP");
  const Lines lines;
  int refused = 0;
#pragma omp parallel num_threads(2) reduction(+ : refused)
  refused += lines.solve() == SPIKELET_UNSUPPORTED;
  CHECK(refused == 2);
}
#endif

TEST_CASE("calls on an object only queue work") {
  const Lines lines;
  spikelet_tridiagonal_solver solver = nullptr;
  succeeds(spikelet_tridiagonal_create(nullptr, SPIKELET_DOUBLE, lines.x, &lines.options, &solver));
  check_only_queues_work("spikelet::tridiagonal", [&] {
    succeeds(spikelet_tridiagonal_solve(solver, lines.b, lines.diag, lines.b, lines.b, lines.x,
                                        SPIKELET_PLAIN, nullptr));
  });
}

}  // namespace
}  // namespace spikelet::test::c
