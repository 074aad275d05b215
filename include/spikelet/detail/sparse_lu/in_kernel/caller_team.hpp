// The threads of a caller's kernel, in the form that the batched kernels' steps take.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/interleaved_team.hpp>
#include <spikelet/detail/sparse_lu/tuning.hpp>

#include <type_traits>

namespace spikelet::detail::lu {

/// In place of a team handle.
struct OneThread {};

template <class Value>
struct MergeReducer {
  using reducer = MergeReducer;
  using value_type = Value;
  using result_view_type =
      Kokkos::View<Value, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Value* result;

  KOKKOS_FUNCTION void join(Value& into, const Value& from) const { into.merge(from); }
  KOKKOS_FUNCTION void init(Value& value) const { value = Value{}; }
  KOKKOS_FUNCTION Value& reference() const { return *result; }
};

/// Each vector lane of each thread is a group of its own.
template <class Handle>
struct CallerLanes {
  using execution_space = Kokkos::DefaultHostExecutionSpace;
  using Group = Lanes<execution_space, 1, Flow::independent>;
  static constexpr bool is_team = !std::is_same_v<Handle, OneThread>;

  const Handle& handle;
  int rank = 0;
  int count = 1;

  KOKKOS_FORCEINLINE_FUNCTION explicit CallerLanes(const Handle& given) : handle(given) {
    if constexpr (is_team) {
      rank = (handle.team_rank() * wave::vector_length()) + wave::lane();
      count = handle.team_size() * wave::vector_length();
    }
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_group(const Body& body) const {
    body(Group(rank));
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (is_team) handle.team_barrier();
  }
  /// Every lane keeps its own copy of what the votes follow from, so they agree.
  KOKKOS_FORCEINLINE_FUNCTION bool barrier_any(bool vote) const {
    barrier();
    return vote;
  }

  /// Gives every lane the merge of all lanes' values.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value merged(const Value& own) const {
    Value all = own;
    if constexpr (is_team) {
      Kokkos::parallel_reduce(
          Kokkos::TeamVectorRange(handle, count), [&](int, Value& part) { part.merge(own); },
          MergeReducer<Value>{&all});
    }
    return all;
  }
};

template <class Handle, int Depth>
using CallerTeamBase =
    InterleavedTeam<CallerLanes<Handle>, InterleavedShape<TeamShape<1, 1024>, 1, 1, Depth>>;

/// It has no scratch memory, so each lane keeps a copy of what a team would share there.
template <class Handle, int Depth>
class CallerTeam : public CallerTeamBase<Handle, Depth> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit CallerTeam(const CallerLanes<Handle>& lanes)
      : CallerTeamBase<Handle, Depth>(lanes, lanes.count), lanes_(lanes) {}

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int groups() { return 1; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void single(const Body& body) const {
    body(0);
  }
  template <class Group, class Values, class Result>
  KOKKOS_FORCEINLINE_FUNCTION void post(const Group& /*lanes*/, Values& values,
                                        Result* results) const {
    *results = lanes_.merged(values[0]);
  }
  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION Result collect(const Result* results, int /*pack*/) const {
    return *results;
  }

 private:
  const CallerLanes<Handle>& lanes_;
};

/// The first warp of a caller's team, as a team of its own.
template <class Exec>
struct FirstWarp {
  using execution_space = Exec;
  using Group = Lanes<Exec, max_width<Exec>>;

  Group lanes;
};

}  // namespace spikelet::detail::lu
