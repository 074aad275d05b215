// The block-Jacobi families of the sweep.
#include <block_jacobi/measure.hpp>
#include <block_jacobi/peers.hpp>
#include <block_jacobi/suite.hpp>

#include <optional>
#include <string>

namespace spikelet::perf::jacobi {
namespace {

std::string name_of(const BlockedMatrix& shape, const Draw& draw) {
  return std::to_string(shape.blocks) + " blocks of " + std::to_string(shape.size) + ", " +
         draw.scalar();
}

template <class T>
Row draw_inverse(Draw& draw, Report& report) {
  const auto size = static_cast<int>(draw.random.log_uniform(1, 64));
  const Workload<T> workload({size, draw.batch(2.0 * size * size * sizeof(T)), draw.random.bits()});
  Row row{.workload = name_of(workload, draw) + ", " + draw.layout()};
  measure_inverse(workload, draw.interleaved, row, report);
  const PeerTime peer = on_gpu ? PeerTime{} : time_inverse_peer(report, workload);
  row.peer = peer.name;
  row.peer_ms = peer.ms;
  return row;
}

template <class T>
Row draw_set_up(Draw& draw, Report& report) {
  const Exec exec;
  const auto size = static_cast<int>(draw.random.log_uniform(1, 32));
  const BlockedMatrix one{size, 1};
  const double bytes_each = one.csr_bytes<T>() + one.block_bytes<T>();
  const Workload<T> workload({size, draw.batch(bytes_each), draw.random.bits()});
  Row row{.workload = name_of(workload, draw)};
  const auto matrix = workload.csr();
  const BlockJacobiOptions options{.max_block_size = size};
  std::optional<BlockJacobi<T>> made;
  row.ms = report.median_ms([&] { made.emplace(exec, matrix, options); }, [&] { made.reset(); });
  BlockJacobi<T>& preconditioner = made.emplace(exec, matrix, options);
  row.floor_ms = report.floor_ms(workload.blocks * bytes_each);
  row.workspace_bytes = static_cast<double>(preconditioner.bytes());
  // Other blocks than the matrix's own would leave a large residual.
  check_preconditioner(workload, preconditioner, BlockFormat::full, row);
  if (report.wants_peer()) {
    row.peer = "our update";
    row.peer_ms = report.median_ms([&] { preconditioner.update(exec, matrix); });
  }
  return row;
}

}  // namespace

std::vector<Family> families() {
  return {{"inverse",
           in_drawn_scalar<draw_inverse<float>, draw_inverse<double>>,
           {Measure::floor, {2.5, 6}, {1.5, 3}}},
          {"set-up",
           in_drawn_scalar<draw_set_up<float>, draw_set_up<double>>,
           {Measure::ratio, {0.15, 0.1}, {0.4, 0.25}}}};
}

}  // namespace spikelet::perf::jacobi
