// Factors, shifts, lengths, pinned rows, shared axes, real matrices with complex right-hand sides
// and accumulated statuses, in drawn combinations, against each system written out in full.
#include <support/draws.hpp>
#include <support/guarded.hpp>
#include <tridiagonal/solving.hpp>

#include <array>
#include <memory>

namespace spikelet::test::tridiagonal {
namespace {

enum class Sharing : std::uint8_t { none, one_axis, all };

/// A call on a field of rank 4 whose rows lie along axis 0. Items go with the first axis fastest.
struct Form {
  std::array<std::int64_t, 4> extent{};
  Sharing sharing = Sharing::none;
  TridiagonalOptions options{};
  Op op = Op::plain;
  bool factored = false;
  bool has_shifts = false;
  bool has_lengths = false;
  bool shares_edits = false;

  std::int64_t rows() const { return extent[0]; }
  std::int64_t systems() const { return extent[1] * extent[2] * extent[3]; }
  std::array<std::int64_t, 4> index(std::int64_t system) const {
    return {0, system % extent[1], system / extent[1] % extent[2], system / extent[1] / extent[2]};
  }
  std::int64_t status_of(std::int64_t system) const {
    const auto at = index(system);
    return (((at[1] * extent[2]) + at[2]) * extent[3]) + at[3];
  }
  /// The two axes that count matrices where one is shared.
  int own_axis(int which) const { return which + (options.shared_axis <= which + 1 ? 2 : 1); }
  std::int64_t own_extent(int which) const { return extent[own_axis(which)]; }
  std::int64_t group_of(std::int64_t system) const {
    return index(system)[own_axis(0)] + (own_extent(0) * index(system)[own_axis(1)]);
  }
};

Form draw_form(Random& random) {
  Form form;
  std::int64_t room = long_run() && random.below(4) == 0 ? 1 << 19 : 1 << 14;
  const std::int64_t rows =
      random.below(40) == 0 ? 0 : random.log_uniform(1, random.coin() ? 300 : room / 3);
  form.extent = {rows, 1, 1, 1};
  room /= std::max<std::int64_t>(rows, 1);
  for (std::int64_t i = 0, first = random.below(3); i < 3; ++i) {
    room /= form.extent[1 + ((first + i) % 3)] =
        random.log_uniform(1, std::min<std::int64_t>(room, i == 0 ? 200 : 12));
  }
  form.sharing = random.one_of({Sharing::none, Sharing::one_axis, Sharing::all});
  form.op = random.one_of({Op::plain, Op::plain, Op::transposed, Op::conjugate_transposed});
  form.factored = random.coin();
  const bool is_edited = random.coin();
  form.has_shifts = is_edited && random.coin();
  form.has_lengths = is_edited && random.coin();
  form.shares_edits = form.sharing == Sharing::one_axis && random.below(4) != 0;
  form.options.pivoting = random.below(6) == 0 ? all_pivotings[random.below(3)] : Pivoting::partial;
  form.options.periodic = !form.has_lengths && random.below(3) == 0;
  form.options.shared_axis = static_cast<int>(random.between(1, 3));
  if (is_edited && rows > 0 && random.coin()) form.options.pinned_row = random.below(rows);
  form.options.accumulate_status = random.below(4) == 0;
  form.options.reproducible = random.below(10) == 0;
  return form;
}

/// op(A) of one system as the solver must see it.
template <class X, class T>
Systems<X> written_out(const Form& form, const Systems<T>& matrices, std::int64_t matrix, T shift,
                       std::int64_t length, const X* b) {
  Systems<X> one{length, 1, 1};
  const auto entry = [&](const std::vector<T>& band, std::int64_t row, T added = T(0)) {
    const T value = band[(matrix * form.rows()) + ((row + length) % length)] + added;
    return X(form.op == Op::conjugate_transposed ? detail::conjugate(value) : value);
  };
  for (std::int64_t row = 0; row < length; ++row) {
    const bool is_free = row != form.options.pinned_row || shift != T(0);
    const bool is_plain = form.op == Op::plain;
    one.lower.push_back(!is_free   ? X(0)
                        : is_plain ? entry(matrices.lower, row)
                                   : entry(matrices.upper, row - 1));
    one.upper.push_back(!is_free   ? X(0)
                        : is_plain ? entry(matrices.upper, row)
                                   : entry(matrices.lower, row + 1));
    one.diag.push_back(entry(matrices.diag, row, shift));
    one.b.push_back(is_free ? b[row] : X(0));
  }
  return one;
}

/// `T` is the scalar of the matrix, and `X` that of b and x.
template <class T, class X, class Tuning>
void check_form(Random& random) {
  const Form form = draw_form(random);
  const std::int64_t rows = form.rows();
  const std::int64_t count = form.systems();
  const std::int64_t groups = form.own_extent(0) * form.own_extent(1);
  CAPTURE(sizeof(T), sizeof(X), form.extent, form.sharing, form.op, form.factored, form.has_shifts,
          form.has_lengths, form.shares_edits, form.options.pivoting, form.options.periodic,
          form.options.shared_axis, form.options.pinned_row, form.options.accumulate_status,
          form.options.reproducible);
  const std::int64_t matrix_count =
      form.sharing == Sharing::all ? 1 : (form.sharing == Sharing::none ? count : groups);
  auto matrices = random_systems<T>(rows, 0, matrix_count, random.bits());
  // Chance makes some matrices singular to single precision.
  if (form.options.pivoting != Pivoting::partial || sizeof(RealOf<T>) == 4) {
    for (T& value : matrices.diag) value += T(6);
  }
  std::vector<T> shifts(form.shares_edits ? groups : count, T(0));
  std::vector<std::int32_t> lengths(shifts.size(), static_cast<std::int32_t>(rows));
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    if (form.has_shifts && random.coin()) shifts[i] = random.uniform<T>();
    if (form.has_lengths) lengths[i] = static_cast<std::int32_t>(random.between(-1, rows + 1));
  }
  const auto edit_of = [&](std::int64_t system) {
    return form.shares_edits ? form.group_of(system) : system;
  };
  const auto length_of = [&](std::int64_t system) {
    const std::int64_t given = lengths[edit_of(system)];
    return given <= rows ? given : -1;
  };

  std::vector<X> sides = random.vector<X>(rows * count);
  std::vector<Status> expected(count, Status::ok);
  const std::int64_t bad = random.below(count);
  for (std::int64_t system = 0; system < count; ++system) {
    const std::int64_t length = length_of(system);
    if (length < 0) expected[form.status_of(system)] = Status::invalid_argument;
    for (std::int64_t row = std::max<std::int64_t>(length, 0); row < rows; ++row) {
      sides[(system * rows) + row] = X(detail::not_a_number<T>);
      if (form.sharing == Sharing::none)
        matrices.diag[(system * rows) + row] = T(detail::not_a_number<T>);
    }
    if (system != bad || length <= 0 || form.options.pinned_row >= 0) continue;
    sides[(system * rows) + random.below(length)] = X(detail::not_a_number<T>);
    expected[form.status_of(system)] = Status::not_finite;
  }

  const int fastest = random.coin() ? 0 : static_cast<int>(random.below(4));
  const bool in_place = random.coin();
  const std::vector<X> before = in_place ? sides : random.vector<X>(rows * count);
  const auto b = guarded<X, 4>(random, form.extent, sides, fastest);
  const auto x = in_place ? b : guarded<X, 4>(random, form.extent, before, fastest);
  steps::Arguments<T> arguments{
      {}, {}, {}, steps::operand_of<const T>(b.view), steps::operand_of<T>(x.view), form.op};
  // Keeps an array alive for the solve.
  std::vector<std::shared_ptr<void>> alive;
  const auto operand = [&]<class Word, class Array>(steps::Operand<Word>& target,
                                                    const Array& array) {
    alive.push_back(std::make_shared<Array>(array));
    target = steps::operand_of<Word>(array.view);
  };
  const auto band = [&](steps::Operand<const T>& target, const std::vector<T>& items) {
    if (form.sharing == Sharing::all) return operand(target, guarded<T, 1>(random, {rows}, items));
    if (form.sharing == Sharing::none)
      return operand(target, guarded<T, 4>(random, form.extent, items, fastest));
    operand(target, guarded<T, 3>(random, {rows, form.own_extent(0), form.own_extent(1)}, items));
  };
  const auto by_system = [&]<class Item>(auto& target, const std::vector<Item>& items) {
    if (form.shares_edits) {
      return operand(target,
                     guarded<Item, 2>(random, {form.own_extent(0), form.own_extent(1)}, items));
    }
    operand(target,
            guarded<Item, 3>(random, {form.extent[1], form.extent[2], form.extent[3]}, items));
  };
  band(arguments.lower, matrices.lower);
  band(arguments.diag, matrices.diag);
  band(arguments.upper, matrices.upper);
  if (form.has_shifts) by_system(arguments.shifts, shifts);
  if (form.has_lengths) by_system(arguments.lengths, lengths);

  DriverFor<T, Tuning> driver(Exec(), "test", {rows, count * random.one_of({1, 1, 100})},
                              form.options);
  if (form.factored) driver.factor(Exec(), arguments);
  form.factored ? driver.solve_factored(Exec(), arguments) : driver.solve(Exec(), arguments);

  if (form.options.accumulate_status) expected.resize(driver.shape().systems, Status::ok);
  CHECK((to_host(driver.statuses()) == expected));
  const std::vector<X> solutions = x.download();
  double worst = 0;
  std::int64_t touched = 0;
  for (std::int64_t system = 0; system < count; ++system) {
    const std::int64_t length = std::max<std::int64_t>(length_of(system), 0);
    const X* own = solutions.data() + (system * rows);
    for (std::int64_t row = length; row < rows; ++row) {
      using Bytes = std::array<char, sizeof(X)>;
      touched += Kokkos::bit_cast<Bytes>(own[row]) !=
                 Kokkos::bit_cast<Bytes>(before[(system * rows) + row]);
    }
    if (expected[form.status_of(system)] != Status::ok) continue;
    const std::int64_t matrix =
        form.sharing == Sharing::all
            ? 0
            : (form.sharing == Sharing::none ? system : form.group_of(system));
    const Systems<X> one = written_out(form, matrices, matrix, shifts[edit_of(system)], length,
                                       sides.data() + (system * rows));
    worst = std::max(
        worst, backward_error(one, std::vector<X>(own, own + length), 0, form.options.periodic));
  }
  CHECK(touched == 0);
  CHECK(worst <= bound<T>);
}

}  // namespace

TEST_CASE("tridiagonal: drawn forms", "[tridiagonal][draws]") {
  for_each_draw(400, [](Random& random) {
    switch (random.below(9)) {
      case 0: return check_form<float, float, Native<float>>(random);
      case 1: return check_form<float, ComplexFloat, Native<float>>(random);
      case 2: return check_form<ComplexFloat, ComplexFloat, Native<ComplexFloat>>(random);
      case 3: return check_form<ComplexDouble, ComplexDouble, Native<ComplexDouble>>(random);
      case 4: return check_form<double, double, Native<double>>(random);
      case 6: return check_form<double, ComplexDouble, Native<double>>(random);
      case 5: return check_form<double, ComplexDouble, GpuShapes>(random);
      default: return check_form<double, double, GpuShapes>(random);
    }
  });
}

}  // namespace spikelet::test::tridiagonal
