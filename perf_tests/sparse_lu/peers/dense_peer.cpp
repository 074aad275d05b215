// The batched dense LU of cuBLAS and of rocSOLVER.
#include "peers.hpp"
#include "vendor_input.hpp"

#ifdef SPIKELET_HAS_VENDOR
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::perf::lu {
namespace {

template <class T>
struct ScatterRow {
  int rows, entries;
  const int *offsets, *indices;
  const T* values;
  T* dense;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t system = i / rows;
    const std::int64_t row = i % rows;
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      dense[(((system * rows) + indices[entry]) * rows) + row] = values[(system * entries) + entry];
    }
  }
};

// The peer is handed dense matrices: spreading the values out is not timed.
template <class T>
PeerRun time_dense_lu(const Report& report, const Systems<T>& systems) {
  const VendorInput<T> in(systems);
  const std::int64_t area = std::int64_t{in.rows} * in.rows;
  const auto dense = detail::allocate<T>(Exec(), "spikelet::perf::dense", area * in.count);
  const DeviceVector<int> pivots("spikelet::perf::pivots", in.b.size());
  const DeviceVector<int> infos("spikelet::perf::infos", in.count);
  const Action restore = [&] {
    Kokkos::deep_copy(in.x, in.b);
    Kokkos::deep_copy(dense, T{});
    detail::launch_range("spikelet::perf::densify", Exec(), systems.rows(),
                         ScatterRow<T>{in.rows, in.entries, in.offsets.data(), in.indices.data(),
                                       in.values.data(), dense.data()});
  };
#ifdef KOKKOS_ENABLE_CUDA
  const char* name = "getrfBatched + getrsBatched";
  const Cublas handle;
  const PointerArray<T> matrices(pointers_to(dense.data(), area, in.count));
  const auto getrf = form_for<T>(cublasSgetrfBatched, cublasDgetrfBatched);
  const auto getrs = form_for<T>(cublasSgetrsBatched, cublasDgetrsBatched);
  const Action solve = [&] {
    check_vendor(
        getrf(handle, in.rows, matrices.data(), in.rows, pivots.data(), infos.data(), in.count),
        "getrfBatched");
    int info = 0;
    check_vendor(getrs(handle, CUBLAS_OP_N, in.rows, 1, matrices.data(), in.rows, pivots.data(),
                       in.x_pointers.data(), in.rows, &info, in.count),
                 "getrsBatched");
  };
#else
  const char* name = "getrf + getrs_strided_batched";
  const Rocblas handle;
  const auto getrf = SPIKELET_ROC_FORM(T, rocsolver, getrf_strided_batched);
  const auto getrs = SPIKELET_ROC_FORM(T, rocsolver, getrs_strided_batched);
  const Action solve = [&] {
    const int n = in.rows;
    check_vendor(
        getrf(handle, n, n, dense.data(), n, area, pivots.data(), n, infos.data(), in.count),
        "getrf_strided_batched");
    check_vendor(getrs(handle, rocblas_operation_none, n, 1, dense.data(), n, area, pivots.data(),
                       n, in.x.data(), n, n, in.count),
                 "getrs_strided_batched");
  };
  // The first call loads rocSOLVER's kernels and makes its workspace, so even one run needs it.
  restore();
  solve();
#endif
  // Past this size a run takes about a second, and one is enough.
  constexpr int most_rows_to_repeat = 256;
  restore();
  const double ms =
      in.rows <= most_rows_to_repeat ? report.median_ms(solve, restore) : time_once(solve);
  const std::vector<T> x = to_host(in.x);
  return {name, ms, std::vector<double>(x.begin(), x.end())};
}

}  // namespace

PeerRun run_dense_lu(const Report& report, const Systems<double>& systems) {
  return time_dense_lu(report, systems);
}

PeerRun run_dense_lu(const Report& report, const Systems<float>& systems) {
  return time_dense_lu(report, systems);
}

}  // namespace spikelet::perf::lu
#endif
