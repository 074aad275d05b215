// cusparseSpMV and cusparseSpMM, the peers of a CUDA build.
#pragma once

#include <spmv/vendor_peer.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <algorithm>
#include <type_traits>
#include <vector>

namespace spikelet::perf::spmv_job {

template <class T>
inline constexpr cudaDataType vendor_type =
    detail::is_complex<T> ? (sizeof(T) == 16 ? CUDA_C_64F : CUDA_C_32F)
                          : (sizeof(T) == 8 ? CUDA_R_64F : CUDA_R_32F);

template <class T>
auto describe(const DeviceVector<T>& vector) {
  cusparseDnVecDescr_t descriptor{};
  check_vendor(cusparseCreateDnVec(&descriptor, vector.size(), vector.data(), vendor_type<T>),
               "cusparseCreateDnVec");
  return owned(descriptor, &cusparseDestroyDnVec);
}

template <class T>
auto describe(const DeviceVector<T>& vectors, const Product& product) {
  const std::int64_t rows = vectors.size() / product.vectors;
  cusparseDnMatDescr_t descriptor{};
  check_vendor(cusparseCreateDnMat(&descriptor, rows, product.vectors,
                                   product.interleaved ? product.vectors : rows, vectors.data(),
                                   vendor_type<T>,
                                   product.interleaved ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL),
               "cusparseCreateDnMat");
  return owned(descriptor, &cusparseDestroyDnMat);
}

template <class T>
auto describe(const DeviceCsr<T>& matrix, int block_size) {
  cusparseSpMatDescr_t descriptor{};
  if (block_size > 1) {
    check_vendor(
        cusparseCreateBsr(&descriptor, matrix.view.rows, matrix.view.columns, matrix.view.entries,
                          block_size, block_size, matrix.offsets.data(), matrix.indices.data(),
                          matrix.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_BASE_ZERO, vendor_type<T>, CUSPARSE_ORDER_ROW),
        "cusparseCreateBsr");
    return owned(descriptor, &cusparseDestroySpMat);
  }
  check_vendor(cusparseCreateCsr(&descriptor, matrix.view.rows, matrix.view.columns,
                                 matrix.view.entries, matrix.offsets.data(), matrix.indices.data(),
                                 matrix.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, vendor_type<T>),
               "cusparseCreateCsr");
  return owned(descriptor, &cusparseDestroySpMat);
}

template <class SizeBuffer, class Preprocess, class Multiply>
struct Routine {
  const char* name;
  SizeBuffer size_buffer;
  Preprocess preprocess;
  Multiply multiply;
};

template <class... Steps>
Routine<Steps...> routine(const char* name, Steps... steps) {
  return {name, steps...};
}

/// Times the fastest of the algorithms that support the product, each preprocessed, and leaves its
/// result in y. `call(step, sparse, algorithm, buffer)` passes the arguments on to a step.
template <class T, class Steps, class Algorithm, class Call>
double time_fastest(const Report& report, const DeviceCsr<T>& matrix, const DeviceVector<T>& y,
                    const Steps& steps, const std::vector<Algorithm>& algorithms, const Call& call,
                    int block_size = 1) {
  const auto is_supported = [&](cusparseStatus_t code) {
    if (code != CUSPARSE_STATUS_NOT_SUPPORTED && code != CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
      check_vendor(code, steps.name);
    }
    return code == CUSPARSE_STATUS_SUCCESS;
  };
  const auto time_with = [&](Algorithm algorithm, bool is_timed) -> double {
    const auto sparse = describe(matrix, block_size);
    std::size_t bytes = 0;
    if (!is_supported(call(steps.size_buffer, sparse.get(), algorithm, &bytes))) return 0;
    const DeviceVector<char> buffer("spikelet::perf::vendor_buffer", bytes);
    const auto run = [&](auto step) { return call(step, sparse.get(), algorithm, buffer.data()); };
    is_supported(run(steps.preprocess));
    Kokkos::deep_copy(y, T(0));
    if (!is_supported(run(steps.multiply)) || !is_timed) return 0;
    return report.median_ms([&] { check_vendor(run(steps.multiply), steps.name); });
  };
  return least_time(steps.name, algorithms, time_with);
}

template <class T>
double time_cusparse(const Report& report, const DeviceCsr<T>& matrix, const DeviceVector<T>& x,
                     const DeviceVector<T>& y, const Product& product) {
  const Cusparse handle;
  const T one(1);
  const T zero(0);
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const cusparseOperation_t op = product.transposed ? CUSPARSE_OPERATION_TRANSPOSE : plain;
  if (product.vectors == 1) {
    const auto input = describe(x);
    const auto output = describe(y);
    using Algorithms = std::vector<cusparseSpMVAlg_t>;
    return time_fastest(
        report, matrix, y,
        routine("cusparseSpMV", cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV),
        product.block_size > 1 ? Algorithms{CUSPARSE_SPMV_ALG_DEFAULT}
                               : Algorithms{CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2},
        [&](auto step, auto sparse, auto algorithm, auto last) {
          return step(handle, op, &one, sparse, input.get(), &zero, output.get(), vendor_type<T>,
                      algorithm, last);
        },
        product.block_size);
  }
  const auto input = describe(x, product);
  const auto output = describe(y, product);
  return time_fastest(
      report, matrix, y,
      routine("cusparseSpMM", cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM),
      std::vector{CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3},
      [&](auto step, auto sparse, auto algorithm, auto last) {
        return step(handle, op, plain, &one, sparse, input.get(), &zero, output.get(),
                    vendor_type<T>, algorithm, last);
      });
}

/// The faster of `cusparseSpMV` and the older `bsrmv`, for real blocks.
template <class T>
double time_cusparse_blocks(const Report& report, const DeviceCsr<T>& matrix,
                            const DeviceVector<T>& x, const DeviceVector<T>& y, int block_size) {
  const Cusparse handle;
  const Owned<cusparseMatDescr_t, cusparseCreateMatDescr, cusparseDestroyMatDescr> general;
  const T one(1);
  const T zero(0);
  const auto time_with = [&](auto bsrmv) {
    return report.median_ms([&] {
      check_vendor(bsrmv(handle, CUSPARSE_DIRECTION_ROW, CUSPARSE_OPERATION_NON_TRANSPOSE,
                         matrix.view.rows, matrix.view.columns, matrix.view.entries, &one, general,
                         matrix.values.data(), matrix.offsets.data(), matrix.indices.data(),
                         block_size, x.data(), &zero, y.data()),
                   "bsrmv");
    });
  };
  const double generic = time_cusparse(report, matrix, x, y, Product{.block_size = block_size});
  if constexpr (std::is_same_v<T, float>) {
    return std::min(generic, time_with(cusparseSbsrmv));
  } else {
    return std::min(generic, time_with(cusparseDbsrmv));
  }
}

}  // namespace spikelet::perf::spmv_job
#endif
