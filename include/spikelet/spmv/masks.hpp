// Masks, which confine a generalized product to some of its rows.
#pragma once

#include <spikelet/core/concepts.hpp>

#include <concepts>
#include <type_traits>

namespace spikelet {

/// Selects the rows whose flag is not zero, or, if `complemented`, those whose flag is.
template <class Flags>
struct RowMask {
  Flags flags;                ///< a rank-1 View of numbers or `bool`, one for each row of z
  bool complemented = false;  ///< whether a set flag hides its row
};

/// Selects the rows whose flag is not zero.
template <class Flags>
RowMask<Flags> only_rows(const Flags& flags) {
  return {flags, false};
}

/// Selects the rows whose flag is zero.
template <class Flags>
RowMask<Flags> except_rows(const Flags& flags) {
  return {flags, true};
}

/// Selects every row. Like any mask, it lets a row stop at a terminal value of `reduce`.
struct AllRows {};

/// `AllRows`, or a `RowMask` whose flags `Exec` can reach.
template <class Mask, class Exec>
concept MaskIn =
    std::same_as<Mask, AllRows> ||
    (std::same_as<Mask, RowMask<decltype(Mask::flags)>> && ViewIn<decltype(Mask::flags), Exec, 1> &&
     std::is_arithmetic_v<ValueOf<decltype(Mask::flags)>>);

}  // namespace spikelet
