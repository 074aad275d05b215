#include <harness/row.hpp>

#include <nlohmann/json.hpp>

namespace spikelet::perf {

std::string to_json(const std::string& device, const std::vector<Row>& rows) {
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
  }
  const Json document{{"device", device}, {"rows", list}};
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace spikelet::perf
