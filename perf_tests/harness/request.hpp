// What the command line asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spikelet::perf {

struct Request {
  std::string command;                ///< empty where none is named
  std::vector<std::string> matrices;  ///< none: the job generates its input
  std::vector<std::string> right_hand_sides;
  std::vector<std::string> overlaps;
  std::string x;
  std::string y;
  std::string out;
  std::string vectors;
  std::string json;

  std::string precision = "double";
  std::string pivoting = "partial";
  std::string semiring = "plus-times";
  std::string engine = "automatic";
  bool transpose = false;
  std::optional<int> block_size;
  int max_block_size = 32;
  std::optional<double> accuracy;
  std::optional<std::int64_t> lowest;

  // Generated input. Each job has its own defaults, which run in about a second.
  std::optional<std::int64_t> size;
  std::optional<std::int64_t> batch;  ///< with `matrices`: the copies to time, at least 1
  int rhs_count = 1;
  std::string layout = "contiguous";
  std::string pattern = "stencil7";

  bool no_peer = false;
  int repeat = 20;
  std::string only;
  std::string filter;

  std::string family;
  std::int64_t seed = 1;
  std::int64_t first_draw = 0;
  std::int64_t count = 12;
};

/// Throws `std::invalid_argument` on bad usage. Gives nothing where it has printed help or
/// `version`.
std::optional<Request> parse_command_line(const std::vector<char*>& arguments,
                                          const std::string& version);

}  // namespace spikelet::perf
