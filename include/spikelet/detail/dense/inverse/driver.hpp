// The batched inverse: the checks of its arguments, and the choice of its kernel.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/tally.hpp>
#include <spikelet/detail/dense/inverse/batch/packs.hpp>
#include <spikelet/detail/dense/inverse/batch/patches.hpp>
#include <spikelet/detail/dense/inverse/batch/tiles.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace spikelet::detail {
namespace inverse {

inline constexpr const char* batched_call = "batched_inverse";

template <class T>
void check_batch(const Strided<const T, 3>& matrices, const Strided<T, 3>& inverses,
                 const Strided<Status, 1>& status) {
  const std::int64_t size = matrices.extent[1];
  require_range(batched_call, "the row count of matrices", size, 0, max_size);
  require_extent(batched_call, "matrices", "columns", matrices.extent[2], size);
  require_extent(batched_call, "inverses", "matrices", inverses.extent[0], matrices.extent[0]);
  require_extent(batched_call, "inverses", "rows", inverses.extent[1], size);
  require_extent(batched_call, "inverses", "columns", inverses.extent[2], size);
  require_extent(batched_call, "status", "entries", status.extent[0], matrices.extent[0]);

  const Footprint from("matrices", matrices), to("inverses", inverses), statuses("status", status);
  // A matrix is read whole before its inverse is written, so that may also take its transpose's
  // place.
  Footprint transposed = from;
  std::swap(transposed.axes[1], transposed.axes[2]);
  if (!to.is_same_view(transposed)) require_same_or_apart(batched_call, to, from);
  require_apart(batched_call, statuses, from);
  require_apart(batched_call, statuses, to);
}

struct MarkOk {
  Strided<Status, 1> status;

  KOKKOS_FUNCTION void operator()(std::int64_t matrix) const { status(matrix) = Status::ok; }
};

/// A batch is indexed (matrix, row, column). It needs no workspace, so there is no object.
template <class T, class Exec, class Tuning = DefaultTuning>
struct Driver {
  static void invert(const Exec& exec, const Strided<const T, 3>& matrices,
                     const Strided<T, 3>& inverses, const Strided<Status, 1>& status,
                     bool check_condition);

  /// Allocates and fences.
  static void invert_or_throw(const Exec& exec, const Strided<const T, 3>& matrices,
                              const Strided<T, 3>& inverses, bool check_condition);
};

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::invert(const Exec& exec, const Strided<const T, 3>& matrices,
                                     const Strided<T, 3>& inverses,
                                     const Strided<Status, 1>& status, bool check_condition) {
  check_batch(matrices, inverses, status);
  const auto size = static_cast<int>(matrices.extent[1]);
  if (size == 0) {
    return launch_range("spikelet::inverse::no_rows", exec, status.extent[0], MarkOk{status});
  }
  using Table = TableOf<Tuning, TuningFor<Exec>>;
  with_shape<T, Table>(size, [&](auto shape) {
    using Chosen = decltype(shape);
    if constexpr (std::is_same_v<Chosen, HostTuning::Packed>) {
      invert_packs<PackOf<Exec, T>>(exec, matrices, inverses, status, check_condition);
    } else if constexpr (Chosen::in_patches) {
      invert_patches<Chosen>(exec, matrices, inverses, status);
      invert_suspects<Table>(exec, matrices, inverses, status, check_condition);
    } else {
      invert_tiles<Chosen>(exec, matrices, inverses, status, check_condition);
    }
  });
}

template <class T, class Exec, class Tuning>
void Driver<T, Exec, Tuning>::invert_or_throw(const Exec& exec, const Strided<const T, 3>& matrices,
                                              const Strided<T, 3>& inverses, bool check_condition) {
  const auto status = allocate<Status>(exec, "spikelet::inverse::status", matrices.extent[0]);
  invert(exec, matrices, inverses, as_output<1>(status), check_condition);
  throw_unless_ok(exec, as_input<1>(status), batched_call, "matrix");
}

}  // namespace inverse

// The library compiles this driver with block-Jacobi's.
#define SPIKELET_COMPILED_INVERSE SPIKELET_COMPILED_BLOCK_JACOBI
#define SPIKELET_INVERSE_INSTANCES(prefix, T, Exec) prefix template struct inverse::Driver<T, Exec>;
SPIKELET_EACH_SCALAR_AND_SPACE(INVERSE)

}  // namespace spikelet::detail
