// Solving test systems with the back end's own kernel shapes, or with a GPU's on any back end.
#pragma once

#include <spikelet/tridiagonal.hpp>
#include <support/guarded.hpp>
#include <support/support.hpp>
#include <tridiagonal/lapack_peer.hpp>
#include <tridiagonal/systems.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace spikelet::test::tridiagonal {

using namespace spikelet::perf::tridiagonal;
namespace steps = detail::tridiagonal;

template <class T>
using Native = steps::TuningFor<Exec, T>;

/// A CPU's shapes, for the batches that it would sweep too.
struct Unswept : Native<double> {
  using Sweep = void;
};

/// On the host, an AMD card's wavefronts.
using GpuShapes = steps::DeviceTuning<double, detail::max_width<Exec>>;

/// The compiled driver wherever it has these shapes, as it always does on a GPU.
template <class T, class Tuning = Native<T>>
using DriverFor = steps::Driver<
    T, Exec,
    std::conditional_t<on_gpu || std::is_same_v<Tuning, Native<T>>, detail::DefaultTuning, Tuning>>;

template <class T>
inline constexpr double bound = steps::error_bound * static_cast<double>(detail::epsilon<T>);

struct How {
  TridiagonalOptions options{};
  Op op = Op::plain;
  bool interleaved = false;
};

template <class T>
struct Solved {
  std::vector<T> x;
  std::vector<Status> statuses;
};

template <class T>
steps::Arguments<T> arguments_of(const DeviceSystems<T>& device, Op op = Op::plain) {
  return steps::arguments_of(device.lower.view, device.diag.view, device.upper.view, device.b.view,
                             device.x.view, op);
}

template <class T, class Tuning = Native<T>>
Solved<T> solve(const Systems<T>& systems, const How& how = {}) {
  const Exec exec;
  const DeviceSystems<T> device(systems, how.interleaved);
  const DriverFor<T, Tuning> driver(exec, "test", {systems.rows, systems.count}, how.options);
  driver.solve(exec, arguments_of(device, how.op));
  return {device.x.download(), to_host(driver.statuses())};
}

/// Every system is ok and within the bound.
template <class T>
void check_solved(const Systems<T>& systems, const Solved<T>& solved, const How& how = {}) {
  double worst = 0;
  for (std::int64_t system = 0; system < systems.count; ++system) {
    worst =
        std::max(worst, backward_error(systems, solved.x, system, how.options.periodic, how.op));
  }
  CAPTURE(systems.rows, systems.count, systems.matrices, how.interleaved, how.op,
          how.options.pivoting, how.options.periodic);
  CHECK(std::count(solved.statuses.begin(), solved.statuses.end(), Status::ok) == systems.count);
  CHECK(worst <= bound<T>);
}

template <class T>
Systems<T> dominant_systems(std::int64_t rows, std::int64_t count, std::int64_t matrices) {
  Systems<T> systems = random_systems<T>(rows, count, matrices);
  for (T& value : systems.diag) value += T(4);
  return systems;
}

/// Systems that `pivoting` must solve.
template <class T>
Systems<T> systems_for(Pivoting pivoting, std::int64_t rows, std::int64_t count,
                       std::int64_t matrices) {
  return pivoting == Pivoting::partial ? random_systems<T>(rows, count, matrices)
                                       : dominant_systems<T>(rows, count, matrices);
}

/// One system of a batch that has a matrix for each.
template <class T>
Systems<T> alone(const Systems<T>& batch, std::int64_t system) {
  const auto part = [&](const std::vector<T>& all) {
    const auto start = all.begin() + (system * batch.rows);
    return std::vector<T>(start, start + batch.rows);
  };
  return {batch.rows, 1, 1, part(batch.lower), part(batch.diag), part(batch.upper), part(batch.b)};
}

/// One system with these three entries in each row, and b = 1.
template <class T>
Systems<T> constant_system(std::int64_t rows, double lower, double diag, double upper) {
  const auto all = [&](double value) {
    return std::vector<T>(rows, T(static_cast<RealOf<T>>(value)));
  };
  return {rows, 1, 1, all(lower), all(diag), all(upper), all(1)};
}

enum class Side : std::uint8_t { rows, columns };

/// Scaling rows scales b too. The corners scale as those of a periodic system.
template <class T>
Systems<T> scaled(Systems<T> one, Side side, const std::vector<double>& scales) {
  for (std::int64_t i = 0; i < one.rows; ++i) {
    const auto scale = [&](std::int64_t step) {
      return static_cast<RealOf<T>>(
          scales[side == Side::rows ? i : (i + step + one.rows) % one.rows]);
    };
    one.lower[i] *= scale(-1);
    one.diag[i] *= scale(0);
    one.upper[i] *= scale(1);
    if (side == Side::rows) one.b[i] *= scale(0);
  }
  return one;
}

/// Scales that fall, rise, jump once, alternate and are random, over so many `decades`.
inline std::vector<std::vector<double>> gradings(std::int64_t rows, double decades,
                                                 Random& random) {
  std::vector<std::vector<double>> all(5);
  const double step = std::min(1.0, decades / static_cast<double>(rows));
  for (std::int64_t i = 0; i < rows; ++i) {
    const double fall = step * static_cast<double>(i);
    const double exponents[] = {-fall, fall, 3 * i < rows ? 0 : -decades / 2,
                                i % 2 == 0 ? 0 : decades / 4, decades * random.uniform() / 4};
    for (int kind = 0; kind < 5; ++kind) all[kind].push_back(std::pow(10.0, exponents[kind]));
  }
  return all;
}

template <class T>
inline constexpr double safe_decades = sizeof(RealOf<T>) == 8 ? 200 : 24;

inline constexpr Pivoting all_pivotings[] = {Pivoting::partial, Pivoting::diagonal, Pivoting::none};

}  // namespace spikelet::test::tridiagonal
