// What the batched eigensolvers ask of their arguments' types.
#pragma once

#include <spikelet/core/concepts.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet {

/// A rank-3 view of `float`, `double` or a `Kokkos::complex` of either.
template <class View, class Exec>
concept MatrixBatchIn = ViewIn<View, Exec, 3> && ScalarType<ScalarOf<View>>;

/// A functor or `KOKKOS_LAMBDA` from `Real` to a real number.
template <class F, class Real>
concept RealFunction = std::is_class_v<F> && requires(const F& f, Real x) {
  { f(x) } -> std::convertible_to<Real>;
};

}  // namespace spikelet
