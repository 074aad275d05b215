#include "arguments.hpp"

#include <spikelet/detail/lanes/arch/memory.hpp>

#include <array>

namespace spikelet::detail::c {
namespace {

struct TypeFacts {
  const char* name;
  int bytes;
  int alignment;
};

template <class T>
constexpr TypeFacts facts(const char* name) {
  return {name, sizeof(T), alignof(T)};
}

constexpr std::array types{TypeFacts{"no type", 0, 1},
                           facts<float>("float"),
                           facts<double>("double"),
                           facts<Kokkos::complex<float>>("complex float"),
                           facts<Kokkos::complex<double>>("complex double"),
                           facts<std::int8_t>("8-bit integers"),
                           facts<std::int32_t>("32-bit integers"),
                           facts<std::int64_t>("64-bit integers")};

[[noreturn]] void refuse_type(std::string_view name, spikelet_type type, const char* needed) {
  const bool is_known = type >= 0 && type < std::ssize(types);
  refuse(std::string(name) + " has " +
         (is_known ? types[type].name : "the unknown type " + std::to_string(type)) +
         ", but needs " + needed);
}

/// Keeps every offset, in bytes, far from overflow.
constexpr std::int64_t most_items = std::int64_t{1} << 48;

/// Gives whether the array has any item.
bool check_extents(std::string_view name, const spikelet_array& array, bool reads_strides) {
  double items = 1;
  double span = 0;
  bool has_items = true;
  for (int axis = 0; axis < array.rank; ++axis) {
    const std::int64_t extent = array.extent[axis];
    const std::int64_t stride = reads_strides ? array.stride[axis] : 0;
    // No axis is named, as Fortran's may be in another order.
    if (extent < 0) {
      refuse(std::string(name) + " has the negative extent " + std::to_string(extent) +
             (extent == -1 ? ", or is a Fortran array of assumed size" : ""));
    }
    if (stride < 0)
      refuse(std::string(name) + " has the negative stride " + std::to_string(stride));
    has_items = has_items && extent > 0;
    items *= static_cast<double>(std::max<std::int64_t>(extent, 1));
    span +=
        static_cast<double>(stride) * static_cast<double>(std::max<std::int64_t>(extent - 1, 1));
  }
  if (std::max(items, span) > most_items) refuse(std::string(name) + " spans over 2^48 items");
  return has_items;
}

/// Holds for any section of a whole array: each axis steps over all the faster ones.
bool has_distinct_items(const spikelet_array& array) {
  for (int axis = 0; axis < array.rank; ++axis) {
    std::int64_t faster = 0;
    for (int other = 0; other < array.rank; ++other) {
      if (other == axis || array.stride[other] > array.stride[axis]) continue;
      faster += array.stride[other] * (array.extent[other] - 1);
    }
    if (array.extent[axis] > 1 && array.stride[axis] <= faster) return false;
  }
  return true;
}

spikelet_array with_no_gaps(spikelet_type type, const void* data, int rank,
                            const std::int64_t* extents, bool first_is_fastest) {
  // What is wrong here shows in the call that takes the array.
  spikelet_array array{data, type, extents == nullptr && rank != 0 ? -1 : rank, {}, {}};
  if (array.rank > SPIKELET_MAX_RANK) return array;
  std::uint64_t items = 1;
  for (int i = 0; i < array.rank; ++i) {
    const int axis = first_is_fastest ? i : rank - 1 - i;
    array.extent[axis] = extents[axis];
    array.stride[axis] = static_cast<std::int64_t>(std::min<std::uint64_t>(items, most_items + 1));
    items *= std::max<std::int64_t>(extents[axis], 1);
  }
  return array;
}

}  // namespace

void refuse_scalar(std::string_view name, spikelet_type type) {
  if (type < SPIKELET_FLOAT || type > SPIKELET_COMPLEX_DOUBLE) {
    refuse_type(name, type, "float, double or a complex type");
  }
  throw Error(SPIKELET_UNSUPPORTED, std::string(name) + " has " + types[type].name +
                                        ", which SPIKELET_COMPILED_SCALARS left out of this build");
}

void check_memory(std::string_view name, const void* data, bool on_host) {
  const Reach reach = reach_of(not_null(name, data));
  if (!on_host && reach.is_pageable) has_pageable_array = true;
  if (on_host ? reach.by_host : reach.by_back_end) return;
  throw Error(SPIKELET_UNREACHABLE,
              std::string(name) + (on_host ? " is in a device's memory, but must be in the host's"
                                           : " is in memory that the device cannot reach: see "
                                             "spikelet_allocate and spikelet_copy_to_device"));
}

void check_array(std::string_view name, const spikelet_array& array, spikelet_type type, Use use,
                 int least, int most) {
  if (array.type != type) refuse_type(name, array.type, types[type].name);
  if (array.rank < least || array.rank > most) {
    require_range(call, "the rank of " + std::string(name), array.rank, least, most);
  }
  if (!check_extents(name, array, use != Use::extents) || use == Use::extents) return;
  check_memory(name, array.data, use == Use::write_on_host);
  if (!is_aligned(array.data, types[type].alignment)) {
    refuse("the items of " + std::string(name) + " must lie at multiples of " +
           std::to_string(types[type].alignment) + " bytes, as it has " + types[type].name);
  }
  if (use != Use::read && !has_distinct_items(array)) {
    refuse(std::string(name) + " is written, but its strides let its own items overlap");
  }
}

int check_integers(std::string_view name, const spikelet_array& array, int least_bytes, int most) {
  if (array.type < SPIKELET_INT8 || array.type > SPIKELET_INT64 ||
      types[array.type].bytes < least_bytes) {
    refuse_type(name, array.type, least_bytes > 1 ? "32- or 64-bit integers" : "integers");
  }
  check_array(name, array, array.type, Use::read, 1, most);
  return types[array.type].bytes;
}

}  // namespace spikelet::detail::c

using namespace spikelet::detail::c;

spikelet_array spikelet_none() { return {}; }

spikelet_array spikelet_vector(spikelet_type type, const void* data, int64_t count) {
  return {data, type, 1, {count}, {1}};
}

spikelet_array spikelet_row_major(spikelet_type type, const void* data, int32_t rank,
                                  const int64_t* extents) {
  return with_no_gaps(type, data, rank, extents, false);
}

spikelet_array spikelet_column_major(spikelet_type type, const void* data, int32_t rank,
                                     const int64_t* extents) {
  return with_no_gaps(type, data, rank, extents, true);
}

spikelet_scalar spikelet_real(double value) { return {value, 0}; }
