// The SpMV families of the sweep.
#include <harness/files.hpp>
#include <spmv/device_check.hpp>
#include <spmv/job.hpp>
#include <spmv/peer.hpp>
#include <spmv/workloads.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace spikelet::perf::spmv_job {
namespace {

std::vector<std::string> public_matrices() {
  const std::filesystem::path folder = data_folder() / "sparse";
  std::vector<std::string> paths;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(folder, absent)) {
    if (file.path().extension() == ".mtx") paths.push_back(file.path().string());
  }
  if (paths.empty())
    warn(folder.string() +
         " is absent, so only generated matrices are drawn; set SPIKELET_DATA_DIR");
  std::sort(paths.begin(), paths.end());
  return paths;
}

/// Each copy's values are within a tenth of the original's.
template <class T>
struct CopyAlongDiagonal {
  std::int64_t rows, columns, entries;
  const int* own_offsets;
  const int* own_indices;
  const double* own_values;
  std::uint64_t seed;
  int* offsets;
  int* indices;
  T* values;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const std::int64_t copy = row / rows;
    const int end = own_offsets[(row % rows) + 1];
    for (int entry = own_offsets[row % rows]; entry < end; ++entry) {
      const std::int64_t to = (copy * entries) + entry;
      indices[to] = static_cast<int>((copy * columns) + own_indices[entry]);
      values[to] =
          static_cast<T>(own_values[entry] * (0.9 + (0.2 * unit_of(Stream::values, seed, to))));
    }
    offsets[row + 1] = static_cast<int>((copy * entries) + end);
  }
};

template <class T>
DeviceCsr<T> along_diagonal(const DeviceCsr<double>& one, std::int64_t copies, std::uint64_t seed) {
  const auto& shape = one.view;
  DeviceCsr<T> all{HostCsr<T>{}};
  all.offsets = DeviceVector<int>("spikelet::perf::offsets", (copies * shape.rows) + 1);
  all.indices = detail::allocate<int>(Exec(), "spikelet::perf::columns", copies * shape.entries);
  all.values = detail::allocate<T>(Exec(), "spikelet::perf::values", copies * shape.entries);
  detail::launch_range(
      "spikelet::perf::fill", Exec(), copies * shape.rows,
      CopyAlongDiagonal<T>{shape.rows, shape.columns, shape.entries, one.offsets.data(),
                           one.indices.data(), one.values.data(), seed, all.offsets.data(),
                           all.indices.data(), all.values.data()});
  all.view = {copies * shape.columns, all.offsets, all.indices, all.values};
  return all;
}

/// A public matrix repeated, a stencil or a power law, with even odds; for blocks, a stencil.
/// `name` gets which.
template <class T>
DeviceCsr<T> draw_matrix(Draw& draw, const Product& product, std::string& name) {
  const std::int64_t size = product.block_size;
  const auto how_many = [&](double rows, double columns, double entries) {
    return draw.batch(
        (4 * (rows + entries)) +
        (sizeof(T) * size * ((size * entries) + (product.vectors * (rows + columns)))));
  };
  const std::vector<std::string> paths = public_matrices();
  const std::int64_t source = size > 1 ? 0 : draw.random.below(paths.empty() ? 2 : 3);
  if (source == 2) {
    const MatrixFile file(paths[draw.random.below(std::ssize(paths))]);
    const std::int64_t copies = how_many(file.rows, file.columns, file.entries.size());
    name = std::to_string(copies) + " of " + file.name();
    return along_diagonal<T>(DeviceCsr<double>(file.csr<double>()), copies, draw.random.bits());
  }
  DeviceCsr<T> matrix = generate<T>(
      draw_pattern(draw, source == 1, [&](double length) { return how_many(1, 1, length); }, name));
  if (size > 1) {
    matrix.values =
        uniform_vector<T>(Stream::values, matrix.view.entries * size * size, draw.random.bits());
    name += ", blocks of " + std::to_string(size);
  }
  return matrix;
}

/// With `stored`, a transposed product is the plain one of a `CsrTranspose`.
template <class T>
void time_product(const DeviceCsr<T>& matrix, const DeviceVector<T>& x, const DeviceVector<T>& y,
                  const Product& product, bool stored, Report& report, Row& row) {
  const Exec exec;
  const auto& a = matrix.view;
  if (stored) {
    std::unique_ptr<CsrTranspose<T, Exec>> transpose;
    const double sort_ms =
        time_once([&] { transpose = std::make_unique<CsrTranspose<T, Exec>>(exec, a); });
    const auto plan = timed_plan(transpose->view(), {.narrow_indices = on_gpu}, row);
    row.setup_ms += sort_ms;
    row.workspace_bytes += static_cast<double>(transpose->bytes());
    row.ms = report.median_ms([&] { plan.apply(exec, 1, transpose->view(), x, 0, y); });
  } else if (product.block_size > 1) {
    const BsrView blocks(a.columns, matrix.offsets, matrix.indices, matrix.values,
                         product.block_size);
    row.ms = report.median_ms([&] { spmv(exec, 1, blocks, x, 0, y); });
  } else {
    const bool narrow = on_gpu && product.vectors == 1 && !product.transposed;
    const auto plan =
        timed_plan(a, {.transpose = product.transposed, .narrow_indices = narrow}, row);
    const auto inputs = as_vectors(x, product);
    const auto outputs = as_vectors(y, product);
    const Op op = product.transposed ? Op::transposed : Op::plain;
    row.ms = report.median_ms([&] { plan.apply(exec, 1, a, inputs, 0, outputs, op); });
  }
}

template <class T>
Row measure_product(Draw& draw, const Product& product, bool stored, Report& report) {
  Row row;
  const DeviceCsr<T> matrix = draw_matrix<T>(draw, product, row.workload);
  row.workload += ", " + draw.scalar();
  if (product.vectors > 1) {
    row.workload += ", " + std::to_string(product.vectors) + " vectors, " + draw.layout();
  }
  const auto& a = matrix.view;
  const int width = product.vectors * product.block_size;
  const auto x = uniform_vector<T>(Stream::x, (product.transposed ? a.rows : a.columns) * width,
                                   draw.random.bits());
  const auto y = detail::allocate<T>(Exec(), "spikelet::perf::y",
                                     (product.transposed ? a.columns : a.rows) * width);
  Kokkos::deep_copy(y, detail::not_a_number<T>);

  time_product(matrix, x, y, product, stored, report, row);
  row.floor_ms = report.floor_ms(traffic(matrix, x.size(), y.size(), 1));
  row.error = product_error(matrix, x, y, product);
  row.error_bound = detail::epsilon<T>;

  Kokkos::deep_copy(y, T(0));
  const PeerTime peer = product.block_size > 1
                            ? time_block_peer(report, matrix, x, y, product.block_size)
                            : time_peer(report, matrix, x, y, product);
  row.peer = peer.name;
  row.peer_ms = peer.ms;
  if (peer.ms > 0 && product_error(matrix, x, y, product) > std::sqrt(row.error_bound)) {
    report.fail(row.workload + ": " + row.peer + " is wrong");
  }
  return row;
}

Row measure_drawn(Draw& draw, const Product& product, Report& report, bool stored = false) {
  return draw.single ? measure_product<float>(draw, product, stored, report)
                     : measure_product<double>(draw, product, stored, report);
}

Row draw_plain(Draw& draw, Report& report) { return measure_drawn(draw, {}, report); }

Row draw_vectors(Draw& draw, Report& report) {
  const auto vectors = static_cast<int>(draw.random.log_uniform(2, 64));
  return measure_drawn(draw, {.vectors = vectors, .interleaved = draw.interleaved}, report);
}

template <bool Stored>
Row draw_transposed(Draw& draw, Report& report) {
  return measure_drawn(draw, {.transposed = true}, report, Stored);
}

Row draw_blocks(Draw& draw, Report& report) {
  return measure_drawn(draw, {.block_size = static_cast<int>(draw.random.log_uniform(2, 8))},
                       report);
}

}  // namespace

Pattern draw_pattern(Draw& draw, bool power_law, const std::function<std::int64_t(double)>& rows,
                     std::string& name) {
  const std::uint64_t seed = draw.random.bits();
  if (power_law) {
    constexpr double mean_length = 15;
    name = "power law, " + std::to_string(rows(mean_length)) + " rows";
    return {Pattern::Kind::power_law, rows(mean_length), seed};
  }
  const int points = draw.random.one_of({7, 27});
  const std::int64_t edge = std::llround(std::cbrt(rows(points)));
  name = std::to_string(points) + "-point, " + std::to_string(edge) + "^3";
  return {points == 7 ? Pattern::Kind::stencil7 : Pattern::Kind::stencil27, edge, seed};
}

std::vector<Family> families() {
  return {{"matrices", draw_plain, {Measure::ratio, {1.15, 0.97}, {1.5, 1.1}}},
          {"vectors", draw_vectors, {Measure::ratio, {1.5, 1}, {2.5, 1.3}}},
          {"transposed", draw_transposed<false>, {Measure::ratio, {1.3, 1}, {2, 1.3}}},
          {"stored-transpose", draw_transposed<true>, {Measure::ratio, {1.3, 1}, {2, 1.3}}},
          {"blocks", draw_blocks, {Measure::ratio, {1.1, 0.95}, {1.5, 1.1}}},
          {"search",
           draw_search,
           {Measure::ratio, {1, 0.95}, {1.5, 1.1}},
           {Measure::ratio, {1, 0.9}, {1.3, 1}}}};
}

}  // namespace spikelet::perf::spmv_job
