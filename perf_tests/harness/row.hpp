// One measurement, a family's summary, and their two printed forms.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace spikelet::perf {

/// Follows the name of a peer that failed its check.
inline constexpr const char* wrong_answer = " (wrong answer)";

/// A time or a target of 0 means that there is none.
struct Row {
  std::string job{};  ///< the subcommand; `Report::add` fills it in
  std::string workload{};
  double ms = 0;
  double setup_ms = 0;
  std::string peer{};
  double peer_ms = 0;
  double floor_ms = 0;
  double error = 0;
  double error_bound = 0;  ///< an error above it fails the run
  double must = 0;         ///< the least peer_ms / ms that the targets allow
  double goal = 0;
  double workspace_bytes = 0;  ///< memory beyond inputs and outputs
  std::string family{};        ///< in a sweep; `Report::add` fills it in

  double ratio() const { return ms > 0 ? peer_ms / ms : 0; }
};

/// A family's figure over its draws. 0 means that there is none.
struct Figures {
  double mean = 0;  ///< geometric
  double worst = 0;
};

/// `ratio` is the peer's time over ours; `floor` is our time over the floor.
enum class Measure : std::uint8_t { ratio, floor };

struct Targets {
  Measure measure = Measure::ratio;
  Figures must{};
  Figures goal{};
};

/// What a sweep found for one family.
struct Summary {
  std::string job;
  std::string family;
  std::int64_t draws;
  Targets targets;
  Figures figures;

  bool missed() const {
    const auto misses = [&](double figure, double must) {
      return must > 0 && (targets.measure == Measure::ratio ? figure < must : figure > must);
    };
    return misses(figures.mean, targets.must.mean) || misses(figures.worst, targets.must.worst);
  }
};

void print_table(std::ostream& out, const std::vector<Row>& rows);
void print_table(std::ostream& out, const std::vector<Summary>& families);

std::string to_json(const std::string& device, const std::vector<Row>& rows,
                    const std::vector<Summary>& families);

}  // namespace spikelet::perf
