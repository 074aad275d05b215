// A pack of complex numbers, as a pack of real parts and one of imaginary parts. Host only.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/arithmetic.hpp>
#include <spikelet/detail/lanes/simd/transpose.hpp>

#include <type_traits>

namespace spikelet::detail {
namespace eigen {

template <class R>
class ComplexPack {
  using Float = ElementOf<R>;
  using Complex = Kokkos::complex<Float>;

 public:
  ComplexPack() = default;
  ComplexPack(R re, R im) : re_(re), im_(im) {}
  explicit ComplexPack(R re) : re_(re), im_(Float{0}) {}
  explicit ComplexPack(Float all) : ComplexPack(R(all)) {}
  explicit ComplexPack(const Complex& all) : re_(all.real()), im_(all.imag()) {}

  /// Takes neighbours in an order of its own, which `store` undoes.
  static ComplexPack load(const Complex* address) {
    const auto* parts = reinterpret_cast<const Float*>(address);
    ComplexPack pack(load_pack<R>(parts), load_pack<R>(parts + pack_size<R>));
    exchange_odd_slots(pack.re_, pack.im_);
    return pack;
  }
  void store(Complex* address) const {
    ComplexPack mixed = *this;
    exchange_odd_slots(mixed.re_, mixed.im_);
    store_pack(reinterpret_cast<Float*>(address), mixed.re_);
    store_pack(reinterpret_cast<Float*>(address) + pack_size<R>, mixed.im_);
  }

  R real() const { return re_; }
  R imag() const { return im_; }

  friend ComplexPack operator-(const ComplexPack& a) { return {-a.re_, -a.im_}; }
  friend ComplexPack operator+(const ComplexPack& a, R b) { return {a.re_ + b, a.im_}; }
  friend ComplexPack operator*(const ComplexPack& a, R b) { return {a.re_ * b, a.im_ * b}; }
  friend ComplexPack operator*(const ComplexPack& a, const ComplexPack& b) {
    return add_product(b * a.re_, a.im_, ComplexPack(-b.im_, b.re_));
  }
  ComplexPack& operator*=(const ComplexPack& other) { return *this = *this * other; }

  friend ComplexPack select(MaskOf<R> condition, const ComplexPack& yes, const ComplexPack& no) {
    return {select(condition, yes.re_, no.re_), select(condition, yes.im_, no.im_)};
  }
  friend MaskOf<R> is_finite(const ComplexPack& a) { return is_finite(a.re_) && is_finite(a.im_); }
  friend Complex element(const ComplexPack& pack, int slot) {
    return {element(pack.re_, slot), element(pack.im_, slot)};
  }
  friend void set_element(ComplexPack& pack, int slot, const Complex& item) {
    set_element(pack.re_, slot, item.real());
    set_element(pack.im_, slot, item.imag());
  }

 private:
  R re_;
  R im_;
};

/// Like `PackOf`, but for complex types too.
template <class Exec, class T, class R = PackOf<Exec, RealOf<T>>>
using AnyPackOf =
    std::conditional_t<(is_complex<T> && pack_size<R> > 1), ComplexPack<R>, PackOf<Exec, T>>;

}  // namespace eigen

template <class R>
struct ScalarTraits<eigen::ComplexPack<R>> {
  using Real = R;
  static constexpr bool is_complex = true;
};

template <class R>
struct PackTraits<eigen::ComplexPack<R>> {
  using Element = Kokkos::complex<ElementOf<R>>;
  using Mask = MaskOf<R>;
  static constexpr int size = pack_size<R>;
};

}  // namespace spikelet::detail
