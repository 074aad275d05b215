// A family of shapes that `sweep` draws problems from, and its targets.
#pragma once

#include <harness/host_data.hpp>
#include <harness/report.hpp>

#include <cstdint>
#include <string>

namespace spikelet::perf {

/// One problem's random numbers, and the choices that all families make in the same way.
struct Draw {
  Random random;
  bool single = random.coin();  ///< float, not double
  bool interleaved = random.coin();
  /// What the inputs and outputs should hold together.
  double bytes = static_cast<double>(on_gpu ? random.log_uniform(256 << 20, 1024 << 20)
                                            : random.log_uniform(16 << 20, 64 << 20));

  /// How many items of `item_bytes` fill `bytes`; at least one.
  std::int64_t batch(double item_bytes) const {
    return item_bytes < bytes ? static_cast<std::int64_t>(bytes / item_bytes) : 1;
  }
  std::string scalar() const { return single ? "float" : "double"; }
  std::string layout() const { return interleaved ? "interleaved" : "contiguous"; }
};

/// A family's `run` from its two forms.
template <auto InFloat, auto InDouble>
Row in_drawn_scalar(Draw& draw, Report& report) {
  return draw.single ? InFloat(draw, report) : InDouble(draw, report);
}

struct Family {
  std::string name;
  /// Draws a problem, checks its answer and times it. The row's workload names its shape.
  Row (*run)(Draw&, Report&);
  Targets gpu{};
  Targets cpu{};
};

}  // namespace spikelet::perf
