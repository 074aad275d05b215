// cuDSS on a uniform batch: one analysis, then a refactorization and a solve.
#include "peers.hpp"

#ifdef SPIKELET_HAS_CUDSS
#include "vendor_input.hpp"

#include <cudss.h>

#include <memory>

namespace spikelet::perf::lu {
namespace {

using CudssMatrix = std::unique_ptr<cudssMatrix, decltype(&cudssMatrixDestroy)>;

CudssMatrix describe_matrix(const VendorInput<double>& in) {
  cudssMatrix_t matrix = nullptr;
  check_vendor(
      cudssMatrixCreateCsr(&matrix, in.rows, in.rows, in.entries, in.offsets.data(), nullptr,
                           in.indices.data(), in.values.data(), CUDA_R_32I, CUDA_R_64F,
                           CUDSS_MTYPE_GENERAL, CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO),
      "cudssMatrixCreateCsr");
  return {matrix, cudssMatrixDestroy};
}

CudssMatrix describe_vector(int rows, double* values) {
  cudssMatrix_t vector = nullptr;
  check_vendor(
      cudssMatrixCreateDn(&vector, rows, 1, rows, values, CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR),
      "cudssMatrixCreateDn");
  return {vector, cudssMatrixDestroy};
}

}  // namespace

PeerRun run_cudss(const Report& report, const Systems<double>& systems) {
  const VendorInput<double> in(systems);
  const VendorHandle<cudssHandle_t, cudssCreate, cudssSetStream, cudssDestroy> handle;
  const Owned<cudssConfig_t, cudssConfigCreate, cudssConfigDestroy> config;
  int count = in.count;
  check_vendor(cudssConfigSet(config, CUDSS_CONFIG_UBATCH_SIZE, &count, sizeof(count)),
               "cudssConfigSet");
  cudssData_t created = nullptr;
  check_vendor(cudssDataCreate(handle, &created), "cudssDataCreate");
  const std::shared_ptr<cudssData> data(created,
                                        [&](cudssData_t own) { cudssDataDestroy(handle, own); });
  const CudssMatrix matrix = describe_matrix(in);
  const CudssMatrix b = describe_vector(in.rows, in.b.data());
  const CudssMatrix x = describe_vector(in.rows, in.x.data());
  const auto execute = [&](cudssPhase_t phase) {
    check_vendor(cudssExecute(handle, phase, config, data.get(), matrix.get(), x.get(), b.get()),
                 "cudssExecute");
  };
  execute(CUDSS_PHASE_ANALYSIS);
  execute(CUDSS_PHASE_FACTORIZATION);
  const double ms = report.median_ms([&] {
    execute(CUDSS_PHASE_REFACTORIZATION);
    execute(CUDSS_PHASE_SOLVE);
  });
  return {"cuDSS", ms, to_host(in.x)};
}

}  // namespace spikelet::perf::lu
#endif
