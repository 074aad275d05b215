#include <spikelet/core/status.hpp>

void wrong_calls() {
  const Kokkos::DefaultExecutionSpace exec;
  // error: WrongValueType<status, Holds<int>, NeedsType<Status>>
  spikelet::find_failures(exec, Kokkos::View<int*>());
  // error: WrongRank<status, Has<2>, Needs<1>>
  spikelet::throw_on_failure(exec, Kokkos::View<spikelet::Status**>());
  // error: NotAnExecutionSpace<exec>
  spikelet::throw_on_failure(0, Kokkos::View<spikelet::Status*>());
}
