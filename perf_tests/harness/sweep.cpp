#include <harness/sweep.hpp>

#include <harness/job.hpp>
#include <spikelet/core/status.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

namespace spikelet::perf {
namespace {

/// From the names, so that a family draws the same whichever others exist or run.
std::uint64_t family_seed(std::uint64_t seed, const std::string& name) {
  for (const char letter : name) seed = Random(seed).bits() + static_cast<unsigned char>(letter);
  return seed;
}

/// Over the rows that have both times.
Figures figures_of(std::span<const Row> rows, Measure measure) {
  std::vector<double> figures;
  for (const Row& row : rows) {
    if (measure == Measure::ratio && row.ratio() > 0) figures.push_back(row.ratio());
    if (measure == Measure::floor && row.floor_ms > 0) figures.push_back(row.ms / row.floor_ms);
  }
  if (figures.empty()) return {};
  double logarithms = 0;
  for (const double figure : figures) logarithms += std::log(figure);
  const auto [least, most] = std::minmax_element(figures.begin(), figures.end());
  return {std::exp(logarithms / static_cast<double>(figures.size())),
          measure == Measure::ratio ? *least : *most};
}

Summary run_family(const Request& request, const std::string& job, const Family& family,
                   Report& report) {
  Targets targets = on_gpu ? family.gpu : family.cpu;
  const std::uint64_t seed = family_seed(request.seed, job + ' ' + family.name);
  const std::size_t first_row = report.rows().size();
  for (auto number = request.first_draw; number < request.first_draw + request.count; ++number) {
    report.start_draw(family.name,
                      "seed " + std::to_string(request.seed) + ", draw " + std::to_string(number));
    Draw draw{Random::of_draw(seed, number)};
    try {
      Row row = family.run(draw, report);
      if (targets.measure == Measure::floor && row.peer.empty() && report.wants_peer()) {
        row.peer = "the floor";
        row.peer_ms = row.floor_ms;
      }
      report.add(std::move(row));
    } catch (const NumericalError& error) {
      report.fail(error.what());
    }
  }
  const auto rows = std::span(report.rows()).subspan(first_row);
  // With no peer, the floor is all there is to compare with.
  if (figures_of(rows, targets.measure).mean == 0) targets = {Measure::floor};
  return {job, family.name, std::ssize(rows), targets, figures_of(rows, targets.measure)};
}

}  // namespace

std::vector<Summary> run_sweep(const Request& request, Report& report) {
  std::vector<Summary> summaries;
  std::string others;
  for (const std::string& job : chosen_jobs(request.only)) {
    report.start_job(job);
    others += "\n  " + job + ':';
    for (const Family& family : jobs().at(job).families()) {
      others += ' ' + family.name;
      if (request.family.empty() || request.family == family.name) {
        summaries.push_back(run_family(request, job, family, report));
      }
    }
  }
  if (summaries.empty()) {
    throw std::invalid_argument("no family '" + request.family + "' runs here; these do:" + others);
  }
  return summaries;
}

}  // namespace spikelet::perf
