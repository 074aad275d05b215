#include <block_jacobi/peers.hpp>

#include <harness/vendor.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace spikelet::perf::jacobi {

// A View of pointers would read as a View of rank 2.
struct Pointer {
  double* to;
};

PeerTime time_cublas(const Report& report, const DenseBatch<double>& matrices,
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

}  // namespace spikelet::perf::jacobi
#endif
