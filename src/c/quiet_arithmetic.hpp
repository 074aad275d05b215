// Kernels divide by zero on purpose, and report through statuses. Fortran programs often trap that.
#pragma once

#include <spikelet/detail/lanes/arch/runtime/threads.hpp>

#include <cfenv>
#include <optional>

namespace spikelet::detail::c {

/// Turns the traps off while it lasts, and leaves no flag raised.
class QuietArithmetic {
 public:
  QuietArithmetic() { on_threads(hold); }
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;
  ~QuietArithmetic() { on_threads(restore); }

 private:
  static bool may_trap() {
#ifdef __GLIBC__
    return fegetexcept() != 0;
#else
    return true;
#endif
  }

  static void hold() { std::feholdexcept(&callers_.emplace()); }

  static void restore() {
    if (callers_) std::fesetenv(&*callers_);
    callers_.reset();
  }

  /// Reaching the other threads costs a launch.
  void on_threads(void (*step)()) const { traps_ ? on_each_launching_thread(step) : step(); }

  inline static thread_local std::optional<std::fenv_t> callers_;
  bool traps_ = may_trap();
};

}  // namespace spikelet::detail::c
