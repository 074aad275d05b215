// Householder reduction to a real tridiagonal matrix, from the last column to the first.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/work.hpp>

namespace spikelet::detail::eigen {

/// H = I - tau v v^H, with v = (scale * tail, 1), and H^H (tail, last) = (0, beta).
template <class V>
struct Reflector {
  using R = RealOf<V>;

  R beta;
  V tau;
  V scale;

  KOKKOS_FORCEINLINE_FUNCTION Reflector(const V& last, R tail_square) {
    using Kokkos::copysign;
    using Kokkos::sqrt;
    const R real = real_part(last);
    R rest = tail_square;
    if constexpr (is_complex<V>) rest = multiply_add(last.imag(), last.imag(), rest);

    // What is left of a scaled matrix under `tiny` is dropped, and H is the identity.
    const auto needed = rest > constant<R>(tiny<V> * tiny<V>);
    const R square = select(needed, multiply_add(real, real, rest), constant<R>(1));
    const R signed_norm = copysign(sqrt(square), real);
    const V pivot = last + signed_norm;
    beta = select(needed, R(-signed_norm), real);
    tau = select(needed, V(pivot * fast_reciprocal(signed_norm)), constant<V>(0));
    if constexpr (is_complex<V>) {
      scale = conjugate(pivot) * fast_reciprocal(add_real_dot(R(0), pivot, pivot));
    } else {
      scale = fast_reciprocal(pivot);
    }
    scale = select(needed, scale, constant<V>(0));
  }
};

/// An entry of A - u p^H - p u^H.
template <class Row, class V>
KOKKOS_FORCEINLINE_FUNCTION Row updated(const Row& entry, const Row& u_row, const Row& p_row,
                                        const V& u_column, const V& p_column) {
  return add_product(add_product(entry, Row(-u_row), Row(conjugate(p_column))), Row(-p_row),
                     Row(conjugate(u_column)));
}

/// The multiple of v in p = tau A v + this v, from `curvature` = v^H A v.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION RealOf<V> update_correction(const V& tau, const RealOf<V>& curvature) {
  using R = RealOf<V>;
  return add_real_dot(constant<R>(0), tau, tau) * curvature * constant<R>(-0.5);
}

/// An entry of that p, from those of A v and v.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V update_entry(const V& tau, const RealOf<V>& correction,
                                           const V& product, const V& v) {
  return add_product(add_product(V(0), tau, product), correction, v);
}

/// Leaves d and e, reflector i above the diagonal of column i, and its tau on the diagonal.
/// Both triangles are kept, so that a thread needs no sum but its own row's. Each step's rank-2
/// update waits for the next step's product, which makes one pass over the matrix a step.
template <Workers W, class Work>
KOKKOS_FORCEINLINE_FUNCTION void tred1(const W& workers, const Work& work) {
  using V = typename Work::V;
  using R = typename Work::R;
  using Row = RowOf<typename Work::Matrix>;
  const int length = Work::padded(work.n);
  V* u = work.spare;  // with p, the update that waits
  V* v = u + length;
  V* const p = v + length;
  V* const y = p + length;  // the column to reflect, and then A v
  workers.for_each(4 * length, [&](int i) { work.spare[i] = constant<V>(0); });
  workers.barrier();

  for (int i = work.n - 1; i >= 0; --i) {
    workers.for_each(
        i + 1, [&](int row) { y[row] = updated(work.a(row, i), u[row], p[row], u[i], p[i]); });
    workers.barrier();
    if (i == 0) break;

    R tail_square = constant<R>(0);
    for (int j = 0; j < i - 1; ++j) tail_square = add_real_dot(tail_square, y[j], y[j]);
    const Reflector<V> reflector(y[i - 1], tail_square);
    workers.for_each(i, [&](int row) {
      v[row] = row == i - 1 ? constant<V>(1) : y[row] * reflector.scale;
      work.a(row, i) = v[row];
    });
    workers.single([&] {
      work.d[i] = real_part(y[i]);
      work.e[i - 1] = reflector.beta;
      work.a(i, i) = reflector.tau;
    });
    workers.barrier();

    for_each_row(workers, work.a, i, [&](int row, const auto& cursor) {
      const Row u_row = load_rows<Row>(u + row);
      const Row p_row = load_rows<Row>(p + row);
      Row sum = constant<Row>(0);
      stream<Work::Blocks::ahead>(
          i, [&](int j) { return updated(cursor.load(j), u_row, p_row, u[j], p[j]); },
          [&](int j, const Row& entry) {
            sum = add_product(sum, entry, Row(v[j]));
            cursor.store(j, entry);
          });
      store_rows(y + row, sum);
    });
    workers.barrier();

    R curvature = constant<R>(0);
    for (int j = 0; j < i; ++j) curvature = add_real_dot(curvature, v[j], y[j]);
    const R correction = update_correction(reflector.tau, curvature);
    workers.for_each(
        i, [&](int row) { p[row] = add_product(V(reflector.tau * y[row]), correction, v[row]); });
    workers.barrier();
    V* const unused = u;
    u = v;
    v = unused;
  }

  workers.single([&] {
    if (work.n == 0) return;
    work.d[0] = real_part(y[0]);
    work.e[work.n - 1] = constant<R>(0);
    work.a(0, 0) = constant<V>(0);
  });
  workers.barrier();
}

}  // namespace spikelet::detail::eigen
