// The marshall functors, against argument arrays worked out from their definitions.
#include <sparse_lu/peers/pointer_array.hpp>
#include <spikelet/sparse_lu/marshall.hpp>
#include <support/support.hpp>

namespace spikelet::test::lu {

using perf::lu::PointerArray;
using Ints = std::vector<int>;
constexpr int null = -1;

// The level has four entries, which start at place 1 of the order:
//   entry  supernode  s  r  h  c  L at  U at  buffer
//     0        3      3  7  2  5    40    70     100   h < s
//     1        0      2  5  2  4     0    10     130   h = s
//     2        2      4  6  -  -    16     -     150   no U panel
//     3        4      -  -  1  3     -    90     160   no L panel
class MarshallExample {
 public:
  MarshallExample()
      : l_panels_(pointers_at({0, 99, 16, 40, -1})),
        u_panels_(pointers_at({10, 99, -1, 70, 90})),
        buffers_(pointers_at({100, 130, 150, 160})) {}

  marshall::Level<double> level() const {
    return {order_.data(), 1, shapes_.data(), l_panels_.data(), u_panels_.data()};
  }
  double* const* buffers() const { return buffers_.data(); }

  /// New argument arrays, which start out wrong.
  int* integers() { return integers_.emplace_back(to_device(Ints(4, -7))).data(); }
  marshall::Matrices<double> matrices() {
    return {starts_.emplace_back(pointers_at({199, 199, 199, 199})).data(), integers()};
  }

  template <class Functor>
  static Functor run(const Functor& functor) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 4), functor);
    return functor;
  }

  static Ints read(const int* items) { return detail::download(Exec(), items, 4); }

  void check(const marshall::Matrices<double>& matrices, const Ints& offsets,
             const Ints& leading_dimensions) const {
    CHECK(offsets_of(matrices.starts) == offsets);
    CHECK(read(matrices.leading_dimensions) == leading_dimensions);
  }

  Ints offsets_of(double* const* pointers) const {
    Ints offsets;
    for (const double* start : PointerArray<double>::read(pointers, 4)) {
      offsets.push_back(start == nullptr ? null : static_cast<int>(start - numbers.data()));
    }
    return offsets;
  }

  DeviceVector<double> numbers{"numbers", 200};

 private:
  PointerArray<double> pointers_at(const Ints& offsets) const {
    std::vector<double*> pointers;
    for (const int offset : offsets)
      pointers.push_back(offset < 0 ? nullptr : numbers.data() + offset);
    return PointerArray<double>(pointers);
  }

  DeviceVector<int> order_ = to_device(Ints{1, 3, 0, 2, 4});
  DeviceVector<marshall::PanelShape> shapes_ =
      to_device(std::vector<marshall::PanelShape>{{2, 5, 2, 4, 0, 2, 2, 5},
                                                  {9, 9, 9, 9, 9, 9, 9, 9},
                                                  {4, 6, 3, 8, 5, 6, 6, 7},
                                                  {3, 7, 2, 5, 7, 10, 10, 11},
                                                  {5, 8, 1, 3, 11, 12, 12, 14}});
  PointerArray<double> l_panels_, u_panels_, buffers_;
  std::vector<DeviceVector<int>> integers_;
  std::vector<PointerArray<double>> starts_;
};

TEST_CASE_METHOD(MarshallExample, "The LU functor describes the diagonal blocks") {
  const auto lu = run(marshall::Lu<double>{level(), matrices(), integers()});
  check(lu.blocks, {40, 0, 16, null}, {7, 5, 6, 1});
  CHECK(read(lu.sizes) == Ints{3, 2, 4, 0});
}

TEST_CASE_METHOD(MarshallExample, "The TRSM-U functor describes the last triangles and U") {
  const auto trsm =
      run(marshall::TrsmU<double>{level(), matrices(), matrices(), integers(), integers()});
  check(trsm.triangles, {48, 0, null, null}, {7, 5, 1, 1});
  check(trsm.panels, {70, 10, null, null}, {2, 2, 1, 1});
  CHECK(read(trsm.sizes) == Ints{2, 2, 0, 0});
  CHECK(read(trsm.columns) == Ints{5, 4, 0, 0});
}

TEST_CASE_METHOD(MarshallExample, "The TRSM-L functor describes the blocks and the rows below") {
  const auto trsm =
      run(marshall::TrsmL<double>{level(), matrices(), matrices(), integers(), integers()});
  check(trsm.triangles, {40, 0, 16, null}, {7, 5, 6, 1});
  check(trsm.panels, {43, 2, 20, null}, {7, 5, 6, 1});
  CHECK(read(trsm.sizes) == Ints{3, 2, 4, 0});
  CHECK(read(trsm.rows) == Ints{4, 3, 2, 0});
}

TEST_CASE_METHOD(MarshallExample, "The Schur functor describes the products and their blocks") {
  const auto schur = run(marshall::SchurUpdate<double>{
      level(), buffers(), matrices(), matrices(), matrices(), integers(), integers(), integers(),
      integers(), integers(), integers(), integers()});
  check(schur.a, {50, 2, null, null}, {7, 5, 1, 1});
  check(schur.b, {70, 10, null, null}, {2, 2, 1, 1});
  check(schur.c, {100, 130, null, null}, {4, 3, 1, 1});
  CHECK(read(schur.m) == Ints{4, 3, 0, 0});
  CHECK(read(schur.n) == Ints{5, 4, 0, 0});
  CHECK(read(schur.k) == Ints{2, 2, 0, 0});
  CHECK(read(schur.l_blocks_begin) == Ints{7, 0, 0, 0});
  CHECK(read(schur.l_blocks_end) == Ints{10, 2, 0, 0});
  CHECK(read(schur.u_blocks_begin) == Ints{10, 2, 0, 0});
  CHECK(read(schur.u_blocks_end) == Ints{11, 5, 0, 0});
  const auto ranges =
      run(marshall::RangeLengths{schur.u_blocks_begin, schur.u_blocks_end, integers()});
  CHECK(read(ranges.lengths) == Ints{1, 3, 0, 0});
}

TEST_CASE_METHOD(MarshallExample, "A negative offset gives a null pointer") {
  const auto offsets = to_device(std::vector<std::int64_t>{5, -1, 0, -30});
  const auto functor =
      run(marshall::OffsetsToPointers<double>{numbers.data(), offsets.data(), matrices().starts});
  CHECK(offsets_of(functor.pointers) == Ints{5, null, 0, null});
}

}  // namespace spikelet::test::lu
