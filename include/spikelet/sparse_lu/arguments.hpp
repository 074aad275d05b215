// What the sparse LU asks of the types of the caller's patterns and views.
#pragma once

#include <spikelet/core/status.hpp>
#include <spikelet/core/validate.hpp>
#include <spikelet/detail/sparse_lu/wrong_types.hpp>

#include <vector>

namespace spikelet {

/// One pattern, or for values of rank 1 a `std::vector` of patterns.
template <class Patterns, class Values, class Exec>
concept LuPatternsFor = ScalarType<ScalarOf<Values>> &&
                        (detail::lu::PatternIn<Patterns, Exec> ||
                         (static_cast<int>(Values::rank) == 1 &&
                          std::same_as<Patterns, std::vector<typename Patterns::value_type>> &&
                          detail::lu::PatternIn<typename Patterns::value_type, Exec>));

/// Right-hand sides: the rank of `Values`, or one more.
template <class B, class Values, class Exec>
concept LuInputFor = InputView<B, ScalarOf<Values>, Exec, static_cast<int>(Values::rank),
                               static_cast<int>(Values::rank) + 1>;

/// Solutions: the rank of `B`.
template <class X, class B, class Exec>
concept LuOutputFor = OutputView<X, ScalarOf<B>, Exec, static_cast<int>(B::rank)>;

}  // namespace spikelet
