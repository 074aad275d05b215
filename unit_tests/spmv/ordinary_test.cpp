// y = alpha op(A) x + beta y, against sums in long double.
#include <harness/files.hpp>
#include <spmv/matrices.hpp>

namespace spikelet::test::spmv_tests {
namespace {

template <class X, class Y, class Value, class Index, class Offset>
void check_every_op(const HostCsr<Value, Index, Offset>& host, Random& random) {
  const Exec exec;
  const DeviceCsr matrix(host);
  const SpmvPlan plan(exec, matrix.view, {.transpose = true, .narrow_indices = true});
  for (const Op op : {Op::plain, Op::transposed, Op::conjugate_transposed}) {
    const auto host_x = random.vector<X>(op == Op::plain ? host.columns : host.rows);
    const auto host_y = random.vector<Y>(op == Op::plain ? host.rows : host.columns);
    const Y alpha = random.uniform<Y>();
    const Y beta = random.uniform<Y>();
    const Kokkos::View<const X*, Memory> x = to_device(host_x);
    for (const bool planned : {false, true}) {
      CAPTURE(op, planned);
      const auto y = to_device(host_y);
      planned ? plan.apply(exec, alpha, matrix.view, x, beta, y, op)
              : spmv(exec, alpha, matrix.view, x, beta, y, op);
      check_scaled(host, op, alpha, host_x, beta, host_y, to_host(y));
    }
  }
}

template <class Value, class X, class Y, class Index = int, class Offset = int>
void check_types() {
  Random random(3);
  for (const char* name : {"no rows", "no columns", "band of 27", "power law", "empty runs"}) {
    CAPTURE(name);
    check_every_op<X, Y>(uniform_matrix<Value, Index, Offset>(name, random), random);
  }
}

TEST_CASE("spmv: the four scalar types", "[spmv][types]") {
  check_types<double, double, double>();
  check_types<float, float, float>();
  check_types<ComplexFloat, ComplexFloat, ComplexFloat>();
  check_types<ComplexDouble, ComplexDouble, ComplexDouble>();
}

TEST_CASE("spmv: wide and unsigned indices", "[spmv][types]") {
  check_types<float, float, float, std::int64_t, std::int64_t>();
  check_types<float, float, float, unsigned, int>();
}

TEST_CASE("spmv: mixed types keep the vectors' precision", "[spmv]") {
  check_types<float, double, double, int, std::size_t>();
  check_types<float, ComplexDouble, ComplexDouble>();
}

TEST_CASE("spmv: public matrices", "[spmv]") {
  Random random(4);
  for (const auto& entry : std::filesystem::directory_iterator(data_path("sparse"))) {
    const MatrixFile file(entry.path().string());
    CAPTURE(file.name());
    if (file.is_complex()) {
      check_every_op<ComplexDouble, ComplexDouble>(file.csr<ComplexDouble>(), random);
    } else {
      check_every_op<double, double>(file.csr<double>(), random);
    }
  }
}

/// Calls `body(multiply)` for each path; `multiply(alpha, x, beta, y)` is square.
template <class Body>
void each_path(const DeviceCsr<double>& matrix, const Body& body) {
  const Exec exec;
  const SpmvPlan plan(exec, matrix.view, {.transpose = true});
  for (const Op op : {Op::plain, Op::transposed}) {
    for (const bool planned : {false, true}) {
      CAPTURE(op, planned);
      body([&](double alpha, const auto& x, double beta, const auto& y) {
        planned ? plan.apply(exec, alpha, matrix.view, x, beta, y, op)
                : spmv(exec, alpha, matrix.view, x, beta, y, op);
      });
    }
  }
}

/// Small whole numbers, whose sums are exact in any order.
DeviceCsr<double> whole_matrix(const std::string& name, Random& random) {
  return DeviceCsr(
      make_matrix<double>(shape_named(name), random, [&] { return random.below(9) - 4; }));
}

TEST_CASE("spmv: a zero beta keeps a NaN in y out, and a zero alpha one in x", "[spmv]") {
  Random random(5);
  const double nan = detail::not_a_number<double>;
  for (const char* name : {"band of 27", "half in one row"}) {
    const auto matrix = whole_matrix(name, random);
    for (const std::int64_t vectors : {1, 3}) {
      const std::int64_t count = matrix.view.rows * vectors;
      each_path(matrix, [&](const auto& multiply) {
        const auto result = [&](double alpha, double in_x, double beta, double in_y) {
          const auto x = to_device(std::vector(count, in_x));
          const auto y = to_device(std::vector(count, in_y));
          multiply(alpha, as_vectors(x, matrix.view.rows, vectors), beta,
                   as_vectors(y, matrix.view.rows, vectors));
          return to_host(y);
        };
        CHECK(first_difference(result(2, 1, 0, nan), result(2, 1, 1, 0)) == -1);
        CHECK(first_difference(result(0, nan, 3, 5), std::vector(count, 15.0)) == -1);
        CHECK(first_difference(result(0, nan, 0, nan), std::vector(count, 0.0)) == -1);
      });
    }
  }
}

TEST_CASE("spmv: interleaved vectors and strided subviews", "[spmv]") {
  Random random(6);
  const auto matrix = whole_matrix("half in one row", random);
  const std::int64_t rows = matrix.view.rows;
  std::vector<double> start(rows * 11);
  for (double& item : start) item = static_cast<double>(random.below(9) - 4);
  each_path(matrix, [&](const auto& multiply) {
    // Vectors 0 to 4 of one array go to its vectors 5 to 9: at once, and one by one.
    const auto together = to_device(start);
    const auto singly = to_device(start);
    using Rows = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;
    const auto part = [&](const auto& flat, auto which) {
      return Kokkos::subview(Rows(flat.data(), rows, 11), Kokkos::ALL, which);
    };
    multiply(2, part(together, std::pair(0, 5)), -1, part(together, std::pair(5, 10)));
    for (int v = 0; v < 5; ++v) multiply(2, part(singly, v), -1, part(singly, v + 5));
    CHECK(first_difference(to_host(together), to_host(singly)) == -1);
    CHECK(first_difference(to_host(together), start) % 11 >= 5);
  });
}

TEST_CASE("spmv: a matrix whose arrays start anywhere", "[spmv]") {
  const Exec exec;
  Random random(7);
  const auto host = uniform_matrix<double>("band of 7", random);
  const auto shifted = [](auto items) {
    items.insert(items.begin(), 0);
    return Kokkos::subview(to_device(items), std::pair<std::size_t, std::size_t>(1, items.size()));
  };
  const auto offsets = shifted(host.offsets);
  const auto indices = shifted(host.indices);
  const auto values = shifted(host.values);
  const CsrView matrix(host.columns, offsets, indices, values);
  const auto x = random.vector(host.columns);
  const auto before = random.vector(host.rows);
  const auto y = to_device(before);
  SpmvPlan(exec, matrix).apply(exec, 1, matrix, to_device(x), 1, y);
  check_scaled(host, Op::plain, 1.0, x, 1.0, before, to_host(y));
}

TEST_CASE("spmv: a plan serves new values, and gives the same bits every time", "[spmv]") {
  const Exec exec;
  Random random(8);
  auto host = uniform_matrix<double>("half in one row", random);
  const SpmvPlan plan(exec, DeviceCsr(host).view, {.transpose = true});
  host.values = random.vector(static_cast<std::int64_t>(host.values.size()));
  const DeviceCsr matrix(host);
  const auto host_x = random.vector(host.rows);
  const auto x = to_device(host_x);
  const DeviceVector<double> y("y", host.rows);
  const auto check_repeats = [&](Op op, const std::function<void()>& multiply) {
    multiply();
    const auto first = to_host(y);
    check_scaled(host, op, 1.0, host_x, 0.0, host_x, first);
    for (int run = 0; run < 10; ++run) {
      multiply();
      CHECK(first_difference(to_host(y), first) == -1);
    }
  };
  check_repeats(Op::plain, [&] { spmv(exec, 1, matrix.view, x, 0, y); });
  for (const Op op : {Op::plain, Op::transposed}) {
    check_repeats(op, [&] { plan.apply(exec, 1, matrix.view, x, 0, y, op); });
  }
}

TEST_CASE("spmv: products only queue work", "[spmv]") {
  Random random(9);
  for (const char* name : {"band of 27", "half in one row"}) {
    const auto matrix = whole_matrix(name, random);
    const DeviceVector<double> x("x", matrix.view.rows * 3);
    const DeviceVector<double> y("y", matrix.view.rows * 3);
    each_path(matrix, [&](const auto& multiply) {
      check_only_queues_work("spikelet::spmv::", [&] {
        for (const std::int64_t vectors : {1, 3}) {
          multiply(1, as_vectors(x, matrix.view.rows, vectors), 1,
                   as_vectors(y, matrix.view.rows, vectors));
        }
      });
    });
  }
}

TEST_CASE("spmv: one plan on two instances at once", "[spmv]") {
  const auto instances = on_gpu ? Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1})
                                : std::vector{Exec(), Exec()};
  Random random(10);
  // On a GPU, the first instance uses the plan's grid scratch and the second borrows one.
  const Shape shape{"long rows", 40, 5000,
                    [](std::int64_t, Random&) { return on_gpu ? 100000 : 9000; }};
  const auto host = make_matrix<double>(shape, random, [&] { return random.uniform(); });
  const DeviceCsr matrix(host);
  const SpmvPlan plan(instances[0], matrix.view);
  const std::vector host_x{random.vector(host.columns), random.vector(host.columns)};
  const std::vector x{to_device(host_x[0]), to_device(host_x[1])};
  const std::vector<double> zeros(host.rows);
  const std::vector y{to_device(zeros), to_device(zeros)};
  constexpr int runs = 16;
  for (int run = 0; run < 2 * runs; ++run) {
    plan.apply(instances[run % 2], 1.0 / runs, matrix.view, x[run % 2], 1, y[run % 2]);
  }
  for (int i = 0; i < 2; ++i) {
    instances[i].fence();
    check_scaled(host, Op::plain, 1.0, host_x[i], 0.0, zeros, to_host(y[i]));
  }
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
