#include <block_jacobi/peers.hpp>

#include <harness/vendor.hpp>

namespace spikelet::perf::jacobi {

#if defined(KOKKOS_ENABLE_CUDA)
// A View of pointers would read as a View of rank 2.
struct Pointer {
  double* to;
};

PeerTime time_vendor(const Report& report, const DenseBatch<double>& matrices,
                     const DenseBatch<double>& inverses) {
  const int count = matrices.view.extent_int(0);
  const int n = matrices.view.extent_int(1);
  const auto pointers_into = [&](const DenseBatch<double>& batch) {
    std::vector<Pointer> pointers(count);
    for (int k = 0; k < count; ++k)
      pointers[k].to = batch.storage.data() + (std::int64_t{k} * n * n);
    return to_device(pointers);
  };
  const auto from = pointers_into(matrices);
  const auto to = pointers_into(inverses);
  const auto info = to_device(std::vector<int>(count));
  const Cublas cublas;
  return {"matinvBatched", report.median_ms([&] {
            check_vendor(
                cublasDmatinvBatched(cublas, n, reinterpret_cast<double**>(from.data()), n,
                                     reinterpret_cast<double**>(to.data()), n, info.data(), count),
                "cublasDmatinvBatched");
          })};
}
#elif defined(KOKKOS_ENABLE_HIP)
// rocSOLVER has no inverse in one call. These two work in place, on a copy that is not timed.
PeerTime time_vendor(const Report& report, const DenseBatch<double>& matrices,
                     const DenseBatch<double>& inverses) {
  const int count = matrices.view.extent_int(0);
  const int n = matrices.view.extent_int(1);
  double* const a = inverses.storage.data();
  const auto pivots = device_items<int>(std::int64_t{count} * n);
  const auto info = device_items<int>(count);
  const Rocblas handle;
  const Action invert = [&] {
    check_vendor(rocsolver_dgetrf_strided_batched(handle, n, n, a, n, n * n, pivots.data(), n,
                                                  info.data(), count),
                 "getrf_strided_batched");
    check_vendor(rocsolver_dgetri_strided_batched(handle, n, a, n, n * n, pivots.data(), n,
                                                  info.data(), count),
                 "getri_strided_batched");
  };
  return {"getrf + getri_strided_batched",
          report.median_ms(invert, [&] { Kokkos::deep_copy(inverses.storage, matrices.storage); })};
}
#endif

}  // namespace spikelet::perf::jacobi
