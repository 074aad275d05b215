#include "pattern.hpp"

#include <spikelet/detail/block_jacobi/driver.hpp>

namespace spikelet::detail::c::preconditioning {
namespace {

template <class T>
using Driver = jacobi::Driver<T, Exec>;

BlockJacobiOptions options_of(const spikelet_block_jacobi_options* given) {
  const auto all =
      over_defaults<spikelet_block_jacobi_options>(SPIKELET_BLOCK_JACOBI_DEFAULTS, given);
  require_range(call, "format", all.format, SPIKELET_FORMAT_BY_ACCURACY, SPIKELET_FORMAT_FULL);
  BlockJacobiOptions options;
  options.max_block_size = narrow("max_block_size", all.max_block_size);
  options.block_size = narrow("block_size", all.block_size);
  options.accuracy = all.accuracy;
  if (all.format != SPIKELET_FORMAT_BY_ACCURACY) {
    options.format = static_cast<BlockFormat>(all.format - SPIKELET_FORMAT_16_BITS);
  }
  options.identity_on_failure = all.identity_on_failure != 0;
  options.check_condition = all.check_condition != 0;
  return options;
}

template <class T>
jacobi::SparseRef<T, int, int> matrix_of(const Pattern& pattern, const spikelet_array& values) {
  return {pattern.with<T>(values), pattern.block_size > 1};
}

template <class T>
Driver<T> set_up(const Pattern& pattern, const spikelet_array& values,
                 const spikelet_array& block_offsets, const BlockJacobiOptions& options) {
  Buffer<int, Exec> offsets;
  std::optional<jacobi::OffsetsRef> given;
  if (is_given(block_offsets)) {
    offsets = indices_from_zero(pattern.exec, "block_offsets", block_offsets, pattern.index_base);
    given = jacobi::offsets_ref(offsets);
  }
  return Driver<T>(pattern.exec, matrix_of<T>(pattern, values), given, options);
}

struct Preconditioner : PlainSolver<Driver> {
  static constexpr const char* kind = "a block-Jacobi preconditioner";
  std::shared_ptr<const Pattern> pattern;

  Preconditioner(const std::shared_ptr<const Pattern>& given, const spikelet_array& values,
                 const spikelet_array& block_offsets, const BlockJacobiOptions& options)
      : PlainSolver(given->exec, "values", values.type,
                    [&](auto zero) {
                      return set_up<decltype(zero)>(*given, values, block_offsets, options);
                    }),
        pattern(given) {}

  void throw_on_failure() const override {
    with_driver([&](auto& driver, auto) { driver.throw_from(exec, Status::inaccurate); });
  }
};

}  // namespace
}  // namespace spikelet::detail::c::preconditioning

using namespace spikelet::detail::c;
using preconditioning::Preconditioner;

spikelet_error spikelet_block_jacobi_create(spikelet_pattern pattern, spikelet_array values,
                                            spikelet_array block_offsets,
                                            const spikelet_block_jacobi_options* options,
                                            spikelet_block_jacobi* preconditioner) {
  return guarded(__func__, [&] {
    create("preconditioner", preconditioner, [&] {
      return std::make_shared<Preconditioner>(find<Pattern>("pattern", pattern), values,
                                              block_offsets, preconditioning::options_of(options));
    });
  });
}

spikelet_error spikelet_block_jacobi_update(spikelet_block_jacobi preconditioner,
                                            spikelet_array values) {
  return guarded(__func__, [&] {
    const auto found = find<Preconditioner>("preconditioner", preconditioner);
    found->with_driver([&](auto& driver, auto zero) {
      driver.update(found->exec,
                    preconditioning::matrix_of<decltype(zero)>(*found->pattern, values));
    });
  });
}

spikelet_error spikelet_block_jacobi_apply(spikelet_block_jacobi preconditioner,
                                           spikelet_scalar alpha, spikelet_array b,
                                           spikelet_scalar beta, spikelet_array x, spikelet_op op) {
  return guarded(__func__, [&] {
    const auto found = find<Preconditioner>("preconditioner", preconditioner);
    found->with_driver([&](auto& driver, auto zero) {
      using T = decltype(zero);
      driver.apply(found->exec, {scalar<T>("alpha", alpha), scalar<T>("beta", beta), op_of(op),
                                 strided<const T, 2>("b", b, 1), strided<T, 2>("x", x, 1)});
    });
  });
}

spikelet_error spikelet_batched_inverse(spikelet_queue queue, spikelet_array matrices,
                                        spikelet_array inverses, spikelet_array status,
                                        int32_t check_condition) {
  return guarded(__func__, [&] {
    with_scalar("matrices", matrices.type, [&](auto zero) {
      using T = decltype(zero);
      using Inverse = spikelet::detail::inverse::Driver<T, Exec>;
      const Exec exec = exec_of(queue);
      const auto from = batch<const T, 3>("matrices", matrices);
      const auto to = batch<T, 3>("inverses", inverses);
      if (!is_given(status)) return Inverse::invert_or_throw(exec, from, to, check_condition != 0);
      Inverse::invert(exec, from, to, batch<spikelet::Status, 1>("status", status),
                      check_condition != 0);
    });
  });
}
