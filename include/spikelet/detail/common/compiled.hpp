// Which drivers come compiled from the library, and which the caller's compiler makes.
//
// A driver defines its members outside its class, and has no data member whose type depends on the
// SIMD width. Its header defines `SPIKELET_<JOB>_INSTANCES(prefix, T, Exec)`, and declares them all
// with `SPIKELET_EACH_SCALAR_AND_SPACE`. src/drivers.cpp.in compiles the same list.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>

#include <type_traits>

// The target Spikelet::spikelet defines SPIKELET_LINKED.
#if defined(SPIKELET_LINKED) && !defined(SPIKELET_HEADERS_ONLY)
#include <spikelet/detail/compiled_drivers.hpp>
// A caller with wider SIMD than the library's is better off with the headers.
#if SPIKELET_SIMD_BYTES <= SPIKELET_COMPILED_SIMD_BYTES || defined(SPIKELET_BUILDING_DRIVERS)
#define SPIKELET_USES_COMPILED
#endif
#endif

#ifdef SPIKELET_USES_COMPILED
#define SPIKELET_EACH_SPACE(instances, prefix) SPIKELET_COMPILED_SPACES(instances, prefix)
#define SPIKELET_EACH_SCALAR_AND_SPACE(job) \
  SPIKELET_COMPILED_##job(SPIKELET_##job##_INSTANCES, extern)
#else
#define SPIKELET_EACH_SPACE(instances, prefix)
#define SPIKELET_EACH_SCALAR_AND_SPACE(job)
#endif

namespace spikelet::detail {

/// Stands for a job's own tuning table, at the SIMD width of the file that compiles the driver.
/// `Key` keeps a caller's drivers apart from the library's when they are linked together.
template <int Key>
struct Tuned {};

#ifdef SPIKELET_USES_COMPILED
using DefaultTuning = Tuned<-1>;
#else
using DefaultTuning = Tuned<SPIKELET_SIMD_BYTES>;
#endif

/// The table that a driver's `Tuning` stands for. Tests give another, such as a GPU's.
template <class Tuning, class Native>
using TableOf = std::conditional_t<std::is_same_v<Tuning, DefaultTuning>, Native, Tuning>;

}  // namespace spikelet::detail
