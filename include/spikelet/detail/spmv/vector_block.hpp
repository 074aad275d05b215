// A form applied to a few vectors at once: what the tile kernels compute with.
#pragma once

#include <spikelet/detail/lanes/arch/cache_hints.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstdint>
#include <type_traits>

namespace spikelet::detail::spmv_kernels {

/// The last block of a product may hold fewer than `Size` vectors. Its spare slots repeat the
/// first vector and are never written, so the caller's functors see only real values.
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

  /// Every `step`-th of the `left` vectors from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION VectorBlock(const Form& form, std::int64_t first = 0, int step = 1,
                                          int left = 1)
      : form_(&form),
        first_(first),
        row_bytes_(static_cast<std::uint32_t>(form.x.stride[0]) * std::uint32_t{sizeof(X)}),
        step_(step),
        left_(left) {
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) {
      const std::int64_t vector = first + (holds(i) ? i * step : 0);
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
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) {
      const auto* factor = reinterpret_cast<const X*>(vectors_[i] + distance);
      factors.parts[i] = WholeLines ? load_with_line(factor) : load<Reuse::read_only>(factor);
    }
    return factors;
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Sum term(const Value& value, const Factors& factors) const {
    Sum sum;
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) sum.parts[i] = form_->term(value, factors.parts[i]);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum join(const Sum& a, const Sum& b) const {
    Sum sum;
    SPIKELET_UNROLL_ALWAYS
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
  KOKKOS_FORCEINLINE_FUNCTION bool holds(int slot) const {
    return slot == 0 || slot * step_ < left_;
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_vector(const Body& body) const {
    SPIKELET_UNROLL_ALWAYS
    for (int i = 0; i < Size; ++i) {
      if (holds(i)) body(i, first_ + (i * step_));
    }
  }

  const Form* form_;
  std::int64_t first_;
  std::uint32_t row_bytes_;
  int step_;
  int left_;
  const char* vectors_[Size];
};

}  // namespace spikelet::detail::spmv_kernels
