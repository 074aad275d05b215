// Where the public matrices are.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace spikelet::perf {

/// It may be absent.
inline std::filesystem::path data_folder() {
  const char* chosen = std::getenv("SPIKELET_DATA_DIR");
  return chosen != nullptr ? chosen : SPIKELET_DATA_DIR;
}

}  // namespace spikelet::perf
