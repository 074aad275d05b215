// Drawn sizes, batches, layouts, scalars and options.
#include "inverters.hpp"

#include <support/draws.hpp>

namespace spikelet::test::block_jacobi {

/// A few matrices, each many times over, so that a large batch is cheap to check. Two have no
/// inverse; the others are dominant but for the order of their rows, and one has scaled rows.
template <class T>
void check_drawn_batch(Random& random) {
  const auto size = static_cast<int>(random.coin() ? random.between(0, 64) : random.below(10));
  const std::int64_t most_entries = long_run() ? 600000 : 20000;
  const std::int64_t count = random.log_uniform(1, 2 + (most_entries / (size * size + 4))) - 1;
  const auto all = inverters<T>(size);
  const Inverter<T> way = all[random.below(std::ssize(all))];
  CAPTURE(way.name, size, count, sizeof(T));

  constexpr int kinds = 5;
  std::vector<Status> expected(kinds, Status::ok);
  Matrices<T> distinct;
  for (int kind = 0; kind < kinds; ++kind) {
    auto& matrix = distinct.emplace_back(random.vector<T>(size * size));
    std::vector<int> rows(size);
    std::iota(rows.begin(), rows.end(), 0);
    shuffle(rows, random);
    for (int j = 0; j < size; ++j) matrix[rows[j] + (j * size)] += RealOf<T>(3 * size);
  }
  if (size > 0) {
    const std::int64_t row = random.below(size);
    for (int j = 0; j < size; ++j) distinct[0][row + (j * size)] = T{};
    distinct[1][random.below(size * size)] = T(1) * detail::not_a_number<T>;
    for (int j = 0; j < size; ++j) distinct[2][row + (j * size)] *= RealOf<T>(1e20);
    expected[0] = Status::singular;
    expected[1] = Status::not_finite;
  }

  std::vector<std::int64_t> picks(count);
  Matrices<T> matrices;
  for (auto& pick : picks) matrices.push_back(distinct[pick = random.below(kinds)]);
  const auto [inverses, statuses] = way.invert(random, size, matrices, random.coin());
  std::vector<std::int64_t> first(kinds, -1);
  std::int64_t wrong = 0;
  for (std::int64_t k = 0; k < count; ++k) {
    const std::int64_t kind = picks[k];
    bool right = statuses[k] == expected[kind];
    if (expected[kind] != Status::ok) {
      right = right && std::ranges::none_of(inverses[k], [](T x) { return detail::is_finite(x); });
    } else if (first[kind] >= 0) {
      right = right && inverses[k] == inverses[first[kind]];
    } else {
      first[kind] = k;
      // The scaled row costs no accuracy, so the condition number is that of a dominant matrix.
      const auto exact = exact_inverse(to_square(size, matrices[k]));
      right = right && distance(to_square(size, inverses[k]), exact) <=
                           exact.norm() * error_bound<T>(size, 4);
    }
    if (!right) ++wrong;
  }
  CHECK(wrong == 0);
}

TEST_CASE("drawn batches of inverses", "[draws]") {
  for_each_draw(600, [](Random& random) {
    if (random.coin()) return check_drawn_batch<double>(random);
    with_drawn_scalar(random, [&](auto zero) { check_drawn_batch<decltype(zero)>(random); });
  });
}

/// Bounds the work of the exact inverses, so only small blocks come in great numbers.
inline Offsets draw_offsets(Random& random) {
  const std::int64_t largest = random.coin() ? random.between(1, 64) : random.between(1, 8);
  const bool uniform = random.coin();
  std::vector<int> sizes;
  for (auto work = random.log_uniform(300, long_run() ? 1500000 : 200000) - 400; work > 0;) {
    const auto size = static_cast<int>(uniform ? largest : random.between(1, largest));
    sizes.push_back(size);
    work -= (size * size * (size + 30) / 4) + 30;
  }
  return offsets_of(sizes);
}

template <class T, class Tuning = detail::DefaultTuning>
void check_drawn_preconditioner(Random& random) {
  const Exec exec;
  const Offsets offsets = draw_offsets(random);
  const std::int64_t rows = offsets.back();
  const Style style{.scale = random.one_of({1.0, 1e12, 1e-12}),
                    .dominant = true,
                    .repeats = random.coin(),
                    .ghosts = random.one_of({0, 0, 1, 100})};
  auto host = blocked_matrix<T>(offsets, random, style);
  const auto draw_format = [&] { return static_cast<BlockFormat>(random.below(3)); };
  BlockJacobiOptions options{.identity_on_failure = random.coin(),
                             .check_condition = random.coin()};
  const std::int64_t storage = random.below(4);
  if (storage == 1) options.accuracy = 0.01;
  if (storage == 2) options.format = draw_format();
  if (storage == 3)
    std::generate_n(std::back_inserter(options.formats), offsets.size() - 1, draw_format);
  CAPTURE(rows, offsets.size(), storage, sizeof(T));

  BlockJacobi<T, Exec, Tuning> m(exec, DeviceCsr<T>(host).view, to_device(offsets), options);
  if (random.coin()) {
    for (T& value : host.values) value *= RealOf<T>(-3);
    m.update(exec, DeviceCsr<T>(host).view);
  }
  const Contents<T> seen(m);
  check_inverses(seen, host);

  const std::int64_t vectors = random.coin() ? 1 : random.below(10);
  const Op op = random.one_of({Op::plain, Op::transposed, Op::conjugate_transposed});
  const T alpha = random.one_of({T(0), T(1), random.uniform<T>(), random.uniform<T>()});
  const T beta = random.one_of({T(0), T(1), random.uniform<T>()});
  const bool in_place = random.coin();
  CAPTURE(vectors, op, in_place);
  const auto host_b = random.vector<T>(rows * vectors);
  const auto before = in_place ? host_b : random.vector<T>(rows * vectors);
  const auto b = guarded<T, 2>(random, {rows, vectors}, host_b);
  Guarded<T, 2> x = in_place ? b : Guarded<T, 2>(random, {rows, vectors});
  if (beta != T(0)) x.upload(before);  // else it may hold NaN
  m.apply(exec, alpha, b.view, beta, x.view, op);
  check_product(seen.inverse, op, alpha, host_b, beta, before, x.download());
}

TEST_CASE("drawn preconditioners", "[draws]") {
  using detail::jacobi::DeviceTuning;
  for_each_draw(300, [](Random& random) {
    switch (random.below(6)) {
      case 0: return check_drawn_preconditioner<double, DeviceTuning<warp>>(random);
      case 1: return check_drawn_preconditioner<double, InWavefronts>(random);
      default:
        with_drawn_scalar(random,
                          [&](auto zero) { check_drawn_preconditioner<decltype(zero)>(random); });
    }
  });
}

}  // namespace spikelet::test::block_jacobi
