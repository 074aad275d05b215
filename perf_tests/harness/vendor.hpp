// Handles and error checks for NVIDIA's libraries, the peers of a CUDA build.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA
// cuSOLVER's sparse solvers are deprecated, and would warn.
#define DISABLE_CUSOLVER_DEPRECATED
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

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

/// A library's handle, on the default instance's stream.
template <class Handle, auto Create, auto SetStream, auto Destroy>
struct VendorHandle : Owned<Handle, Create, Destroy> {
  VendorHandle() {
    check_vendor(SetStream(*this, Kokkos::Cuda().cuda_stream()), "setting a vendor stream");
  }
};

using Cusparse = VendorHandle<cusparseHandle_t, cusparseCreate, cusparseSetStream, cusparseDestroy>;
using Cublas = VendorHandle<cublasHandle_t, cublasCreate, cublasSetStream, cublasDestroy>;
using CusolverDense =
    VendorHandle<cusolverDnHandle_t, cusolverDnCreate, cusolverDnSetStream, cusolverDnDestroy>;

}  // namespace spikelet::perf
#endif
