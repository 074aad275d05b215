// Lane groups that share scratch memory and a barrier.
#pragma once

#include <spikelet/detail/lanes/group.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail {

/// `Resident` teams must fit on one multiprocessor, which caps registers; 0 sets no cap.
template <int Width, int Groups, Flow GroupFlow = Flow::lockstep, int Resident = 0>
struct TeamShape {
  static constexpr int width = Width;
  static constexpr int groups = Groups;
  static constexpr int threads = Width * Groups;
  static constexpr Flow flow = GroupFlow;
  static constexpr int resident = Resident;
};

/// Hands out 16-byte aligned pieces of scratch memory. A copy hands out the same pieces again.
class Scratch {
 public:
  static constexpr std::size_t alignment = 16;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::size_t bytes(std::size_t count = 1) {
    return ((count * sizeof(T)) + alignment - 1) / alignment * alignment;
  }

  KOKKOS_FORCEINLINE_FUNCTION explicit Scratch(void* start) : next_(static_cast<char*>(start)) {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* take(std::size_t count = 1) {
    void* piece = next_;
    next_ += bytes<T>(count);
    return static_cast<T*>(piece);
  }

 private:
  char* next_;
};

/// The host runs a team's groups one after another, so a barrier stands between two calls of
/// `each_group`, never inside one, and what a group keeps across it lives in a `PerGroup`.
template <class Exec, class Shape>
class Team {
  static constexpr bool concurrent = is_device<Exec>;

 public:
  using execution_space = Exec;
  using Group = Lanes<Exec, Shape::width, Shape::flow>;
  static constexpr int groups = Shape::groups;
  static constexpr int threads = Shape::threads;

  template <class T>
  struct PerGroup {
    T slots[concurrent ? 1 : groups];

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](const Group& lanes) {
      return slots[concurrent ? 0 : lanes.rank()];
    }
    KOKKOS_FORCEINLINE_FUNCTION const T& operator[](const Group& lanes) const {
      return slots[concurrent ? 0 : lanes.rank()];
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Team(std::int64_t index, Scratch scratch, Group own = Group())
      : index_(index), scratch_(scratch), own_(own) {}

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t index() const { return index_; }
  KOKKOS_FORCEINLINE_FUNCTION Scratch scratch() const { return scratch_; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_group(const Body& body) const {
    if constexpr (concurrent) {
      body(own_);
    } else {
      for (int rank = 0; rank < groups; ++rank) body(Group(rank));
    }
  }

  /// Runs `body(thread)` for thread = 0 .. threads - 1.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_thread(const Body& body) const {
    each_group([&](const Group& lanes) {
      lanes.each([&](int lane) { body((lanes.rank() * Shape::width) + lane); });
    });
  }

  /// Runs `body(i)` for i = 0 .. count - 1, neighbouring threads taking neighbouring i.
  template <class Index, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index count, const Body& body) const {
    if constexpr (concurrent) {
      each_thread([&](int thread) {
        for (Index i = thread; i < count; i += threads) body(i);
      });
    } else {
      for (Index i = 0; i < count; ++i) body(i);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (concurrent) wave::team_barrier();
  }

  /// A barrier that also tells whether `vote` is true in any thread.
  KOKKOS_FORCEINLINE_FUNCTION bool barrier_any(bool vote) const {
    if constexpr (concurrent) vote = wave::team_any(vote);
    return vote;
  }

 private:
  std::int64_t index_;
  Scratch scratch_;
  Group own_;
};

template <class TeamType, class T>
using PerGroup = typename TeamType::template PerGroup<T>;

}  // namespace spikelet::detail
