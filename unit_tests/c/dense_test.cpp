#include "arrays.hpp"

namespace spikelet::test::c {
namespace {

/// Matrices of n x n, and arrays for them. One matrix may have no axis for the batch.
struct Squares {
  Random& random;
  spikelet_type type = drawn_type(random);
  std::int64_t count = random.one_of({1, 1, 2, 9});
  std::int64_t n = random.between(2, 10);
  bool has_axis = count > 1 || random.coin();
  spikelet_triangle triangle = static_cast<spikelet_triangle>(random.below(2));
  /// Entries are under 3 n, and errors grow as n.
  long double bound = 30 * n * n * epsilon_of(type);

  Array array(spikelet_type of, Extents extents, const Numbers& items = {}) const {
    if (has_axis) extents.insert(extents.begin(), count);
    return {random, of, extents, items};
  }
  Array squares(const Numbers& items = {}) const { return array(type, {n, n}, items); }
  Array lines(std::int64_t length) const { return array(real_of(type), {length}); }

  Numbers adjoint(const Numbers& a) const {
    Numbers result(a.size());
    for (std::int64_t i = 0; i < std::ssize(a); ++i) {
      result[i] = std::conj(a[(i / n / n * n * n) + (i % n * n) + (i / n % n)]);
    }
    return result;
  }

  /// Positive definite, with a condition number under 3.
  Numbers hermitian() const {
    Numbers a = drawn_numbers(random, type, count * n * n);
    const Numbers mirrored = adjoint(a);
    for (std::int64_t i = 0; i < std::ssize(a); ++i) {
      if (i / n % n < i % n) a[i] = mirrored[i];
      if (i / n % n == i % n) a[i] = (3 * n) - (i % 2);
    }
    return a;
  }

  /// With NaN in the half that must not be read.
  Array one_half(Numbers a) const {
    for (std::int64_t i = 0; i < std::ssize(a); ++i) {
      const std::int64_t above = (i % n) - (i / n % n);
      if (triangle == SPIKELET_LOWER ? above > 0 : above < 0) a[i] = std::nan("");
    }
    return squares(a);
  }

  Numbers identity() const {
    Numbers a(count * n * n);
    for (std::int64_t i = 0; i < count * n; ++i) a[(i * n) + (i % n)] = 1;
    return a;
  }

  /// `b` may have any number of columns.
  Numbers product(const Numbers& a, const Numbers& b) const {
    const std::int64_t columns = std::ssize(b) / count / n;
    Numbers result(b.size());
    for (std::int64_t i = 0; i < std::ssize(b) * n; ++i) {
      const std::int64_t k = i % n, column = i / n % columns, row = i / n / columns;
      result[i / n] += a[(row * n) + k] * b[(((row / n * n) + k) * columns) + column];
    }
    return result;
  }

  /// A V = B V W, with vectors that are not near zero.
  void check_pairs(const Numbers& a, const Numbers& b, const Array& values,
                   const Array& vectors) const {
    const Numbers w = values.download(), v = vectors.download();
    const std::int64_t columns = std::ssize(w) / count;
    Numbers wanted = product(b, v);
    Numbers norms(w.size());
    for (std::int64_t i = 0; i < std::ssize(v); ++i) {
      const std::int64_t pair = (i / columns / n * columns) + (i % columns);
      norms[pair] += std::conj(v[i]) * wanted[i];
      wanted[i] *= w[pair];
    }
    check_close(product(a, v), wanted, bound);
    check_close(norms, Numbers(w.size(), 1), bound);
  }

  spikelet_eigen_options options() const {
    spikelet_eigen_options chosen = SPIKELET_EIGEN_DEFAULTS;
    chosen.triangle = triangle;
    return chosen;
  }
};

TEST_CASE("eigenproblems of drawn shapes", "[draws]") {
  for_each_draw(40, [](Random& random) {
    const Started started;
    const Squares shape{random};
    const bool is_generalized = random.coin();
    const Numbers a = shape.hermitian(), b = is_generalized ? shape.hermitian() : shape.identity();
    const Array matrices = shape.one_half(a), metric = shape.one_half(b);
    spikelet_array metrics = is_generalized ? metric : spikelet_none();
    spikelet_eigen_options options = shape.options();
    if (random.coin()) options.first = 1;
    if (random.coin()) options.count = 1;
    const std::int64_t pairs = options.count < 0 ? shape.n - options.first : options.count;
    const Array values = shape.lines(pairs), vectors = shape.array(shape.type, {shape.n, pairs});

    if (random.coin()) {
      succeeds(spikelet_solve_eigen(nullptr, matrices, metrics, values, vectors, spikelet_none(),
                                    &options));
    } else {
      const Array sizes(random, SPIKELET_INT32, {shape.count}, Numbers(shape.count, shape.n));
      spikelet_eigen_solver solver = nullptr;
      succeeds(spikelet_eigen_create(nullptr, matrices, random.coin() ? sizes : spikelet_none(),
                                     is_generalized, &options, &solver));
      if (is_generalized && random.coin()) {
        succeeds(spikelet_eigen_factor(solver, std::exchange(metrics, spikelet_none())));
      }
      const Array alone = shape.lines(pairs);
      succeeds(spikelet_eigen_solve(solver, matrices, metrics, alone, spikelet_none()));
      succeeds(spikelet_eigen_solve(solver, matrices, metrics, values, vectors));
      succeeds(spikelet_check(solver));
      check_close(alone.download(), values.download(), shape.bound);
    }
    shape.check_pairs(a, b, values, vectors);
  });
}

TEST_CASE("the eigensolver's steps and matrix functions on drawn shapes", "[draws]") {
  for_each_draw(12, [](Random& random) {
    const Started started;
    const Squares shape{random};
    const Numbers a = shape.hermitian();
    const Array matrices = shape.one_half(a), values = shape.lines(shape.n);
    const Array beside = shape.lines(shape.n - 1), first = shape.squares(), next = shape.squares();
    const spikelet_eigen_options options = shape.options();
    spikelet_eigen_solver solver = nullptr;
    succeeds(spikelet_eigen_create(nullptr, matrices, spikelet_none(), 0, &options, &solver));
    succeeds(spikelet_eigen_tred1(solver, matrices, values, beside, first));
    succeeds(spikelet_eigen_tridiagonal_ql(solver, values, beside, values, next));
    succeeds(spikelet_eigen_back_transform(solver, first, next));
    shape.check_pairs(a, shape.identity(), values, next);

    const auto apply = [&](spikelet_function function, const Array& from, const Array& to) {
      succeeds(spikelet_eigen_matrix_function(solver, from, function, values, to));
      return to.download();
    };
    const Numbers root = apply(SPIKELET_SQUARE_ROOT, matrices, first);
    check_close(shape.product(root, root), a, shape.bound);
    check_close(shape.product(root, apply(SPIKELET_INVERSE_SQUARE_ROOT, matrices, first)),
                shape.identity(), shape.bound);
    apply(SPIKELET_LOGARITHM, matrices, first);
    check_close(apply(SPIKELET_EXPONENTIAL, first, next), a, 4 * shape.bound);
    succeeds(spikelet_check(solver));
  });
}

TEST_CASE("inverses and Cholesky's factors of drawn shapes", "[draws]") {
  for_each_draw(16, [](Random& random) {
    const Started started;
    const Squares shape{random};
    const Numbers a = shape.hermitian();
    const Array result = shape.squares();
    const Array statuses(random, SPIKELET_INT32, {shape.count}, Numbers(shape.count, 0));
    const bool gives_status = random.coin();
    const spikelet_array status = gives_status ? statuses : spikelet_none();
    if (gives_status) statuses.upload({});
    succeeds(spikelet_batched_inverse(nullptr, shape.squares(a), result, status, 1));
    check_close(shape.product(a, result.download()), shape.identity(), shape.bound);
    check_close(statuses.download(), Numbers(shape.count, int{SPIKELET_STATUS_OK}), 0);

    succeeds(spikelet_batched_cholesky(nullptr, shape.one_half(a), result, status, shape.triangle));
    const Numbers lower =
        shape.triangle == SPIKELET_LOWER ? result.download() : shape.adjoint(result.download());
    check_close(shape.product(lower, shape.adjoint(lower)), a, shape.bound);
  });
}

}  // namespace
}  // namespace spikelet::test::c
