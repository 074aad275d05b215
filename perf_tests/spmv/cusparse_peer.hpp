// cusparseSpMV, the peer of a CUDA build.
#pragma once

#include <harness/host_data.hpp>
#include <harness/report.hpp>
#include <harness/vendor.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <algorithm>
#include <memory>
#include <type_traits>

namespace spikelet::perf::spmv_job {

template <class T>
inline constexpr cudaDataType vendor_type =
    detail::is_complex<T> ? (sizeof(T) == 16 ? CUDA_C_64F : CUDA_C_32F)
                          : (sizeof(T) == 8 ? CUDA_R_64F : CUDA_R_32F);

template <class Descriptor, class Destroy>
auto owned(Descriptor descriptor, Destroy destroy) {
  return std::unique_ptr<std::remove_pointer_t<Descriptor>, Destroy>(descriptor, destroy);
}

template <class T>
auto describe(const DeviceVector<T>& vector) {
  cusparseDnVecDescr_t descriptor{};
  check_vendor(cusparseCreateDnVec(&descriptor, vector.size(), vector.data(), vendor_type<T>),
               "cusparseCreateDnVec");
  return owned(descriptor, &cusparseDestroyDnVec);
}

template <class T>
auto describe(const DeviceCsr<T>& matrix) {
  cusparseSpMatDescr_t descriptor{};
  check_vendor(cusparseCreateCsr(&descriptor, matrix.view.rows, matrix.view.columns,
                                 matrix.view.entries, matrix.offsets.data(), matrix.indices.data(),
                                 matrix.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, vendor_type<T>),
               "cusparseCreateCsr");
  return owned(descriptor, &cusparseDestroySpMat);
}

/// Times y = A x with the faster of the two CSR algorithms, each preprocessed.
template <class T>
double time_cusparse(const Report& report, const DeviceCsr<T>& matrix, const DeviceVector<T>& x,
                     const DeviceVector<T>& y) {
  const Cusparse handle;
  const T one(1);
  const T zero(0);
  const auto time_with = [&](cusparseSpMVAlg_t algorithm) {
    const auto sparse = describe(matrix);
    const auto input = describe(x);
    const auto output = describe(y);
    const auto call = [&](auto routine, auto last, const char* name) {
      check_vendor(routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, sparse.get(),
                           input.get(), &zero, output.get(), vendor_type<T>, algorithm, last),
                   name);
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes, "cusparseSpMV_bufferSize");
    const DeviceVector<char> buffer("spikelet::perf::vendor_buffer", bytes);
    call(cusparseSpMV_preprocess, buffer.data(), "cusparseSpMV_preprocess");
    return report.median_ms([&] { call(cusparseSpMV, buffer.data(), "cusparseSpMV"); });
  };
  return std::min(time_with(CUSPARSE_SPMV_CSR_ALG1), time_with(CUSPARSE_SPMV_CSR_ALG2));
}

}  // namespace spikelet::perf::spmv_job
#endif
