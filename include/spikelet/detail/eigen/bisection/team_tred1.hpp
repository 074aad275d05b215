// tred1 by a whole team, which has a thread for each row at least. Its groups share out the pass
// over the matrix by rows and by columns, and sums go through shuffles.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/steps/tred1.hpp>
#include <spikelet/detail/eigen/bisection/sized_team.hpp>

namespace spikelet::detail::eigen {

/// What the groups tell each other in one step.
template <class T, int Groups>
struct StepSums {
  T last;          ///< of the column to reflect
  T last_product;  ///< of A v
  RealOf<T> tail_squares[Groups];
  RealOf<T> curvatures[Groups];
};

/// Gives what `tred1` gives. The pass multiplies by the column's tail x rather than by the
/// reflector (scale x, 1), so it need not wait for the norm.
template <class Team, class Work, class Sums>
class TeamTred1 {
  using T = typename Work::V;
  using R = typename Work::R;
  using Group = typename Team::Group;
  static constexpr int in_chunk = 16 / static_cast<int>(sizeof(T));
  static constexpr int ahead = Work::Blocks::ahead;
  static constexpr int most_parts = 8;
  static_assert(ahead % in_chunk == 0);

  struct Row {
    T reflector;
    T next_column;
    T product;
    T tau;
  };
  using Rows = typename Team::template PerThread<Row>;

 public:
  /// `partial_products` has a value for each thread.
  KOKKOS_FORCEINLINE_FUNCTION TeamTred1(const Team& team, const Work& work, T* partial_products,
                                        Sums& sums)
      : team_(team),
        work_(work),
        partial_products_(partial_products),
        sums_(sums),
        u_(work.spare),
        p_(u_ + (divide_up(work.n, in_chunk) * in_chunk)),
        x_(p_ + (p_ - u_)) {}

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const int n = work_.n;
    if (n == 0) return;
    team_.first_groups(divide_up(n, group_width), [&](const Group& lanes) {
      publish_column(lanes, n - 1, [&](int, int row) {
        u_[row] = p_[row] = T(0);
        return work_.a(row, n - 1);
      });
    });
    team_.barrier();
    Rows rows;
    for (int i = n - 1; i > 0;) {
      const int strips = divide_up(i, group_width);
      const int parts = Kokkos::min(team_.groups / strips, int{most_parts});
      PerGroup<decltype(team_.team), int> part;
      team_.first_groups(team_.groups,
                         [&](const Group& lanes) { part[lanes] = lanes.rank() / strips; });
      for (; i > (strips - 1) * group_width; --i) {
        team_.first_groups(strips * parts, [&](const Group& lanes) {
          update_and_multiply(lanes, i, lanes.rank() - (part[lanes] * strips), part[lanes], parts);
        });
        team_.barrier();
        team_.first_groups(
            strips, [&](const Group& lanes) { reflect(lanes, i, strips, parts, rows[lanes]); });
        team_.barrier();
        team_.first_groups(strips,
                           [&](const Group& lanes) { finish_step(lanes, i, strips, rows[lanes]); });
        team_.barrier();
      }
    }
    team_.single([&] {
      work_.e[n - 1] = 0;
      work_.a(0, 0) = T(0);
    });
    team_.barrier();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int thread_of(const Group& lanes, int lane) {
    return (lanes.rank() * group_width) + lane;
  }

  KOKKOS_FORCEINLINE_FUNCTION static R total(const R* of_strips, int strips) {
    R sum = of_strips[0];
    SPIKELET_NO_UNROLL
    for (int strip = 1; strip < strips; ++strip) sum += of_strips[strip];
    return sum;
  }

  /// Makes `entry(lane, row)`, for the rows up to i, the column to reflect.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void publish_column(const Group& lanes, int i,
                                                  const Entry& entry) const {
    const R square = lanes.sum(lanes.map([&](int lane) {
      const int row = thread_of(lanes, lane);
      if (row > i) return R(0);
      const T x = entry(lane, row);
      x_[row] = x;
      if (row == i) work_.d[i] = real_part(x);
      if (row == i - 1) sums_.last = x;
      return row < i - 1 ? add_real_dot(R(0), x, x) : R(0);
    }));
    lanes.single([&] { sums_.tail_squares[lanes.rank()] = square; });
  }

  /// Makes the update that waits in the columns before i - 1, and multiplies them by the tail.
  KOKKOS_FORCEINLINE_FUNCTION void update_and_multiply(const Group& lanes, int i, int strip,
                                                       int part, int parts) const {
    lanes.each([&](int lane) {
      const int row = (strip * group_width) + lane;
      if (row >= i) return;
      const T u = u_[row];
      const T p = p_[row];
      const int stride = work_.a.column_stride;
      T sums[2] = {T(0), T(0)};
      const auto columns = [&](int first, int count) {
        T* const start = work_.a.data + row + (first * stride);
        T entries[ahead];
        SPIKELET_UNROLL
        for (int k = 0; k < ahead; ++k) entries[k] = k < count ? start[k * stride] : T(0);
        SPIKELET_UNROLL
        for (int chunk = 0; chunk < ahead; chunk += in_chunk) {
          if (chunk >= count) break;
          const auto us = load_chunk<in_chunk>(u_ + first + chunk);
          const auto ps = load_chunk<in_chunk>(p_ + first + chunk);
          const auto xs = load_chunk<in_chunk>(x_ + first + chunk);
          SPIKELET_UNROLL
          for (int k = 0; k < in_chunk; ++k) {
            T& entry = entries[chunk + k];
            entry = updated(entry, u, p, us.items[k], ps.items[k]);
            T& sum = sums[(chunk + k) % 2];
            if (chunk + k < count) sum = add_product(sum, entry, xs.items[k]);
          }
        }
        SPIKELET_UNROLL
        for (int k = 0; k < ahead; ++k) {
          if (k < count) start[k * stride] = entries[k];
        }
      };
      int first = part * ahead;
      SPIKELET_NO_UNROLL
      for (; first + ahead <= i - 1; first += parts * ahead) columns(first, ahead);
      if (first < i - 1) columns(first, i - 1 - first);
      partial_products_[thread_of(lanes, lane)] = sums[0] + sums[1];
    });
  }

  /// Forms reflector i, and A v.
  KOKKOS_FORCEINLINE_FUNCTION void reflect(const Group& lanes, int i, int strips, int parts,
                                           PerLane<Group, Row>& rows) const {
    const Reflector<T> reflector(sums_.last, total(sums_.tail_squares, strips));
    const R curvature = lanes.sum(lanes.map([&](int lane) {
      const int row = thread_of(lanes, lane);
      Row& own = rows[lane];
      own = Row{T(0), T(0), T(0), reflector.tau};
      if (row >= i) return R(0);
      own.next_column = updated(work_.a(row, i - 1), u_[row], p_[row], u_[i - 1], p_[i - 1]);
      T sum = partial_products_[row];
      SPIKELET_NO_UNROLL
      for (int part = 1; part < parts; ++part) {
        sum += partial_products_[(part * strips * group_width) + row];
      }
      own.product = add_product(own.next_column, reflector.scale, sum);
      own.reflector = row == i - 1 ? T(1) : add_product(T(0), reflector.scale, x_[row]);
      work_.a(row, i) = own.reflector;
      if (row == i - 1) {
        sums_.last_product = own.product;
        work_.e[row] = reflector.beta;
        work_.a(i, i) = reflector.tau;
      }
      return add_real_dot(R(0), own.reflector, own.product);
    }));
    lanes.single([&] { sums_.curvatures[lanes.rank()] = curvature; });
  }

  /// Leaves reflector i's update waiting, but for the next column to reflect.
  KOKKOS_FORCEINLINE_FUNCTION void finish_step(const Group& lanes, int i, int strips,
                                               const PerLane<Group, Row>& rows) const {
    const R curvature = total(sums_.curvatures, strips);
    publish_column(lanes, i - 1, [&](int lane, int row) {
      const Row& own = rows[lane];
      const R correction = update_correction(own.tau, curvature);
      const T p = update_entry(own.tau, correction, own.product, own.reflector);
      const T last_p = update_entry(own.tau, correction, sums_.last_product, T(1));
      u_[row] = own.reflector;
      p_[row] = p;
      return updated(own.next_column, own.reflector, p, T(1), last_p);
    });
  }

  const Team& team_;
  const Work& work_;
  T* partial_products_;
  Sums& sums_;
  T* u_;  ///< with p, the update that waits
  T* p_;
  T* x_;  ///< the column to reflect
};

}  // namespace spikelet::detail::eigen
