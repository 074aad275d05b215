#include "../objects.hpp"

#include <spikelet/detail/tridiagonal/driver.hpp>

namespace spikelet::detail::c::lines {
namespace {

using tridiagonal::most_axes;
using tridiagonal::Operand;

template <class T>
using Driver = tridiagonal::Driver<T, Exec>;

TridiagonalOptions options_of(const spikelet_tridiagonal_options* given) {
  const auto all =
      over_defaults<spikelet_tridiagonal_options>(SPIKELET_TRIDIAGONAL_DEFAULTS, given);
  return TridiagonalOptions{.pivoting = choice("pivoting", all.pivoting, Pivoting::none),
                            .periodic = all.periodic != 0,
                            .axis = narrow("axis", all.axis),
                            .check_residual = all.check_residual != 0,
                            .check_condition = all.check_condition != 0,
                            .shared_axis = narrow("shared_axis", all.shared_axis),
                            .pinned_row = all.pinned_row,
                            .accumulate_status = all.accumulate_status != 0,
                            .reproducible = all.reproducible != 0};
}

template <class T>
Operand<const T> band(std::string_view name, const spikelet_array& array, int most = most_axes) {
  return {strided<const T, most_axes>(name, array, 1, most), array.rank};
}

/// `b` or `x`, which are complex if `x` is, and then two words of a real `T`.
template <class T>
Operand<T> field(std::string_view name, const spikelet_array& array, const spikelet_array& x,
                 Use use = use_of<T>) {
  constexpr spikelet_type complex = type_of<Kokkos::complex<RealOf<T>>>();
  const spikelet_type type = x.type == complex ? complex : type_of<T>();
  const int words = type == type_of<T>() ? 1 : 2;
  check_array(name, array, type, use, 1, most_axes);
  require_extent(call, name, "axes", array.rank, x.rank);
  return {unchecked<T, most_axes>(array, words), array.rank, words};
}

struct Bands {
  const spikelet_array &lower, &diag, &upper;

  template <class T>
  void put_in(tridiagonal::Arguments<T>& arguments) const {
    arguments.lower = band<T>("lower", lower);
    arguments.diag = band<T>("diag", diag);
    arguments.upper = band<T>("upper", upper);
  }
};

struct Sides {
  const spikelet_array &b, &x;
  spikelet_op op;
  const spikelet_per_system* per_system;

  template <class T>
  tridiagonal::Arguments<T> arguments() const {
    tridiagonal::Arguments<T> all{};
    all.x = field<T>("x", x, x);
    all.b = field<const T>("b", b, x);
    all.op = op_of(op);
    if (per_system == nullptr) return all;
    const auto& [shifts, lengths] = *per_system;
    if (is_given(shifts)) all.shifts = band<T>("shifts", shifts, most_axes - 1);
    if (is_given(lengths)) {
      const int bytes = check_integers("lengths", lengths, 4, most_axes - 1);
      all.lengths.array = unchecked<const char, most_axes>(lengths, bytes);
      all.lengths.rank = lengths.rank;
      all.lengths.words = bytes;
    }
    return all;
  }
};

struct AnyLines : PlainSolver<Driver> {
  static constexpr const char* kind = "a tridiagonal solver or its factors";
  const int axis;

  AnyLines(const Exec& instance, spikelet_type type, const spikelet_array& x,
           const TridiagonalOptions& options)
      : PlainSolver(instance, "the matrix", type,
                    [&](auto zero) {
                      using T = decltype(zero);
                      const auto shape = tridiagonal::shape_of(
                          call, field<T>("x", x, x, Use::extents), options.axis);
                      return Driver<T>(instance, call, shape, options);
                    }),
        axis(options.axis) {
    note_grid(x);
  }

  void note_grid(const spikelet_array& x) const { grid = grid_of(x, x.rank, axis); }

  void throw_on_failure() const override {
    with_driver([&](auto& driver, auto) { driver.book()->throw_on_failure(exec, call); });
  }

  std::int64_t bytes() const override {
    return PlainSolver::bytes() +
           ask<std::int64_t>([](const auto& driver) { return driver.book()->bytes(); });
  }
};

struct Workspace : AnyLines {
  static constexpr const char* kind = "a tridiagonal solver";
  using AnyLines::AnyLines;

  void solve(const Bands& bands, const Sides& sides) const {
    with_driver([&](auto& driver, auto zero) {
      auto arguments = sides.arguments<decltype(zero)>();
      bands.put_in(arguments);
      driver.solve(exec, arguments);
    });
    note_grid(sides.x);
  }
};

struct Factors : AnyLines {
  static constexpr const char* kind = "tridiagonal factors";
  spikelet_array shape;

  Factors(const Exec& instance, const Bands& bands, const spikelet_array& x,
          const TridiagonalOptions& options)
      : AnyLines(instance, bands.diag.type, x, options), shape(x) {
    std::ranges::fill(shape.stride, 0);
    factor(bands);
  }

  void factor(const Bands& bands) const {
    with_driver([&](auto& driver, auto zero) {
      tridiagonal::Arguments<decltype(zero)> arguments{};
      arguments.x = field<decltype(zero)>("x", shape, shape, Use::extents);
      bands.put_in(arguments);
      driver.factor(exec, arguments);
    });
  }
};

}  // namespace
}  // namespace spikelet::detail::c::lines

using namespace spikelet::detail::c;

spikelet_error spikelet_solve_tridiagonal(spikelet_queue queue, spikelet_array lower,
                                          spikelet_array diag, spikelet_array upper,
                                          spikelet_array b, spikelet_array x,
                                          spikelet_array host_status,
                                          const spikelet_tridiagonal_options* options,
                                          spikelet_op op, const spikelet_per_system* per_system) {
  return guarded(__func__, [&] {
    const lines::Workspace solver(exec_of(queue), diag.type, x, lines::options_of(options));
    solve_once(solver, host_status,
               [&] { solver.solve({lower, diag, upper}, {b, x, op, per_system}); });
  });
}

spikelet_error spikelet_tridiagonal_create(spikelet_queue queue, spikelet_type matrix_type,
                                           spikelet_array x,
                                           const spikelet_tridiagonal_options* options,
                                           spikelet_tridiagonal_solver* solver) {
  return guarded(__func__, [&] {
    create("solver", solver, [&] {
      return std::make_shared<lines::Workspace>(exec_of(queue), matrix_type, x,
                                                lines::options_of(options));
    });
  });
}

spikelet_error spikelet_tridiagonal_solve(spikelet_tridiagonal_solver solver, spikelet_array lower,
                                          spikelet_array diag, spikelet_array upper,
                                          spikelet_array b, spikelet_array x, spikelet_op op,
                                          const spikelet_per_system* per_system) {
  return guarded(__func__, [&] {
    find<lines::Workspace>("solver", solver)->solve({lower, diag, upper}, {b, x, op, per_system});
  });
}

spikelet_error spikelet_tridiagonal_factor(spikelet_queue queue, spikelet_array lower,
                                           spikelet_array diag, spikelet_array upper,
                                           spikelet_array x,
                                           const spikelet_tridiagonal_options* options,
                                           spikelet_tridiagonal_factors* factors) {
  return guarded(__func__, [&] {
    create("factors", factors, [&] {
      return std::make_shared<lines::Factors>(exec_of(queue), lines::Bands{lower, diag, upper}, x,
                                              lines::options_of(options));
    });
  });
}

spikelet_error spikelet_tridiagonal_refactor(spikelet_tridiagonal_factors factors,
                                             spikelet_array lower, spikelet_array diag,
                                             spikelet_array upper) {
  return guarded(__func__,
                 [&] { find<lines::Factors>("factors", factors)->factor({lower, diag, upper}); });
}

spikelet_error spikelet_tridiagonal_substitute(spikelet_tridiagonal_factors factors,
                                               spikelet_array b, spikelet_array x, spikelet_op op,
                                               const spikelet_per_system* per_system) {
  return guarded(__func__, [&] {
    const auto found = find<lines::Factors>("factors", factors);
    const lines::Sides sides{b, x, op, per_system};
    found->with_driver([&](auto& driver, auto zero) {
      driver.solve_factored(found->exec, sides.arguments<decltype(zero)>());
    });
    found->note_grid(x);
  });
}

spikelet_error spikelet_tridiagonal_reset_status(void* solver) {
  return guarded(__func__, [&] {
    const auto found = find<lines::AnyLines>("solver", solver);
    found->with_driver([&](auto& driver, auto) { driver.book()->reset(found->exec); });
  });
}
