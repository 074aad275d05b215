#include "pattern.hpp"

#include <spikelet/detail/spmv/driver.hpp>
#include <spikelet/spmv/semirings.hpp>

namespace spikelet::detail::c::products {
namespace {

template <class T>
using Driver = spmv_kernels::Driver<T, Exec>;

template <class T>
void multiply(const Pattern& pattern, T alpha, const spikelet_array& values,
              const Strided<const T, 2>& x, T beta, const Strided<T, 2>& y, Op op) {
  const auto run = [&](const auto& plan, const auto& matrix) {
    Driver<T>::template multiply<true>(pattern.exec, plan, alpha, matrix, x, beta, y, op);
  };
  const auto with_plan = [&](const auto& matrix) {
    pattern.plan ? run(*pattern.plan, matrix) : run(spmv_kernels::NoPlan{}, matrix);
  };
  const BsrRef<T, int, int> matrix = pattern.with<T>(values);
  if (pattern.block_size > 1) return with_plan(matrix);
  with_plan(CsrRef<T, int, int>{matrix.blocks, matrix.values});
}

template <class T>
void generalize(const Pattern& pattern, const spikelet_array& values, const spikelet_array& x,
                const spikelet_array& y, const spikelet_array& z, spikelet_semiring semiring,
                const spikelet_array& mask) {
  require_range(call, "semiring", semiring, SPIKELET_MIN_PLUS, SPIKELET_OR_AND);
  const CsrRef<T, int, int> matrix{pattern.entries(), pattern.with<T>(values).values};
  const auto run = [&](const auto& ring, const auto& selection) {
    Driver<T>::template generalized<false>(
        pattern.exec, spmv_kernels::NoPlan{}, matrix, strided<const T, 2>("x", x, 1, 2),
        strided<const T, 2>("y", y, 1, 2), strided<T, 2>("z", z, 1, 2), ring.combine, ring.reduce,
        spmv_kernels::Plain{}, selection);
  };
  const auto with_mask = [&](const auto& ring) {
    if (!is_given(mask)) return run(ring, spmv_kernels::Unmasked{});
    run(ring, spmv_kernels::FlaggedRows<int>{strided<const int, 1>("mask", mask), false});
  };
  if (semiring == SPIKELET_MIN_PLUS) with_mask(MinPlus<T>{});
  if (semiring == SPIKELET_MAX_TIMES) with_mask(MaxTimes<T>{});
  if (semiring == SPIKELET_OR_AND) with_mask(OrAnd<T>{});
}

}  // namespace
}  // namespace spikelet::detail::c::products

using namespace spikelet::detail::c;

spikelet_error spikelet_spmv_plan(spikelet_pattern pattern, const spikelet_spmv_options* options) {
  return guarded(__func__, [&] {
    const auto found = find<Pattern>("pattern", pattern);
    const auto all = over_defaults<spikelet_spmv_options>(SPIKELET_SPMV_DEFAULTS, options);
    found->plan.emplace(found->exec, found->blocks,
                        spikelet::SpmvOptions{all.transpose != 0, all.narrow_indices != 0});
  });
}

spikelet_error spikelet_spmv(spikelet_pattern pattern, spikelet_scalar alpha, spikelet_array values,
                             spikelet_array x, spikelet_scalar beta, spikelet_array y,
                             spikelet_op op) {
  return guarded(__func__, [&] {
    const auto found = find<Pattern>("pattern", pattern);
    with_scalar("y", y.type, [&](auto zero) {
      using T = decltype(zero);
      products::multiply(*found, scalar<T>("alpha", alpha), values, strided<const T, 2>("x", x, 1),
                         scalar<T>("beta", beta), strided<T, 2>("y", y, 1), op_of(op));
    });
  });
}

spikelet_error spikelet_generalized_spmv(spikelet_pattern pattern, spikelet_array values,
                                         spikelet_array x, spikelet_array y, spikelet_array z,
                                         spikelet_semiring semiring, spikelet_array mask) {
  return guarded(__func__, [&] {
    const auto found = find<Pattern>("pattern", pattern);
    with_scalar("z", z.type, [&](auto zero) {
      if constexpr (spikelet::detail::is_complex<decltype(zero)>) {
        refuse("z is complex, but a semiring needs a real type");
      } else {
        products::generalize<decltype(zero)>(*found, values, x, y, z, semiring, mask);
      }
    });
  });
}
