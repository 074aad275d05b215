// The products, on pointers and strides: each checks its arguments, then launches.
#pragma once

#include <spikelet/detail/common/arguments/bsr_ref.hpp>
#include <spikelet/detail/common/arguments/csr_ref.hpp>
#include <spikelet/detail/common/compiled.hpp>
#include <spikelet/detail/common/strided.hpp>
#include <spikelet/detail/spmv/checks.hpp>
#include <spikelet/detail/spmv/dispatch.hpp>
#include <spikelet/detail/spmv/forms.hpp>
#include <spikelet/detail/spmv/plan/pattern_plan.hpp>
#include <spikelet/detail/spmv/tuning.hpp>

#include <string_view>
#include <type_traits>

namespace spikelet::detail {
namespace spmv_kernels {

/// The products whose output holds `T`. Vectors are (row, vector), and `Matrix` is a `CsrRef`
/// or a `BsrRef`.
/// A call compiles only the kernels that it can reach: `Plan` is a `PatternPlan` with this tuning
/// or `NoPlan`, `op` is an `Op` or `Plain`, and without `MayHoldMany` there is at most one vector.
template <class T, class Exec, class Tuning = DefaultTuning>
struct Driver {
  /// y = alpha op(A) x + beta y
  template <bool MayHoldMany, class Plan, class Matrix, class X, class OpOrPlain>
  static void multiply(const Exec& exec, const Plan& plan, const T& alpha, const Matrix& matrix,
                       const Strided<const X, 2>& x, const T& beta, const Strided<T, 2>& y,
                       OpOrPlain op);

  /// z = reduce(y, combine(op(A), x)). Without a plan, `op` is `Plain`.
  template <bool MayHoldMany, class Plan, class Matrix, class X, class Y, class Combine,
            class Reduce, class OpOrPlain, class Selection = Unmasked>
  static void generalized(const Exec& exec, const Plan& plan, const Matrix& matrix,
                          const Strided<const X, 2>& x, const Strided<const Y, 2>& y,
                          const Strided<T, 2>& z, const Combine& combine, const Reduce& reduce,
                          OpOrPlain op, const Selection& selection = {});

  /// The same for any `reduce`, in stored order.
  template <class Matrix, class X, class Y, class Combine, class Reduce>
  static void ordered(const Exec& exec, const Matrix& matrix, const Strided<const X, 2>& x,
                      const Strided<const Y, 2>& y, const Strided<T, 2>& z, const Combine& combine,
                      const Reduce& reduce);
};

template <class T, class Exec, class Tuning>
template <bool MayHoldMany, class Plan, class Matrix, class X, class OpOrPlain>
void Driver<T, Exec, Tuning>::multiply(const Exec& exec, const Plan& plan, const T& alpha,
                                       const Matrix& matrix, const Strided<const X, 2>& x,
                                       const T& beta, const Strided<T, 2>& y, OpOrPlain op) {
  constexpr std::string_view call = is_plan<Plan> ? "SpmvPlan::apply" : "spmv";
  check_plan(call, plan, matrix, op);
  check_extents(call, matrix, x, "y", y, op);
  using Value = std::remove_cvref_t<decltype(*matrix.values)>;
  const ScaledForm<std::conditional_t<is_stored<Value>, Value, float>, X, T> form(alpha, x, beta,
                                                                                  y);
  if (is_zero(alpha)) return scale(exec, form);  // reads neither A nor x, so y may overlap them
  check_apart(call, {"y", y}, matrix, x);
  dispatch<TableOn<Tuning, Exec>, MayHoldMany>(exec, plan, matrix, form, op, Unmasked{});
}

template <class T, class Exec, class Tuning>
template <bool MayHoldMany, class Plan, class Matrix, class X, class Y, class Combine, class Reduce,
          class OpOrPlain, class Selection>
void Driver<T, Exec, Tuning>::generalized(const Exec& exec, const Plan& plan, const Matrix& matrix,
                                          const Strided<const X, 2>& x,
                                          const Strided<const Y, 2>& y, const Strided<T, 2>& z,
                                          const Combine& combine, const Reduce& reduce,
                                          OpOrPlain op, const Selection& selection) {
  constexpr std::string_view call = is_plan<Plan> ? "SpmvPlan::generalized" : "generalized_spmv";
  const GeneralizedForm<X, Y, T, Combine, Reduce> form{x, y, z, combine, reduce};
  check_plan(call, plan, matrix, op);
  check_generalized(call, matrix, form, op);
  check_mask(call, selection, z);
  dispatch<TableOn<Tuning, Exec>, MayHoldMany>(exec, plan, matrix, form, op, selection);
}

template <class T, class Exec, class Tuning>
template <class Matrix, class X, class Y, class Combine, class Reduce>
void Driver<T, Exec, Tuning>::ordered(const Exec& exec, const Matrix& matrix,
                                      const Strided<const X, 2>& x, const Strided<const Y, 2>& y,
                                      const Strided<T, 2>& z, const Combine& combine,
                                      const Reduce& reduce) {
  const GeneralizedForm<X, Y, T, Combine, Reduce> form{x, y, z, combine, reduce};
  check_generalized("ordered_spmv", matrix, form, Op::plain);
  launch_row_by_row<TableOn<Tuning, Exec>, true>(exec, merge_path(matrix), entries_of(matrix), form,
                                                 Unmasked{});
}

}  // namespace spmv_kernels

// The forms of the ordinary product share their kernels. The last argument is the plan.
#define SPIKELET_SPMV_FORM(prefix, T, Exec, Ref, many, OpOrPlain, ...)    \
  prefix template void spmv_kernels::Driver<T, Exec>::multiply<many>(     \
      const Exec&, const __VA_ARGS__&, const T&, const Ref<T, int, int>&, \
      const Strided<const T, 2>&, const T&, const Strided<T, 2>&, OpOrPlain);
#define SPIKELET_SPMV_FORMS(prefix, T, Exec, Ref, ...)                              \
  SPIKELET_SPMV_FORM(prefix, T, Exec, Ref, false, spmv_kernels::Plain, __VA_ARGS__) \
  SPIKELET_SPMV_FORM(prefix, T, Exec, Ref, true, spmv_kernels::Plain, __VA_ARGS__)  \
  SPIKELET_SPMV_FORM(prefix, T, Exec, Ref, false, Op, __VA_ARGS__)                  \
  SPIKELET_SPMV_FORM(prefix, T, Exec, Ref, true, Op, __VA_ARGS__)
#define SPIKELET_SPMV_PRODUCTS(prefix, T, Exec, Ref)              \
  SPIKELET_SPMV_FORMS(prefix, T, Exec, Ref, spmv_kernels::NoPlan) \
  SPIKELET_SPMV_FORMS(prefix, T, Exec, Ref, spmv_kernels::PatternPlan<Exec, int, int>)
#define SPIKELET_SPMV_INSTANCES(prefix, T, Exec)  \
  SPIKELET_SPMV_PRODUCTS(prefix, T, Exec, CsrRef) \
  SPIKELET_SPMV_PRODUCTS(prefix, T, Exec, BsrRef)
SPIKELET_EACH_SCALAR_AND_SPACE(SPMV)

}  // namespace spikelet::detail
