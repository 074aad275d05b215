// The sparse LU's families of the sweep.
#include "copies.hpp"
#include "measure.hpp"
#include "peers/peers.hpp"
#include "public_batch.hpp"
#include "workloads.hpp"

#include <memory>
#include <span>

namespace spikelet::perf::lu {
namespace {

// The public data that is real, regular, and solved with no rescue.
constexpr std::array circuits_and_grids{"sparse/1138_bus.mtx", "sparse/adder_dcop_05.mtx",
                                        "sparse/rajat19.mtx", "batches/activsg200_kkt/0/A.mtx"};
constexpr std::array other_matrices{
    "sparse/ani4.mtx",     "sparse/bcsstk03.mtx",     "sparse/bcsstk09.mtx",
    "sparse/bcsstk13.mtx", "sparse/hangGlider_2.mtx", "sparse/orsirr_1.mtx",
    "sparse/rdb1250l.mtx", "sparse/west0067.mtx",     "sparse/west0479.mtx"};

std::vector<std::string> present(std::span<const char* const> names,
                                 const std::string& folder = "") {
  std::vector<std::string> found;
  for (const char* name : names) {
    if (std::filesystem::exists(data_folder() / folder / name)) found.emplace_back(name);
  }
  return found;
}

std::vector<std::string> all_matrices() {
  std::vector<std::string> names = present(circuits_and_grids);
  std::ranges::copy(present(other_matrices), std::back_inserter(names));
  return names;
}

struct Shape {
  std::string name;
  Systems<double> models;
  int count;
  std::int64_t columns = 1;
  Work work = Work::factor_and_solve;
};

// Many right-hand sides can take a second, and then one run is enough.
double time_work(const Report& report, const Action& run) {
  constexpr double most_ms_to_repeat = 10;
  const double ms = time_once(run);
  return ms > most_ms_to_repeat ? ms : report.median_ms(run);
}

/// Ours, with each status checked, and the errors of a few systems.
template <class T>
Row time_copies(Report& report, const Copies<T>& copies, int count, Work work, Random& random) {
  Row row{.error_bound = checked_bound<T>};
  std::unique_ptr<BatchedSparseLU<T>> lu;
  row.setup_ms = time_once([&] { lu = std::make_unique<BatchedSparseLU<T>>(copies.analyse()); });
  copies.factor(*lu);
  copies.solve(*lu);
  throw_on_failure(Exec(), lu->status());
  row.ms = time_work(report, [&] {
    if (work == Work::factor_and_solve) copies.factor(*lu);
    copies.solve(*lu);
  });
  row.floor_ms = report.floor_ms(copies.traffic());
  row.workspace_bytes = static_cast<double>(lu->bytes());
  const int sampled = std::min(count, work == Work::solve ? 1 : 64);
  for (const int first : {static_cast<int>(random.below(count - sampled + 1)), count - sampled}) {
    row.error = std::max(row.error, worst_backward_error(copies.slice(first, sampled),
                                                         copies.solution(first, sampled)));
  }
  return row;
}

template <class T>
PeerRun run_library_peer(const Report& report, const Systems<T>& systems,
                         [[maybe_unused]] Work work) {
#ifdef KOKKOS_ENABLE_CUDA
  return run_dense_lu(report, systems);
#else
  PeerRun run = run_klu(report, converted<double>(systems), work);
  if (std::is_same_v<T, float> && run.ms > 0) run.name += ", in double";
  return run;
#endif
}

template <class T>
Row time_shape(Draw& draw, Report& report, const Shape& shape) {
  const Systems<T> models = converted<T>(shape.models);
  const Copies<T> copies(models, shape.count, shape.columns, draw.interleaved, draw.random.bits());
  Row row = time_copies(report, copies, shape.count, shape.work, draw.random);
  row.workload = std::to_string(shape.count) + " of " + shape.name + ", " + draw.scalar() + ", " +
                 draw.layout();
  if (!report.wants_peer()) return row;
  if (on_gpu && shape.work == Work::solve) {
    const auto count = static_cast<int>(shape.count * shape.columns);
    const Copies<T> singles(models, count, 1, draw.interleaved, draw.random.bits());
    row.peer = "ours, one side each";
    row.peer_ms = time_copies(report, singles, count, shape.work, draw.random).ms;
    return row;
  }
  constexpr int most_peer_entries = 1 << 24;
  const int sliced = std::min(shape.count, most_peer_entries / models.pattern(0).offsets.back());
  const PeerRun peer = run_library_peer(report, copies.slice(0, sliced), shape.work);
  if (sliced < shape.count) row.workload += ", peer scaled from " + std::to_string(sliced);
  row.peer = peer.name;
  row.peer_ms = peer.ms * shape.count / sliced;
  return row;
}

// Public data that single precision cannot solve is taken in double.
Row time_public(Draw& draw, Report& report, const Shape& shape) {
  if (draw.single) {
    try {
      return time_shape<float>(draw, report, shape);
    } catch (const NumericalError&) {
      draw.single = false;
    }
  }
  return time_shape<double>(draw, report, shape);
}

Row draw_chemistry(Draw& draw, Report& report) {
  const auto count = static_cast<int>(draw.random.log_uniform(2048, 65536) / batch_divisor);
  const std::vector<std::string> names = present(mechanisms, "batches");
  if (draw.random.coin() && !names.empty()) {
    const std::string& name = names[draw.random.below(std::ssize(names))];
    return time_public(draw, report, {name, read_batch(data_folder() / "batches" / name), count});
  }
  const auto rows = static_cast<int>(draw.random.log_uniform(8, 64));
  const std::int64_t percent = draw.random.between(20, 100);
  HostCsr<double> matrix =
      partly_full<double>(rows, static_cast<double>(percent) / 100, draw.random);
  Shape shape{std::to_string(rows) + " rows, " + std::to_string(percent) + "% full", {}, count};
  constexpr int models = 64;
  for (int i = 0; i < models; ++i) {
    draw_dominant_values(matrix, draw.random);
    shape.models.add(matrix);
  }
  return draw.single ? time_shape<float>(draw, report, shape)
                     : time_shape<double>(draw, report, shape);
}

Shape few_of(const std::vector<std::string>& names, Random& random) {
  Shape shape{names[random.below(std::ssize(names))], {}, static_cast<int>(random.between(1, 4))};
  shape.models.add(MatrixFile(data_folder() / shape.name).csr<double>());
  return shape;
}

Row draw_sides(Draw& draw, Report& report) {
  Shape shape = few_of(all_matrices(), draw.random);
  shape.columns = draw.random.log_uniform(8, 256);
  shape.name += ", " + std::to_string(shape.columns) + " sides";
  shape.work = Work::solve;
  return time_public(draw, report, shape);
}

Row draw_circuits(Draw& draw, Report& report) {
  return time_public(draw, report, few_of(present(circuits_and_grids), draw.random));
}

}  // namespace

std::vector<Family> families() {
  std::vector<Family> list{{"chemistry", draw_chemistry, {Measure::ratio, {3.5, 2.2}, {7, 4}}}};
  if (!all_matrices().empty()) {
    list.push_back({"sides",
                    draw_sides,
                    {Measure::ratio, {1, 0.8}, {3, 2}},
                    {Measure::ratio, {1, 0.7}, {3, 1.5}}});
  }
  if (!on_gpu && !present(circuits_and_grids).empty()) {
    list.push_back({"circuits", draw_circuits, {}, {Measure::ratio, {0.8, 0.5}, {1.5, 1}}});
  }
  return list;
}

}  // namespace spikelet::perf::lu
