// One tridiagonal system, solved inside a caller's kernel. See docs/tridiagonal.md.
#pragma once

#include <spikelet/core/concepts.hpp>
#include <spikelet/core/failures.hpp>
#include <spikelet/detail/tridiagonal/call/wrong_types.hpp>
#include <spikelet/detail/tridiagonal/in_kernel.hpp>
#include <spikelet/tridiagonal/options.hpp>

#include <concepts>
#include <cstdint>

namespace spikelet {

/// A view of rank 1 with the scalar type of `X`, in any memory that the calling kernel can reach.
template <class View, class X>
concept TridiagonalLine = Kokkos::is_view_v<View> && (static_cast<int>(View::rank) == 1) &&
                          std::same_as<ValueOf<View>, ValueOf<X>> && ScalarType<ValueOf<X>>;

/// A `TridiagonalLine` that is not const.
template <class View, class X = View>
concept WritableTridiagonalLine =
    TridiagonalLine<View, X> && std::same_as<typename View::value_type, ValueOf<X>>;

/// The entries that `work` needs for a solve inside a kernel: about 1.5 a row.
KOKKOS_INLINE_FUNCTION constexpr std::int64_t tridiagonal_work_size(std::int64_t rows) {
  return detail::tridiagonal::work_words(rows);
}

namespace dense {

/// Solves `op(A) x = b` in the calling thread, and returns its status. The first five views have m
/// entries; `x` may be `b`. `work` is contiguous, the thread's own, and has
/// `tridiagonal_work_size(m)` entries or more. Wrong sizes abort; overlaps are not checked.
template <WritableTridiagonalLine X, TridiagonalLine<X> Lower, TridiagonalLine<X> Diag,
          TridiagonalLine<X> Upper, TridiagonalLine<X> B, WritableTridiagonalLine<X> Work>
[[nodiscard]] KOKKOS_INLINE_FUNCTION Status solve_tridiagonal(const Lower& lower, const Diag& diag,
                                                              const Upper& upper, const B& b,
                                                              const X& x, const Work& work,
                                                              TridiagonalOptions options = {},
                                                              Op op = Op::plain) {
  namespace steps = detail::tridiagonal;
  return steps::solve_in_thread(
      steps::problem_in_kernel(lower, diag, upper, b, x, work, options, op), options, work.data());
}

/// Solves `op(A) x = b` with a whole team; the views are those of the form for one thread. Every
/// thread and vector lane calls it with the same arguments, and gets the status. It starts and ends
/// with a team barrier.
template <class TeamHandle, WritableTridiagonalLine X, TridiagonalLine<X> Lower,
          TridiagonalLine<X> Diag, TridiagonalLine<X> Upper, TridiagonalLine<X> B,
          WritableTridiagonalLine<X> Work>
  requires Kokkos::is_team_handle_v<TeamHandle>
[[nodiscard]] KOKKOS_INLINE_FUNCTION Status solve_tridiagonal(
    const TeamHandle& team, const Lower& lower, const Diag& diag, const Upper& upper, const B& b,
    const X& x, const Work& work, TridiagonalOptions options = {}, Op op = Op::plain) {
  namespace steps = detail::tridiagonal;
  return steps::solve_in_team(
      team, steps::problem_in_kernel(lower, diag, upper, b, x, work, options, op), work.data());
}

// These name a wrong type. Their constraints leave out the other forms of `solve_tridiagonal`.
template <class Lower, class Diag, class Upper, class B, class X, class Work,
          class Cause = detail::tridiagonal::WrongInKernel<Lower, Diag, Upper, B, X, Work>>
  requires(!ExecutionSpace<Lower>)
void solve_tridiagonal(const Lower&, const Diag&, const Upper&, const B&, const X&, const Work&,
                       TridiagonalOptions = {}, Op = {}) = delete;
template <
    class TeamHandle, class Lower, class Diag, class Upper, class B, class X, class Work,
    class Cause = detail::tridiagonal::WrongInTeam<TeamHandle, Lower, Diag, Upper, B, X, Work>>
  requires(!std::convertible_to<Work, TridiagonalOptions>)
void solve_tridiagonal(const TeamHandle&, const Lower&, const Diag&, const Upper&, const B&,
                       const X&, const Work&, TridiagonalOptions = {}, Op = {}) = delete;

}  // namespace dense
}  // namespace spikelet
