// The banded families of the sweep.
#include <banded/measure.hpp>

#include <string>
#include <vector>

namespace spikelet::perf::banded {
namespace {

template <class T>
Row measure_draw(Sizes sizes, Draw& draw, Report& report) {
  sizes.interleaved = draw.interleaved;
  sizes.systems = draw.batch(static_cast<double>(sizeof(T) * sizes.values()));
  const Systems<T> systems(sizes);
  systems.fill(draw.random);
  Measurement result = measure(systems, report);
  result.row.workload = sizes.name() + ", " + draw.scalar();
  judge_random<T>(sizes, result, report);
  add_peer(systems, report, result.row);
  return result.row;
}

template <class T>
Row draw_bands(Draw& draw, Report& report) {
  return measure_draw<T>({.rows = draw.random.log_uniform(16, 1024), .widths = {2, 2}}, draw,
                         report);
}

template <class T>
Row draw_block_lines(Draw& draw, Report& report) {
  const auto block = static_cast<int>(draw.random.log_uniform(2, 8));
  return measure_draw<T>({.rows = draw.random.log_uniform(16, 256), .block = block}, draw, report);
}

}  // namespace

std::vector<Family> families() {
  return {{"bands",
           in_drawn_scalar<draw_bands<float>, draw_bands<double>>,
           {Measure::ratio, {1.5, 1}, {2.5, 2}},
           {Measure::ratio, {2, 1.2}, {5, 3}}},
          {"block-lines",
           in_drawn_scalar<draw_block_lines<float>, draw_block_lines<double>>,
           {Measure::floor, {3, 5}, {1.5, 2}}}};
}

}  // namespace spikelet::perf::banded
