// The kernels that all jobs share, on each execution space that the library is compiled for.
#include <spikelet/detail/common/arguments/pattern_check.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>

namespace spikelet::detail {
SPIKELET_EACH_SPACE(SPIKELET_PATTERN_CHECK_INSTANCES, )
SPIKELET_EACH_SPACE(SPIKELET_TALLY_INSTANCES, )
SPIKELET_EACH_SPACE(SPIKELET_SPMV_PLAN_INSTANCES, )
}  // namespace spikelet::detail
