// Handles and error checks for NVIDIA's and AMD's libraries, the peers of a GPU build.
#pragma once

#include <harness/form_for.hpp>

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define SPIKELET_HAS_VENDOR

#ifdef KOKKOS_ENABLE_CUDA
// cuSOLVER's sparse solvers are deprecated, and would warn.
#define DISABLE_CUSOLVER_DEPRECATED
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>
#else
#include <rocsolver/rocsolver.h>
#include <rocsparse/rocsparse.h>
#endif

#include <stdexcept>
#include <string>

namespace spikelet::perf {

/// Each library's code for success is 0.
template <class Code>
void check_vendor(Code code, const char* call) {
  if (static_cast<int>(code) == 0) return;
  throw std::runtime_error(std::string(call) + " failed with code " +
                           std::to_string(static_cast<int>(code)));
}

template <class Handle, auto Create, auto Destroy>
class Owned {
 public:
  Owned() { check_vendor(Create(&handle_), "creating a vendor object"); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Destroy(handle_); }

  operator Handle() const { return handle_; }

 private:
  Handle handle_{};
};

inline auto default_stream() {
#ifdef KOKKOS_ENABLE_CUDA
  return Kokkos::Cuda().cuda_stream();
#else
  return Kokkos::HIP().hip_stream();
#endif
}

/// A library's handle, on the default instance's stream. It reads its scalars on the host.
template <class Handle, auto Create, auto SetStream, auto Destroy>
struct VendorHandle : Owned<Handle, Create, Destroy> {
  VendorHandle() { check_vendor(SetStream(*this, default_stream()), "setting a vendor stream"); }
};

#ifdef KOKKOS_ENABLE_CUDA
using Cusparse = VendorHandle<cusparseHandle_t, cusparseCreate, cusparseSetStream, cusparseDestroy>;
using Cublas = VendorHandle<cublasHandle_t, cublasCreate, cublasSetStream, cublasDestroy>;
using CusolverDense =
    VendorHandle<cusolverDnHandle_t, cusolverDnCreate, cusolverDnSetStream, cusolverDnDestroy>;
using VendorSparse = Cusparse;
#else
using Rocsparse = VendorHandle<rocsparse_handle, rocsparse_create_handle, rocsparse_set_stream,
                               rocsparse_destroy_handle>;
/// rocSOLVER's too. It owns the workspace, which grows in a warm-up.
using Rocblas =
    VendorHandle<rocblas_handle, rocblas_create_handle, rocblas_set_stream, rocblas_destroy_handle>;
using VendorSparse = Rocsparse;

/// The form of a routine for the scalar `T`.
#define SPIKELET_ROC_FORM(T, library, routine)                                  \
  form_for<T>(library##_s##routine, library##_d##routine, library##_c##routine, \
              library##_z##routine)
#endif

}  // namespace spikelet::perf
#endif
