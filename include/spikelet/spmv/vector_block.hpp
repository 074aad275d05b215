// A form applied to a few neighbouring vectors at once: what the tile kernel computes with.
#pragma once

#include <spikelet/core/lanes.hpp>

#include <cstdint>

namespace spikelet::detail::spmv_kernels {

/// The last block of a product may hold fewer than `Size` vectors. Its spare slots repeat the
/// last vector and are never written, so the caller's functors see only real values.
template <class Form, int Size>
class VectorBlock {
 public:
  struct Sum {
    typename Form::Sum parts[Size];
  };

  KOKKOS_FORCEINLINE_FUNCTION VectorBlock(const Form& form, std::int64_t block)
      : form_(form), first_(Size == 1 ? 0 : block * Size) {
    const std::int64_t left = form.x.extent[1] - first_;
    count_ = Size > 1 && left < Size ? static_cast<int>(left) : Size;
  }

  template <class Value, class Index>
  KOKKOS_FORCEINLINE_FUNCTION Sum term(const Value& value, Index column) const {
    Sum sum;
    SPIKELET_UNROLL
    for (int i = 0; i < Size; ++i) {
      const std::int64_t vector = first_ + (i < count_ ? i : count_ - 1);
      sum.parts[i] = form_.term(value, load<Reuse::read_only>(&form_.x(column, vector)));
    }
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
  int count_;
};

}  // namespace spikelet::detail::spmv_kernels
