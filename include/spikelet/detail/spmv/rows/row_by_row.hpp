// A thread to a row, folding from y in stored order: the kernel that can pass over a row, stop
// early, and tell `combine` the row. The thread's group, or its team, takes the rest of a long row.
#pragma once

#include <spikelet/detail/lanes/lanes.hpp>
#include <spikelet/detail/spmv/tiles/entries.hpp>
#include <spikelet/detail/spmv/tiles/fold.hpp>
#include <spikelet/detail/spmv/tiles/merge_path.hpp>
#include <spikelet/detail/spmv/vector_block.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// With `InOrder`, no thread gets help. The form has one vector.
template <class Tuning, bool InOrder, class Offset, class Entries, class Form, class Selection>
struct RowByRowKernel {
  using Shape = typename Tuning::RowByRow;
  using Sum = typename Form::Sum;
  static constexpr int in_flight = in_flight_of<Shape::in_flight, Sum, typename Form::Factor>;
  static constexpr bool group_helps = !InOrder && Shape::width > 1;
  static constexpr bool team_helps = group_helps && alignof(Sum) <= Scratch::alignment;
  using Count = std::conditional_t<group_helps, int, std::int64_t>;
  static constexpr int team_rows = Shape::threads > 1 ? Shape::threads : Tuning::rows_alone;
  static constexpr std::size_t scratch_bytes =
      team_helps ? Scratch::bytes<wave::Mask>(Shape::groups) + Scratch::bytes<Sum>(Shape::groups)
                 : 0;

  MergePath<Offset> path;
  Entries entries;
  Form form;
  Selection selection;
  bool in_place;  ///< z is y

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& team) const {
    const std::int64_t first = team.index() * team_rows;
    if constexpr (Shape::threads == 1) {
      form.x.stride[0] == 1 ? fold_alone<true>(first) : fold_alone<false>(first);
    } else if constexpr (group_helps) {
      fold_with_help(team, first);
    } else {
      team.each_thread([&](int thread) {
        if (first + thread < path.rows) start_row(first + thread);
      });
    }
  }

  /// A team of one thread. `UnitStride` tells the compiler that x has one.
  template <bool UnitStride>
  SPIKELET_RARE_FUNCTION void fold_alone(std::int64_t first) const {
    RowByRowKernel own = *this;  // which no store to z can touch
    if constexpr (UnitStride) own.form.x.stride[0] = 1;
    const std::int64_t end = Kokkos::min(first + team_rows, path.rows);
    for (std::int64_t row = first; row < end; ++row) own.start_row(row);
  }

  /// The term of the `i`-th of `own`, which are entries of `row`.
  KOKKOS_FORCEINLINE_FUNCTION Sum term(std::int64_t row, const Entries& own, Count i) const {
    const auto column = own.template column<Reuse::read_only>(i);
    return form.term(own.template value<Reuse::read_only>(i),
                     VectorBlock<Form, 1>(form).fetch(column).parts[0], row,
                     static_cast<std::int64_t>(column));
  }

  /// Folds a thread's own share of the row into z, and returns whether more is to be done.
  KOKKOS_FORCEINLINE_FUNCTION bool start_row(std::int64_t row) const {
    // A y that must be copied is read along with the mask, not after it.
    Sum sum = in_place ? Sum{} : static_cast<Sum>(form.y(row, 0));
    if (!selection.selects(row)) {
      if (!in_place) form.z(row, 0) = sum;
      return false;
    }
    if (in_place) sum = form.z(row, 0);
    const std::int64_t begin = path.offset(row);
    const std::int64_t length = path.offset(row + 1) - begin;
    const auto count = static_cast<Count>(
        group_helps ? Kokkos::min<std::int64_t>(length, Tuning::own_share) : length);
    const Entries own = entries.from(begin);
    Count next = 0;
    if constexpr (Shape::threads == 1) {
      // A processor is spared most of the tests.
      constexpr int run = 4;
      own.prefetch_column(read_ahead);
      for (; next + run <= count && !form.is_terminal(sum); next += run) {
        SPIKELET_UNROLL_ALWAYS
        for (int i = 0; i < run; ++i) sum = form.join(sum, term(row, own, next + i));
      }
    }
    SPIKELET_NO_UNROLL
    for (; next < count && !form.is_terminal(sum); next += in_flight) {
      Sum terms[in_flight];
      SPIKELET_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        terms[i] = term(row, own, i == 0 || next + i < count ? next + i : next);
      }
      SPIKELET_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (i == 0 || next + i < count) sum = form.join(sum, terms[i]);
      }
    }
    form.z(row, 0) = sum;
    return count < length && !form.is_terminal(sum);
  }

  /// Folds entries of `row`, at least one, a slice at a time.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION Sum fold_slices(const Group& lanes, std::int64_t row,
                                              std::int64_t begin, std::int64_t end) const {
    constexpr int slice = in_flight * Group::width;
    Sum sum{};
    SPIKELET_NO_UNROLL
    for (std::int64_t next = begin; next < end; next += slice) {
      const Entries own = entries.from(next);
      const Sum part = fold_in_group<in_flight>(
          lanes, form, [&](int i) { return term(row, own, i); }, 0,
          static_cast<int>(Kokkos::min<std::int64_t>(slice, end - next)));
      sum = next == begin ? part : form.join(sum, part);
      if (form.is_terminal(sum)) break;
    }
    return sum;
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void fold_with_help(const TeamType& team, std::int64_t first) const {
    Scratch scratch = team.scratch();
    [[maybe_unused]] auto* for_team = scratch.take<wave::Mask>(Shape::groups);
    [[maybe_unused]] bool any_for_team = false;
    team.each_group([&](const typename TeamType::Group& lanes) {
      const std::int64_t own_first = first + (lanes.rank() * Shape::width);
      const auto goes_on = lanes.map(
          [&](int lane) { return own_first + lane < path.rows && start_row(own_first + lane); });
      wave::Mask unfinished = lanes.ballot(goes_on);
      if constexpr (team_helps) {
        const auto is_longest = [&](int lane) {
          const std::int64_t row = own_first + lane;
          return goes_on[lane] && path.offset(row + 1) - path.offset(row) > Tuning::group_share;
        };
        const wave::Mask longest = unfinished == 0 ? 0 : lanes.ballot(lanes.map(is_longest));
        lanes.single([&] { for_team[lanes.rank()] = longest; });
        any_for_team |= longest != 0;
        unfinished &= ~longest;
      }
      for (; unfinished != 0; unfinished &= unfinished - 1) {
        const int owner = wave::lowest_bit(unfinished);
        const std::int64_t row = own_first + owner;
        const Sum rest =
            fold_slices(lanes, row, path.offset(row) + Tuning::own_share, path.offset(row + 1));
        lanes.each([&](int lane) {
          if (lane == owner) form.z(row, 0) = form.join(form.z(row, 0), rest);
        });
      }
    });
    if constexpr (team_helps) {
      if (!team.barrier_any(any_for_team)) return;
      Sum* partial_sums = scratch.take<Sum>(Shape::groups);
      SPIKELET_NO_UNROLL
      for (int rank = 0; rank < Shape::groups; ++rank) {
        for (wave::Mask rows = for_team[rank]; rows != 0; rows &= rows - 1) {
          finish_with_team(team, first + (rank * Shape::width) + wave::lowest_bit(rows),
                           partial_sums);
        }
      }
    }
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void finish_with_team(const TeamType& team, std::int64_t row,
                                                    Sum* partial_sums) const {
    static_assert(Tuning::group_share - Tuning::own_share >= Shape::groups,
                  "each group gets an entry");
    const std::int64_t begin = path.offset(row) + Tuning::own_share;
    const std::int64_t count = path.offset(row + 1) - begin;
    team.each_group([&](const typename TeamType::Group& lanes) {
      const Sum partial_sum =
          fold_slices(lanes, row, begin + (count * lanes.rank() / Shape::groups),
                      begin + (count * (lanes.rank() + 1) / Shape::groups));
      lanes.single([&] { partial_sums[lanes.rank()] = partial_sum; });
    });
    team.barrier();
    team.for_each(1, [&](int /*thread*/) {
      Sum sum = form.z(row, 0);
      for (int rank = 0; rank < Shape::groups; ++rank) sum = form.join(sum, partial_sums[rank]);
      form.z(row, 0) = sum;
    });
    team.barrier();
  }
};

template <class Tuning, bool InOrder, class Exec, class Offset, class Entries, class Form,
          class Selection>
void launch_row_by_row(const Exec& exec, const MergePath<Offset>& path, const Entries& entries,
                       const Form& form, const Selection& selection) {
  using Kernel = RowByRowKernel<Tuning, InOrder, Offset, Entries, Form, Selection>;
  const bool in_place = std::is_same_v<decltype(form.y.data), const typename Form::Sum*> &&
                        static_cast<const void*>(form.y.data) == form.z.data;
  for (std::int64_t vector = 0; vector < form.x.extent[1]; ++vector) {
    launch_teams<typename Kernel::Shape>(
        InOrder ? "spikelet::spmv::ordered" : "spikelet::spmv::row_by_row", exec,
        divide_up(path.rows, Kernel::team_rows), Kernel::scratch_bytes,
        Kernel{path, entries, form.of_vectors(vector, 1), selection, in_place});
  }
}

}  // namespace spikelet::detail::spmv_kernels
