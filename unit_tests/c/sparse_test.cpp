#include "arrays.hpp"

namespace spikelet::test::c {
namespace {

/// A square pattern with a diagonal, in a drawn form of indices.
struct Sparse {
  std::int64_t n;
  std::int64_t block_size;
  std::int64_t base;
  std::vector<std::pair<std::int64_t, std::int64_t>> places;  ///< of each value
  std::vector<Array> arrays;
  spikelet_pattern pattern = nullptr;

  explicit Sparse(Random& random, std::int64_t size = 1)
      : n(random.between(1, 12) * size), block_size(size), base(random.below(2)) {
    Numbers offsets{Number(base)}, indices;
    for (std::int64_t row = 0; row < n; row += size) {
      for (std::int64_t column = 0; column < n; column += size) {
        if (column != row && random.below(3) > 0) continue;
        indices.emplace_back(base + (column / size));
        for (int i = 0; i < size * size; ++i)
          places.emplace_back(row + i / size, column + i % size);
      }
      offsets.emplace_back(base + std::ssize(indices));
    }
    spikelet_pattern_options options = SPIKELET_PATTERN_DEFAULTS;
    options.index_base = base;
    options.block_size = size;
    options.borrow = base == 0 && random.coin();
    for (const Numbers& items : {offsets, indices}) {
      const bool is_wide = options.borrow == 0 && random.coin();
      arrays.emplace_back(random, is_wide ? SPIKELET_INT64 : SPIKELET_INT32,
                          Extents{std::ssize(items)}, items, options.borrow == 0);
    }
    succeeds(spikelet_pattern_create(nullptr, n / size, arrays[0], arrays[1], &options, &pattern));
    if (options.borrow == 0) arrays.clear();
  }

  std::int64_t entries() const { return std::ssize(places); }

  /// Dominant, so that the condition number is under 4.
  Numbers drawn_values(Random& random, spikelet_type type) const {
    Numbers values = drawn_numbers(random, type, entries());
    for (std::int64_t i = 0; i < entries(); ++i) {
      if (places[i].first == places[i].second) values[i] = 3 * n;
    }
    return values;
  }

  /// On (row, vector), from the row `first` on. It keeps the diagonal blocks of size `within`.
  void add_to(Operator& matrix, const Numbers& values, std::int64_t vectors, std::int64_t first = 0,
              std::int64_t within = 1000) const {
    for (std::int64_t i = 0; i < entries() * vectors; ++i) {
      const auto [row, column] = places[i / vectors];
      if (row / within != column / within) continue;
      matrix.entries.push_back({((first + row) * vectors) + (i % vectors),
                                ((first + column) * vectors) + (i % vectors), values[i / vectors]});
    }
  }
};

/// One vector may have no axis for them.
Extents with_vectors(Random& random, Extents extents, std::int64_t vectors) {
  if (vectors > 1 || random.coin()) extents.push_back(vectors);
  return extents;
}

TEST_CASE("products of drawn shapes", "[draws]") {
  for_each_draw(40, [](Random& random) {
    const Started started;
    const spikelet_type type = drawn_type(random);
    const Sparse sparse(random, random.one_of({1, 1, 2, 3}));
    const std::int64_t vectors = random.one_of({1, 1, 5});
    const Numbers values = drawn_numbers(random, type, sparse.entries());
    const Numbers x = drawn_numbers(random, type, sparse.n * vectors);
    const Numbers y = drawn_numbers(random, type, sparse.n * vectors);
    const Number alpha = drawn_numbers(random, type, 1)[0];
    const spikelet_op op = drawn_op(random);
    Operator matrix;
    sparse.add_to(matrix, values, vectors);
    Numbers wanted = matrix(x, op);
    for (std::size_t i = 0; i < y.size(); ++i) wanted[i] = (alpha * wanted[i]) - (0.5L * y[i]);

    spikelet_spmv_options options = SPIKELET_SPMV_DEFAULTS;
    options.transpose = op != SPIKELET_PLAIN;
    options.narrow_indices = random.coin();
    if (random.coin()) succeeds(spikelet_spmv_plan(sparse.pattern, &options));
    const Extents extents = with_vectors(random, {sparse.n}, vectors);
    const Array result(random, type, extents, y);
    succeeds(spikelet_spmv(sparse.pattern,
                           {static_cast<double>(alpha.real()), static_cast<double>(alpha.imag())},
                           Array(random, type, {sparse.entries()}, values, false),
                           Array(random, type, extents, x), spikelet_real(-0.5), result, op));
    check_close(result.download(), wanted, 4 * sparse.n * (sparse.n + 3) * epsilon_of(type));
  });
}

TEST_CASE("semiring products of drawn shapes", "[draws]") {
  for_each_draw(24, [](Random& random) {
    const Started started;
    const spikelet_type type = real_of(drawn_type(random));
    const Sparse sparse(random);
    const auto semiring = static_cast<spikelet_semiring>(random.below(3));
    const auto small_integers = [&](std::int64_t count, std::int64_t end) {
      Numbers items(count);
      for (Number& item : items) item = random.below(end);
      return items;
    };
    const Numbers values = small_integers(sparse.entries(), 3), x = small_integers(sparse.n, 3);
    const Numbers y = small_integers(sparse.n, 2);
    const bool is_masked = random.coin();
    const Numbers mask = is_masked ? small_integers(sparse.n, 2) : Numbers(sparse.n, 1);
    Numbers wanted = y;
    for (std::int64_t i = 0; i < sparse.entries(); ++i) {
      const auto [row, column] = sparse.places[i];
      const long double a = values[i].real(), b = x[column].real(), z = wanted[row].real();
      if (mask[row].real() == 0) continue;
      if (semiring == SPIKELET_MIN_PLUS) wanted[row] = std::min(z, a + b);
      if (semiring == SPIKELET_MAX_TIMES) wanted[row] = std::max(z, a * b);
      if (semiring == SPIKELET_OR_AND) wanted[row] = z != 0 || a * b != 0 ? 1 : 0;
    }
    const Array flags(random, SPIKELET_INT32, {sparse.n}, mask), z(random, type, {sparse.n});
    succeeds(spikelet_generalized_spmv(
        sparse.pattern, Array(random, type, {sparse.entries()}, values, false),
        Array(random, type, {sparse.n}, x), Array(random, type, {sparse.n}, y), z, semiring,
        is_masked ? flags : spikelet_none()));
    check_close(z.download(), wanted, 0);
  });
}

TEST_CASE("block-Jacobi on drawn shapes", "[draws]") {
  for_each_draw(24, [](Random& random) {
    const Started started;
    const spikelet_type type = drawn_type(random);
    const Sparse sparse(random, random.one_of({1, 1, 3}));
    const std::int64_t size = sparse.block_size > 1 ? sparse.block_size : random.between(1, 5);
    Numbers starts;
    for (std::int64_t row = 0; row < sparse.n; row += size) starts.emplace_back(sparse.base + row);
    starts.emplace_back(sparse.base + sparse.n);
    const Array offsets(random, SPIKELET_INT64, {std::ssize(starts)}, starts);
    const bool gives_offsets = sparse.block_size == 1 && random.coin();
    spikelet_block_jacobi_options options = SPIKELET_BLOCK_JACOBI_DEFAULTS;
    if (sparse.block_size == 1 && !gives_offsets) options.block_size = size;

    const Array values(random, type, {sparse.entries()}, sparse.drawn_values(random, type), false);
    spikelet_block_jacobi jacobi = nullptr;
    succeeds(spikelet_block_jacobi_create(
        sparse.pattern, values, gives_offsets ? offsets : spikelet_none(), &options, &jacobi));
    succeeds(spikelet_destroy(sparse.pattern));
    const Numbers later = sparse.drawn_values(random, type);
    values.upload(later);
    succeeds(spikelet_block_jacobi_update(jacobi, values));
    succeeds(spikelet_check(jacobi));

    const std::int64_t vectors = random.one_of({1, 3});
    const spikelet_op op = drawn_op(random);
    Operator blocks;
    sparse.add_to(blocks, later, vectors, 0, size);
    const Numbers wanted = drawn_numbers(random, type, sparse.n * vectors);
    const Array x(random, type, with_vectors(random, {sparse.n}, vectors), blocks(wanted, op));
    succeeds(spikelet_block_jacobi_apply(jacobi, spikelet_real(1), x, spikelet_real(0), x, op));
    check_close(x.download(), wanted, 64 * epsilon_of(type));
  });
}

TEST_CASE("sparse LU on drawn shapes", "[draws]") {
  for_each_draw(50, [](Random& random) {
    const Started started;
    const spikelet_type type = drawn_type(random);
    const std::int64_t systems = random.between(1, 9), vectors = random.one_of({1, 1, 3});
    const auto form = random.below(5);
    const bool is_stacked = form > 0 && random.coin();
    std::vector<Sparse> shapes;
    std::vector<spikelet_pattern> patterns;
    Numbers all;
    Operator matrix;
    std::int64_t rows = 0;
    for (int system = 0; system < systems; ++system) {
      if (is_stacked || system == 0) patterns.push_back(shapes.emplace_back(random).pattern);
      const Numbers own = shapes.back().drawn_values(random, type);
      all.insert(all.end(), own.begin(), own.end());
      shapes.back().add_to(matrix, own, vectors, rows);
      rows += shapes.back().n;
    }
    const auto by_system = [&](std::int64_t count) {
      return is_stacked ? Extents{count} : Extents{systems, count / systems};
    };
    const Extents extents = with_vectors(random, by_system(rows), vectors);
    const spikelet_op op = drawn_op(random);
    const Numbers wanted = drawn_numbers(random, type, rows * vectors);
    const Array values(random, type, by_system(std::ssize(all)), all);
    const Array b(random, type, extents, matrix(wanted, op)), x(random, type, extents);

    spikelet_lu lu = nullptr;
    if (form == 0) {
      succeeds(spikelet_solve_sparse(patterns[0], values, b, x, spikelet_none(), nullptr, op));
    } else {
      succeeds(spikelet_lu_create(patterns.data(), std::ssize(patterns), values, nullptr, &lu));
      succeeds(spikelet_lu_reanalyse(lu, values, is_stacked ? 0 : systems - 1));
      // The first system by a list, and the others by a mask.
      Numbers flags(systems, 1);
      flags[0] = 0;
      const Array list(random, SPIKELET_INT64, {1}, {0});
      const Array mask(random, random.one_of({SPIKELET_INT8, SPIKELET_INT32}), {systems}, flags);
      for (const spikelet_subset& subset : {spikelet_subset{list, 1}, spikelet_subset{mask, 0}}) {
        if (form == 1) succeeds(spikelet_lu_factor_and_solve(lu, values, b, x, op, &subset));
        if (form == 1) continue;
        succeeds(spikelet_lu_factor(lu, values, &subset));
        succeeds(spikelet_lu_solve(lu, form == 2 ? spikelet_none() : values, b, x, op, &subset));
        if (form == 3) succeeds(spikelet_lu_rescue(lu, values, b, x, op, &subset));
      }
      succeeds(spikelet_check(lu));
    }
    check_close(x.download(), wanted, 4 * 64 * epsilon_of(type));
  });
}

TEST_CASE("sparse LU measures its matrices") {
  const Started started;
  Random random(1);
  spikelet_pattern pattern = nullptr;
  succeeds(spikelet_pattern_create(nullptr, 2, Array(random, SPIKELET_INT32, {3}, {0, 1, 2}),
                                   Array(random, SPIKELET_INT32, {2}, {0, 1}), nullptr, &pattern));
  const Array values(random, SPIKELET_COMPLEX_DOUBLE, {2, 2}, {1, 4, {0, 2}, 1});
  spikelet_lu lu = nullptr;
  succeeds(spikelet_lu_create(&pattern, 1, values, nullptr, &lu));
  succeeds(spikelet_lu_factor(lu, values, nullptr));
  const long double bound = 4 * epsilon_of(SPIKELET_DOUBLE);
  const Array measure(random, SPIKELET_DOUBLE, {2}), sign(random, SPIKELET_COMPLEX_DOUBLE, {2});
  succeeds(spikelet_lu_reciprocal_condition(lu, values, measure));
  check_close(measure.download(), {0.25, 0.5}, bound);
  succeeds(spikelet_lu_pivot_growth(lu, measure));
  check_close(measure.download(), {1, 1}, bound);
  succeeds(spikelet_lu_log_determinant(lu, measure, sign));
  check_close(measure.download(), {std::log(4.0L), std::log(2.0L)}, bound);
  check_close(sign.download(), {1, {0, 1}}, bound);

  const Array x(random, SPIKELET_COMPLEX_DOUBLE, {2, 2}, {1, 1, 1, 1});
  succeeds(spikelet_lu_solve(lu, values, x, x, SPIKELET_PLAIN, nullptr));
  double errors[] = {1, 1};
  succeeds(spikelet_lu_backward_error(lu, spikelet_vector(SPIKELET_DOUBLE, errors, 2)));
  CHECK(errors[0] + errors[1] == 0);
}

}  // namespace
}  // namespace spikelet::test::c
