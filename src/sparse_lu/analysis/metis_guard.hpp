// Undoes what a call of METIS does to the process.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>

namespace spikelet::detail::lu {

/// METIS calls `srand` and draws from `rand`, so calls take turns, on a state of their own: in
/// glibc, `rand` uses the one that `initstate` names. METIS also traps two signals, and puts the
/// old handlers back with `signal`, which loses their flags and masks.
class MetisGuard {
 public:
  MetisGuard()
      : lock_(turn()),
        callers_state_(initstate(1, reinterpret_cast<char*>(state_.data()), sizeof(state_))) {
    sigaction(SIGABRT, nullptr, &on_abort_);
    sigaction(SIGTERM, nullptr, &on_terminate_);
  }
  MetisGuard(const MetisGuard&) = delete;
  MetisGuard& operator=(const MetisGuard&) = delete;
  ~MetisGuard() {
    sigaction(SIGABRT, &on_abort_, nullptr);
    sigaction(SIGTERM, &on_terminate_, nullptr);
    setstate(callers_state_);
  }

 private:
  static std::mutex& turn() {
    static std::mutex mutex;
    return mutex;
  }

  std::scoped_lock<std::mutex> lock_;
  std::array<std::int32_t, 32> state_{};  ///< as large as the default one
  char* callers_state_;
  struct sigaction on_abort_{};
  struct sigaction on_terminate_{};
};

}  // namespace spikelet::detail::lu
