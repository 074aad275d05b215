#include "pattern.hpp"

#include <spikelet/detail/sparse_lu/driver.hpp>

namespace spikelet::detail::c::sparse {
namespace {

template <class T>
using Driver = lu::Driver<T, Exec>;

SparseLuOptions options_of(const spikelet_lu_options* given) {
  const auto all = over_defaults<spikelet_lu_options>(SPIKELET_LU_DEFAULTS, given);
  SparseLuOptions options;
  options.engine = choice("engine", all.engine, LuEngine::supernodal);
  options.ordering = choice("ordering", all.ordering, LuOrdering::metis);
  options.representative = all.representative;
  options.pivot_threshold = all.pivot_threshold;
  options.max_refinement_steps = narrow("max_refinement_steps", all.max_refinement_steps);
  options.check_condition = all.check_condition != 0;
  options.max_concurrent_sides = narrow("max_concurrent_sides", all.max_concurrent_sides);
  return options;
}

template <class T>
lu::ValuesRef<T> values_of(const spikelet_array& values) {
  return {strided<const T, 3>("values", values, 1, 2), values.rank};
}

lu::SubsetRef subset_of(const spikelet_subset* subset) {
  using Kind = lu::SubsetRef::Kind;
  if (subset == nullptr) return {};
  const spikelet_array& items = subset->items;
  const bool is_list = subset->is_list != 0;
  const int bytes = check_integers(is_list ? "list" : "mask", items, is_list ? 4 : 1, 1);
  return {is_list ? Kind::list : Kind::mask, items.data, bytes, items.extent[0], items.stride[0]};
}

struct Problem {
  const spikelet_array &values, &b, &x;
  spikelet_op op;
  bool has_matrix = true;

  template <class T>
  lu::ProblemRef<T> checked(T /*zero*/) const {
    lu::ProblemRef<T> problem{};
    if (has_matrix) problem.values = values_of<T>(values);
    problem.b = strided<const T, 3>("b", b, 1);
    problem.x = strided<T, 3>("x", x, b.rank, b.rank);
    problem.op = op_of(op);
    problem.rank = b.rank;
    problem.has_matrix = has_matrix;
    return problem;
  }
};

struct Lu : SolverWith<Driver> {
  static constexpr const char* kind = "a sparse LU";

  Lu(const Exec& instance, const lu::PatternRefs<int, int>& patterns, const spikelet_array& values)
      : SolverWith(instance, "values", values.type, [&](auto zero) {
          using T = decltype(zero);
          return Driver<T>(instance, patterns, values_of<T>(values));
        }) {}

  Strided<const Status, 1> statuses() const override {
    return ask<Strided<const Status, 1>>(
        [](const auto& driver) { return as_input<1>(driver.status()); });
  }

  std::int64_t bytes() const override {
    return ask<std::int64_t>([](const auto& driver) { return driver.memory_use().total; });
  }

  void throw_on_failure() const override {
    with_driver([&](auto& driver, auto) { driver.throw_on_failure(exec, call); });
  }
};

std::shared_ptr<Lu> analyse(const spikelet_pattern* handles, std::int64_t count,
                            const spikelet_array& values, const SparseLuOptions& options) {
  require_range(call, "pattern_count", count, 1, std::numeric_limits<int>::max());
  lu::PatternRefs<int, int> patterns;
  for (const spikelet_pattern handle : std::span(not_null("patterns", handles), count)) {
    patterns.push_back(find<Pattern>("a pattern", handle)->entries());
  }
  auto solver = std::make_shared<Lu>(find<Pattern>("a pattern", *handles)->exec, patterns, values);
  solver->with_driver([&](auto& driver, auto zero) {
    driver.analyse(solver->exec, values_of<decltype(zero)>(values), options);
  });
  return solver;
}

/// Guards `body(driver, exec, T())`.
template <class Body>
spikelet_error with_lu(const char* function, spikelet_lu handle, const Body& body) {
  return guarded(function, [&] {
    const auto solver = find<Lu>("lu", handle);
    solver->with_driver([&](auto& driver, auto zero) { body(driver, solver->exec, zero); });
  });
}

}  // namespace
}  // namespace spikelet::detail::c::sparse

using namespace spikelet::detail::c;
using spikelet::RealOf;

spikelet_error spikelet_solve_sparse(spikelet_pattern pattern, spikelet_array values,
                                     spikelet_array b, spikelet_array x, spikelet_array host_status,
                                     const spikelet_lu_options* options, spikelet_op op) {
  return guarded(__func__, [&] {
    const auto found = find<Pattern>("pattern", pattern);
    const sparse::Lu solver(found->exec, {found->entries()}, values);
    const sparse::Problem problem{values, b, x, op};
    solve_once(solver, host_status, [&] {
      solver.with_driver([&](auto& driver, auto zero) {
        driver.solve_once(solver.exec, problem.checked(zero), sparse::options_of(options));
      });
    });
  });
}

spikelet_error spikelet_lu_create(const spikelet_pattern* patterns, int64_t pattern_count,
                                  spikelet_array values, const spikelet_lu_options* options,
                                  spikelet_lu* lu) {
  return guarded(__func__, [&] {
    create("lu", lu, [&] {
      return sparse::analyse(patterns, pattern_count, values, sparse::options_of(options));
    });
  });
}

spikelet_error spikelet_lu_reanalyse(spikelet_lu lu, spikelet_array values,
                                     int64_t representative) {
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    driver.reanalyse(exec, sparse::values_of<decltype(zero)>(values), representative);
  });
}

spikelet_error spikelet_lu_factor(spikelet_lu lu, spikelet_array values,
                                  const spikelet_subset* subset) {
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    driver.factor(exec, sparse::values_of<decltype(zero)>(values), sparse::subset_of(subset));
  });
}

spikelet_error spikelet_lu_solve(spikelet_lu lu, spikelet_array values, spikelet_array b,
                                 spikelet_array x, spikelet_op op, const spikelet_subset* subset) {
  const sparse::Problem problem{values, b, x, op, is_given(values)};
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    driver.solve(exec, problem.checked(zero), sparse::subset_of(subset));
  });
}

spikelet_error spikelet_lu_factor_and_solve(spikelet_lu lu, spikelet_array values, spikelet_array b,
                                            spikelet_array x, spikelet_op op,
                                            const spikelet_subset* subset) {
  const sparse::Problem problem{values, b, x, op};
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    driver.factor_and_solve(exec, problem.checked(zero), sparse::subset_of(subset));
  });
}

spikelet_error spikelet_lu_rescue(spikelet_lu lu, spikelet_array values, spikelet_array b,
                                  spikelet_array x, spikelet_op op, const spikelet_subset* subset) {
  const sparse::Problem problem{values, b, x, op};
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    driver.rescue(exec, problem.checked(zero), sparse::subset_of(subset));
  });
}

spikelet_error spikelet_lu_reciprocal_condition(spikelet_lu lu, spikelet_array values,
                                                spikelet_array condition) {
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    using T = decltype(zero);
    driver.reciprocal_condition(exec, sparse::values_of<T>(values),
                                batch<RealOf<T>, 1>("condition", condition));
  });
}

spikelet_error spikelet_lu_pivot_growth(spikelet_lu lu, spikelet_array growth) {
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    driver.pivot_growth(exec, batch<RealOf<decltype(zero)>, 1>("growth", growth));
  });
}

spikelet_error spikelet_lu_log_determinant(spikelet_lu lu, spikelet_array log_size,
                                           spikelet_array sign) {
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    using T = decltype(zero);
    driver.log_determinant(exec, batch<RealOf<T>, 1>("log_size", log_size),
                           batch<T, 1>("sign", sign));
  });
}

spikelet_error spikelet_lu_backward_error(spikelet_lu lu, spikelet_array host_errors) {
  return sparse::with_lu(__func__, lu, [&](auto& driver, const Exec& exec, auto zero) {
    const auto to =
        batch<RealOf<decltype(zero)>, 1>("host_errors", host_errors, Use::write_on_host);
    const auto& from = driver.backward_error();
    spikelet::detail::require_extent(call, "host_errors", "items", to.extent[0], from.size());
    const auto errors = spikelet::detail::download(exec, from.data(), to.extent[0]);
    for (int64_t system = 0; system < to.extent[0]; ++system) to(system) = errors[system];
  });
}
