// The tridiagonal families of the sweep.
#include <tridiagonal/field.hpp>
#include <tridiagonal/measure.hpp>
#include <tridiagonal/thomas_peer.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

namespace spikelet::perf::tridiagonal {
namespace {

/// The layout, and an axis that is the fastest unless the draw is interleaved.
Grid draw_axes(Draw& draw, int rank) {
  Grid grid{.rank = rank, .left = draw.random.coin()};
  const std::int64_t past_fastest = draw.interleaved ? draw.random.between(1, rank - 1) : 0;
  grid.axis = static_cast<int>(grid.left ? past_fastest : rank - 1 - past_fastest);
  return grid;
}

/// Lines of `rows` that fill the draw's bytes, at `words` scalars a row.
template <class T>
Grid draw_grid(Draw& draw, int rank, std::int64_t rows, std::int64_t words = 5) {
  Grid grid = draw_axes(draw, rank);
  const std::int64_t lines = draw.batch(static_cast<double>(sizeof(T)) * words * rows);
  std::int64_t sides[] = {lines, 1};
  if (rank == 3) {
    sides[1] = draw.random.log_uniform(1, std::llround(std::sqrt(lines)));
    sides[0] = lines / sides[1];
    if (draw.random.coin()) std::swap(sides[0], sides[1]);
  }
  for (int axis = 0, side = 0; axis < rank; ++axis) {
    grid.extent[axis] = axis == grid.axis ? rows : sides[side++];
  }
  return grid;
}

template <class T>
Field<T> draw_own_matrices(Draw& draw, std::int64_t least_rows, std::int64_t most_rows) {
  const int rank = draw.random.one_of({2, 3});
  const Grid grid = draw_grid<T>(draw, rank, draw.random.log_uniform(least_rows, most_rows));
  return {grid, grid.strides(), draw.random};
}

/// The manual's bound, and 2 epsilon for the rounding of the check.
template <class T>
double checked_bound() {
  return (detail::tridiagonal::error_bound * detail::epsilon<T>)+(2 * detail::epsilon<double>);
}

/// Random lines can be singular to working precision, and about one pivot in 1 / epsilon is zero.
template <class T>
void check_lines(const Field<T>& field, const Status* statuses, Row& row, Report& report) {
  row.floor_ms = report.floor_ms(field.bytes());
  row.error_bound = checked_bound<T>();
  const Verdict verdict = judge(field, statuses, row.error_bound);
  row.error = verdict.error;
  if (verdict.singular > 0) row.workload += ", " + std::to_string(verdict.singular) + " singular";
  const bool by_chance = verdict.zero_pivots <= 16.0 * field.grid().points() * detail::epsilon<T>;
  if (const std::int64_t failed = verdict.failed + (by_chance ? 0 : verdict.zero_pivots)) {
    report.fail(row.workload + ": " + std::to_string(failed) + " systems failed");
  }
}

template <class T>
Row measure_field(const Field<T>& field, const std::string& workload, TridiagonalOptions options,
                  Report& report) {
  const Exec exec;
  const Grid& grid = field.grid();
  options.axis = grid.axis;
  options.periodic = field.periodic;
  Row row{.workload = workload};
  std::unique_ptr<TridiagonalSolver<T>> solver;
  row.setup_ms = time_once([&] {
    solver = std::make_unique<TridiagonalSolver<T>>(
        exec, TridiagonalShape{grid.rows(), grid.lines()}, options);
  });
  const auto time_with = [&](auto view) {
    return report.median_ms([&, lower = view(field.lower), diag = view(field.diag),
                             upper = view(field.upper), b = view(field.b),
                             x = view(field.x)] { solver->solve(exec, lower, diag, upper, b, x); });
  };
  row.ms = grid.rank == 2 ? time_with([](const GridArray<T>& array) { return array.rank2(); })
                          : time_with([](const GridArray<T>& array) { return array.rank3(); });
  row.workspace_bytes = static_cast<double>(solver->bytes());
  check_lines(field, solver->status().data(), row, report);
  return row;
}

template <class T>
std::string name_of(const Field<T>& field, const Draw& draw) {
  return field.grid().name() + ", " + draw.scalar();
}

/// On a CPU, beside LAPACK on as many contiguous systems.
template <class T>
Row measure_lines(const Field<T>& field, const std::string& workload, Report& report) {
  Row row = measure_field(field, workload, {}, report);
  if (!on_gpu && report.wants_peer()) {
    const std::int64_t rows = field.grid().rows();
    const PeerRun<T> peer =
        run_peer(generate<T>(rows, field.grid().lines(), field.diag.storage.size() / rows), report);
    row.peer = peer.name;
    row.peer_ms = peer.ms;
  }
  return row;
}

/// Thomas takes the same time on any values, so it gets a matrix on which it can be checked.
template <class T, class Time>
void add_thomas(const Field<T>& field, Draw& draw, Row& row, Report& report, const Time& time) {
  if (!report.wants_peer()) return;
  field.make_dominant(draw.random);
  field.forget_solution();
  row.peer = "Thomas";
  row.peer_ms = time();
  if (judge(field, nullptr, 0).error > checked_bound<T>())
    report.fail(row.workload + ": Thomas is wrong");
}

template <class T>
Row draw_lines(Draw& draw, Report& report) {
  const Field<T> field = draw_own_matrices<T>(draw, 4, 1024);
  return measure_lines(field, name_of(field, draw), report);
}

/// A CPU gets a sixteenth of the longest, as of the bytes.
template <class T>
Row draw_long_lines(Draw& draw, Report& report) {
  const Field<T> field = draw_own_matrices<T>(draw, 1025, on_gpu ? 1 << 24 : 1 << 20);
  return measure_lines(field, name_of(field, draw), report);
}

template <class T>
Row draw_one_matrix(Draw& draw, Report& report) {
  Grid grid = draw_axes(draw, 3);
  while (grid.points() < 1 << 22) {
    for (std::int64_t& side : grid.extent) side = draw.random.log_uniform(64, 400);
  }
  Grid::Strides shared{};
  shared[grid.axis] = 1;
  Field<T> field(grid, shared, draw.random);
  field.periodic = draw.random.coin();
  Row row{.workload = name_of(field, draw) + (field.periodic ? ", periodic" : "")};
  const Exec exec;
  std::unique_ptr<TridiagonalFactors<T>> factors;
  row.setup_ms = time_once([&] {
    factors = std::make_unique<TridiagonalFactors<T>>(
        exec, field.lower.storage, field.diag.storage, field.upper.storage, field.x.rank3(),
        TridiagonalOptions{.periodic = field.periodic, .axis = grid.axis});
  });
  row.ms = report.median_ms(
      [&, b = field.b.rank3(), x = field.x.rank3()] { factors->solve(exec, b, x); });
  row.workspace_bytes = static_cast<double>(factors->bytes());
  check_lines(field, factors->status().data(), row, report);
  if (!on_gpu) {
    add_thomas(field, draw, row, report, [&] {
      const FactoredThomas<T> factored(field);
      return report.median_ms([&] { factored.solve(field); });
    });
  }
  return row;
}

/// The tracers are the slowest axis, along which the diagonals have stride 0.
template <class T>
Row draw_tracers(Draw& draw, Report& report) {
  const std::int64_t tracers = draw.random.log_uniform(2, 40);
  Grid grid = draw_grid<T>(draw, 2, draw.random.log_uniform(16, 256), 3 + (2 * tracers));
  const int slowest = grid.left ? 2 : 0;
  grid.rank = 3;
  grid.extent[2] = tracers;
  if (!grid.left) {
    std::rotate(grid.extent.begin(), grid.extent.begin() + 2, grid.extent.end());
    ++grid.axis;
  }
  Grid::Strides shared = grid.strides();
  shared[slowest] = 0;
  const Field<T> field(grid, shared, draw.random);
  return measure_lines(field, name_of(field, draw) + ", " + std::to_string(tracers) + " tracers",
                       report);
}

/// Writes out each line's shifted diagonal, for the check.
template <class T>
struct AddShifts {
  const T* diag;
  const T* shifts;
  std::int64_t rows;
  T* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    sums[i] = diag[i % rows] + shifts[i / rows];
  }
};

/// The check sees real fields, whose first axis runs over the two parts of b and x.
template <class T>
Row draw_modes(Draw& draw, Report& report) {
  using Complex = Kokkos::complex<T>;
  const std::int64_t rows = draw.random.log_uniform(32, 512);
  const std::int64_t lines = draw.batch(2.0 * sizeof(Complex) * rows);
  const int axis = draw.interleaved ? 1 : 0;
  const Grid grid{
      .rank = 2, .extent = {axis == 0 ? rows : lines, axis == 0 ? lines : rows, 1}, .axis = axis};
  const Grid parts{.extent = {2, grid.extent[0], grid.extent[1]}, .axis = axis + 1};
  Field<T> field(parts, {0, 1 - axis, axis}, draw.random);
  const GridArray<T> diag = field.diag;
  const GridArray<T> shifts({.extent = {lines, 1, 1}}, {1, 0, 0});
  shifts.fill(draw.random.bits());
  field.diag = GridArray<T>(parts, {0, axis == 0 ? 1 : rows, axis == 0 ? rows : 1});
  const auto add_shifts = [&] {
    detail::launch_range(
        "spikelet::perf::shifts", Exec(), rows * lines,
        AddShifts<T>{diag.storage.data(), shifts.storage.data(), rows, field.diag.storage.data()});
  };
  add_shifts();
  const auto as_complex = [&](const GridArray<T>& array) {
    return Kokkos::View<Complex**, Kokkos::LayoutLeft, Memory>(
        reinterpret_cast<Complex*>(array.storage.data()), grid.extent[0], grid.extent[1]);
  };
  const auto b = as_complex(field.b);
  const auto x = as_complex(field.x);
  const Exec exec;
  Row row{.workload = grid.name() + ", complex " + draw.scalar()};
  std::unique_ptr<TridiagonalSolver<Complex>> solver;
  row.setup_ms = time_once([&] {
    solver =
        std::make_unique<TridiagonalSolver<Complex>>(exec, x, TridiagonalOptions{.axis = axis});
  });
  row.ms = report.median_ms([&] {
    solver->solve(exec, field.lower.storage, diag.storage, field.upper.storage, b, x, Op::plain,
                  {.shifts = shifts.storage});
  });
  row.workspace_bytes = static_cast<double>(solver->bytes());
  const std::vector<Status> once = to_host(solver->status());
  std::vector<Status> twice = once;
  twice.insert(twice.end(), once.begin(), once.end());
  check_lines(field, to_device(twice).data(), row, report);
  row.floor_ms = report.floor_ms(2.0 * sizeof(Complex) * rows * lines);
  if (!on_gpu) {
    add_thomas(field, draw, row, report, [&] {
      diag.fill(draw.random.bits(), 5);
      add_shifts();
      const ShiftedThomas<T> peer{field, grid, diag.storage.data(), shifts.storage.data()};
      return report.median_ms([&] { peer.solve(); });
    });
  }
  return row;
}

/// Turns the rows past each length into those of the identity, for the check. One that the solve
/// has written gets a NaN.
template <class T>
struct CutLines {
  using Lines = Kokkos::View<T**, Kokkos::LayoutStride, Memory>;

  Lines lower, diag, upper, b, x;
  const int* lengths;

  KOKKOS_FUNCTION void operator()(std::int64_t line) const {
    const int length = lengths[line];
    if (length > 0) upper(length - 1, line) = 0;
    for (int row = length; row < x.extent_int(0); ++row) {
      lower(row, line) = upper(row, line) = 0;
      diag(row, line) = 1;
      x(row, line) = detail::is_finite(x(row, line)) ? T{detail::not_a_number<T>} : T{b(row, line)};
    }
  }
};

/// The depth is a wave from 0 to m, of 100 to 10000 lines.
template <class T>
Row draw_ragged(Draw& draw, Report& report) {
  const std::int64_t rows = draw.random.log_uniform(16, 256);
  const std::int64_t lines = draw.batch(5.0 * sizeof(T) * rows);
  const Grid grid{.rank = 2, .extent = {rows, lines, 1}, .left = !draw.interleaved};
  const Field<T> field(grid, grid.strides(), draw.random);
  Row row = measure_field(field, name_of(field, draw), {}, report);
  row.peer = "ours, all lines full";
  row.peer_ms = row.ms;
  row.workload = name_of(field, draw);
  const double turn =
      2 * std::numbers::pi / static_cast<double>(draw.random.log_uniform(100, 10000));
  std::vector<int> depths(lines);
  for (std::int64_t line = 0; line < lines; ++line) {
    depths[line] = static_cast<int>(std::lround(0.5 * rows * (1 + std::sin(turn * line))));
  }
  const auto lengths = to_device(depths);
  const CutLines<T> views{field.lower.rank2(), field.diag.rank2(), field.upper.rank2(),
                          field.b.rank2(),     field.x.rank2(),    lengths.data()};
  const Exec exec;
  TridiagonalSolver<T> solver(exec, views.x);
  field.forget_solution();
  row.ms = report.median_ms([&] {
    solver.solve(exec, views.lower, views.diag, views.upper, views.b, views.x, Op::plain,
                 {.lengths = lengths});
  });
  detail::launch_range("spikelet::perf::cut", exec, lines, views);
  check_lines(field, solver.status().data(), row, report);
  return row;
}

/// Only partial pivoting is for any matrix, so the others get a dominant one.
template <class T>
Row draw_options(Draw& draw, Report& report) {
  const std::pair<const char*, TridiagonalOptions> choices[] = {
      {"none", {.pivoting = Pivoting::none}},
      {"diagonal", {.pivoting = Pivoting::diagonal}},
      {"check_residual", {.check_residual = true}},
      {"periodic", {.periodic = true}}};
  const auto choice = choices[draw.random.below(std::ssize(choices))];
  Field<T> field = draw_own_matrices<T>(draw, 4, 1024);
  field.periodic = choice.second.periodic;
  if (choice.second.pivoting != Pivoting::partial) field.make_dominant(draw.random);
  Row row = measure_field(field, name_of(field, draw) + ", " + choice.first, choice.second, report);
  if (report.wants_peer()) {
    field.periodic = false;
    field.forget_solution();
    row.peer = "our default";
    const Row plain = measure_field(field, name_of(field, draw), {}, report);
    row.peer_ms = plain.ms;
    row.error = std::max(row.error, plain.error);
  }
  return row;
}

/// A user's kernel with a line to each thread, solved by Spikelet or by Thomas.
template <class T, bool ByThomas>
struct LinePerThread {
  using Lines = Kokkos::View<T**, Kokkos::LayoutStride, Memory>;

  Lines lower, diag, upper, b, x, work;
  Status* statuses;

  KOKKOS_FUNCTION void operator()(std::int64_t line) const {
    const auto of = [&](const Lines& lines) { return Kokkos::subview(lines, Kokkos::ALL, line); };
    if constexpr (ByThomas) {
      thomas(of(lower), of(diag), of(upper), of(b), of(x), of(work));
    } else {
      statuses[line] =
          dense::solve_tridiagonal(of(lower), of(diag), of(upper), of(b), of(x), of(work));
    }
  }
};

template <bool ByThomas, class T>
double time_in_kernel(const Field<T>& field, const GridArray<T>& work, Status* statuses,
                      const Report& report) {
  const LinePerThread<T, ByThomas> kernel{field.lower.rank2(),
                                          field.diag.rank2(),
                                          field.upper.rank2(),
                                          field.b.rank2(),
                                          field.x.rank2(),
                                          work.rank2(),
                                          statuses};
  return report.median_ms([&] {
    Kokkos::parallel_for("spikelet::perf::line_per_thread", Range(0, field.grid().lines()), kernel);
  });
}

template <class T>
Row draw_in_kernel(Draw& draw, Report& report) {
  const std::int64_t rows = draw.random.log_uniform(16, 256);
  const std::int64_t lines = draw.batch(5.0 * sizeof(T) * rows);
  const Grid grid{.rank = 2, .extent = {rows, lines, 1}, .left = !draw.interleaved};
  const Field<T> field(grid, grid.strides(), draw.random);
  const Grid work_grid{.rank = 2, .extent = {tridiagonal_work_size(rows), lines, 1}};
  const GridArray<T> work(work_grid, work_grid.strides());
  const auto statuses = detail::allocate<Status>(Exec(), "spikelet::perf::statuses", lines);
  Row row{.workload = name_of(field, draw)};
  row.ms = time_in_kernel<false>(field, work, statuses.data(), report);
  row.workspace_bytes = static_cast<double>(sizeof(T) * work.storage.size());
  check_lines(field, statuses.data(), row, report);
  add_thomas(field, draw, row, report, [&] {
    return time_in_kernel<true>(field, GridArray<T>(grid, grid.strides()), nullptr, report);
  });
  return row;
}

}  // namespace

std::vector<Family> families() {
  const Targets in_kernel{Measure::ratio, {0.7, 0.5}, {0.9, 0.8}};
  return {{"lines",
           in_drawn_scalar<draw_lines<float>, draw_lines<double>>,
           {Measure::floor, {1.35, 1.8}, {1.1, 1.3}}},
          {"long-lines",
           in_drawn_scalar<draw_long_lines<float>, draw_long_lines<double>>,
           {Measure::floor, {2.2, 2.7}, {1.7, 2}}},
          {"one-matrix",
           in_drawn_scalar<draw_one_matrix<float>, draw_one_matrix<double>>,
           {Measure::floor, {1.3, 1.7}, {1.05, 1.2}},
           {Measure::ratio, {0.9, 0.7}, {1.3, 1}}},
          {"modes",
           in_drawn_scalar<draw_modes<float>, draw_modes<double>>,
           {Measure::floor, {1.6, 2.2}, {1.2, 1.5}},
           {Measure::ratio, {0.9, 0.7}, {1.3, 1}}},
          {"tracers",
           in_drawn_scalar<draw_tracers<float>, draw_tracers<double>>,
           {Measure::floor, {1.5, 2.2}, {1.15, 1.4}}},
          {"ragged",
           in_drawn_scalar<draw_ragged<float>, draw_ragged<double>>,
           {Measure::ratio, {1.25, 0.95}, {1.7, 1.3}}},
          {"options",
           in_drawn_scalar<draw_options<float>, draw_options<double>>,
           {Measure::ratio, {0.85, 0.7}, {1, 0.9}}},
          {"in-kernel", in_drawn_scalar<draw_in_kernel<float>, draw_in_kernel<double>>, in_kernel,
           in_kernel}};
}

}  // namespace spikelet::perf::tridiagonal
