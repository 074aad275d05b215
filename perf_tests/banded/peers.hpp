// The vendor's pentadiagonal solver on a GPU, and LAPACK's gbsv on a CPU. Neither has corners.
#pragma once

#include <banded/gbsv.hpp>
#include <banded/systems.hpp>
#include <harness/host_loop.hpp>
#include <harness/report.hpp>
#include <harness/vendor.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace spikelet::perf::banded {

/// Calls `body(row, column, value)` for each entry of a system's matrix.
template <class T, class Body>
void each_entry(const Systems<T>& systems, std::int64_t system, const Body& body) {
  const Sizes& sizes = systems.sizes;
  const int n = sizes.block_rows();
  for (std::int64_t row = 0; row < sizes.unknowns(); ++row) {
    for (int k = 0; k < sizes.diagonals() * n; ++k) {
      const std::int64_t column = (((row / n) - sizes.widths.lower) * n) + k;
      if (column < 0 || column >= sizes.unknowns()) continue;
      body(row, column, systems.matrix(system, row / n, k / n, row % n, k % n));
    }
  }
}

/// The threads share out the matrices, which are contiguous whatever Spikelet's layout is.
template <class T>
double time_gbsv(const Systems<T>& systems, const Report& report) {
  const Sizes& sizes = systems.sizes;
  const int n = sizes.block_rows();
  const auto rows = static_cast<int>(sizes.unknowns());
  const LapackBand band{rows, ((sizes.widths.lower + 1) * n) - 1,
                        ((sizes.widths.upper + 1) * n) - 1};
  std::vector<T> matrices(band.values() * sizes.matrices());
  std::vector<T> sides(sizes.systems * rows);
  for (std::int64_t s = 0; s < sizes.matrices(); ++s) {
    each_entry(systems, s, [&](std::int64_t row, std::int64_t column, const T& value) {
      matrices[(s * band.values()) + band.at(row, column)] = value;
    });
  }
  for (std::int64_t k = 0; k < std::ssize(sides); ++k) {
    sides[k] = systems.b(k / rows, k % rows / n, k % n);
  }

  std::vector<T> factors, x;
  std::vector<lapack_int> pivots(std::int64_t{host_threads()} * rows);
  const auto count = static_cast<int>(sizes.systems / sizes.matrices());
  const auto solve_share = [&](int thread, std::int64_t begin, std::int64_t end) {
    for (std::int64_t s = begin; s < end; ++s) {
      band.solve(&factors[s * band.values()], &pivots[std::int64_t{thread} * rows], &x[s * rows],
                 count);
    }
  };
  return report.median_ms([&] { on_host_threads(sizes.matrices(), solve_share); },
                          [&] {
                            factors = matrices;
                            x = sides;
                          });
}

#ifdef SPIKELET_HAS_VENDOR
/// Writes the five diagonals, with the zero corners that the vendors ask for, and then b.
template <class T>
struct Interleave {
  detail::Strided<T, 5> matrix;
  detail::Strided<T, 3> b;
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const std::int64_t system = point % b.extent[0];
    const std::int64_t row = point / b.extent[0];
    const std::int64_t points = b.extent[0] * b.extent[1];
    for (int d = 0; d < 5; ++d) {
      const bool exists = row + d >= 2 && row + d - 2 < b.extent[1];
      to[(d * points) + point] = exists ? matrix(system, row, d, 0, 0) : T(0);
    }
    to[(5 * points) + point] = b(system, row, 0);
  }
};

/// Whether most of the interleaved solutions are right, which shows that a peer was called rightly.
/// It has no status to tell of a singular system.
template <class T>
bool solves_most(Systems<T> systems, T* x) {
  const std::int64_t count = systems.sizes.systems;
  systems.x = {x, {count, systems.sizes.rows, 1}, {1, count, 0}};
  const std::vector<double> errors = backward_errors(systems);
  const auto is_small = [](double error) { return error < std::sqrt(detail::epsilon<T>); };
  return 2 * std::count_if(errors.begin(), errors.end(), is_small) > count;
}

/// By QR, on an interleaved copy, whatever Spikelet's layout is.
template <class T>
void add_gpsv(const Systems<T>& systems, const Report& report, Row& row) {
  const auto count = static_cast<int>(systems.sizes.systems);
  const std::int64_t points = count * systems.sizes.rows;
  const auto copy = detail::allocate<T>(Exec(), "spikelet::perf::peer_input", 6 * points);
  T* const a = copy.data();
  const VendorSparse handle;
  const auto time = [&](const char* name, auto size_buffer, auto solve, auto qr, auto... batch) {
    const auto call = [&](auto routine, auto last) {
      check_vendor(
          routine(handle, qr, static_cast<int>(systems.sizes.rows), a, a + points, a + (2 * points),
                  a + (3 * points), a + (4 * points), a + (5 * points), batch..., last),
          name);
    };
    std::size_t bytes = 0;
    call(size_buffer, &bytes);
    const auto buffer = detail::allocate<char>(Exec(), "spikelet::perf::peer_buffer", bytes);
    const Interleave<T> restore{systems.matrix, systems.b, a};
    row.peer = name;
    row.peer_ms = report.median_ms(
        [&] { call(solve, buffer.data()); },
        [&] { Kokkos::parallel_for("spikelet::perf::interleave", Range(0, points), restore); });
  };
#ifdef KOKKOS_ENABLE_CUDA
  constexpr int qr = 0;
  time("gpsvInterleavedBatch",
       form_for<T>(cusparseSgpsvInterleavedBatch_bufferSizeExt,
                   cusparseDgpsvInterleavedBatch_bufferSizeExt),
       form_for<T>(cusparseSgpsvInterleavedBatch, cusparseDgpsvInterleavedBatch), qr, count);
#else
  time("gpsv_interleaved_batch",
       SPIKELET_ROC_FORM(T, rocsparse, gpsv_interleaved_batch_buffer_size),
       SPIKELET_ROC_FORM(T, rocsparse, gpsv_interleaved_batch), rocsparse_gpsv_interleaved_alg_qr,
       count, count);
#endif
  if (!solves_most(systems, a + (5 * points))) row.peer += wrong_answer;
}
#endif

/// Leaves `row` as it is where no peer suits.
template <class T>
void add_peer(const Systems<T>& systems, const Report& report, [[maybe_unused]] Row& row) {
  const Sizes& sizes = systems.sizes;
  if (!report.wants_peer() || sizes.periodic || sizes.systems * sizes.rows == 0) return;
  if constexpr (!on_gpu) {
    row.peer = "gbsv";
    row.peer_ms = time_gbsv(systems, report);
  }
#ifdef SPIKELET_HAS_VENDOR
  if constexpr (!detail::is_complex<T>) {
    if (sizes.widths.lower != 2 || sizes.widths.upper != 2 || sizes.rows < 5) return;
    add_gpsv(systems, report, row);
  }
#endif
}

}  // namespace spikelet::perf::banded
