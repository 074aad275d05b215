// tred1 with a launch for each step. A team multiplies one strip of rows by the column's tail, and
// the last to finish forms the reflector. The matrix is written only once for a block of steps;
// in between, the products are corrected for the updates that wait.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/tred1.hpp>
#include <spikelet/detail/eigen/across_teams/held.hpp>
#include <spikelet/detail/eigen/bisection/sized_team.hpp>
#include <spikelet/detail/lanes/arch/ordered_atomics.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// Gives what `tred1` gives.
template <class Team, class T, class Blocks>
class BlockedTred1 {
  using R = RealOf<T>;
  using Group = typename Team::Group;
  static constexpr int ahead = Blocks::ahead;
  static constexpr int tail_sums = (2 * tred1_block) + 1;

 public:
  /// `sums` is scratch memory, with a value for each thread.
  KOKKOS_FORCEINLINE_FUNCTION BlockedTred1(const Team& team, const HeldMatrix<T, Blocks>& held,
                                           T* sums)
      : team_(team),
        work_(held.work),
        progress_(*held.progress),
        sums_(sums),
        waiting_(reinterpret_cast<Waiting<T>*>(held.square)),
        tail_(reinterpret_cast<T*>(waiting_ + work_.n)),
        products_(tail_ + work_.n) {}

  /// One team calls this before the first step.
  KOKKOS_FORCEINLINE_FUNCTION void start() const {
    const int n = work_.n;
    if (n == 0) return;
    team_.single([&] { progress_.arrivals = 0; });
    publish_column(n - 1, 0, [&](int row) { return work_.a(row, n - 1); });
  }

  /// Steps past a matrix's last, and strips past its rows, do nothing.
  KOKKOS_FORCEINLINE_FUNCTION void run(int step, int strip) const {
    const int i = work_.n - 1 - step;
    if (strip * group_width >= i) return;
    const int waiting = step % tred1_block;
    if (waiting == 0 && step > 0) {
      multiply<true>(i, strip);
    } else {
      multiply<false>(i, strip);
    }
    const auto strips = static_cast<std::uint64_t>(divide_up(i, group_width));
    if (!team_.single_broadcast(
            [&] { return fetch_add_acquire_release(&progress_.arrivals, 1) + 1 == strips; })) {
      return;
    }
    team_.single([&] { progress_.arrivals = 0; });
    reflect(i, waiting);
  }

 private:
  /// `Writes` first makes the whole block of updates.
  template <bool Writes>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(int i, int strip) const {
    const std::int64_t stride = work_.a.column_stride;
    team_.for_each(team_.groups * group_width, [&](int thread) {
      const int row = (strip * group_width) + (thread % group_width);
      if (row >= i) return;
      Waiting<T> own;
      if constexpr (Writes) own = waiting_[row];
      T sums[2] = {T(0), T(0)};
      const auto columns = [&](int first, int count) {
        T* const start = &work_.a(row, first);
        T entries[ahead];
        SPIKELET_UNROLL
        for (int k = 0; k < ahead; ++k) entries[k] = k < count ? start[k * stride] : T(0);
        SPIKELET_UNROLL
        for (int k = 0; k < ahead; ++k) {
          if (k >= count) break;
          if constexpr (Writes) {
            entries[k] = corrected(entries[k], own, Waiting<T>(waiting_[first + k]), tred1_block);
          }
          sums[k % 2] = add_product(sums[k % 2], entries[k], tail_[first + k]);
        }
        SPIKELET_UNROLL
        for (int k = 0; k < ahead; ++k) {
          if (Writes && k < count) start[k * stride] = entries[k];
        }
      };
      int first = thread / group_width * ahead;
      SPIKELET_NO_UNROLL
      for (; first + ahead <= i; first += team_.groups * ahead) columns(first, ahead);
      if (first < i) columns(first, i - first);
      sums_[thread] = sums[0] + sums[1];
    });
    team_.barrier();
    team_.for_each(Kokkos::min(+group_width, i - (strip * group_width)), [&](int lane) {
      products_[(strip * group_width) + lane] = sum_over_groups(team_, sums_ + lane, group_width);
    });
    team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION static T corrected(T entry, const Waiting<T>& of_row,
                                                 const Waiting<T>& of_column, int waiting) {
    SPIKELET_UNROLL
    for (int k = 0; k < tred1_block; ++k) {
      if (k < waiting) {
        entry = updated(entry, of_row.u[k], of_row.p[k], of_column.u[k], of_column.p[k]);
      }
    }
    return entry;
  }

  /// Forms reflector i, adds its update to those that are `waiting`, and finds the next column.
  KOKKOS_FORCEINLINE_FUNCTION void reflect(int i, int waiting) const {
    const Reflector<T> reflector(progress_.last, real_part(progress_.tail_products[tail_sums - 1]));
    const auto& with_tail = *reinterpret_cast<const Waiting<T>*>(progress_.tail_products);
    sum_over_rows<1>(i, [&](int row, T(&curvature)[1]) {
      const Waiting<T> own = waiting_[row];
      const T next_column = corrected(work_.a(row, i - 1), own, waiting_[i - 1], waiting);
      const T product = add_product(next_column, reflector.scale,
                                    corrected(products_[row], own, with_tail, waiting));
      const T v = row == i - 1 ? T(1) : add_product(T(0), reflector.scale, tail_[row]);
      work_.a(row, i) = v;
      tail_[row] = next_column;
      products_[row] = product;
      curvature[0] = T(add_real_dot(real_part(curvature[0]), v, product));
    });
    const R correction =
        update_correction(reflector.tau, real_part(sum_over_groups(team_, sums_, 1)));
    const T last_p = update_entry(reflector.tau, correction, products_[i - 1], T(1));
    team_.single([&] {
      work_.e[i - 1] = reflector.beta;
      work_.a(i, i) = reflector.tau;
    });
    team_.barrier();
    publish_column(i - 1, waiting + 1, [&](int row) {
      const T v = work_.a(row, i);
      const T p = update_entry(reflector.tau, correction, products_[row], v);
      waiting_[row].u[waiting] = v;
      waiting_[row].p[waiting] = p;
      return updated(tail_[row], v, p, T(1), last_p);
    });
  }

  /// Makes `entry(row)`, for the rows up to i, the column to reflect.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void publish_column(int i, int waiting, const Entry& entry) const {
    sum_over_rows<tail_sums>(i + 1, [&](int row, T(&sums)[tail_sums]) {
      const T x = entry(row);
      if (row == i) work_.d[i] = real_part(x);
      if (row == i - 1) progress_.last = x;
      tail_[row] = row < i - 1 ? x : T(0);
      if (row >= i - 1) return;
      SPIKELET_UNROLL
      for (int k = 0; k < tred1_block; ++k) {
        if (k >= waiting) break;
        sums[k] = add_product(sums[k], conjugate(x), waiting_[row].u[k]);
        sums[tred1_block + k] =
            add_product(sums[tred1_block + k], conjugate(x), waiting_[row].p[k]);
      }
      sums[tail_sums - 1] = T(add_real_dot(real_part(sums[tail_sums - 1]), x, x));
    });
    team_.for_each(tail_sums, [&](int k) {
      progress_.tail_products[k] = sum_over_groups(team_, sums_ + k, tail_sums);
    });
    if (i > 0) return;
    team_.single([&] {
      work_.e[work_.n - 1] = 0;
      work_.a(0, 0) = T(0);
    });
  }

  /// Runs `add(row, sums)`, and leaves each group's `Count` sums in scratch memory.
  template <int Count, class Add>
  KOKKOS_FORCEINLINE_FUNCTION void sum_over_rows(int rows, const Add& add) const {
    team_.first_groups(team_.groups, [&](const Group& lanes) {
      PerLane<Group, T[Count]> own;
      lanes.each([&](int lane) {
        SPIKELET_UNROLL
        for (T& sum : own[lane]) sum = T(0);
        SPIKELET_NO_UNROLL
        for (int row = (lanes.rank() * group_width) + lane; row < rows;
             row += team_.groups * group_width) {
          add(row, own[lane]);
        }
      });
      SPIKELET_UNROLL
      for (int k = 0; k < Count; ++k) {
        const T sum = lanes.sum(lanes.map([&](int lane) { return own[lane][k]; }));
        lanes.single([&] { sums_[(lanes.rank() * Count) + k] = sum; });
      }
    });
    team_.barrier();
  }

  const Team& team_;
  const typename HeldMatrix<T, Blocks>::WorkType& work_;
  Progress<T>& progress_;
  T* sums_;
  Waiting<T>* waiting_;
  T* tail_;  ///< of the column to reflect, and zero in its last row
  T* products_;
};

template <class T, class Blocks>
struct Tred1StepKernel {
  HeldMatrices<T, Blocks> all;
  int step;
  int strips;
  int groups;

  static constexpr std::size_t scratch_bytes(int groups) {
    return Scratch::bytes<Span>() + Scratch::bytes<T>(groups * group_width);
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& whole) const {
    Scratch scratch = whole.scratch();
    const SizedTeam<TeamType> team{whole, groups, scratch.take<Span>()};
    const auto place = static_cast<int>(whole.index());
    const HeldMatrix<T, Blocks> held = all[place / strips];
    BlockedTred1<SizedTeam<TeamType>, T, Blocks>(team, held, scratch.take<T>(0))
        .run(step, place % strips);
  }
};

}  // namespace spikelet::detail::eigen
