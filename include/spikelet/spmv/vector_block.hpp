// A form applied to a few neighbouring vectors at once: what the tile kernel computes with.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// The last block of a product may hold fewer than `Size` vectors. Its spare slots repeat the
/// last vector and are never written, so the caller's functors see only real values.
template <class Form, int Size>
class VectorBlock {
  using X = typename Form::Factor;

 public:
  struct Factors {
    X parts[Size];
  };
  struct Sum {
    typename Form::Sum parts[Size];
  };

  KOKKOS_FORCEINLINE_FUNCTION VectorBlock(const Form& form, std::int64_t block)
      : form_(form),
        first_(Size == 1 ? 0 : block * Size),
        row_bytes_(static_cast<std::uint32_t>(form.x.stride[0]) * std::uint32_t{sizeof(X)}) {
    const std::int64_t left = form.x.extent[1] - first_;
    count_ = Size > 1 && left < Size ? static_cast<int>(left) : Size;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) {
      const std::int64_t vector = first_ + (i < count_ ? i : count_ - 1);
      vectors_[i] = reinterpret_cast<const char*>(form.x.data + (vector * form.x.stride[1]));
    }
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION Factors fetch(Index column) const {
    // With two 32-bit numbers to multiply, a device finds the address in one instruction.
    const std::uint64_t distance =
        std::uint64_t{static_cast<std::make_unsigned_t<Index>>(column)} * row_bytes_;
    Factors factors;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) {
      factors.parts[i] = load<Reuse::read_only>(reinterpret_cast<const X*>(vectors_[i] + distance));
    }
    return factors;
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Sum term(const Value& value, const Factors& factors) const {
    Sum sum;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) sum.parts[i] = form_.term(value, factors.parts[i]);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum join(const Sum& a, const Sum& b) const {
    Sum sum;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) sum.parts[i] = form_.join(a.parts[i], b.parts[i]);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(std::int64_t row) const {
    each_vector([&](int i) { form_.prefetch_row(row, first_ + i); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t row, const Sum& sum) const {
    each_vector([&](int i) { form_.finish(row, first_ + i, sum.parts[i]); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish_empty(std::int64_t row) const {
    each_vector([&](int i) { form_.finish_empty(row, first_ + i); });
  }

 private:
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_vector(const Body& body) const {
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (i < count_) body(i);
    }
  }

  const Form& form_;
  std::int64_t first_;
  std::uint32_t row_bytes_;
  int count_;
  const char* vectors_[Size];
};

}  // namespace spikelet::detail::spmv_kernels
