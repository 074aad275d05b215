// A batch on the device, in the form that the library takes for it. The tests use it too.
#pragma once

#include "systems.hpp"

#include <spikelet/sparse_lu.hpp>

namespace spikelet::perf::lu {

template <class T>
class DeviceSystems {
  template <class Data>
  using Strided = Kokkos::View<Data, Kokkos::LayoutStride, Memory>;

 public:
  /// `interleaved` makes the system the fastest index of a batch with one pattern.
  explicit DeviceSystems(const Systems<T>& host, bool interleaved = false)
      : count_(host.count()),
        rows_(host.rows()),
        columns_(host.columns),
        one_pattern_(host.has_one_pattern()),
        interleaved_(interleaved && one_pattern_),
        values_(to_device(host.values)),
        b_(to_device(host.b)),
        x_(to_device(host.b)) {
    for (const HostCsr<T>& pattern : host.patterns) {
      indices_.push_back(to_device(pattern.offsets));
      indices_.push_back(to_device(pattern.indices));
    }
    for (const int number : host.pattern_numbers) {
      patterns_.emplace_back(host.patterns[number].columns, indices_[2 * number],
                             indices_[(2 * number) + 1]);
    }
    if (interleaved_) {
      values_ = transposed(values_, 1, count_);
      b_ = transposed(b_, columns_, count_);
    }
  }

  /// Calls `body(patterns, values, b, x)`.
  template <class Body>
  auto apply(const Body& body) const {
    if (!one_pattern_) {
      const Kokkos::LayoutStride layout(rows_, 1, columns_, rows_);
      return body(patterns_, values_, Strided<T**>(b_.data(), layout),
                  Strided<T**>(x_.data(), layout));
    }
    const auto layout = [&](std::int64_t length) {
      return Kokkos::LayoutStride(count_, interleaved_ ? 1 : length, length,
                                  interleaved_ ? count_ : 1);
    };
    Kokkos::LayoutStride vectors = layout(patterns_[0].rows);
    vectors.dimension[2] = columns_;
    vectors.stride[2] = rows_;
    return body(patterns_[0], Strided<T**>(values_.data(), layout(patterns_[0].entries)),
                Strided<T***>(b_.data(), vectors), Strided<T***>(x_.data(), vectors));
  }

  BatchedSparseLU<T> analyse(const SparseLuOptions& options = {}) const {
    return apply([&](const auto& patterns, const auto& values, const auto&, const auto&) {
      return BatchedSparseLU(Exec(), patterns, values, options);
    });
  }

  void factor_and_solve(BatchedSparseLU<T>& lu, Op op = Op::plain) const {
    apply([&](const auto&, const auto& values, const auto& b, const auto& x) {
      lu.factor(Exec(), values);
      lu.solve(Exec(), values, b, x, op);
    });
  }

  void rescue(BatchedSparseLU<T>& lu, Op op = Op::plain) const {
    apply([&](const auto&, const auto& values, const auto& b, const auto& x) {
      lu.rescue(Exec(), values, b, x, op);
    });
  }

  /// Laid out like the host's `b`.
  std::vector<T> solution() const {
    return to_host(interleaved_ ? transposed(x_, columns_, rows_ / count_) : x_);
  }

 private:
  // Transposes each of `layers` row-major matrices with `height` rows.
  static DeviceVector<T> transposed(const DeviceVector<T>& from, std::int64_t layers,
                                    std::int64_t height) {
    const auto count = static_cast<std::int64_t>(from.size());
    if (count == 0) return from;
    const std::int64_t width = count / layers / height;
    auto to = detail::allocate<T>(Exec(), "spikelet::perf::interleaved", count);
    detail::launch_range("spikelet::perf::interleave", Exec(), count,
                         detail::lu::CopyOperand<T>{
                             {from.data(), height * width, width, 1}, height, width, to.data()});
    return to;
  }

  std::int64_t count_, rows_, columns_;
  bool one_pattern_, interleaved_;
  DeviceVector<T> values_, b_, x_;
  std::vector<DeviceVector<int>> indices_;
  std::vector<CsrPattern<int, int, Memory>> patterns_;
};

}  // namespace spikelet::perf::lu
