// The sparse LU's families of the sweep.
#include "copies.hpp"
#include "in_kernel.hpp"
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

/// The call that is timed, where that is not a plain one on the whole batch.
enum class Caller : std::uint8_t { batch, subset, kernel };

struct Shape {
  std::string name;
  Systems<double> models;
  int count;
  std::int64_t columns = 1;
  Work work = Work::factor_and_solve;
  Caller caller = Caller::batch;
};

// Of long work, one run after the warm-up is enough.
double time_work(const Report& report, const Action& run) {
  constexpr double most_ms_to_repeat = 10;
  run();
  const double ms = time_once(run);
  return ms > most_ms_to_repeat ? ms : report.median_ms(run);
}

template <class T>
double error_of(const Copies<T>& copies, int first, int count) {
  return worst_backward_error(copies.slice(first, count), copies.solution(first, count));
}

template <class T>
std::unique_ptr<BatchedSparseLU<T>> set_up(const Copies<T>& copies, Row& row) {
  std::unique_ptr<BatchedSparseLU<T>> lu;
  row.setup_ms = time_once([&] { lu = std::make_unique<BatchedSparseLU<T>>(copies.analyse()); });
  row.workspace_bytes = static_cast<double>(lu->bytes());
  return lu;
}

/// Ours, with each status checked, and the errors of a few systems.
template <class T>
Row time_copies(Report& report, const Copies<T>& copies, Work work, Random& random,
                Caller caller = Caller::batch) {
  const int count = copies.count();
  Row row{.error_bound = checked_bound<T>};
  const auto lu = set_up(copies, row);
  if (caller == Caller::kernel) {
    const SolveInKernel<T> kernel(lu->in_kernel(Exec()), copies);
    row.ms = time_work(report, [&] { kernel.launch(); });
    throw_on_failure(Exec(), kernel.statuses);
  } else {
    if (work == Work::solve) copies.factor(*lu);
    row.ms = time_work(
        report, [&] { work == Work::solve ? copies.solve(*lu) : copies.factor_and_solve(*lu); });
    lu->throw_on_failure(Exec());
  }
  row.floor_ms = report.floor_ms(copies.traffic());
  const int sampled = std::min(count, work == Work::solve ? 1 : 64);
  for (const int first : {static_cast<int>(random.below(count - sampled + 1)), count - sampled}) {
    row.error = std::max(row.error, error_of(copies, first, sampled));
  }
  return row;
}

/// `chosen` systems, named by a mask or by a list.
template <class T>
Row time_subset(Report& report, const Copies<T>& copies, const std::vector<int>& chosen,
                bool by_mask) {
  Row row{.error_bound = checked_bound<T>};
  const auto lu = set_up(copies, row);
  std::vector<int> flags(copies.count());
  for (const int system : chosen) flags[system] = 1;
  const DeviceVector<int> items = to_device(by_mask ? flags : chosen);
  row.ms = time_work(
      report, [&] { copies.factor_and_solve(*lu, by_mask ? masked(items) : listed(items)); });
  lu->throw_on_failure(Exec());
  row.error = std::max(error_of(copies, chosen.front(), 1), error_of(copies, chosen.back(), 1));
  return row;
}

template <class T>
PeerRun run_library_peer(const Report& report, const Systems<T>& systems,
                         [[maybe_unused]] Work work) {
  if constexpr (on_gpu) {
    PeerRun run = run_dense_lu(report, systems);
    const double error = worst_backward_error(systems, std::vector<T>(run.x.begin(), run.x.end()));
    if (!(error < std::sqrt(detail::epsilon<T>))) run.name += wrong_answer;
    return run;
  } else {
    PeerRun run = run_klu(report, converted<double>(systems), work);
    if (std::is_same_v<T, float> && run.ms > 0) run.name += ", in double";
    return run;
  }
}

template <class T>
Row time_shape(Draw& draw, Report& report, const Shape& shape) {
  const Systems<T> models = converted<T>(shape.models);
  const std::uint64_t seed = draw.random.bits();
  const Copies<T> copies(models, shape.count, shape.columns, draw.interleaved, seed);
  const std::string name = std::to_string(shape.count) + " of " + shape.name + ", " +
                           draw.scalar() + ", " + draw.layout();
  const auto against_ours = [&](Row row, const char* peer, std::int64_t count) {
    if (!report.wants_peer()) return row;
    // With the same numbers, since they decide how many steps the refinement takes.
    const Copies<T> others(models, static_cast<int>(count), shape.columns, draw.interleaved, seed,
                           Sides::apart);
    row.peer = peer;
    row.peer_ms = time_copies(report, others, shape.work, draw.random).ms;
    return row;
  };
  if (shape.caller == Caller::subset) {
    const std::int64_t percent = draw.random.log_uniform(2, 50);
    std::vector<int> chosen{0};
    for (int system = 1; system < shape.count; ++system) {
      if (draw.random.below(100) < percent) chosen.push_back(system);
    }
    const bool by_mask = draw.random.coin();
    Row row = time_subset(report, copies, chosen, by_mask);
    row.workload = std::to_string(percent) + (by_mask ? "% masked in " : "% listed in ") + name;
    return against_ours(row, "ours, on just those", std::ssize(chosen));
  }
  Row row = time_copies(report, copies, shape.work, draw.random, shape.caller);
  row.workload = name;
  if (shape.caller == Caller::kernel) return against_ours(row, "ours, batched", shape.count);
  if (on_gpu && shape.work == Work::solve)
    return against_ours(row, "ours, one side each", shape.count);
  if (!report.wants_peer()) return row;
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

template <Caller caller>
Row draw_chemistry(Draw& draw, Report& report) {
  const auto count = static_cast<int>(draw.random.log_uniform(2048, 65536) / batch_divisor);
  const std::vector<std::string> names = present(mechanisms, "batches");
  if (draw.random.coin() && !names.empty()) {
    const std::string& name = names[draw.random.below(std::ssize(names))];
    return time_public(draw, report,
                       {name, read_batch(data_folder() / "batches" / name), count, 1,
                        Work::factor_and_solve, caller});
  }
  const auto rows = static_cast<int>(draw.random.log_uniform(8, 64));
  const std::int64_t percent = draw.random.between(20, 100);
  HostCsr<double> matrix =
      partly_full<double>(rows, static_cast<double>(percent) / 100, draw.random);
  Shape shape{std::to_string(rows) + " rows, " + std::to_string(percent) + "% full", {}, count};
  shape.caller = caller;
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
  std::vector<Family> list{
      {"chemistry", draw_chemistry<Caller::batch>, {Measure::ratio, {3.5, 2.2}, {7, 4}}},
      {"active", draw_chemistry<Caller::subset>, {Measure::ratio, {0.6, 0.4}, {0.9, 0.8}}},
      {"in-kernel", draw_chemistry<Caller::kernel>, {Measure::ratio, {0.5, 0.3}, {0.9, 0.7}}}};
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
