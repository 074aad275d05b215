#pragma once

#include <harness/report.hpp>

#include <string>
#include <vector>

namespace spikelet::perf {

/// Throws before a long run if a result cannot be written, or would overwrite an input or another
/// result.
void check_output_paths(const Request& request);

/// Files are overwritten in place, so they keep their mode, owner and links, but only once there is
/// room for all of them. Pipes, devices and open descriptors are appended to.
void write_files(const std::vector<OutputFile>& files);

}  // namespace spikelet::perf
