// A copy of the caller's diagonals, each packed in the order in which its axes lie in memory.
#pragma once

#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/tridiagonal/call/arguments.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spikelet::detail::tridiagonal {

/// The first axis of `from` runs fastest in `to`.
template <class T>
struct PackKernel {
  Strided<const T, most_axes> from;
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t offset = 0;
    std::int64_t rest = item;
    for (int axis = 0; axis < most_axes && rest > 0; ++axis) {
      offset += rest % from.extent[axis] * from.stride[axis];
      rest /= from.extent[axis];
    }
    to[item] = from.data[offset];
  }
};

template <class T, class Exec>
class KeptMatrix {
 public:
  bool is_empty() const { return bands_[0].kept.rank == 0; }

  /// Whether all systems share it.
  bool is_one() const {
    return std::ranges::all_of(bands_, [](const Band& band) { return band.kept.rank == 1; });
  }

  /// The first call allocates, and later ones need the same extents.
  void keep(const Exec& exec, std::string_view call, const Arguments<T>& arguments) {
    const Operand<const T>* given[] = {&arguments.lower, &arguments.diag, &arguments.upper};
    constexpr std::string_view names[] = {"lower", "diag", "upper"};
    const bool is_first = is_empty();
    for (int i = 0; i < 3; ++i) {
      if (is_first) bands_[i].set_up(exec, *given[i]);
      require_extent(call, names[i], "axes", given[i]->rank, bands_[i].kept.rank);
    }
    for (int i = 0; i < 3; ++i) bands_[i].copy(exec, *given[i]);
  }

  void lend(Arguments<T>& arguments) const {
    arguments.lower = bands_[0].kept;
    arguments.diag = bands_[1].kept;
    arguments.upper = bands_[2].kept;
  }

  /// The matrix that `is_one`, with no right-hand side.
  Problem<T> one() const {
    const std::int64_t rows = bands_[1].kept.array.extent[0];
    const auto line = [&](int i) {
      return Strided<const T, 3>{bands_[i].storage.data(), {rows, 1, 1}, {1, 0, 0}};
    };
    return {line(0), line(1), line(2), {}, {nullptr, {rows, 1, 1}, {}}};
  }

  std::size_t bytes() const {
    std::size_t items = 0;
    for (const Band& band : bands_) items += band.storage.size();
    return items * sizeof(T);
  }

 private:
  struct Band {
    Buffer<T, Exec> storage;
    Operand<const T> kept;
    std::array<int, most_axes> order{0, 1, 2, 3};

    void set_up(const Exec& exec, const Operand<const T>& given) {
      std::ranges::sort(order, {}, [&](int axis) { return given.array.stride[axis]; });
      kept = given;
      std::int64_t items = 1;
      for (const int axis : order) {
        kept.array.stride[axis] = items;
        items *= kept.array.extent[axis];
      }
      storage = allocate<T>(exec, "spikelet::tridiagonal::matrix", items);
      kept.array.data = storage.data();
    }

    void copy(const Exec& exec, const Operand<const T>& given) const {
      PackKernel<T> kernel{given.array, storage.data()};
      for (int i = 0; i < most_axes; ++i) {
        kernel.from.extent[i] = given.array.extent[order[i]];
        kernel.from.stride[i] = given.array.stride[order[i]];
      }
      launch_range("spikelet::tridiagonal::keep", exec, static_cast<std::int64_t>(storage.size()),
                   kernel);
    }
  };

  std::array<Band, 3> bands_;
};

}  // namespace spikelet::detail::tridiagonal
