// What every test file needs.
#pragma once

#include <harness/host_data.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// nvcc 13's front end can loop for ever in the stack of warning pragmas that these leave.
#ifdef __NVCC__
#undef CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#undef CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#define CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#define CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#endif

namespace spikelet::test {

using namespace spikelet::perf;
using Catch::Matchers::ContainsSubstring;

using ComplexFloat = Kokkos::complex<float>;
using ComplexDouble = Kokkos::complex<double>;

/// A file or folder of the public test data. Skips the test where it is absent.
std::filesystem::path data_path(const std::string& relative);

/// The labels of what Kokkos Tools saw.
struct Activity {
  std::vector<std::string> allocations;
  std::vector<std::string> fences;
  std::vector<std::string> copies;
  std::vector<std::string> kernels;
  std::vector<std::string> regions;  ///< as "outer > inner", in the order in which they open
  std::uint64_t allocated_bytes = 0;
};

Activity watch(const std::function<void()>& calls);

/// Checks that `calls` launch kernels with this label prefix, and never allocate, copy or fence.
void check_only_queues_work(const std::string& label_prefix, const std::function<void()>& calls);

}  // namespace spikelet::test
