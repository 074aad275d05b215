// The rotations of a few QL sweeps, recorded by one thread and then applied by all.
#pragma once

#include <spikelet/detail/dense/symmetric_eigen/matrix.hpp>
#include <spikelet/detail/lanes/lanes.hpp>

namespace spikelet::detail::eigen {

/// The indices `first` to `last`, both included.
struct Span {
  int first;
  int last;
};

/// Rotation i of a sweep mixes columns i and i + 1.
template <class R, int Sweeps>
class Rotations {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Rotations(R* memory) : pairs_(memory) {}

  KOKKOS_FORCEINLINE_FUNCTION void set(int i, int sweep, const R& cosine, const R& sine) const {
    store_chunk(address(i, sweep), Chunk<R, 2>{{cosine, sine}});
  }

  /// Makes the identity of each rotation that `apply` reads for `all` and that a sweep over `own`
  /// has not set.
  KOKKOS_FORCEINLINE_FUNCTION void pad(int sweep, Span own, Span all) const {
    if (own.first >= own.last) own = {all.first, all.first};
    const auto clear = [&](int begin, int end) {
      SPIKELET_NO_UNROLL
      for (int i = begin; i < end; ++i) set(i, sweep, constant<R>(1), constant<R>(0));
    };
    clear(all.first, own.first);
    clear(own.last, all.last + sweep);
  }

  /// All sweeps in one pass along a row. Each follows one column behind the sweep before it, and
  /// takes its input from that sweep's register.
  template <int Ahead, class Cursor>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Cursor& cursor, Span span) const {
    using Row = typename Cursor::Row;
    Row held[Sweeps];
    SPIKELET_UNROLL
    for (Row& value : held) value = constant<Row>(0);
    held[0] = cursor.load(span.last);

    const auto pass_on = [&](int column, int first_sweep, Row x) {
      SPIKELET_UNROLL
      for (int sweep = first_sweep; sweep < Sweeps; ++sweep) {
        const auto pair = load_chunk<2>(address(column + sweep, sweep));
        const RealOf<Row> cosine(pair.items[0]);
        const RealOf<Row> sine(pair.items[1]);
        const Row finished = add_product(Row(held[sweep] * cosine), sine, x);
        held[sweep] = add_product(Row(x * cosine), RealOf<Row>(-sine), held[sweep]);
        x = finished;
      }
      if (Sweeps == 1 || column + Sweeps <= span.last) cursor.store(column + Sweeps, x);
    };
    stream<Ahead>(
        span.last - span.first, [&](int i) { return cursor.load(span.last - 1 - i); },
        [&](int i, const Row& x) { pass_on(span.last - 1 - i, 0, x); });
    SPIKELET_UNROLL
    for (int sweep = 0; sweep < Sweeps; ++sweep) {
      pass_on(span.first - 1 - sweep, sweep + 1, held[sweep]);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION R* address(int i, int sweep) const {
    return pairs_ + (2 * ((i * Sweeps) + sweep));
  }

  R* pairs_;
};

}  // namespace spikelet::detail::eigen
