// The extents and overlaps of one call's arguments.
#pragma once

#include <spikelet/core/failures.hpp>
#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/arguments/overlap.hpp>
#include <spikelet/detail/eigen/plan.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace spikelet::detail::eigen {

/// Each call that takes a view throws unless its extents are right, and gives the part of it that
/// the largest matrix uses.
class ArgumentCheck {
 public:
  ArgumentCheck(const char* call, const Sizes& sizes) : call_(call), sizes_(sizes) {}

  template <class Item>
  Footprint matrices(const char* name, const Strided<Item, 3>& view) const {
    const Footprint used = vectors(name, view);
    require_extent(call_, name, "columns", view.extent[2], sizes_.extent);
    return used;
  }

  template <class Item>
  Footprint eigenvalues(Strided<Item, 2> view, PairRange pairs) const {
    return entries("eigenvalues", view, pairs.count, pairs.count_in(sizes_.largest));
  }

  /// `view` may be null.
  template <class Item>
  Footprint eigenvectors(const Strided<Item, 3>* view, PairRange pairs) const {
    constexpr const char* name = "eigenvectors";
    if (view == nullptr) return {name, Strided<Item, 3>{}};
    Strided<Item, 3> used = *view;
    used.extent[2] = pairs.count_in(sizes_.largest);
    const Footprint footprint = vectors(name, used);
    require_extent(call_, name, "columns", view->extent[2], pairs.count);
    return footprint;
  }

  /// Any number of columns.
  template <class Item>
  Footprint vectors(const char* name, Strided<Item, 3> view) const {
    require_count(name, view.extent[0]);
    require_extent(call_, name, "rows", view.extent[1], sizes_.extent);
    view.extent[1] = sizes_.largest;
    if (sizes_.each != nullptr) view.extent[2] = std::min(view.extent[2], view.extent[1]);
    return {name, view};
  }

  /// As an input: column 0 holds no reflector, and is not read.
  template <class Item>
  Footprint reflectors(Strided<Item, 3> view) const {
    const Footprint all = matrices("reflectors", view);
    if (all.item_bytes == 0) return all;
    view.data += view.stride[2];
    view.extent[1] = sizes_.largest;
    view.extent[2] = sizes_.largest - 1;
    return {all.name, view};
  }

  /// n - `shortfall` entries for each matrix.
  template <class Item>
  Footprint values(const char* name, Strided<Item, 2> view, int shortfall = 0) const {
    return entries(name, view, std::max(sizes_.extent - shortfall, 0),
                   std::max(sizes_.largest - shortfall, 0));
  }

  Footprint statuses(const Strided<Status, 1>& view) const {
    require_extent(call_, "status", "entries", view.extent[0], sizes_.count);
    return {"status", view};
  }

  /// For kernels that read all of a matrix's inputs before they write its outputs.
  void overlaps(std::initializer_list<Footprint> inputs,
                std::initializer_list<Footprint> outputs) const {
    for (const Footprint& output : outputs) {
      for (const Footprint& input : inputs) require_own_or_apart(output, input);
      for (const Footprint* earlier = outputs.begin(); earlier != &output; ++earlier) {
        require_apart(call_, output, *earlier);
      }
    }
  }

 private:
  template <class Item>
  Footprint entries(const char* name, Strided<Item, 2> view, int extent, int used) const {
    require_count(name, view.extent[0]);
    require_extent(call_, name, "entries for each matrix", view.extent[1], extent);
    view.extent[1] = used;
    return {name, view};
  }

  void require_count(const char* name, std::int64_t count) const {
    require_extent(call_, name, "items in its batch", count, sizes_.count);
  }

  /// A matrix's output may lie on its own input, but on no other's. With equal batch strides, only
  /// the distance between two matrices matters, so the first stands for all.
  void require_own_or_apart(const Footprint& output, const Footprint& input) const {
    constexpr const char* why = ", so one matrix may overwrite another";
    if (sizes_.count < 2 || output.is_same_view(input)) return;
    if (output.axes[0] == input.axes[0]) {
      require_apart(call_, first_matrix(output), later_matrices(input), why);
      require_apart(call_, later_matrices(output), first_matrix(input), why);
    } else {
      require_apart(call_, output, input, why);
    }
  }

  static Footprint first_matrix(Footprint batch) {
    batch.axes[0].last = 0;
    return batch;
  }

  static Footprint later_matrices(Footprint batch) {
    batch.start += batch.axes[0].stride;
    --batch.axes[0].last;
    return batch;
  }

  const char* call_;
  Sizes sizes_;
};

}  // namespace spikelet::detail::eigen
