// rocsparse_spmv and rocsparse_spmm, the peers of a HIP build.
#pragma once

#include <spmv/vendor_peer.hpp>

#ifdef KOKKOS_ENABLE_HIP
#include <cstddef>
#include <cstdint>
#include <vector>

namespace spikelet::perf::spmv_job {

template <class T>
rocsparse_datatype vendor_type() {
  return form_for<T>(rocsparse_datatype_f32_r, rocsparse_datatype_f64_r, rocsparse_datatype_f32_c,
                     rocsparse_datatype_f64_c);
}

template <class T>
auto describe(const DeviceVector<T>& vector) {
  rocsparse_dnvec_descr descriptor{};
  check_vendor(
      rocsparse_create_dnvec_descr(&descriptor, vector.size(), vector.data(), vendor_type<T>()),
      "rocsparse_create_dnvec_descr");
  return owned(descriptor, &rocsparse_destroy_dnvec_descr);
}

template <class T>
auto describe(const DeviceVector<T>& vectors, const Product& product) {
  const std::int64_t rows = vectors.size() / product.vectors;
  rocsparse_dnmat_descr descriptor{};
  check_vendor(rocsparse_create_dnmat_descr(
                   &descriptor, rows, product.vectors, product.interleaved ? product.vectors : rows,
                   vectors.data(), vendor_type<T>(),
                   product.interleaved ? rocsparse_order_row : rocsparse_order_column),
               "rocsparse_create_dnmat_descr");
  return owned(descriptor, &rocsparse_destroy_dnmat_descr);
}

template <class T>
auto describe(const DeviceCsr<T>& matrix, int block_size) {
  rocsparse_spmat_descr descriptor{};
  const auto create = [&](auto routine, auto... blocks) {
    return routine(&descriptor, matrix.view.rows, matrix.view.columns, matrix.view.entries,
                   blocks..., matrix.offsets.data(), matrix.indices.data(), matrix.values.data(),
                   rocsparse_indextype_i32, rocsparse_indextype_i32, rocsparse_index_base_zero,
                   vendor_type<T>());
  };
  check_vendor(block_size > 1
                   ? create(rocsparse_create_bsr_descr, rocsparse_direction_row, block_size)
                   : create(rocsparse_create_csr_descr),
               "describing a matrix to rocSPARSE");
  return owned(descriptor, &rocsparse_destroy_spmat_descr);
}

/// The transposed product has one kernel, whatever is asked for, and so has block CSR.
inline std::vector<rocsparse_spmv_alg> spmv_algorithms(const Product& product) {
  if (product.block_size > 1) return {rocsparse_spmv_alg_bsr};
  if (product.transposed) return {rocsparse_spmv_alg_csr_stream};
  return {rocsparse_spmv_alg_csr_adaptive, rocsparse_spmv_alg_csr_stream,
          rocsparse_spmv_alg_csr_lrb};
}

// ROCm 7 deprecates rocsparse_spmv, for a routine that ROCm 6 lacks.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

/// Times the fastest algorithm, preprocessed, and leaves its result in y.
template <class T>
double time_rocsparse(const Report& report, const DeviceCsr<T>& matrix, const DeviceVector<T>& x,
                      const DeviceVector<T>& y, const Product& product) {
  const Rocsparse handle;
  const T one(1);
  const T zero(0);
  const auto time = [&](const char* name, auto routine, const auto& algorithms, const auto& input,
                        const auto& output, auto size_buffer, auto preprocess, auto multiply,
                        auto... operations) {
    return least_time(name, algorithms, [&](auto algorithm, bool is_timed) -> double {
      // A descriptor keeps its first analysis, so each algorithm has its own.
      const auto sparse = describe(matrix, product.block_size);
      std::size_t bytes = 0;
      const auto run = [&](auto stage, void* buffer) {
        check_vendor(routine(handle, operations..., &one, sparse.get(), input.get(), &zero,
                             output.get(), vendor_type<T>(), algorithm, stage, &bytes, buffer),
                     name);
      };
      run(size_buffer, nullptr);
      // Never empty, since a null buffer may be taken to ask for its size.
      const DeviceVector<char> buffer("spikelet::perf::vendor_buffer", bytes + 1);
      run(preprocess, buffer.data());
      Kokkos::deep_copy(y, T(0));
      run(multiply, buffer.data());
      return is_timed ? report.median_ms([&] { run(multiply, buffer.data()); }) : 0;
    });
  };
  const rocsparse_operation plain = rocsparse_operation_none;
  const rocsparse_operation op = product.transposed ? rocsparse_operation_transpose : plain;
  if (product.vectors == 1) {
    return time("rocsparse_spmv", rocsparse_spmv, spmv_algorithms(product), describe(x),
                describe(y), rocsparse_spmv_stage_buffer_size, rocsparse_spmv_stage_preprocess,
                rocsparse_spmv_stage_compute, op);
  }
  const std::vector algorithms{rocsparse_spmm_alg_csr, rocsparse_spmm_alg_csr_row_split,
                               rocsparse_spmm_alg_csr_nnz_split, rocsparse_spmm_alg_csr_merge_path};
  return time("rocsparse_spmm", rocsparse_spmm, algorithms, describe(x, product),
              describe(y, product), rocsparse_spmm_stage_buffer_size,
              rocsparse_spmm_stage_preprocess, rocsparse_spmm_stage_compute, op, plain);
}

#pragma clang diagnostic pop

}  // namespace spikelet::perf::spmv_job
#endif
