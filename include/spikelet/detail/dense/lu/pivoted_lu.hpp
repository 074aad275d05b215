// LU with row pivoting, stored as LAPACK stores it, for any kind of workers.
#pragma once

#include <spikelet/detail/common/matrix_ref.hpp>
#include <spikelet/detail/common/special_values.hpp>
#include <spikelet/detail/common/statuses.hpp>
#include <spikelet/detail/lanes/workers.hpp>

namespace spikelet::detail::dense {

template <class T>
struct PivotedLu {
  using Scalar = std::remove_const_t<T>;
  using Real = RealOf<T>;

  MatrixRef<T> a;
  int size;

  template <Workers W>
  KOKKOS_FUNCTION Status factor(const W& workers, const Strided<int, 1>& pivots,
                                const Strided<Scalar, 1>& work, bool check_condition) const {
    workers.barrier();
    Status status = Status::ok;
    for (int k = 0; k < size; ++k) {
      const int pivot_row = workers.single_broadcast([&] { return pivots(k) = largest_below(k); });
      workers.for_each(size, [&](int j) { Kokkos::kokkos_swap(a(k, j), a(pivot_row, j)); });
      workers.barrier();
      const Scalar pivot = a(k, k);
      if (is_zero(pivot)) status = Status::singular;
      workers.for_each(is_zero(pivot) ? 0 : size - k - 1, [&](int below) {
        const int i = k + 1 + below;
        const Scalar multiplier = a(i, k) = divided(a(i, k), pivot);
        for (int j = k + 1; j < size; ++j) a(i, j) -= multiplier * a(k, j);
      });
      workers.barrier();
    }
    // A row's verdict waits in `work`.
    workers.for_each(size, [&](int i) { work(i) = Scalar(static_cast<int>(judge_row(i))); });
    workers.barrier();
    return workers.single_broadcast([&] {
      int first_small = size;
      for (int i = size - 1; i >= 0; --i) {
        const auto verdict = static_cast<Verdict>(static_cast<int>(real_part(work(i))));
        if (verdict == Verdict::not_finite) return Status::not_finite;
        if (verdict == Verdict::small_pivot) first_small = i;
      }
      for (int k = first_small; check_condition && status == Status::ok && k < size; ++k) {
        if (judge_row(k) == Verdict::small_pivot && is_noise(k, work)) return Status::singular;
      }
      return status;
    });
  }

  /// A^H x = b is solved as A^T conj(x) = conj(b).
  template <Workers W>
  KOKKOS_FUNCTION Status solve(const W& workers, const Strided<const int, 1>& pivots,
                               const Strided<Scalar, 1>& x, Op op) const {
    workers.barrier();
    const bool transposed = op != Op::plain;
    const Status found = workers.single_broadcast([&] {
      for (int k = 0; k < size; ++k) {
        if (pivots(k) < k || pivots(k) >= size) return Status::invalid_argument;
        if (is_zero(a(k, k))) return Status::singular;
      }
      for (int k = 0; k < size; ++k) {
        if (!transposed) Kokkos::kokkos_swap(x(k), x(pivots(k)));
        if (op == Op::conjugate_transposed) x(k) = conjugate(x(k));
      }
      return Status::ok;
    });
    if (found != Status::ok) return found;
    const MatrixRef<T> m = transposed ? a.transposed() : a;
    for (int pass = 0; pass < 2; ++pass) {
      const bool forward = pass == 0;
      const bool divides = forward == transposed;
      for (int step = 0; step < size; ++step) {
        const int k = forward ? step : size - 1 - step;
        const Scalar known = divides ? divided(x(k), m(k, k)) : x(k);
        workers.for_each(size - 1 - step, [&](int other) {
          const int i = forward ? k + 1 + other : other;
          x(i) -= m(i, k) * known;
        });
        workers.barrier();
      }
      if (divides) workers.for_each(size, [&](int k) { x(k) = divided(x(k), m(k, k)); });
      workers.barrier();
    }
    return workers.single_broadcast([&] {
      Status status = Status::ok;
      for (int k = size - 1; k >= 0; --k) {
        if (!is_finite(x(k))) status = Status::not_finite;
        if (op == Op::conjugate_transposed) x(k) = conjugate(x(k));
        if (transposed) Kokkos::kokkos_swap(x(k), x(pivots(k)));
      }
      return status;
    });
  }

 private:
  enum class Verdict : std::uint8_t { sound, small_pivot, not_finite };

  KOKKOS_FUNCTION static Scalar divided(const Scalar& x, const Scalar& pivot) {
    return is_complex<T> ? x * reciprocal(pivot) : x / real_part(pivot);
  }

  KOKKOS_FUNCTION int largest_below(int k) const {
    int best = k;
    Real largest = magnitude(a(k, k));
    for (int i = k + 1; i < size; ++i) {
      const Real item = magnitude(a(i, k));
      if (item > largest) best = i;
      if (item > largest) largest = item;
    }
    return best;
  }

  /// A pivot is small if it has lost half its digits to cancellation.
  KOKKOS_FUNCTION Verdict judge_row(int i) const {
    Real cancelled = 0;
    for (int j = 0; j < size; ++j) {
      if (!is_finite(a(i, j))) return Verdict::not_finite;
      if (j < i) cancelled += magnitude(a(i, j)) * magnitude(a(j, i));
    }
    return magnitude(a(i, i)) <= Kokkos::sqrt(+epsilon<T>) * cancelled ? Verdict::small_pivot
                                                                       : Verdict::sound;
  }

  /// Pivot k is y A z, for a row y of L^-1 and a column z of U^-1 that both end in 1. Rounding
  /// moves it by about epsilon |y| |L| |U| |z|, however rows and columns are scaled.
  KOKKOS_FUNCTION bool is_noise(int k, const Strided<Scalar, 1>& work) const {
    const auto y = [&](int i) -> Scalar& { return work(i); };
    const auto z = [&](int i) -> Scalar& { return work(size + i); };
    y(k) = z(k) = Scalar(1);
    Real reach = 0;
    for (int i = k - 1; i >= 0; --i) {
      Scalar left{}, right{};
      Real left_size = 0, right_size = 0;
      for (int j = i + 1; j <= k; ++j) {
        left -= y(j) * a(j, i);
        right -= a(i, j) * z(j);
        left_size += magnitude(y(j) * a(j, i));
        right_size += magnitude(a(i, j) * z(j));
      }
      y(i) = left;
      z(i) = divided(right, a(i, i));
      reach += (left_size + magnitude(left)) * (right_size + magnitude(right));
    }
    return !is_finite(reach) || singular_condition<T> * magnitude(a(k, k)) <= reach;
  }
};

}  // namespace spikelet::detail::dense
