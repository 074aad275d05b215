#include <harness/job.hpp>

#include <stdexcept>

namespace spikelet::perf {

std::vector<std::string> chosen_jobs(const std::string& only) {
  if (!only.empty()) {
    if (jobs().contains(only)) return {only};
    throw std::invalid_argument("this build leaves out the job " + only);
  }
  std::vector<std::string> names{"tridiagonal", "banded", "spmv", "jacobi", "lu", "eigen"};
  std::erase_if(names, [](const std::string& name) { return !jobs().contains(name); });
  return names;
}

}  // namespace spikelet::perf
