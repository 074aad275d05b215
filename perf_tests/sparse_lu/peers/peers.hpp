// The solvers that the sparse LU is timed against.
#pragma once

#include "../systems.hpp"

#include <harness/report.hpp>

#include <string>

namespace spikelet::perf::lu {

struct PeerRun {
  std::string name{};
  double ms = 0;  ///< 0 where the peer cannot take the batch
  std::vector<double> x{};
};

enum class Work : std::uint8_t { factor_and_solve, solve };

/// On all host threads. KLU's factorization is `klu_refactor`.
PeerRun run_klu(const Report& report, const Systems<double>& systems,
                Work work = Work::factor_and_solve, double pivot_tolerance = 0);

// These take one pattern and one right-hand side. Any GPU build has the dense ones.
PeerRun run_dense_lu(const Report& report, const Systems<double>& systems);
PeerRun run_dense_lu(const Report& report, const Systems<float>& systems);
#ifdef KOKKOS_ENABLE_CUDA
PeerRun run_batched_qr(const Report& report, const Systems<double>& systems);
#endif
#ifdef KOKKOS_ENABLE_HIP
PeerRun run_csrrf(const Report& report, const Systems<double>& systems);
#endif
#ifdef SPIKELET_HAS_CUDSS
PeerRun run_cudss(const Report& report, const Systems<double>& systems);
#endif

}  // namespace spikelet::perf::lu
