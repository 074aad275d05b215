// Random shapes, layouts and options, against the residual and gbsv.
#include <banded/cases.hpp>
#include <support/draws.hpp>

namespace spikelet::test::banded {
namespace {

Form draw_form(Random& random) {
  const bool periodic = random.below(4) == 0;
  const auto width = [&] { return static_cast<int>(random.between(0, max_bandwidth)); };
  switch (random.below(3)) {
    case 0: return {{2, 2}, 0, periodic};
    case 1: return {{width(), width()}, 0, periodic};
    default:
      const int most = periodic ? max_periodic_tridiagonal_block : max_tridiagonal_block;
      return blocks(static_cast<int>(random.log_uniform(1, most)), periodic);
  }
}

template <class T>
double largest(const T* values, int count) {
  double size = 0;
  for (int i = 0; i < count; ++i) {
    if (!detail::is_finite(values[i])) return detail::infinity<double>;
    size = std::max<double>(size, Kokkos::abs(values[i]));
  }
  return size;
}

template <class T>
void check_draw(Random& random) {
  const Form form = draw_form(random);
  const int most_rows = form.periodic ? 100 : (long_run() ? 1000 : 200);
  const auto block_rows = static_cast<int>(random.log_uniform(1, most_rows / form.size()));
  const int values = block_rows * form.size() * form.size() * form.diagonals();
  const std::int64_t most_systems = std::clamp((long_run() ? 400000 : 40000) / values, 1, 400);
  const auto systems =
      random.coin() ? random.between(1, most_systems) : random.log_uniform(1, most_systems);
  Case<T> problem{form, block_rows, static_cast<int>(systems), random.below(5) == 0,
                  draw_op(random)};
  const bool is_dominant = random.below(3) == 0;
  problem.fill(random, is_dominant ? 3 : 0);
  const int rows = problem.rows();

  const auto spoilt = random.below(3) == 0 ? static_cast<int>(random.below(systems)) : -1;
  if (spoilt >= 0) {
    std::vector<T*> inputs{&problem.b[(spoilt * rows) + random.below(rows)]};
    problem.each_entry(spoilt,
                       [&](int, int, int place) { inputs.push_back(&problem.matrix[place]); });
    *inputs[problem.shares_matrix || random.coin() ? 0 : random.below(std::ssize(inputs))] =
        T(random.one_of({detail::not_a_number<T>, detail::infinity<T>}));
  }
  const Way way{random.coin()};
  CAPTURE(form, block_rows, systems, problem.shares_matrix, problem.op, is_dominant, spoilt,
          way.keeps_factors, sizeof(T), detail::is_complex<T>);
  const Solved<T> solved = solve_on_any_kernel(problem, way, random);

  for (int s = 0; s < problem.systems; ++s) {
    CAPTURE(s, solved.statuses[s]);
    if (s == spoilt) {
      REQUIRE(solved.statuses[s] == Status::not_finite);
    } else if (solved.statuses[s] == Status::ok) {
      REQUIRE(problem.backward_error(s, solved.x) <= steps::error_bound);
    } else {
      // Bands of unequal widths have inverses that grow exponentially.
      REQUIRE(!is_dominant);
      REQUIRE(solved.statuses[s] != Status::inaccurate);
      const double b_size = largest(&problem.b[s * rows], rows);
      REQUIRE(largest(problem.solve_by_lapack(s).data(), rows) * problem.row_length() >
              b_size * detail::singular_condition<T> / 100);
    }
  }
  const auto s = static_cast<int>(random.below(systems));
  if (!is_dominant || s == spoilt) return;
  // The condition number is under 3, and each side's error is at most twice that times its bound.
  std::vector<T> difference = problem.solve_by_lapack(s);
  const double size = largest(difference.data(), rows);
  for (int i = 0; i < rows; ++i) difference[i] -= solved.x[(s * rows) + i];
  CHECK(largest(difference.data(), rows) <= 12 * steps::error_bound * detail::epsilon<T> * size);
}

TEST_CASE("drawn systems are solved, or flagged with a cause", "[draws]") {
  for_each_draw(300, [](Random& random) {
    if (random.below(4) == 0) return check_draw<double>(random);
    with_drawn_scalar(random, [&]<class T>(T) { check_draw<T>(random); });
  });
}

}  // namespace
}  // namespace spikelet::test::banded
