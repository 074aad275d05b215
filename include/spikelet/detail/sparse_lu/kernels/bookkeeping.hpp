// Small kernels over a selection, on the states and results that the driver keeps.
#pragma once

#include <spikelet/detail/sparse_lu/kernels/system_group.hpp>

namespace spikelet::detail::lu {

/// Before the teams of several right-hand sides merge theirs.
template <class Real>
struct ClearResults {
  Selection selection;
  Results<Real> results;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i < selection.size()) results.set(selection[static_cast<int>(i)], Status::ok, 0, 0);
  }
};

/// The batch's own factors no longer count. Those of `rescuer` do, unless it is 0.
struct DropFactors {
  Selection selection;
  FactorState* states;
  int rescuer;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i >= selection.size()) return;
    states[selection[static_cast<int>(i)]] = FactorState{Status::not_factored, 0, 0, rescuer};
  }
};

}  // namespace spikelet::detail::lu
