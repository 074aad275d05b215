// Checks C's arrays, scalars and options, and gives them the forms that the drivers take.
#pragma once

#include "compiled_scalars.hpp"
#include "errors.hpp"

#include <spikelet/core/failures.hpp>
#include <spikelet/core/scalar.hpp>
#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/common/strided.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace spikelet::detail::c {

template <class T>
constexpr spikelet_type type_of() {
  using Item = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Item, Status> || std::is_same_v<Item, std::int32_t>) {
    return SPIKELET_INT32;
  } else if constexpr (std::is_same_v<RealOf<Item>, float>) {
    return is_complex<Item> ? SPIKELET_COMPLEX_FLOAT : SPIKELET_FLOAT;
  } else {
    static_assert(std::is_same_v<RealOf<Item>, double>);
    return is_complex<Item> ? SPIKELET_COMPLEX_DOUBLE : SPIKELET_DOUBLE;
  }
}

[[noreturn]] void refuse_scalar(std::string_view name, spikelet_type type);

/// Calls `body(T())` for the scalar of this type, if the library holds its drivers.
template <class Body>
void with_scalar(std::string_view name, spikelet_type type, const Body& body) {
  const auto among = [&](auto... zeros) {
    return ((type == type_of<decltype(zeros)>() && (body(zeros), true)) || ...);
  };
  if (!among(SPIKELET_COMPILED_ZEROS)) refuse_scalar(name, type);
}

enum class Use : std::uint8_t { extents, read, write, write_on_host };

/// Throws unless the array can be used so, with this type and a rank from `least` to `most`.
void check_array(std::string_view name, const spikelet_array& array, spikelet_type type, Use use,
                 int least, int most);

/// The same for an input of integers that take `least_bytes` or more. Gives their size.
int check_integers(std::string_view name, const spikelet_array& array, int least_bytes, int most);

/// Throws unless the host, or else the back end, can reach `data`.
void check_memory(std::string_view name, const void* data, bool on_host);

inline bool is_given(const spikelet_array& array) {
  return array.type != SPIKELET_NO_TYPE || array.data != nullptr;
}

/// Of an array that has been checked. Each of its items is `words` of `T`.
template <class T, int Rank>
Strided<T, Rank> unchecked(const spikelet_array& array, int words = 1) {
  Strided<T, Rank> result;
  result.data = static_cast<T*>(const_cast<void*>(array.data));
  for (int axis = 0; axis < Rank; ++axis) {
    result.extent[axis] = axis < array.rank ? array.extent[axis] : 1;
    result.stride[axis] = axis < array.rank ? array.stride[axis] * words : 0;
  }
  return result;
}

template <class T>
inline constexpr Use use_of = std::is_const_v<T> ? Use::read : Use::write;

/// An input if `T` is const, else an output.
template <class T, int Rank>
Strided<T, Rank> strided(std::string_view name, const spikelet_array& array, int least = Rank,
                         int most = Rank, Use use = use_of<T>) {
  check_array(name, array, type_of<T>(), use, least, most);
  return unchecked<T, Rank>(array);
}

/// The first axis counts the batch, and one problem may leave it out.
template <class T, int Rank>
Strided<T, Rank> batch(std::string_view name, const spikelet_array& array, Use use = use_of<T>) {
  Strided<T, Rank> result = strided<T, Rank>(name, array, Rank - 1, Rank, use);
  if (array.rank < Rank) {
    std::ranges::rotate(result.extent, result.extent + Rank - 1);
    std::ranges::rotate(result.stride, result.stride + Rank - 1);
  }
  return result;
}

/// The first of `count` items in a row.
template <class T>
const T* contiguous(std::string_view name, const spikelet_array& array, std::int64_t count) {
  const auto items = strided<const T, 1>(name, array);
  require_extent(call, name, "items", items.extent[0], count);
  if (count > 1 && items.stride[0] != 1) {
    refuse(std::string(name) + " has stride " + std::to_string(items.stride[0]) +
           ", but must be contiguous");
  }
  return items.data;
}

template <class T>
T scalar(std::string_view name, spikelet_scalar value) {
  if constexpr (is_complex<T>) {
    return T(static_cast<RealOf<T>>(value.real), static_cast<RealOf<T>>(value.imaginary));
  } else {
    if (value.imaginary != 0) refuse(std::string(name) + " is complex, but the arrays are real");
    return static_cast<T>(value.real);
  }
}

/// For an enumeration whose C constants are its own values, from 0 to `last`.
template <class Choice>
Choice choice(std::string_view name, std::int64_t value, Choice last) {
  require_range(call, name, value, 0, static_cast<std::int64_t>(last));
  return static_cast<Choice>(value);
}

inline Op op_of(spikelet_op op) { return choice("op", op, Op::conjugate_transposed); }

/// For an option whose own range its driver checks.
inline int narrow(std::string_view name, std::int64_t value) {
  using Limits = std::numeric_limits<int>;
  require_range(call, name, value, Limits::min(), Limits::max());
  return static_cast<int>(value);
}

/// A program that was built with a shorter struct gets the defaults for the rest.
template <class Options>
Options over_defaults(Options defaults, const Options* given) {
  if (given == nullptr) return defaults;
  constexpr std::int64_t field = sizeof(given->size);
  if (given->size < field || given->size > defaults.size || given->size % field != 0) {
    refuse("options->size is " + std::to_string(given->size) + ", but this release's is " +
           std::to_string(defaults.size) + ": start from the macro of defaults");
  }
  std::memcpy(&defaults, given, given->size);
  return defaults;
}

}  // namespace spikelet::detail::c
