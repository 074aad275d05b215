// Host-side matrices and random numbers, and their way to the device. The tests use them too.
#pragma once

#include <spikelet/core/csr.hpp>
#include <spikelet/detail/common/allocate.hpp>
#include <spikelet/detail/common/arithmetic.hpp>
#include <spikelet/detail/lanes/arch/backend.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

namespace spikelet::perf {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
inline constexpr bool on_gpu = detail::is_device<Exec>;

template <class T>
using DeviceVector = Kokkos::View<T*, Memory>;

template <class T>
DeviceVector<T> to_device(const std::vector<T>& items) {
  return detail::upload(Exec(), "spikelet::perf::data", items);
}

/// The elements of a contiguous view of any rank, in memory order.
template <class View>
std::vector<ValueOf<View>> to_host(const View& view) {
  if (!view.span_is_contiguous()) detail::throw_invalid("to_host", "the view has gaps");
  return detail::download(Exec(), view.data(), static_cast<std::int64_t>(view.size()));
}

/// The type in which residuals are worked out.
template <class T>
using Wide = std::conditional_t<detail::is_complex<T>, std::complex<long double>, long double>;

template <class T>
Wide<T> widen(const T& x) {
  if constexpr (detail::is_complex<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

/// SplitMix64, which gives the same numbers with every standard library.
class Random {
 public:
  KOKKOS_FUNCTION explicit Random(std::uint64_t seed) : state_(seed) {}

  /// The stream of seed 0 from its `index`-th number on, so that any thread can draw any number.
  KOKKOS_FUNCTION static Random at(std::uint64_t index) { return Random(index * increment); }

  /// A stream for each numbered draw of a seed, so that any draw can be repeated alone.
  static Random of_draw(std::uint64_t seed, std::uint64_t draw) {
    return Random(Random(Random(seed).bits() + draw).bits());
  }

  KOKKOS_FUNCTION std::uint64_t bits() {
    std::uint64_t z = state_ += increment;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  /// From 0 to count - 1.
  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(count));
  }

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + below(most - least + 1);
  }

  /// From `least`, which is at least 1, to `most`, each octave as likely as any other.
  std::int64_t log_uniform(std::int64_t least, std::int64_t most) {
    const auto low = static_cast<double>(least);
    const double drawn = low * std::pow(static_cast<double>(most + 1) / low, unit());
    return std::min(static_cast<std::int64_t>(drawn), most);
  }

  bool coin() { return below(2) == 1; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  /// In (0, 1).
  KOKKOS_FUNCTION double unit() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  /// Each part in (-1, 1).
  template <class T = double>
  KOKKOS_FUNCTION T uniform() {
    if constexpr (detail::is_complex<T>) {
      const auto real = uniform<RealOf<T>>();
      return T(real, uniform<RealOf<T>>());
    } else {
      return static_cast<T>((2 * unit()) - 1);
    }
  }

  template <class T = double>
  std::vector<T> vector(std::int64_t count) {
    std::vector<T> items(static_cast<std::size_t>(count));
    for (T& item : items) item = uniform<T>();
    return items;
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

template <class T, class Index = int, class Offset = int>
struct HostCsr {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<Offset> offsets{0};
  std::vector<Index> indices{};
  std::vector<T> values{};

  void add(std::int64_t column, const T& value) {
    indices.push_back(static_cast<Index>(column));
    values.push_back(value);
  }
  void end_row() {
    offsets.push_back(static_cast<Offset>(indices.size()));
    ++rows;
  }
};

/// Owns the arrays behind a `CsrView`.
template <class T, class Index = int, class Offset = int>
struct DeviceCsr {
  DeviceVector<Offset> offsets;
  DeviceVector<Index> indices;
  DeviceVector<T> values;
  CsrView<T, Index, Offset, Memory> view;

  explicit DeviceCsr(const HostCsr<T, Index, Offset>& host)
      : offsets(to_device(host.offsets)),
        indices(to_device(host.indices)),
        values(to_device(host.values)),
        view(host.columns, offsets, indices, values) {}
};

}  // namespace spikelet::perf
