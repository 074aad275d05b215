// Takes the tridiagonal matrix's vectors back to the input's basis, a block of reflectors at a
// time, and writes them out. A team has a vector for each lane, and its groups share the rows.
#pragma once

#include <spikelet/detail/eigen/across_teams/held.hpp>
#include <spikelet/detail/eigen/bisection/sized_team.hpp>

#include <cstddef>
#include <cstdint>

namespace spikelet::detail::eigen {

/// Block b has the reflectors from b times this on. Reflector 0 is the identity.
inline constexpr int transform_block = 8;

/// Notes v_i^H v_j at (i, j), for each earlier reflector j of i's block.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION void note_overlaps(const Team& team, const MatrixRef<T>& a, int n) {
  using Group = typename Team::Group;
  team.first_groups(team.groups, [&](const Group& lanes) {
    SPIKELET_NO_UNROLL
    for (int i = lanes.rank(); i < n; i += team.groups) {
      SPIKELET_NO_UNROLL
      for (int j = i - (i % transform_block); j < i; ++j) {
        const T overlap = lanes.sum(lanes.map([&](int lane) {
          T sum(0);
          for (int row = lane; row < j; row += group_width) {
            sum = add_product(sum, conjugate(a(row, i)), a(row, j));
          }
          return sum;
        }));
        lanes.single([&] { a(i, j) = overlap; });
      }
    }
  });
}

template <class Team, class T, class Blocks>
class BlockedTransform {
  using R = RealOf<T>;
  static constexpr int block = transform_block;
  /// The neighbouring rows that a thread takes at a time.
  static constexpr int run = Blocks::ahead / 2;

 public:
  /// Takes the batch's pairs from the `first` on.
  KOKKOS_FORCEINLINE_FUNCTION BlockedTransform(const Team& team, const HeldMatrix<T, Blocks>& held,
                                               const Batch<T>& batch, int first, T* scratch)
      : team_(team),
        held_(held),
        batch_(batch),
        first_(first),
        count_(Kokkos::min(+group_width, batch.pairs.count_in(held.work.n) - first)),
        totals_(scratch),
        sums_(scratch + (block * group_width)) {}

  KOKKOS_FORCEINLINE_FUNCTION void run_all() const {
    const int n = held_.work.n;
    each_vector([&](const Vector& x, int group, T* sums) { sums[0] = T(fill(x, group)); });
    add_up(1);
    each_vector([&](const Vector& x, int group, T* /*sums*/) {
      const R factor = fast_rsqrt(real_part(totals_[x.lane]));
      each_row(group, n, [&](int row) { x[row] = T(real_part(x[row]) * factor); });
    });
    for (int next = 0; batch_.task == Task::solve && next < n + block; next += block) {
      each_vector([&](const Vector& x, int group, T* sums) { pass(x, group, next, sums); });
      add_up(block);
    }
    const Progress<T>& progress = *held_.progress;
    const bool rows_moved = batch_.task == Task::solve && progress.scaling.by_block();
    const auto* input_rows = reinterpret_cast<const R*>(held_.work.spare);
    const MatrixRef<T> out = matrix_of(batch_.matrices_out, held_.index);
    each_vector([&](const Vector& x, int group, T* /*sums*/) {
      each_row(group, n, [&](int row) {
        out(rows_moved ? index_at(input_rows, row, 0) : row, first_ + x.lane) =
            result_of(x[row], progress.spectrum.status);
      });
    });
  }

 private:
  /// Lies over a column of z, which holds its real parts.
  struct Vector {
    T* data;
    std::int64_t stride;
    Interval segment;
    int lane;

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](int row) const { return data[row * stride]; }
  };

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_vector(const Body& body) const {
    team_.for_each(team_.groups * group_width, [&](int thread) {
      const int lane = thread % group_width;
      const int group = thread / group_width;
      if (lane >= count_) return;
      const MatrixRef<R>& z = held_.progress->spectrum.z;
      const auto state = held_.segments().rows[source_of(held_.work, batch_, first_ + lane, 0)];
      const Vector x{reinterpret_cast<T*>(&z(0, state.note)),
                     z.row_stride / (is_complex<T> ? 2 : 1), state.segment(), lane};
      body(x, group, sums_ + (group * block * group_width) + lane);
    });
  }

  /// A row is always the same group's, so no barrier stands between two passes over it.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_run(int group, int rows, const Body& body) const {
    SPIKELET_NO_UNROLL
    for (int row = group * run; row < rows; row += team_.groups * run) body(row);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(int group, int rows, const Body& body) const {
    each_run(group, rows, [&](int first) {
      for (int row = first; row < Kokkos::min(first + run, rows); ++row) body(row);
    });
  }

  /// Clears the rows outside the segment, and gives the square of the group's part.
  KOKKOS_FORCEINLINE_FUNCTION R fill(const Vector& x, int group) const {
    R square = 0;
    each_row(group, held_.work.n, [&](int row) {
      const R entry = x.segment.holds(row) ? real_part(x[row]) : R(0);
      x[row] = T(entry);
      square = multiply_add(entry, entry, square);
    });
    return square;
  }

  /// Applies the block before `next`, whose products with x are the totals, and forms the group's
  /// part of the products for the block from `next` on.
  KOKKOS_FORCEINLINE_FUNCTION void pass(const Vector& x, int group, int next, T* sums) const {
    const MatrixRef<T>& a = held_.work.a;
    const int n = held_.work.n;
    const int before = next - block;
    T weights[block];
    T products[block];
    SPIKELET_UNROLL
    for (int k = 0; k < block; ++k) {
      weights[k] = products[k] = T(0);
      if (before < 0 || before + k >= n) continue;
      T product = totals_[(k * group_width) + x.lane];
      SPIKELET_UNROLL
      for (int j = 0; j < k; ++j)
        product = add_product(product, a(before + k, before + j), weights[j]);
      weights[k] = add_product(T(0), -a(before + k, before + k), product);
    }
    const int rows = Kokkos::min(next + block, n);
    const auto take = [&](int first, bool is_whole) {
      const auto reaches = [&](int i, int row) { return is_whole || (row < i && i < n); };
      T entries[run];
      SPIKELET_UNROLL
      for (int r = 0; r < run; ++r) entries[r] = is_whole || first + r < rows ? x[first + r] : T(0);
      SPIKELET_UNROLL
      for (int k = 0; k < 2 * block; ++k) {
        SPIKELET_UNROLL
        for (int r = 0; r < run; ++r) {
          if (!reaches(before + k, first + r)) continue;
          const T v = a.data[((before + k) * a.column_stride) + first + r];
          if (k < block) {
            entries[r] = add_product(entries[r], v, weights[k % block]);
          } else {
            products[k % block] = add_product(products[k % block], conjugate(v), entries[r]);
          }
        }
      }
      SPIKELET_UNROLL
      for (int r = 0; r < run; ++r) {
        if (is_whole || first + r < rows) x[first + r] = entries[r];
      }
    };
    each_run(group, rows, [&](int first) {
      if (first + run <= before && next + block <= n) return take(first, true);
      take(first, false);
    });
    SPIKELET_UNROLL
    for (int k = 0; k < block; ++k) sums[k * group_width] = products[k];
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_up(int count) const {
    team_.barrier();
    team_.for_each(count * group_width, [&](int k) {
      if (k % group_width < count_)
        totals_[k] = sum_over_groups(team_, sums_ + k, block * group_width);
    });
    team_.barrier();
  }

  const Team& team_;
  const HeldMatrix<T, Blocks>& held_;
  const Batch<T>& batch_;
  int first_;
  int count_;
  T* totals_;
  T* sums_;
};

template <class T, class Blocks>
struct TransformKernel {
  HeldMatrices<T, Blocks> all;
  int sets;  ///< of vectors, for each matrix
  int groups;

  static constexpr std::size_t scratch_bytes(int groups) {
    return Scratch::bytes<T>((groups + 1) * transform_block * group_width);
  }

  template <class TeamType>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamType& whole) const {
    const SizedTeam<TeamType> team{whole, groups, nullptr};
    const auto place = static_cast<int>(whole.index());
    const HeldMatrix<T, Blocks> held = all[place / sets];
    const int first = place % sets * group_width;
    if (first >= all.batch.pairs.count_in(held.work.n)) return;
    BlockedTransform<SizedTeam<TeamType>, T, Blocks>(team, held, all.batch, first,
                                                     whole.scratch().template take<T>(0))
        .run_all();
  }
};

}  // namespace spikelet::detail::eigen
