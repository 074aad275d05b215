// A batch solved from a `TeamPolicy` kernel, as a user would write it.
#pragma once

#include "copies.hpp"

namespace spikelet::perf::lu {

/// A team takes each system. Its work array is in scratch memory, if it fits.
template <class T>
struct SolveInKernel {
  using Policy = Kokkos::TeamPolicy<Exec>;
  using Work = Kokkos::View<T*, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  InKernelSparseLU<T> lu;
  Kokkos::View<T**, Kokkos::LayoutStride, Memory> values;
  Kokkos::View<T***, Kokkos::LayoutStride, Memory> b, x;
  DeviceVector<Status> statuses;
  std::size_t work_bytes = sizeof(T) * lu.work_size();
  bool in_scratch = work_bytes <= 30000;
  DeviceVector<T> spilled;

  SolveInKernel(const InKernelSparseLU<T>& handle, const Copies<T>& copies)
      : lu(handle),
        values(copies.matrices()),
        b(copies.b()),
        x(copies.x()),
        statuses("spikelet::perf::statuses", b.extent(0)),
        spilled(detail::allocate<T>(Exec(), "spikelet::perf::work",
                                    in_scratch ? 0 : b.extent(0) * lu.work_size())) {}

  void launch() const {
    Policy policy(b.extent_int(0), 1, detail::is_device<Exec> ? detail::max_width<Exec> : 1);
    policy.set_scratch_size(0, Kokkos::PerTeam(in_scratch ? work_bytes + sizeof(T) : 0));
    Kokkos::parallel_for("spikelet::perf::in_kernel", detail::light_weight(policy), *this);
  }

  KOKKOS_FUNCTION void operator()(const typename Policy::member_type& team) const {
    const int system = team.league_rank();
    const Work work(
        in_scratch ? static_cast<T*>(team.team_scratch(0).get_shmem_aligned(work_bytes, sizeof(T)))
                   : spilled.data() + (system * lu.work_size()),
        lu.work_size());
    const auto matrix = Kokkos::subview(values, system, Kokkos::ALL);
    lu.factor(team, matrix, work);
    const Status status = lu.solve(team, matrix, Kokkos::subview(b, system, Kokkos::ALL, 0),
                                   Kokkos::subview(x, system, Kokkos::ALL, 0), work);
    Kokkos::single(Kokkos::PerTeam(team), [&] { statuses(system) = status; });
  }
};

}  // namespace spikelet::perf::lu
