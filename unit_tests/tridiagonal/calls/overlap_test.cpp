// Which arguments may share memory with x. All five are cut from one array.
#include <tridiagonal/solving.hpp>

namespace spikelet::test::tridiagonal {
namespace {

/// Where each argument starts in the array, and the step between its rows.
struct Packing {
  std::int64_t lower, diag, upper, b, x;
  std::int64_t stride = 1;
};

class PackedSystem {
 public:
  /// With no `solver`, it takes the one-call form.
  PackedSystem(std::int64_t rows, Packing at, TridiagonalSolver<double>* solver = nullptr)
      : system_(dominant_systems<double>(rows, 1, 1)), at_(at), solver_(solver) {
    std::vector<double> values(6 * rows);
    const auto place = [&](std::int64_t start, const std::vector<double>& array, std::int64_t first,
                           std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) values[start + (i * at.stride)] = array[i];
    };
    place(at.lower, system_.lower, 1, rows);
    place(at.diag, system_.diag, 0, rows);
    place(at.upper, system_.upper, 0, rows - 1);
    place(at.b, system_.b, 0, rows);
    storage_ = to_device(values);
  }

  void check_is_solved(const How& how = {}) const {
    solve(how);
    const std::vector<double> values = to_host(storage_);
    std::vector<double> x(system_.rows);
    for (std::int64_t i = 0; i < system_.rows; ++i) x[i] = values[at_.x + (i * at_.stride)];
    CHECK(backward_error(system_, x, 0, false, how.op) <= bound<double>);
  }

  void check_is_refused(const std::string& other, const How& how = {}) const {
    const std::vector<double> before = to_host(storage_);
    CHECK_THROWS_WITH(solve(how), ContainsSubstring("x shares memory with " + other));
    CHECK(to_host(storage_) == before);
  }

 private:
  void solve(const How& how) const {
    const auto view = [&](std::int64_t start) {
      return Kokkos::View<double*, Kokkos::LayoutStride, Memory>(
          storage_.data() + start, Kokkos::LayoutStride(system_.rows, at_.stride));
    };
    if (solver_ != nullptr) {
      solver_->solve(Exec(), view(at_.lower), view(at_.diag), view(at_.upper), view(at_.b),
                     view(at_.x), how.op);
      return;
    }
    solve_tridiagonal(Exec(), view(at_.lower), view(at_.diag), view(at_.upper), view(at_.b),
                      view(at_.x), how.options, how.op);
  }

  Systems<double> system_;
  Packing at_;
  TridiagonalSolver<double>* solver_;
  DeviceVector<double> storage_;
};

}  // namespace

TEST_CASE("tridiagonal: x may share memory that no other row reads", "[tridiagonal]") {
  const How transposed{.op = Op::transposed};
  for (const std::int64_t m : {2, 16, 3000}) {
    CAPTURE(m);
    PackedSystem(m, {0, 1, 2, 3, 4, 5}).check_is_solved();
    for (int same = 0; same < 4; ++same) {
      PackedSystem(m, {0, m, 2 * m, 3 * m, same * m}).check_is_solved();
    }
    // Transposed, row i reads lower[i + 1].
    PackedSystem(m, {0, 2 * m, 3 * m, 4 * m, 1}).check_is_solved(transposed);

    // upper[m-1] is x[0], and lower[0] is x[m-1].
    const Packing corners_in_x{(2 * m) - 2, 3 * m, 0, 4 * m, m - 1};
    PackedSystem(m, corners_in_x).check_is_solved();
    PackedSystem(m, corners_in_x).check_is_solved(transposed);
    PackedSystem(m, corners_in_x).check_is_refused("lower", {{.periodic = true}});
  }
}

TEST_CASE("tridiagonal: any other overlap is refused before x is written", "[tridiagonal]") {
  constexpr std::int64_t m = 20;
  PackedSystem(m, {0, 2 * m, 3 * m, 4 * m, 2}).check_is_refused("lower");
  PackedSystem(m, {2 * m, 0, 3 * m, 4 * m, m - 1}).check_is_refused("diag");
  PackedSystem(m, {2 * m, 3 * m, 0, 4 * m, m - 2}).check_is_refused("upper");
  PackedSystem(m, {2 * m, 3 * m, 0, 4 * m, 0}).check_is_refused("upper", {.op = Op::transposed});
  PackedSystem(m, {2 * m, 3 * m, 4 * m, 1, 0}).check_is_refused("b");

  const Kokkos::View<double**, Memory> x("x", m, 3);
  const DeviceVector<double> a("a", m);
  CHECK_THROWS_WITH(solve_tridiagonal(Exec(), a, Kokkos::subview(x, Kokkos::ALL, 0), a, x, x),
                    ContainsSubstring("x shares memory with diag"));
}

TEST_CASE("tridiagonal: a repeated call takes its own arrays, and is checked again",
          "[tridiagonal]") {
  constexpr std::int64_t m = 16;
  const Packing apart{0, m, 2 * m, 3 * m, 4 * m};
  TridiagonalSolver<double> solver(Exec(), {m, 1});
  for (const Op op : {Op::plain, Op::transposed}) {
    const How how{.op = op};
    // The last has the layout of the others, but cannot move in chunks.
    for (const Packing at : {apart,
                             {3 * m, 0, m, 4 * m, 2 * m},
                             {0, m, 2 * m, 3 * m, 3 * m},
                             {1, m + 1, (2 * m) + 1, (3 * m) + 1, (4 * m) + 1}}) {
      PackedSystem(m, at, &solver).check_is_solved(how);
    }
    PackedSystem(m, {0, 1, 2, 3, 4, 5}, &solver).check_is_solved(how);
    for (const std::int64_t b : {(3 * m) + 2, (5 * m) - 2}) {
      PackedSystem(m, apart, &solver).check_is_solved(how);
      PackedSystem(m, {0, m, 2 * m, b, 4 * m}, &solver).check_is_refused("b", how);
    }
  }
}

}  // namespace spikelet::test::tridiagonal
