// What the products of cuSPARSE and rocSPARSE have in common.
#pragma once

#include <harness/host_data.hpp>
#include <harness/report.hpp>
#include <harness/vendor.hpp>
#include <spmv/workloads.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace spikelet::perf::spmv_job {

template <class Descriptor, class Destroy>
auto owned(Descriptor descriptor, Destroy destroy) {
  return std::unique_ptr<std::remove_pointer_t<Descriptor>, Destroy>(descriptor, destroy);
}

/// The time of the fastest algorithm, which runs once more to leave its result.
/// `time_with(algorithm, is_timed)` gives 0 for one that does not support the product.
template <class Algorithm, class TimeWith>
double least_time(const char* name, const std::vector<Algorithm>& algorithms,
                  const TimeWith& time_with) {
  double least = 0;
  Algorithm fastest{};
  for (const Algorithm algorithm : algorithms) {
    const double ms = time_with(algorithm, true);
    if (ms == 0 || (least > 0 && ms >= least)) continue;
    least = ms;
    fastest = algorithm;
  }
  if (least == 0) throw std::runtime_error(std::string(name) + " does not support this product");
  time_with(fastest, false);
  return least;
}

}  // namespace spikelet::perf::spmv_job
