#pragma once

#include <harness/report.hpp>

#include <string>
#include <vector>

namespace spikelet::perf {

/// Throws before a long run if a path cannot be a result file. Empty paths are passed over.
void check_output_paths(const std::vector<std::string>& paths);

/// Writes every file, or throws and leaves the existing ones as they were.
void write_files(const std::vector<OutputFile>& files);

}  // namespace spikelet::perf
