#include "../objects.hpp"

#include <spikelet/detail/banded/driver.hpp>

#include <optional>

namespace spikelet::detail::c::bands {
namespace {

template <class T>
using Driver = banded::Driver<T, Exec>;

/// Its last `entry_axes` count the entries at one point of the grid.
template <class T>
banded::Operand<T> operand(std::string_view name, const spikelet_array& array, int entry_axes,
                           Use use = use_of<T>) {
  return {name, strided<T, 5>(name, array, 1 + entry_axes, 3 + entry_axes, use),
          array.rank - entry_axes};
}

/// A band is `diag` alone.
struct Matrix {
  const spikelet_array& diag;
  const spikelet_array* lower = nullptr;
  const spikelet_array* upper = nullptr;

  template <class T>
  banded::Matrix<T> checked(bool is_band) const {
    if (is_band != (lower == nullptr)) {
      refuse(is_band ? "it was made for a band, but is given blocks"
                     : "it was made for blocks, but is given a band");
    }
    if (is_band) return {operand<const T>("bands", diag, 1)};
    return {operand<const T>("lower", *lower, 2), operand<const T>("diag", diag, 2),
            operand<const T>("upper", *upper, 2)};
  }
};

/// With no `widths`, the matrix is block-tridiagonal.
struct SetUp {
  std::optional<Bandwidths> widths;
  const spikelet_array& x;
  const spikelet_banded_options* options;

  BandedOptions chosen() const {
    const auto all = over_defaults<spikelet_banded_options>(SPIKELET_BANDED_DEFAULTS, options);
    return BandedOptions{all.periodic != 0, narrow("axis", all.axis), all.check_condition != 0};
  }

  template <class T>
  banded::Shape shape() const {
    const auto extents = operand<const T>("x", x, widths ? 0 : 1, Use::extents);
    return widths ? banded::band_shape(call, *widths, extents, chosen())
                  : banded::block_shape(call, extents, chosen());
  }
};

struct AnyBands : PlainSolver<Driver> {
  const bool is_band;

  /// With a `matrix`, it holds factors.
  AnyBands(const Exec& instance, const SetUp& set_up, const Matrix* matrix)
      : PlainSolver(instance, "x", set_up.x.type,
                    [&](auto zero) {
                      using T = decltype(zero);
                      const banded::Shape shape = set_up.shape<T>();
                      if (matrix == nullptr) return Driver<T>(instance, call, shape);
                      return Driver<T>(instance, call, shape, matrix->checked<T>(shape.is_band));
                    }),
        is_band(set_up.widths) {
    grid = grid_of(set_up.x, set_up.x.rank - (is_band ? 0 : 1), set_up.chosen().axis);
  }

  template <class T>
  banded::Sides<T> sides(const spikelet_array& b, const spikelet_array& x) const {
    return {operand<const T>("b", b, is_band ? 0 : 1), operand<T>("x", x, is_band ? 0 : 1)};
  }

  void throw_on_failure() const override {
    with_driver([&](auto& driver, auto) { driver.throw_on_failure(exec); });
  }
};

struct Workspace : AnyBands {
  static constexpr const char* kind = "a banded solver";

  Workspace(const Exec& instance, const SetUp& set_up) : AnyBands(instance, set_up, nullptr) {}

  void solve(const Matrix& matrix, const spikelet_array& b, const spikelet_array& x,
             spikelet_op op) const {
    with_driver([&](auto& driver, auto zero) {
      using T = decltype(zero);
      const banded::Matrix<T> checked = matrix.checked<T>(is_band);
      driver.solve(exec, checked, sides<T>(b, x), op_of(op));
    });
  }
};

struct Factors : AnyBands {
  static constexpr const char* kind = "banded factors";

  Factors(const Exec& instance, const SetUp& set_up, const Matrix& matrix)
      : AnyBands(instance, set_up, &matrix) {}

  void factor(const Matrix& matrix) const {
    with_driver([&](auto& driver, auto zero) {
      driver.factor(exec, matrix.checked<decltype(zero)>(is_band));
    });
  }
};

void solve_in_one_call(spikelet_queue queue, const SetUp& set_up, const Matrix& matrix,
                       const spikelet_array& b, const spikelet_array& host_status, spikelet_op op) {
  const Workspace solver(exec_of(queue), set_up);
  solve_once(solver, host_status, [&] { solver.solve(matrix, b, set_up.x, op); });
}

void create_workspace(spikelet_queue queue, const SetUp& set_up, spikelet_banded_solver* solver) {
  create("solver", solver, [&] { return std::make_shared<Workspace>(exec_of(queue), set_up); });
}

void create_factors(spikelet_queue queue, const SetUp& set_up, const Matrix& matrix,
                    spikelet_banded_factors* factors) {
  create("factors", factors,
         [&] { return std::make_shared<Factors>(exec_of(queue), set_up, matrix); });
}

}  // namespace
}  // namespace spikelet::detail::c::bands

using namespace spikelet::detail::c;
using spikelet::Bandwidths;

spikelet_error spikelet_solve_banded(spikelet_queue queue, int32_t kl, int32_t ku,
                                     spikelet_array bands, spikelet_array b, spikelet_array x,
                                     spikelet_array host_status,
                                     const spikelet_banded_options* options, spikelet_op op) {
  return guarded(__func__, [&] {
    bands::solve_in_one_call(queue, {Bandwidths{kl, ku}, x, options}, {bands}, b, host_status, op);
  });
}

spikelet_error spikelet_banded_create(spikelet_queue queue, int32_t kl, int32_t ku,
                                      spikelet_array x, const spikelet_banded_options* options,
                                      spikelet_banded_solver* solver) {
  return guarded(__func__,
                 [&] { bands::create_workspace(queue, {Bandwidths{kl, ku}, x, options}, solver); });
}

spikelet_error spikelet_banded_solve(spikelet_banded_solver solver, spikelet_array bands,
                                     spikelet_array b, spikelet_array x, spikelet_op op) {
  return guarded(__func__,
                 [&] { find<bands::Workspace>("solver", solver)->solve({bands}, b, x, op); });
}

spikelet_error spikelet_banded_factor(spikelet_queue queue, int32_t kl, int32_t ku,
                                      spikelet_array bands, spikelet_array x,
                                      const spikelet_banded_options* options,
                                      spikelet_banded_factors* factors) {
  return guarded(__func__, [&] {
    bands::create_factors(queue, {Bandwidths{kl, ku}, x, options}, {bands}, factors);
  });
}

spikelet_error spikelet_banded_refactor(spikelet_banded_factors factors, spikelet_array bands) {
  return guarded(__func__, [&] { find<bands::Factors>("factors", factors)->factor({bands}); });
}

spikelet_error spikelet_banded_substitute(spikelet_banded_factors factors, spikelet_array b,
                                          spikelet_array x, spikelet_op op) {
  return guarded(__func__, [&] {
    const auto found = find<bands::Factors>("factors", factors);
    found->with_driver([&](auto& driver, auto zero) {
      driver.substitute(found->exec, found->sides<decltype(zero)>(b, x), op_of(op));
    });
  });
}

spikelet_error spikelet_solve_block_tridiagonal(spikelet_queue queue, spikelet_array lower,
                                                spikelet_array diag, spikelet_array upper,
                                                spikelet_array b, spikelet_array x,
                                                spikelet_array host_status,
                                                const spikelet_banded_options* options,
                                                spikelet_op op) {
  return guarded(__func__, [&] {
    bands::solve_in_one_call(queue, {std::nullopt, x, options}, {diag, &lower, &upper}, b,
                             host_status, op);
  });
}

spikelet_error spikelet_block_tridiagonal_create(spikelet_queue queue, spikelet_array x,
                                                 const spikelet_banded_options* options,
                                                 spikelet_banded_solver* solver) {
  return guarded(__func__,
                 [&] { bands::create_workspace(queue, {std::nullopt, x, options}, solver); });
}

spikelet_error spikelet_block_tridiagonal_solve(spikelet_banded_solver solver, spikelet_array lower,
                                                spikelet_array diag, spikelet_array upper,
                                                spikelet_array b, spikelet_array x,
                                                spikelet_op op) {
  return guarded(__func__, [&] {
    find<bands::Workspace>("solver", solver)->solve({diag, &lower, &upper}, b, x, op);
  });
}

spikelet_error spikelet_block_tridiagonal_factor(spikelet_queue queue, spikelet_array lower,
                                                 spikelet_array diag, spikelet_array upper,
                                                 spikelet_array x,
                                                 const spikelet_banded_options* options,
                                                 spikelet_banded_factors* factors) {
  return guarded(__func__, [&] {
    bands::create_factors(queue, {std::nullopt, x, options}, {diag, &lower, &upper}, factors);
  });
}

spikelet_error spikelet_block_tridiagonal_refactor(spikelet_banded_factors factors,
                                                   spikelet_array lower, spikelet_array diag,
                                                   spikelet_array upper) {
  return guarded(__func__,
                 [&] { find<bands::Factors>("factors", factors)->factor({diag, &lower, &upper}); });
}
