// A form applied to a few neighbouring vectors at once: what the tile kernel computes with.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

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
      : form_(&form),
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

  KOKKOS_FORCEINLINE_FUNCTION bool has_unit_stride() const { return row_bytes_ == sizeof(X); }

  KOKKOS_FORCEINLINE_FUNCTION const Form& form() const { return *form_; }

  /// The same block on a copy of its form. `UnitStride` tells the compiler that it has one.
  template <bool UnitStride>
  KOKKOS_FORCEINLINE_FUNCTION VectorBlock rebound(const Form& copy) const {
    VectorBlock block = *this;
    block.form_ = &copy;
    if constexpr (UnitStride) block.row_bytes_ = sizeof(X);
    return block;
  }

  template <bool WholeLines = false, class Index>
  KOKKOS_FORCEINLINE_FUNCTION Factors fetch(Index column) const {
    // With two 32-bit numbers to multiply, a device finds the address in one instruction.
    const std::uint64_t distance =
        std::uint64_t{static_cast<std::make_unsigned_t<Index>>(column)} * row_bytes_;
    Factors factors;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) {
      const auto* factor = reinterpret_cast<const X*>(vectors_[i] + distance);
      factors.parts[i] = WholeLines ? load_with_line(factor) : load<Reuse::read_only>(factor);
    }
    return factors;
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Sum term(const Value& value, const Factors& factors) const {
    Sum sum;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) sum.parts[i] = form_->term(value, factors.parts[i]);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum join(const Sum& a, const Sum& b) const {
    Sum sum;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) sum.parts[i] = form_->join(a.parts[i], b.parts[i]);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row(std::int64_t row) const {
    each_vector([&](int /*slot*/, std::int64_t vector) { form_->prefetch_row(row, vector); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t row, const Sum& sum) const {
    each_vector(
        [&](int slot, std::int64_t vector) { form_->finish(row, vector, sum.parts[slot]); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish_empty(std::int64_t row) const {
    each_vector([&](int /*slot*/, std::int64_t vector) { form_->finish_empty(row, vector); });
  }

 private:
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_vector(const Body& body) const {
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (i == 0 || i < count_) body(i, Size == 1 ? 0 : first_ + i);
    }
  }

  const Form* form_;
  std::int64_t first_;
  std::uint32_t row_bytes_;
  int count_;
  const char* vectors_[Size];
};

}  // namespace spikelet::detail::spmv_kernels
