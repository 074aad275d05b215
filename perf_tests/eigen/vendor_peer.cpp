// cuSOLVER's and rocSOLVER's batched eigensolvers, the peers of a GPU build.
#include <eigen/peer.hpp>

#include <harness/vendor.hpp>

#ifdef SPIKELET_HAS_VENDOR
#include <memory>
#include <utility>

namespace spikelet::perf::eigen {
namespace {

/// The vendors overwrite the matrices with the vectors.
template <class T, class Handle>
struct VendorBatch {
  Handle handle;
  PeerInput<T> input;
  int n;
  int count;
  DeviceVector<T> a;
  DeviceVector<RealOf<T>> w;
  DeviceVector<int> info;

  explicit VendorBatch(const PeerInput<T>& given)
      : input(given),
        n(static_cast<int>(given.n)),
        count(static_cast<int>(given.count)),
        a("spikelet::perf::peer_vectors", given.size()),
        w("spikelet::perf::peer_values", given.count * given.n),
        info("spikelet::perf::peer_info", given.count) {}

  PeerRun<T> time(const char* name, const Report& report, const Action& solve) const {
    const auto original = Kokkos::subview(input.entries, std::pair(std::int64_t{0}, input.size()));
    const double ms = report.median_ms(solve, [&] { Kokkos::deep_copy(a, original); });
    return {name, ms, input.last_pairs(w.data(), a.data())};
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
using CusolverBatch = VendorBatch<T, CusolverDense>;

constexpr auto with_vectors = CUSOLVER_EIG_MODE_VECTOR;
constexpr auto lower_half = CUBLAS_FILL_MODE_LOWER;

template <class ValueType, cudaDataType Type, auto JacobiSize, auto Jacobi>
struct CusolverCalls {
  using Value = ValueType;
  static constexpr cudaDataType type = Type;
  static constexpr auto jacobi_size = JacobiSize;
  static constexpr auto jacobi = Jacobi;
};

template <class T>
struct CusolverOf;
template <>
struct CusolverOf<float> : CusolverCalls<float, CUDA_R_32F, cusolverDnSsyevjBatched_bufferSize,
                                         cusolverDnSsyevjBatched> {};
template <>
struct CusolverOf<double> : CusolverCalls<double, CUDA_R_64F, cusolverDnDsyevjBatched_bufferSize,
                                          cusolverDnDsyevjBatched> {};
template <>
struct CusolverOf<Kokkos::complex<float>>
    : CusolverCalls<cuComplex, CUDA_C_32F, cusolverDnCheevjBatched_bufferSize,
                    cusolverDnCheevjBatched> {};
template <>
struct CusolverOf<Kokkos::complex<double>>
    : CusolverCalls<cuDoubleComplex, CUDA_C_64F, cusolverDnZheevjBatched_bufferSize,
                    cusolverDnZheevjBatched> {};

template <class T>
PeerRun<T> run_jacobi(const CusolverBatch<T>& b, const Report& report) {
  using Calls = CusolverOf<T>;
  using Value = typename Calls::Value;
  syevjInfo_t settings = nullptr;
  check_vendor(cusolverDnCreateSyevjInfo(&settings), "cusolverDnCreateSyevjInfo");
  const std::shared_ptr<syevjInfo> owner(settings, cusolverDnDestroySyevjInfo);
  Value* const a = reinterpret_cast<Value*>(b.a.data());
  int size = 0;
  check_vendor(Calls::jacobi_size(b.handle, with_vectors, lower_half, b.n, a, b.n, b.w.data(),
                                  &size, settings, b.count),
               "syevjBatched_bufferSize");
  const DeviceVector<T> work("spikelet::perf::peer_work", size);
  return b.time("syevjBatched", report, [&] {
    check_vendor(Calls::jacobi(b.handle, with_vectors, lower_half, b.n, a, b.n, b.w.data(),
                               reinterpret_cast<Value*>(work.data()), size, b.info.data(), settings,
                               b.count),
                 "syevjBatched");
  });
}

// XsyevBatched came with CUDA 12.6.2.
#if CUSOLVER_VERSION >= 11701
template <class T>
PeerRun<T> run_tridiagonal(const CusolverBatch<T>& b, const Report& report) {
  constexpr cudaDataType type = CusolverOf<T>::type;
  constexpr cudaDataType real_type = CusolverOf<RealOf<T>>::type;
  cusolverDnParams_t settings = nullptr;
  check_vendor(cusolverDnCreateParams(&settings), "cusolverDnCreateParams");
  const std::shared_ptr<cusolverDnParams> owner(settings, cusolverDnDestroyParams);
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check_vendor(cusolverDnXsyevBatched_bufferSize(b.handle, settings, with_vectors, lower_half, b.n,
                                                 type, b.a.data(), b.n, real_type, b.w.data(), type,
                                                 &device_bytes, &host_bytes, b.count),
               "XsyevBatched_bufferSize");
  const DeviceVector<char> device_work("spikelet::perf::peer_work", device_bytes);
  std::vector<char> host_work(host_bytes);
  return b.time("XsyevBatched", report, [&] {
    check_vendor(
        cusolverDnXsyevBatched(b.handle, settings, with_vectors, lower_half, b.n, type, b.a.data(),
                               b.n, real_type, b.w.data(), type, device_work.data(), device_bytes,
                               host_work.data(), host_bytes, b.info.data(), b.count),
        "XsyevBatched");
  });
}
#endif
#else
#define SPIKELET_EIGEN_FORM(T, method)                                                          \
  form_for<T>(rocsolver_ssy##method##_strided_batched, rocsolver_dsy##method##_strided_batched, \
              rocsolver_che##method##_strided_batched, rocsolver_zhe##method##_strided_batched)

template <class T>
std::vector<PeerRun<T>> run_rocsolver(const VendorBatch<T, Rocblas>& b, const Report& report) {
  using Real = RealOf<T>;
  using Value =
      decltype(form_for<T>(float{}, double{}, rocblas_float_complex{}, rocblas_double_complex{}));
  const rocblas_stride n = b.n;
  const auto time = [&](const char* name, const auto& solve, auto... results) {
    return b.time(name, report, [&] {
      check_vendor(solve(b.handle, rocblas_evect_original, rocblas_fill_lower, b.n,
                         reinterpret_cast<Value*>(b.a.data()), b.n, n * n, results...,
                         b.info.data(), b.count),
                   name);
    });
  };
  const DeviceVector<Real> work("spikelet::perf::peer_work", b.w.size());
  std::vector runs{
      time("syevd_strided_batched", SPIKELET_EIGEN_FORM(T, evd), b.w.data(), n, work.data(), n)};
  // On smaller matrices, syevdj only calls syevj.
  if (n >= 16) {
    runs.push_back(time("syevdj_strided_batched", SPIKELET_EIGEN_FORM(T, evdj), b.w.data(), n));
  }
  // On larger ones, syevj launches many kernels for each sweep.
  if (n > 64) return runs;
  constexpr Real to_machine_precision = 0;
  constexpr int most_sweeps = 100;
  const DeviceVector<int> sweeps("spikelet::perf::peer_sweeps", b.count);
  const auto sorted_jacobi = [](rocblas_handle handle, auto... rest) {
    return SPIKELET_EIGEN_FORM(T, evj)(handle, rocblas_esort_ascending, rest...);
  };
  runs.push_back(time("syevj_strided_batched", sorted_jacobi, to_machine_precision, work.data(),
                      most_sweeps, sweeps.data(), b.w.data(), n));
  return runs;
}
#endif

}  // namespace

template <class T>
std::vector<PeerRun<T>> run_peers(const PeerInput<T>& input, const Report& report) {
#ifdef KOKKOS_ENABLE_HIP
  return run_rocsolver(VendorBatch<T, Rocblas>(input), report);
#else
  const CusolverBatch<T> on_device(input);
  std::vector<PeerRun<T>> runs;
#if CUSOLVER_VERSION >= 11701
  runs.push_back(run_tridiagonal(on_device, report));
#endif
  // Past one warp's width, Jacobi is far the slower.
  if (input.n <= 32 || runs.empty()) runs.push_back(run_jacobi(on_device, report));
  return runs;
#endif
}

template std::vector<PeerRun<float>> run_peers(const PeerInput<float>&, const Report&);
template std::vector<PeerRun<double>> run_peers(const PeerInput<double>&, const Report&);
template std::vector<PeerRun<Kokkos::complex<float>>> run_peers(
    const PeerInput<Kokkos::complex<float>>&, const Report&);
template std::vector<PeerRun<Kokkos::complex<double>>> run_peers(
    const PeerInput<Kokkos::complex<double>>&, const Report&);

}  // namespace spikelet::perf::eigen
#endif
