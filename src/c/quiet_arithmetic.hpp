// Kernels divide by zero on purpose, and report through statuses. Fortran programs often trap that.
#pragma once

#include <spikelet/detail/lanes/arch/runtime/threads.hpp>

#include <cfenv>
#include <utility>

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

  static void hold() { is_held_ = std::feholdexcept(&callers_) == 0; }

  static void restore() {
    if (std::exchange(is_held_, false)) std::fesetenv(&callers_);
  }

  /// Reaching the other threads costs a launch.
  void on_threads(void (*step)()) const { traps_ ? on_each_launching_thread(step) : step(); }

  inline static thread_local std::fenv_t callers_;
  inline static thread_local bool is_held_ = false;
  bool traps_ = may_trap();
};

}  // namespace spikelet::detail::c
