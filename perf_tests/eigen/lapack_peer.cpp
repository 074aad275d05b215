#include <eigen/peer.hpp>

#include <harness/vendor.hpp>

#ifndef SPIKELET_HAS_VENDOR
#include <harness/host_loop.hpp>
#include <harness/lapack.hpp>

#include <tuple>
#include <type_traits>

namespace spikelet::perf::eigen {

/// One thread's calls of LAPACK, and their workspace.
template <class T>
class LapackSolver {
  using Real = RealOf<T>;
  static constexpr bool is_complex = detail::is_complex<T>;
  using Value = std::conditional_t<is_complex, std::complex<Real>, Real>;

 public:
  LapackSolver(HostPeer routine, lapack_int n, T* matrix, Real* values) : routine_(routine), n_(n) {
    call(matrix, values, true);
    work_.resize(static_cast<std::size_t>(std::real(work_[0])));
    real_work_.resize(std::max<std::size_t>(3 * n, static_cast<std::size_t>(real_work_[0])));
    integer_work_.resize(integer_work_[0]);
  }

  std::string name() const {
    return std::string(1, "sdcz"[scalar]) + (is_complex ? "heev" : "syev") +
           (routine_ == HostPeer::syevd ? "d" : "");
  }

  void solve(T* matrix, Real* values) { call(matrix, values, false); }

 private:
  static constexpr int scalar = (is_complex ? 2 : 0) + (sizeof(Real) == 8 ? 1 : 0);

  void call(T* matrix, Real* values, bool query) {
    const auto size = [&](const auto& work) {
      return query ? -1 : static_cast<lapack_int>(work.size());
    };
    const auto with = [&](auto routine, auto... more_work) {
      routine(LAPACK_COL_MAJOR, 'V', 'L', n_, reinterpret_cast<Value*>(matrix), n_, values,
              work_.data(), size(work_), more_work...);
    };
    const auto ev = std::get<scalar>(
        std::tuple{LAPACKE_ssyev_work, LAPACKE_dsyev_work, LAPACKE_cheev_work, LAPACKE_zheev_work});
    const auto evd = std::get<scalar>(std::tuple{LAPACKE_ssyevd_work, LAPACKE_dsyevd_work,
                                                 LAPACKE_cheevd_work, LAPACKE_zheevd_work});
    if constexpr (is_complex) {
      if (routine_ == HostPeer::syev) return with(ev, real_work_.data());
      with(evd, real_work_.data(), size(real_work_), integer_work_.data(), size(integer_work_));
    } else {
      if (routine_ == HostPeer::syev) return with(ev);
      with(evd, integer_work_.data(), size(integer_work_));
    }
  }

  HostPeer routine_;
  lapack_int n_;
  std::vector<Value> work_ = std::vector<Value>(1);
  std::vector<Real> real_work_ = std::vector<Real>(1);
  std::vector<lapack_int> integer_work_ = std::vector<lapack_int>(1);
};

template <class T>
std::vector<PeerRun<T>> run_peers(const PeerInput<T>& input, const Report& report) {
  const auto n = static_cast<lapack_int>(input.n);
  std::vector<T> vectors(input.size());
  std::vector<RealOf<T>> values(input.count * n);
  std::vector solvers(host_threads(),
                      LapackSolver<T>(input.on_host, n, vectors.data(), values.data()));
  const double ms = report.median_ms(
      [&] {
        on_host_threads(input.count, [&](int thread, std::int64_t begin, std::int64_t end) {
          for (std::int64_t b = begin; b < end; ++b) {
            solvers[thread].solve(&vectors[b * n * n], &values[b * n]);
          }
        });
      },
      [&] { std::copy_n(input.entries.data(), input.size(), vectors.data()); });
  return {{solvers[0].name(), ms, input.last_pairs(values.data(), vectors.data())}};
}

template std::vector<PeerRun<float>> run_peers(const PeerInput<float>&, const Report&);
template std::vector<PeerRun<double>> run_peers(const PeerInput<double>&, const Report&);
template std::vector<PeerRun<Kokkos::complex<float>>> run_peers(
    const PeerInput<Kokkos::complex<float>>&, const Report&);
template std::vector<PeerRun<Kokkos::complex<double>>> run_peers(
    const PeerInput<Kokkos::complex<double>>&, const Report&);

}  // namespace spikelet::perf::eigen
#endif
