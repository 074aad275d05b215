#include <harness/row.hpp>

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <sstream>

namespace spikelet::perf {
namespace {

using Cells = std::vector<std::string>;

std::string number(double value, int digits) {
  std::ostringstream text;
  text << std::setprecision(digits) << value;
  return text.str();
}

std::string if_any(double value, int digits, const char* unit = "") {
  return value > 0 ? number(value, digits) + unit : "";
}

Cells cells_of(const Row& row) {
  return {row.job,
          row.family,
          row.workload,
          number(row.ms, 4),
          if_any(row.setup_ms, 4),
          if_any(row.floor_ms > 0 ? row.ms / row.floor_ms : 0, 3),
          number(row.error, 2),
          row.peer,
          if_any(row.peer_ms, 4),
          if_any(row.ratio(), 3, "x"),
          if_any(row.must, 3, row.ratio() < row.must ? "x MISSED" : "x"),
          if_any(row.goal, 3, "x")};
}

Cells cells_of(const Summary& summary) {
  const Targets& targets = summary.targets;
  const char* unit = targets.measure == Measure::ratio ? "x" : "";
  const auto pair = [&](const Figures& figures) {
    return figures.mean > 0 ? if_any(figures.mean, 3, unit) + " / " + if_any(figures.worst, 3, unit)
                            : "";
  };
  return {summary.job,
          summary.family,
          std::to_string(summary.draws),
          targets.measure == Measure::ratio ? "peer / ours" : "ours / floor",
          if_any(summary.figures.mean, 3, unit),
          if_any(summary.figures.worst, 3, unit),
          pair(targets.must) + (summary.missed() ? " MISSED" : ""),
          pair(targets.goal)};
}

/// Leaves out the columns that are empty.
template <class Item>
void print_lines(std::ostream& out, const Cells& head, const std::vector<Item>& items) {
  std::vector<Cells> lines{head};
  std::vector<std::size_t> widths(head.size());
  for (const Item& item : items) {
    lines.push_back(cells_of(item));
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const std::size_t width = lines.back()[column].size();
      if (width > 0) widths[column] = std::max({widths[column], width, head[column].size()});
    }
  }
  for (const Cells& cells : lines) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      line += cells[column] + std::string(widths[column] + 2 - cells[column].size(), ' ');
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace

void print_table(std::ostream& out, const std::vector<Row>& rows) {
  print_lines(out,
              {"job", "family", "workload", "ms", "set-up ms", "x floor", "error", "peer",
               "peer ms", "ratio", "must", "goal"},
              rows);
}

void print_table(std::ostream& out, const std::vector<Summary>& families) {
  print_lines(out, {"job", "family", "draws", "times", "geometric mean", "worst", "must", "goal"},
              families);
}

}  // namespace spikelet::perf
