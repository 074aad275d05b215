// How a job plugs into spikelet_perf.
#pragma once

#include <harness/family.hpp>
#include <harness/report.hpp>
#include <harness/request.hpp>
#include <spikelet/matrix_market.hpp>

#include <map>
#include <string>
#include <vector>

namespace spikelet::perf {

/// Bad usage or input is thrown as `std::invalid_argument`, naming the file and the cause.
struct Job {
  void (*run)(const Request&, Report&);         ///< the subcommand
  bool (*suits)(const matrix_market::Matrix&);  ///< whether `demo` gives it this matrix, or null
  void (*suite)(Report&);                       ///< its rows of the suite, or null
  std::vector<Family> (*families)();            ///< those of the sweep that can run here
};

// The quick build of `./dev run` has only `demo`, in double.
#ifdef SPIKELET_PERF_DEMO
#define SPIKELET_BENCHMARKS(suite, families) nullptr, nullptr
#else
#define SPIKELET_BENCHMARKS(suite, families) suite, families
#endif

inline std::map<std::string, Job>& jobs() {
  static std::map<std::string, Job> registered;
  return registered;
}

/// The jobs of this build in the tables' order, or the one named. Throws if that is left out.
std::vector<std::string> chosen_jobs(const std::string& only);

/// Each job has one of these at namespace scope, so a build may leave jobs out.
struct JobRegistration {
  JobRegistration(const char* subcommand, Job job) { jobs().emplace(subcommand, job); }
};

}  // namespace spikelet::perf
