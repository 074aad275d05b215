// A View with drawn strides, and guard values all around it and in its gaps.
#pragma once

#include <support/support.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace spikelet::test {

/// Items go in and out with the first axis fastest, whatever the layout. A floating-point guard
/// is NaN, so that a read of one shows too.
template <class T, int Rank>
class Guarded {
 public:
  using Extents = std::array<std::int64_t, Rank>;
  using Data = std::tuple_element_t<Rank - 1, std::tuple<T*, T**, T***, T****, T*****>>;
  using View = Kokkos::View<Data, Kokkos::LayoutStride, Memory>;

  /// `fastest` is the axis whose stride is least; by default it is drawn, as are the others' order,
  /// the gaps and the start's alignment.
  Guarded(Random& random, const Extents& extents, int fastest = -1) : extents_(extents) {
    std::array<int, Rank> order{};
    std::iota(order.begin(), order.end(), 0);
    for (int i = Rank - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
    if (fastest >= 0) std::swap(order[0], *std::find(order.begin(), order.end(), fastest));
    const bool has_gaps = random.coin();
    std::int64_t span = has_gaps && random.below(3) == 0 ? random.between(2, 3) : 1;
    Kokkos::LayoutStride layout;
    for (const int axis : order) {
      layout.dimension[axis] = extents[axis];
      layout.stride[axis] = strides_[axis] = span;
      span = (span * std::max<std::int64_t>(extents[axis], 1)) + (has_gaps ? random.below(4) : 0);
    }
    start_ = margin + (random.coin() ? random.below(4) : 0);
    storage_ = to_device(std::vector<T>(start_ + span + margin, guard()));
    view = View(storage_.data() + start_, layout);
  }

  void upload(const std::vector<T>& items) {
    std::vector<T> all(storage_.size(), guard());
    each_item([&](std::int64_t item, std::int64_t place) { all[place] = items.at(item); });
    detail::copy_bytes_and_wait<Memory, Kokkos::HostSpace>(Exec(), storage_.data(), all.data(),
                                                           all.size() * sizeof(T));
  }

  /// Also checks that each guard is as it was.
  std::vector<T> download() const {
    std::vector<T> all = to_host(storage_);
    std::vector<T> items(view.size());
    const T mark = guard();
    each_item([&](std::int64_t item, std::int64_t place) {
      items[item] = std::exchange(all[place], mark);
    });
    const auto guards_overwritten = std::count_if(all.begin(), all.end(), [&](const T& value) {
      return Kokkos::bit_cast<Bytes>(value) != Kokkos::bit_cast<Bytes>(mark);
    });
    CHECK(guards_overwritten == 0);
    return items;
  }

  View view;

 private:
  using Bytes = std::array<unsigned char, sizeof(T)>;
  static constexpr std::int64_t margin = 64;

  static T guard() {
    Bytes bytes{};
    bytes.fill(0xff);
    bytes[0] = 0xa5;
    return Kokkos::bit_cast<T>(bytes);
  }

  template <class Body>
  void each_item(const Body& body) const {
    Extents at{};
    std::int64_t place = start_;
    for (std::int64_t item = 0; item < static_cast<std::int64_t>(view.size()); ++item) {
      body(item, place);
      for (int axis = 0; axis < Rank; ++axis) {
        place += strides_[axis];
        if (++at[axis] < extents_[axis]) break;
        place -= std::exchange(at[axis], 0) * strides_[axis];
      }
    }
  }

  Extents extents_;
  Extents strides_{};
  std::int64_t start_ = 0;
  DeviceVector<T> storage_;
};

template <class T, int Rank>
Guarded<T, Rank> guarded(Random& random, const std::array<std::int64_t, Rank>& extents,
                         const std::vector<T>& items, int fastest = -1) {
  Guarded<T, Rank> array(random, extents, fastest);
  array.upload(items);
  return array;
}

}  // namespace spikelet::test
