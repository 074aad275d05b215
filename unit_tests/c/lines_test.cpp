// Dominant matrices have a condition number under 4, so x is compared with the one that made b.
#include "arrays.hpp"

namespace spikelet::test::c {
namespace {

Extents joined(Extents extents, const Extents& more) {
  extents.insert(extents.end(), more.begin(), more.end());
  return extents;
}

struct Grid {
  Extents extents;
  int axis;
  bool periodic;
  std::int64_t points = 1;
  std::int64_t step = 1;  ///< between the points of a line

  Grid(Random& random, int most_axes) : extents(random.between(1, most_axes)) {
    axis = static_cast<int>(random.below(std::ssize(extents)));
    periodic = random.coin();
    for (int i = 0; i < std::ssize(extents); ++i) {
      extents[i] = i == axis ? random.between(8, 40) : random.between(1, 4);
      points *= extents[i];
      if (i > axis) step *= extents[i];
    }
  }

  std::int64_t rows() const { return extents[axis]; }
  std::int64_t row_of(std::int64_t point) const { return point / step % rows(); }
  std::int64_t system_of(std::int64_t point) const {
    return (point / step / rows() * step) + (point % step);
  }

  /// -1 past an end.
  std::int64_t beside(std::int64_t point, int distance) const {
    const std::int64_t row = row_of(point) + distance;
    if (!periodic && (row < 0 || row >= rows())) return -1;
    return point + ((((row + rows()) % rows()) - row_of(point)) * step);
  }
};

/// Three diagonals of blocks, each (point, row, column).
struct Blocks {
  std::array<Numbers, 3> parts;
  Operator matrix;

  Blocks(Random& random, spikelet_type type, const Grid& grid, std::int64_t n) {
    for (int part = 0; part < 3; ++part) {
      parts[part] = drawn_numbers(random, type, grid.points * n * n);
      for (std::int64_t i = 0; i < std::ssize(parts[part]); ++i) {
        const std::int64_t other = grid.beside(i / n / n, part - 1);
        if (part == 1 && i / n % n == i % n) parts[part][i] = 8 * n + (i % 3);
        if (other >= 0) matrix.entries.push_back({i / n, (other * n) + (i % n), parts[part][i]});
      }
    }
  }
};

/// b, and an x that is b or another array.
struct Sides {
  Numbers wanted;
  spikelet_op op;
  Array b, x;
  long double bound;

  Sides(Random& random, spikelet_type type, const Extents& extents, const Operator& matrix)
      : wanted(drawn_numbers(random, type,
                             std::reduce(extents.begin(), extents.end(), 1L, std::multiplies<>()))),
        op(drawn_op(random)),
        b(random, type, extents, matrix(wanted, op)),
        x(random.coin() ? b : Array(random, type, extents)),
        bound(64 * epsilon_of(type)) {}

  void check() const { check_close(x.download(), wanted, bound); }
};

/// Every status must be ok.
void finish(void* solver, const Grid& grid) {
  succeeds(spikelet_check(solver));
  std::vector<spikelet_status> statuses(grid.points / grid.rows(), -1);
  succeeds(spikelet_get_status(
      solver, spikelet_vector(SPIKELET_INT32, statuses.data(), std::ssize(statuses))));
  CHECK(std::ranges::count(statuses, SPIKELET_STATUS_OK) == std::ssize(statuses));
  std::int64_t bytes = 0;
  succeeds(spikelet_bytes(solver, &bytes));
  CHECK(bytes >= 4 * std::ssize(statuses));
  succeeds(spikelet_destroy(solver));
}

TEST_CASE("tridiagonal systems of drawn shapes", "[draws]") {
  for_each_draw(60, [](Random& random) {
    const Started started;
    const spikelet_type type = drawn_type(random);
    const spikelet_type matrix_type = random.coin() ? type : real_of(type);
    const Grid grid(random, 4);
    Blocks blocks(random, matrix_type, grid, 1);
    const Array lower(random, matrix_type, grid.extents, blocks.parts[0]);
    const Array diag(random, matrix_type, grid.extents, blocks.parts[1]);
    const Array upper(random, matrix_type, grid.extents, blocks.parts[2]);

    const std::int64_t systems = grid.points / grid.rows();
    const Numbers each = drawn_numbers(random, matrix_type, systems);
    const Array shifts(random, matrix_type, {systems}, each);
    const Array lengths(random, random.one_of({SPIKELET_INT32, SPIKELET_INT64}), {systems},
                        Numbers(systems, grid.rows()));
    const spikelet_per_system both{shifts, grid.periodic ? spikelet_none() : lengths};
    const spikelet_per_system* per_system = random.coin() ? &both : nullptr;
    for (std::int64_t point = 0; per_system != nullptr && point < grid.points; ++point) {
      blocks.matrix.entries.push_back({point, point, each[grid.system_of(point)]});
    }
    const Sides sides(random, type, grid.extents, blocks.matrix);
    spikelet_tridiagonal_options options = SPIKELET_TRIDIAGONAL_DEFAULTS;
    options.axis = grid.axis;
    options.periodic = grid.periodic;
    options.pivoting = random.below(3);

    const auto form = random.below(3);
    if (form == 0) {
      succeeds(spikelet_solve_tridiagonal(nullptr, lower, diag, upper, sides.b, sides.x,
                                          spikelet_none(), &options, sides.op, per_system));
    } else if (form == 1) {
      spikelet_tridiagonal_solver solver = nullptr;
      succeeds(spikelet_tridiagonal_create(nullptr, matrix_type, sides.x, &options, &solver));
      succeeds(spikelet_tridiagonal_solve(solver, lower, diag, upper, sides.b, sides.x, sides.op,
                                          per_system));
      finish(solver, grid);
    } else {
      spikelet_tridiagonal_factors factors = nullptr;
      succeeds(
          spikelet_tridiagonal_factor(nullptr, upper, diag, lower, sides.x, &options, &factors));
      succeeds(spikelet_tridiagonal_refactor(factors, lower, diag, upper));
      succeeds(spikelet_tridiagonal_substitute(factors, sides.b, sides.x, sides.op, per_system));
      finish(factors, grid);
    }
    sides.check();
  });
}

spikelet_banded_options options_for(const Grid& grid) {
  spikelet_banded_options options = SPIKELET_BANDED_DEFAULTS;
  options.axis = grid.axis;
  options.periodic = grid.periodic;
  return options;
}

TEST_CASE("band systems of drawn shapes", "[draws]") {
  for_each_draw(40, [](Random& random) {
    const Started started;
    const spikelet_type type = drawn_type(random);
    const Grid grid(random, 3);
    const auto kl = static_cast<int>(random.below(4)), ku = static_cast<int>(random.below(4));
    const int width = kl + ku + 1;
    Numbers values = drawn_numbers(random, type, grid.points * width);
    Operator matrix;
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t other = grid.beside(i / width, static_cast<int>(i % width) - kl);
      if (i % width == kl) values[i] = 3 * width;
      if (other >= 0) matrix.entries.push_back({i / width, other, values[i]});
    }
    const Array bands(random, type, joined(grid.extents, {width}), values);
    const Sides sides(random, type, grid.extents, matrix);
    const spikelet_banded_options options = options_for(grid);

    const auto form = random.below(3);
    if (form == 0) {
      succeeds(spikelet_solve_banded(nullptr, kl, ku, bands, sides.b, sides.x, spikelet_none(),
                                     &options, sides.op));
    } else if (form == 1) {
      spikelet_banded_solver solver = nullptr;
      succeeds(spikelet_banded_create(nullptr, kl, ku, sides.x, &options, &solver));
      succeeds(spikelet_banded_solve(solver, bands, sides.b, sides.x, sides.op));
      finish(solver, grid);
    } else {
      spikelet_banded_factors factors = nullptr;
      const Array unset(random, type, joined(grid.extents, {width}));
      succeeds(spikelet_banded_factor(nullptr, kl, ku, unset, sides.x, &options, &factors));
      succeeds(spikelet_banded_refactor(factors, bands));
      succeeds(spikelet_banded_substitute(factors, sides.b, sides.x, sides.op));
      finish(factors, grid);
    }
    sides.check();
  });
}

TEST_CASE("block-tridiagonal systems of drawn shapes", "[draws]") {
  for_each_draw(30, [](Random& random) {
    const Started started;
    const spikelet_type type = drawn_type(random);
    const Grid grid(random, 3);
    const std::int64_t n = random.between(1, 4);
    const Blocks blocks(random, type, grid, n);
    const Extents extents = joined(grid.extents, {n, n});
    const Array lower(random, type, extents, blocks.parts[0]);
    const Array diag(random, type, extents, blocks.parts[1]);
    const Array upper(random, type, extents, blocks.parts[2]);
    const Sides sides(random, type, joined(grid.extents, {n}), blocks.matrix);
    const spikelet_banded_options options = options_for(grid);

    const auto form = random.below(3);
    if (form == 0) {
      succeeds(spikelet_solve_block_tridiagonal(nullptr, lower, diag, upper, sides.b, sides.x,
                                                spikelet_none(), &options, sides.op));
    } else if (form == 1) {
      spikelet_banded_solver solver = nullptr;
      succeeds(spikelet_block_tridiagonal_create(nullptr, sides.x, &options, &solver));
      succeeds(
          spikelet_block_tridiagonal_solve(solver, lower, diag, upper, sides.b, sides.x, sides.op));
      finish(solver, grid);
    } else {
      spikelet_banded_factors factors = nullptr;
      succeeds(spikelet_block_tridiagonal_factor(nullptr, upper, diag, lower, sides.x, &options,
                                                 &factors));
      succeeds(spikelet_block_tridiagonal_refactor(factors, lower, diag, upper));
      succeeds(spikelet_banded_substitute(factors, sides.b, sides.x, sides.op));
      finish(factors, grid);
    }
    sides.check();
  });
}

}  // namespace
}  // namespace spikelet::test::c
