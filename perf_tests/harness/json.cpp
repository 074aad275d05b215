#include <harness/row.hpp>

#include <nlohmann/json.hpp>

namespace spikelet::perf {

std::string to_json(const std::string& device, const std::vector<Row>& rows,
                    const std::vector<Summary>& families) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Row& row : rows) {
    list.push_back({{"job", row.job},
                    {"workload", row.workload},
                    {"ms", row.ms},
                    {"setup_ms", row.setup_ms},
                    {"peer", row.peer},
                    {"peer_ms", row.peer_ms},
                    {"floor_ms", row.floor_ms},
                    {"error", row.error},
                    {"error_bound", row.error_bound},
                    {"must", row.must},
                    {"goal", row.goal},
                    {"workspace_bytes", row.workspace_bytes}});
    if (!row.family.empty()) list.back()["family"] = row.family;
  }
  Json document{{"device", device}, {"rows", list}};
  const auto pair = [](const Figures& figures) {
    return Json{{"mean", figures.mean}, {"worst", figures.worst}};
  };
  for (const Summary& summary : families) {
    document["families"].push_back(
        {{"job", summary.job},
         {"family", summary.family},
         {"draws", summary.draws},
         {"measure", summary.targets.measure == Measure::ratio ? "ratio" : "floor"},
         {"found", pair(summary.figures)},
         {"must", pair(summary.targets.must)},
         {"goal", pair(summary.targets.goal)},
         {"missed", summary.missed()}});
  }
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace spikelet::perf
