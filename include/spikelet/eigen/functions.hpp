// Functions of real symmetric or complex Hermitian matrices: f(A) = V f(W) V^H.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/detail/eigen/driver.hpp>
#include <spikelet/detail/eigen/wrong_types.hpp>
#include <spikelet/eigen/concepts.hpp>
#include <spikelet/eigen/options.hpp>

#include <concepts>
#include <cstdint>

namespace spikelet {

/// The square root of a positive semidefinite matrix, for `matrix_function`.
struct SquareRoot {
  /// NaN below zero.
  template <std::floating_point Real>
  KOKKOS_INLINE_FUNCTION Real operator()(Real x) const {
    return x < 0 ? detail::make_nan<Real>() : Kokkos::sqrt(x);
  }
};

/// The inverse square root of a positive definite matrix, for `matrix_function`.
struct InverseSquareRoot {
  /// NaN at zero and below.
  template <std::floating_point Real>
  KOKKOS_INLINE_FUNCTION Real operator()(Real x) const {
    return x > 0 ? 1 / Kokkos::sqrt(x) : detail::make_nan<Real>();
  }
};

/// The exponential of any matrix, for `matrix_function`.
struct Exponential {
  /// Infinite where it overflows.
  template <std::floating_point Real>
  KOKKOS_INLINE_FUNCTION Real operator()(Real x) const {
    return Kokkos::exp(x);
  }
};

/// The natural logarithm of a positive definite matrix, for `matrix_function`.
struct Logarithm {
  /// NaN at zero and below.
  template <std::floating_point Real>
  KOKKOS_INLINE_FUNCTION Real operator()(Real x) const {
    return x > 0 ? Kokkos::log(x) : detail::make_nan<Real>();
  }
};

/// `result` (batch, n, n) = f(`matrices`), in both triangles; they may be one view. `f` runs in a
/// kernel, and an eigenvalue within rounding of zero reaches it as zero. If it gives NaN, or
/// infinity at zero, the matrix's `status` is `outside_domain`. Allocates and fences. Wrong
/// extents, overlaps and a range in the options throw `std::invalid_argument`.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, RealFunction<RealOf<ScalarOf<A>>> F,
          OutputView<ScalarOf<A>, Exec, 3> X, OutputView<Status, Exec, 1> S>
void matrix_function(const Exec& exec, const A& matrices, const F& f, const X& result,
                     const S& status, EigenOptions options = {}) {
  using Real = RealOf<ScalarOf<A>>;
  const detail::Region region("spikelet::matrix_function");
  const auto input = detail::as_input<3>(matrices);
  const std::int64_t count = input.extent[0];
  const std::int64_t n = input.extent[1];
  const detail::eigen::Driver<ScalarOf<A>, Exec> driver("matrix_function", exec, count, n, options);
  const auto values = detail::allocate<Real>(exec, "spikelet::eigen::values", count * n);
  driver.matrix_function(exec, input, f, {values.data(), {count, n}, {n, 1}},
                         detail::as_output<3>(result), detail::as_output<1>(status));
  exec.fence("spikelet::eigen::free_workspace");
}

/// The same with no `status`. Throws a `NumericalError` if a matrix has failed.
template <ExecutionSpace Exec, MatrixBatchIn<Exec> A, RealFunction<RealOf<ScalarOf<A>>> F,
          OutputView<ScalarOf<A>, Exec, 3> X>
void matrix_function(const Exec& exec, const A& matrices, const F& f, const X& result,
                     EigenOptions options = {}) {
  const auto status = detail::allocate<Status>(exec, "spikelet::eigen::status",
                                               static_cast<std::int64_t>(matrices.extent(0)));
  spikelet::matrix_function(exec, matrices, f, result, status, options);
  throw_on_failure(exec, status, "matrix_function", "matrix");
}

// These name a wrong type: see detail/common/arguments/wrong_type.hpp.
template <class Exec, class A, class F, class X, detail::OtherThan<EigenOptions> S,
          class Cause = detail::eigen::WrongFunction<Exec, A, F, X, S>>
void matrix_function(const Exec&, const A&, const F&, const X&, const S&,
                     EigenOptions = {}) = delete;
template <class Exec, class A, class F, class X,
          class Cause = detail::eigen::WrongFunction<Exec, A, F, X>>
void matrix_function(const Exec&, const A&, const F&, const X&, EigenOptions = {}) = delete;

}  // namespace spikelet
