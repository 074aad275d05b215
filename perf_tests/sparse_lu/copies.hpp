// A large batch that the device makes from a few systems with one pattern.
#pragma once

#include "systems.hpp"

#include <spikelet/sparse_lu.hpp>

namespace spikelet::perf::lu {

/// `apart` gives each right-hand side a system of its own, with the same numbers.
enum class Sides : std::uint8_t { together, apart };

/// Copies one row of a model, times a factor near 1, which keeps the model's condition.
template <class T>
struct CopyRow {
  int models, rows, entries;
  std::int64_t columns;
  std::int64_t twins;  ///< neighbouring systems that have the same matrix
  std::uint64_t seed;
  const int* offsets;
  const T* model_values;
  const T* model_b;  ///< null: uniform
  detail::lu::Operand<T> values, b;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t system = i / rows;
    const std::int64_t row = i % rows;
    const std::int64_t matrix = system / twins;
    const std::int64_t model = matrix % models;
    const std::uint64_t first_draw = seed + (((matrix * rows) + row) * ((twins * columns) + 1));
    const T factor = 1 + (Random::at(first_draw).uniform<T>() / 8);
    Random random = Random::at(first_draw + 1 + (system % twins));
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      values.data[(system * values.system_stride) + (entry * values.stride)] =
          factor * model_values[(model * entries) + entry];
    }
    for (std::int64_t column = 0; column < columns; ++column) {
      b.data[(system * b.system_stride) + (row * b.stride) + (column * b.column_stride)] =
          model_b != nullptr ? model_b[(model * rows) + row] : random.uniform<T>();
    }
  }
};

template <class T>
class Copies {
  template <class Data>
  using Strided = Kokkos::View<Data, Kokkos::LayoutStride, Memory>;

 public:
  /// The right-hand sides are the models' where they have one, and else uniform.
  Copies(const Systems<T>& models, int count, std::int64_t columns, bool interleaved,
         std::uint64_t seed, Sides sides = Sides::together)
      : host_pattern_(models.pattern(0)),
        count_(sides == Sides::apart ? count * columns : count),
        columns_(sides == Sides::apart ? 1 : columns),
        interleaved_(interleaved),
        offsets_(to_device(host_pattern_.offsets)),
        indices_(to_device(host_pattern_.indices)),
        values_(detail::allocate<T>(Exec(), "spikelet::perf::values", count_ * entries())),
        b_(detail::allocate<T>(Exec(), "spikelet::perf::b", count_ * rows() * columns_)),
        x_(detail::allocate<T>(Exec(), "spikelet::perf::x", count_ * rows() * columns_)) {
    const DeviceVector<T> model_values = to_device(models.values);
    const DeviceVector<T> model_b = to_device(models.b);
    detail::launch_range(
        "spikelet::perf::copies", Exec(), count_ * rows(),
        CopyRow<T>{models.count(), rows(), entries(), columns_, columns / columns_, seed,
                   offsets_.data(), model_values.data(),
                   models.b.empty() ? nullptr : model_b.data(), operand(values_.data(), entries()),
                   operand(b_.data(), rows())});
    Exec().fence("spikelet::perf::copies");
  }

  int count() const { return static_cast<int>(count_); }

  BatchedSparseLU<T> analyse() const {
    return {Exec(), CsrPattern<int, int, Memory>(rows(), offsets_, indices_), matrices()};
  }
  void factor(BatchedSparseLU<T>& lu) const { lu.factor(Exec(), matrices()); }
  void solve(BatchedSparseLU<T>& lu) const { lu.solve(Exec(), matrices(), b(), x()); }
  void factor_and_solve(BatchedSparseLU<T>& lu, const Subset<Memory>& subset = {}) const {
    lu.factor_and_solve(Exec(), matrices(), b(), x(), Op::plain, subset);
  }

  Strided<T**> matrices() const {
    const auto at = operand(values_.data(), entries());
    return Strided<T**>(at.data,
                        Kokkos::LayoutStride(count_, at.system_stride, entries(), at.stride));
  }
  Strided<T***> b() const { return vectors(b_); }
  Strided<T***> x() const { return vectors(x_); }

  /// `count` systems from `first` on.
  Systems<T> slice(int first, int count) const {
    Systems<T> systems;
    systems.patterns.push_back(host_pattern_);
    systems.pattern_numbers.resize(count);
    for (std::int64_t system = 1; system <= count; ++system) {
      systems.first_entries.push_back(system * entries());
      systems.first_rows.push_back(system * rows());
    }
    systems.values = download(values_, entries(), 1, first, count);
    systems.b = download(b_, rows(), columns_, first, count);
    systems.columns = columns_;
    return systems;
  }

  /// Laid out like that slice's `b`.
  std::vector<T> solution(int first, int count) const {
    return download(x_, rows(), columns_, first, count);
  }

  /// The bytes of each input and output, once.
  double traffic() const {
    return static_cast<double>((sizeof(T) * (values_.size() + (2 * b_.size()))) +
                               (sizeof(int) * (offsets_.size() + indices_.size())));
  }

 private:
  int rows() const { return static_cast<int>(host_pattern_.rows); }
  int entries() const { return host_pattern_.offsets.back(); }

  detail::lu::Operand<T> operand(T* data, std::int64_t length) const {
    return {data, interleaved_ ? 1 : length, interleaved_ ? count_ : 1, count_ * length};
  }

  Strided<T***> vectors(const DeviceVector<T>& items) const {
    const auto at = operand(items.data(), rows());
    return Strided<T***>(at.data, Kokkos::LayoutStride(count_, at.system_stride, rows(), at.stride,
                                                       columns_, at.column_stride));
  }

  // With the two axes exchanged, the copy holds one column of all systems after another.
  std::vector<T> download(const DeviceVector<T>& items, std::int64_t length, std::int64_t columns,
                          int first, int count) const {
    const auto at = operand(items.data(), length);
    const auto copy =
        detail::allocate<T>(Exec(), "spikelet::perf::slice", count * length * columns);
    detail::launch_range("spikelet::perf::slice", Exec(), count * length * columns,
                         detail::lu::CopyOperand<T>{{at.data + (first * at.system_stride),
                                                     at.column_stride, at.stride, at.system_stride},
                                                    length,
                                                    count,
                                                    copy.data()});
    return to_host(copy);
  }

  HostCsr<T> host_pattern_;
  std::int64_t count_, columns_;
  bool interleaved_;
  DeviceVector<int> offsets_, indices_;
  DeviceVector<T> values_, b_, x_;
};

}  // namespace spikelet::perf::lu
