// The rule of all jobs: an output shares no byte with another argument, but where its call lets
// the two be the very same view.
#pragma once

#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/strided.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace spikelet::detail {

/// Where an argument lies, in bytes.
struct Footprint {
  struct Axis {
    std::int64_t stride = 0;
    std::int64_t last = 0;  ///< the largest index

    bool operator==(const Axis&) const = default;
  };

  std::string_view name;
  std::int64_t start;
  std::int64_t item_bytes;  ///< 0 where there are no items
  std::array<Axis, 5> axes{};

  template <class T, int Rank>
  Footprint(std::string_view argument, const Strided<T, Rank>& view)
      : name(argument), start(reinterpret_cast<std::intptr_t>(view.data)), item_bytes(sizeof(T)) {
    for (int axis = 0; axis < Rank; ++axis) {
      if (view.extent[axis] == 0) item_bytes = 0;
      if (view.extent[axis] < 2) continue;
      axes[axis] = {view.stride[axis] * std::int64_t{sizeof(T)}, view.extent[axis] - 1};
    }
  }

  template <class T>
  Footprint(std::string_view argument, const T* items, std::int64_t count)
      : Footprint(argument, Strided<const T, 1>{items, {count}, {1}}) {}

  std::int64_t last_byte() const {
    std::int64_t last = start + item_bytes - 1;
    for (const Axis& axis : axes) last += axis.stride * axis.last;
    return last;
  }

  bool is_same_view(const Footprint& other) const {
    return start == other.start && item_bytes == other.item_bytes && axes == other.axes;
  }
};

/// Whether some indices on `axes`, whose strides fall and which span `reach`, give an offset from
/// `most - slack` to `most`. Subviews of one array take a few steps; past `steps` it says no.
inline bool reaches(const Footprint::Axis* axes, std::int64_t reach, std::int64_t most,
                    std::int64_t slack, int& steps) {
  if (reach == 0) return most <= slack;
  const std::int64_t rest = reach - (axes->stride * axes->last);
  for (std::int64_t index = std::min(axes->last, most / axes->stride); index >= 0; --index) {
    const std::int64_t left = most - (index * axes->stride);
    if (left > rest + slack || --steps < 0) break;
    if (reaches(axes + 1, rest, left, slack, steps)) return true;
  }
  return false;
}

/// Views with gaps may interleave and share nothing, so their items are compared, not their ends.
inline bool overlap(const Footprint& a, const Footprint& b) {
  if (a.item_bytes == 0 || b.item_bytes == 0) return false;
  if (a.last_byte() < b.start || b.last_byte() < a.start) return false;
  // A shared byte lies some way after a's start and the rest of the way before b's end.
  std::array<Footprint::Axis, 11> axes{};
  std::int64_t reach = 0;
  for (const Footprint* view : {&a, &b}) {
    for (const Footprint::Axis& axis : view->axes) {
      if (axis.stride == 0) continue;
      auto* place = axes.data();
      while (place->stride > axis.stride) ++place;
      if (place->stride < axis.stride) {
        std::copy_backward(place, &axes.back(), axes.data() + axes.size());
        *place = {axis.stride, 0};
      }
      place->last += axis.last;
      reach += axis.stride * axis.last;
    }
  }
  int steps = 4096;
  return reaches(axes.data(), reach, b.last_byte() - a.start, a.item_bytes + b.item_bytes - 2,
                 steps);
}

/// Throws if `output` shares memory with `other`.
inline void require_apart(std::string_view call, const Footprint& output, const Footprint& other,
                          std::string_view why = ", which it would overwrite") {
  if (!overlap(output, other)) return;
  throw_invalid(
      call, std::string(output.name).append(" shares memory with ").append(other.name).append(why));
}

/// The same, but the two may be one view.
inline void require_same_or_apart(std::string_view call, const Footprint& output,
                                  const Footprint& input) {
  if (!output.is_same_view(input)) require_apart(call, output, input, ", but is not the same view");
}

}  // namespace spikelet::detail
