// rocSOLVER's sparse refactorization. It has no batched form, so it gets the batch as one matrix.
#include "peers.hpp"

#ifdef KOKKOS_ENABLE_HIP
#include "refactor_input.hpp"

#include <harness/vendor.hpp>

#include <memory>

namespace spikelet::perf::lu {

PeerRun run_csrrf(const Report& report, const Systems<double>& systems) {
  const Rocblas handle;
  rocsolver_rfinfo info = nullptr;
  const rocblas_status created = rocsolver_create_rfinfo(&info, handle);
  // rocSOLVER may have been built without rocSPARSE.
  if (created == rocblas_status_not_implemented) return {};
  check_vendor(created, "rocsolver_create_rfinfo");
  const std::shared_ptr<rocsolver_rfinfo_> owner(info, rocsolver_destroy_rfinfo);
  const RefactorInput in = refactor_input(systems);
  if (in.rows.empty()) return {};

  const auto n = static_cast<int>(systems.rows());
  const int a_entries = in.matrix.offsets.back();
  const auto a_offsets = to_device(in.matrix.offsets);
  const auto a_indices = to_device(in.matrix.indices);
  const auto a = to_device(systems.values);
  const int lu_entries = in.factors.offsets.back();
  const auto lu_offsets = to_device(in.factors.offsets);
  const auto lu_indices = to_device(in.factors.indices);
  const DeviceVector<double> lu("spikelet::perf::factors", lu_entries);
  const auto rows = to_device(in.rows);
  const auto columns = to_device(in.columns);
  const auto b = to_device(systems.b);
  const auto x = to_device(systems.b);
  // The analysis reads only the pattern of the factors.
  check_vendor(
      rocsolver_dcsrrf_analysis(handle, n, 1, a_entries, a_offsets.data(), a_indices.data(),
                                a.data(), lu_entries, lu_offsets.data(), lu_indices.data(),
                                lu.data(), rows.data(), columns.data(), x.data(), n, info),
      "csrrf_analysis");
  const Action solve = [&] {
    check_vendor(
        rocsolver_dcsrrf_refactlu(handle, n, a_entries, a_offsets.data(), a_indices.data(),
                                  a.data(), lu_entries, lu_offsets.data(), lu_indices.data(),
                                  lu.data(), rows.data(), columns.data(), info),
        "csrrf_refactlu");
    check_vendor(
        rocsolver_dcsrrf_solve(handle, n, 1, lu_entries, lu_offsets.data(), lu_indices.data(),
                               lu.data(), rows.data(), columns.data(), x.data(), n, info),
        "csrrf_solve");
  };
  const double ms = report.median_ms(solve, [&] { Kokkos::deep_copy(x, b); });
  return {"csrrf_refactlu + csrrf_solve", ms, to_host(x)};
}

}  // namespace spikelet::perf::lu
#endif
