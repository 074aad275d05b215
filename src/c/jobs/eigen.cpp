#include "../objects.hpp"

#include <spikelet/detail/dense/symmetric_eigen/cholesky_batch.hpp>
#include <spikelet/eigen/functions.hpp>

#include <optional>

namespace spikelet::detail::c::spectra {
namespace {

using eigen::Problem;

template <class T>
using Driver = eigen::Driver<T, Exec>;

EigenOptions options_of(const spikelet_eigen_options* given) {
  const auto all = over_defaults<spikelet_eigen_options>(SPIKELET_EIGEN_DEFAULTS, given);
  EigenOptions options;
  options.triangle = choice("triangle", all.triangle, Triangle::upper);
  options.first = all.first;
  if (all.count != -1) options.count = all.count;
  return options;
}

/// Matrices that may be none, for which the driver takes a null pointer.
template <class T>
class Optional {
 public:
  Optional(std::string_view name, const spikelet_array& array) {
    if (is_given(array)) matrices_ = batch<T, 3>(name, array);
  }
  const Strided<T, 3>* get() const { return matrices_ ? &*matrices_ : nullptr; }

 private:
  std::optional<Strided<T, 3>> matrices_;
};

template <class T>
Driver<T> set_up(const Exec& exec, const spikelet_array& matrices, const spikelet_array& sizes,
                 Problem problem, const EigenOptions& options, bool keeps_factors) {
  const auto shape = batch<const T, 3>("matrices", matrices, Use::extents);
  const std::int64_t count = shape.extent[0];
  const std::int64_t n = shape.extent[1];
  require_extent(call, "matrices", "columns", shape.extent[2], n);
  const auto make = [&] {
    if (!is_given(sizes)) return Driver<T>(call, exec, count, n, options, problem);
    const auto each = strided<const int, 1>("sizes", sizes);
    require_extent(call, "sizes", "items", each.extent[0], count);
    return Driver<T>(call, exec, each, n, options, problem);
  };
  Driver<T> driver = make();
  if (keeps_factors) driver.hold_factors(exec);
  driver.hold_statuses(exec);
  return driver;
}

struct Eigensolver : PlainSolver<Driver> {
  static constexpr const char* kind = "an eigensolver";
  const Problem problem;

  Eigensolver(const Exec& instance, const spikelet_array& matrices, const spikelet_array& sizes,
              bool is_generalized, const EigenOptions& options, bool keeps_factors)
      : PlainSolver(instance, "matrices", matrices.type,
                    [&](auto zero) {
                      return set_up<decltype(zero)>(instance, matrices, sizes,
                                                    problem_of(is_generalized), options,
                                                    is_generalized && keeps_factors);
                    }),
        problem(problem_of(is_generalized)) {}

  static Problem problem_of(bool is_generalized) {
    return is_generalized ? Problem::generalized : Problem::standard;
  }

  void require(Problem needed) const {
    if (problem == needed) return;
    refuse(needed == Problem::standard ? "the solver is a generalized one, but must be standard"
                                       : "metrics are given, but the solver is a standard one");
  }

  void solve(const spikelet_array& matrices, const spikelet_array& metrics,
             const spikelet_array& eigenvalues, const spikelet_array& eigenvectors) const {
    if (is_given(metrics)) require(Problem::generalized);
    with_driver([&](auto& driver, auto zero) {
      using T = decltype(zero);
      driver.solve(exec, batch<const T, 3>("matrices", matrices),
                   batch<RealOf<T>, 2>("eigenvalues", eigenvalues),
                   Optional<T>("eigenvectors", eigenvectors).get(), as_output<1>(driver.statuses()),
                   Optional<const T>("metrics", metrics).get());
    });
  }

  void throw_on_failure() const override {
    with_driver([&](auto& driver, auto) { driver.throw_on_failure(exec); });
  }
};

/// Guards `body(driver, exec, statuses, T())`.
template <class Body>
spikelet_error with_solver(const char* function, spikelet_eigen_solver handle, Problem needed,
                           const Body& body) {
  return guarded(function, [&] {
    const auto solver = find<Eigensolver>("solver", handle);
    solver->require(needed);
    solver->with_driver([&](auto& driver, auto zero) {
      body(driver, solver->exec, as_output<1>(driver.statuses()), zero);
    });
  });
}

template <class T>
void factor(const Exec& exec, const spikelet_array& matrices, const spikelet_array& factors,
            const spikelet_array& status, Triangle triangle) {
  const auto from = batch<const T, 3>("matrices", matrices);
  const auto to = batch<T, 3>("factors", factors);
  Buffer<Status, Exec> own;
  if (!is_given(status)) own = allocate<Status>(exec, "spikelet::cholesky::status", from.extent[0]);
  eigen::factor_batch(exec, from, to,
                      is_given(status) ? batch<Status, 1>("status", status) : as_output<1>(own),
                      triangle == Triangle::upper);
  if (!is_given(status)) throw_unless_ok(exec, as_input<1>(own), call, "matrix");
}

}  // namespace

/// One kernel for all four functions, which is a small part of the work.
struct NamedFunction {
  spikelet_function which;

  template <class Real>
  KOKKOS_FUNCTION Real operator()(Real x) const {
    switch (which) {
      case SPIKELET_SQUARE_ROOT: return SquareRoot{}(x);
      case SPIKELET_INVERSE_SQUARE_ROOT: return InverseSquareRoot{}(x);
      case SPIKELET_EXPONENTIAL: return Exponential{}(x);
      default: return Logarithm{}(x);
    }
  }
};

}  // namespace spikelet::detail::c::spectra

using namespace spikelet::detail::c;
using spectra::Eigensolver;
using spikelet::RealOf;
using spikelet::detail::eigen::Problem;

spikelet_error spikelet_solve_eigen(spikelet_queue queue, spikelet_array matrices,
                                    spikelet_array metrics, spikelet_array eigenvalues,
                                    spikelet_array eigenvectors, spikelet_array host_status,
                                    const spikelet_eigen_options* options) {
  return guarded(__func__, [&] {
    const Eigensolver solver(exec_of(queue), matrices, spikelet_none(), is_given(metrics),
                             spectra::options_of(options), false);
    solve_once(solver, host_status,
               [&] { solver.solve(matrices, metrics, eigenvalues, eigenvectors); });
  });
}

spikelet_error spikelet_eigen_create(spikelet_queue queue, spikelet_array matrices,
                                     spikelet_array sizes, int32_t is_generalized,
                                     const spikelet_eigen_options* options,
                                     spikelet_eigen_solver* solver) {
  return guarded(__func__, [&] {
    create("solver", solver, [&] {
      return std::make_shared<Eigensolver>(exec_of(queue), matrices, sizes, is_generalized != 0,
                                           spectra::options_of(options), true);
    });
  });
}

spikelet_error spikelet_eigen_factor(spikelet_eigen_solver solver, spikelet_array metrics) {
  return spectra::with_solver(
      __func__, solver, Problem::generalized,
      [&](auto& driver, const Exec& exec, auto statuses, auto zero) {
        driver.factor(exec, batch<const decltype(zero), 3>("metrics", metrics), statuses);
      });
}

spikelet_error spikelet_eigen_solve(spikelet_eigen_solver solver, spikelet_array matrices,
                                    spikelet_array metrics, spikelet_array eigenvalues,
                                    spikelet_array eigenvectors) {
  return guarded(__func__, [&] {
    find<Eigensolver>("solver", solver)->solve(matrices, metrics, eigenvalues, eigenvectors);
  });
}

spikelet_error spikelet_eigen_matrix_function(spikelet_eigen_solver solver, spikelet_array matrices,
                                              spikelet_function function, spikelet_array values,
                                              spikelet_array result) {
  return spectra::with_solver(
      __func__, solver, Problem::standard,
      [&](auto& driver, const Exec& exec, auto statuses, auto zero) {
        using T = decltype(zero);
        spikelet::detail::require_range(call, "function", function, 0, SPIKELET_LOGARITHM);
        driver.matrix_function(
            exec, batch<const T, 3>("matrices", matrices), spectra::NamedFunction{function},
            batch<RealOf<T>, 2>("values", values), batch<T, 3>("result", result), statuses);
      });
}

spikelet_error spikelet_eigen_tred1(spikelet_eigen_solver solver, spikelet_array matrices,
                                    spikelet_array diagonal, spikelet_array off_diagonal,
                                    spikelet_array reflectors) {
  return spectra::with_solver(__func__, solver, Problem::standard,
                              [&](auto& driver, const Exec& exec, auto statuses, auto zero) {
                                using T = decltype(zero);
                                driver.tred1(exec, batch<const T, 3>("matrices", matrices),
                                             batch<RealOf<T>, 2>("diagonal", diagonal),
                                             batch<RealOf<T>, 2>("off_diagonal", off_diagonal),
                                             batch<T, 3>("reflectors", reflectors), statuses);
                              });
}

spikelet_error spikelet_eigen_tridiagonal_ql(spikelet_eigen_solver solver, spikelet_array diagonal,
                                             spikelet_array off_diagonal,
                                             spikelet_array eigenvalues,
                                             spikelet_array eigenvectors) {
  return spectra::with_solver(
      __func__, solver, Problem::standard,
      [&](auto& driver, const Exec& exec, auto statuses, auto zero) {
        using T = decltype(zero);
        driver.tridiagonal_ql(exec, batch<const RealOf<T>, 2>("diagonal", diagonal),
                              batch<const RealOf<T>, 2>("off_diagonal", off_diagonal),
                              batch<RealOf<T>, 2>("eigenvalues", eigenvalues),
                              spectra::Optional<T>("eigenvectors", eigenvectors).get(), statuses);
      });
}

spikelet_error spikelet_eigen_back_transform(spikelet_eigen_solver solver,
                                             spikelet_array reflectors, spikelet_array vectors) {
  return spectra::with_solver(__func__, solver, Problem::standard,
                              [&](auto& driver, const Exec& exec, auto /*statuses*/, auto zero) {
                                using T = decltype(zero);
                                driver.back_transform(exec,
                                                      batch<const T, 3>("reflectors", reflectors),
                                                      batch<T, 3>("vectors", vectors));
                              });
}

spikelet_error spikelet_batched_cholesky(spikelet_queue queue, spikelet_array matrices,
                                         spikelet_array factors, spikelet_array status,
                                         spikelet_triangle triangle) {
  return guarded(__func__, [&] {
    with_scalar("matrices", matrices.type, [&](auto zero) {
      spectra::factor<decltype(zero)>(exec_of(queue), matrices, factors, status,
                                      choice("triangle", triangle, spikelet::Triangle::upper));
    });
  });
}
