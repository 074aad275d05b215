// KLU, the host's peer and the tests' oracle.
#pragma once

#include <harness/host_data.hpp>

#include <klu.h>

namespace spikelet::perf::lu {

/// KLU reads columns, so given rows it factors the transpose.
class Klu {
 public:
  /// A `pivot_tolerance` of 0 leaves KLU's own.
  Klu(const HostCsr<double>& pattern, const double* values, double pivot_tolerance = 0)
      : size_(static_cast<int>(pattern.rows)),
        offsets_(const_cast<int*>(pattern.offsets.data())),
        indices_(const_cast<int*>(pattern.indices.data())) {
    klu_defaults(&common);
    if (pivot_tolerance > 0) common.tol = pivot_tolerance;
    symbolic = klu_analyze(size_, offsets_, indices_, &common);
    numeric = klu_factor(offsets_, indices_, const_cast<double*>(values), symbolic, &common);
  }
  Klu(const Klu&) = delete;
  Klu& operator=(const Klu&) = delete;
  ~Klu() {
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
  }

  bool is_regular() const { return numeric != nullptr; }

  void refactor(const double* values) {
    klu_refactor(offsets_, indices_, const_cast<double*>(values), symbolic, numeric, &common);
  }

  void solve(double* x, std::int64_t columns = 1, std::int64_t column_stride = 0) {
    klu_tsolve(symbolic, numeric, std::max(size_, static_cast<int>(column_stride)),
               static_cast<int>(columns), x, &common);
  }

  klu_common common{};
  klu_symbolic* symbolic = nullptr;
  klu_numeric* numeric = nullptr;

 private:
  int size_;
  int* offsets_;
  int* indices_;
};

}  // namespace spikelet::perf::lu
