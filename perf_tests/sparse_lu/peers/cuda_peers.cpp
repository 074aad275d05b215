// NVIDIA's batched QR and dense LU. cusolverRfBatch is no peer: in CUDA 13.0, its analysis ends in
// a segmentation fault inside the library.
#include "peers.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "vendor_input.hpp"

#include <spikelet/detail/lanes/lanes.hpp>

#include <cusolverSp.h>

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
template <class T, auto Getrf, auto Getrs>
PeerRun time_dense_lu(const Report& report, const Systems<T>& systems) {
  const VendorInput<T> in(systems);
  const Cublas handle;
  const std::int64_t area = std::int64_t{in.rows} * in.rows;
  const auto dense = detail::allocate<T>(Exec(), "spikelet::perf::dense", area * in.count);
  const PointerArray<T> matrices(pointers_to(dense.data(), area, in.count));
  const DeviceVector<int> pivots("spikelet::perf::pivots", in.b.size());
  const DeviceVector<int> infos("spikelet::perf::infos", in.count);
  const Action solve = [&] {
    check_vendor(
        Getrf(handle, in.rows, matrices.data(), in.rows, pivots.data(), infos.data(), in.count),
        "getrfBatched");
    int info = 0;
    check_vendor(Getrs(handle, CUBLAS_OP_N, in.rows, 1, matrices.data(), in.rows, pivots.data(),
                       in.x_pointers.data(), in.rows, &info, in.count),
                 "getrsBatched");
  };
  const Action restore = [&] {
    Kokkos::deep_copy(in.x, in.b);
    Kokkos::deep_copy(dense, T{});
    detail::launch_range("spikelet::perf::densify", Exec(), systems.rows(),
                         ScatterRow<T>{in.rows, in.entries, in.offsets.data(), in.indices.data(),
                                       in.values.data(), dense.data()});
  };
  // Past this size a run takes about a second, and one is enough.
  constexpr int most_rows_to_repeat = 256;
  restore();
  const double ms =
      in.rows <= most_rows_to_repeat ? report.median_ms(solve, restore) : time_once(solve);
  const std::vector<T> x = to_host(in.x);
  return {"getrfBatched + getrsBatched", ms, std::vector<double>(x.begin(), x.end())};
}

}  // namespace

PeerRun run_batched_qr(const Report& report, const Systems<double>& systems) {
  const VendorInput<double> in(systems);
  const VendorHandle<cusolverSpHandle_t, cusolverSpCreate, cusolverSpSetStream, cusolverSpDestroy>
      handle;
  const Owned<cusparseMatDescr_t, cusparseCreateMatDescr, cusparseDestroyMatDescr> kind;
  const Owned<csrqrInfo_t, cusolverSpCreateCsrqrInfo, cusolverSpDestroyCsrqrInfo> info;
  check_vendor(cusolverSpXcsrqrAnalysisBatched(handle, in.rows, in.rows, in.entries, kind,
                                               in.offsets.data(), in.indices.data(), info),
               "csrqrAnalysisBatched");
  std::size_t internal_bytes = 0;
  std::size_t work_bytes = 0;
  check_vendor(cusolverSpDcsrqrBufferInfoBatched(
                   handle, in.rows, in.rows, in.entries, kind, in.values.data(), in.offsets.data(),
                   in.indices.data(), in.count, info, &internal_bytes, &work_bytes),
               "csrqrBufferInfoBatched");
  const DeviceVector<char> work("spikelet::perf::qr_work", work_bytes);
  const double ms = report.median_ms([&] {
    check_vendor(cusolverSpDcsrqrsvBatched(handle, in.rows, in.rows, in.entries, kind,
                                           in.values.data(), in.offsets.data(), in.indices.data(),
                                           in.b.data(), in.x.data(), in.count, info, work.data()),
                 "csrqrsvBatched");
  });
  return {"csrqrsvBatched", ms, to_host(in.x)};
}

PeerRun run_dense_lu(const Report& report, const Systems<double>& systems) {
  return time_dense_lu<double, cublasDgetrfBatched, cublasDgetrsBatched>(report, systems);
}

PeerRun run_dense_lu(const Report& report, const Systems<float>& systems) {
  return time_dense_lu<float, cublasSgetrfBatched, cublasSgetrsBatched>(report, systems);
}

}  // namespace spikelet::perf::lu
#endif
