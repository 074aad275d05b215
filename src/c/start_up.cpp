// Who has started Kokkos, and who ends it.
#include "objects.hpp"

#include <spikelet/version.hpp>

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace spikelet::detail::c {
namespace {

std::mutex start_mutex;
std::atomic<int> open_starts = 0;
bool started_kokkos = false;
bool has_hook = false;

void end_own_kokkos() {
  if (started_kokkos && Kokkos::is_initialized()) Kokkos::finalize();
}

/// A program may exit, or a Fortran one stop, with no `spikelet_finalize`. In a parallel region,
/// Kokkos aborts if it is ended, and also if its last instance is destroyed.
void at_exit() {
  if (!is_in_parallel_region()) return end_own_kokkos();
  if (Kokkos::is_initialized()) static_cast<void>(new Kokkos::DefaultHostExecutionSpace());
}

void start_kokkos() {
  if (is_device<Exec> && !has_device()) {
    throw Error(SPIKELET_UNSUPPORTED, "this build runs on a GPU, but finds none");
  }
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
  started_kokkos = true;
  static_cast<void>(std::atexit(at_exit));
}

}  // namespace

void require_started() {
  if (open_starts > 0) return;
  throw Error(SPIKELET_NOT_STARTED, Kokkos::is_finalized()
                                        ? "Kokkos has ended, and cannot start twice"
                                        : "spikelet_initialize must be called first");
}

}  // namespace spikelet::detail::c

using namespace spikelet::detail::c;

int32_t spikelet_version() { return SPIKELET_VERSION; }

int32_t spikelet_uses_device() { return spikelet::detail::is_device<Exec>; }

spikelet_error spikelet_initialize() {
  return guarded_before_start(__func__, [] {
    const std::lock_guard lock(start_mutex);
    if (Kokkos::is_finalized()) require_started();
    if (!Kokkos::is_initialized()) start_kokkos();
    if (!std::exchange(has_hook, true)) {
      Kokkos::push_finalize_hook([] {
        open_starts = 0;
        free_all();
      });
    }
    ++open_starts;
  });
}

spikelet_error spikelet_finalize() {
  return guarded_before_start(__func__, [] {
    const std::lock_guard lock(start_mutex);
    require_started();
    if (--open_starts > 0) return;
    free_all();
    end_own_kokkos();
  });
}
