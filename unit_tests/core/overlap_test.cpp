#include <spikelet/detail/common/arguments/overlap.hpp>
#include <support/draws.hpp>

#include <algorithm>
#include <vector>

namespace spikelet::test::overlaps {

template <class T>
detail::Strided<T, 3> draw_view(Random& random, std::vector<char>& memory) {
  detail::Strided<T, 3> view{reinterpret_cast<T*>(memory.data()) + random.below(40)};
  for (int axis = 0; axis < 3; ++axis) {
    view.extent[axis] = random.below(20) == 0 ? 0 : random.between(1, 4);
    view.stride[axis] = random.below(25);
  }
  return view;
}

template <class T>
void mark(const detail::Strided<T, 3>& view, char bit) {
  for (int i = 0; i < view.extent[0] * view.extent[1] * view.extent[2]; ++i) {
    const std::int64_t rest = i / view.extent[0];
    auto* bytes = reinterpret_cast<char*>(
        &view(i % view.extent[0], rest % view.extent[1], rest / view.extent[1]));
    std::for_each(bytes, bytes + sizeof(T),
                  [&](char& byte) { byte = static_cast<char>(byte | bit); });
  }
}

TEST_CASE("two views overlap just where they share a byte", "[draws]") {
  for_each_draw(20000, [](Random& random) {
    std::vector<char> memory(4096);
    const auto a = draw_view<double>(random, memory);
    const auto b = draw_view<float>(random, memory);
    mark(a, 1);
    mark(b, 2);
    const bool shared = std::count(memory.begin(), memory.end(), 3) > 0;
    REQUIRE(detail::overlap({"a", a}, {"b", b}) == shared);
    REQUIRE(detail::overlap({"b", b}, {"a", a}) == shared);
  });
}

TEST_CASE("long subviews of one array are told apart, and a shifted one is refused") {
  constexpr std::int64_t rows = 1 << 20;
  std::vector<float> field(4 * rows);
  const auto column = [&](std::int64_t first) {
    return detail::Footprint("x", detail::Strided<float, 1>{&field[first], {rows - 1}, {4}});
  };
  detail::require_apart("call", column(0), column(1));
  detail::require_same_or_apart("call", column(2), column(2));
  CHECK_THROWS_WITH(detail::require_apart("call", column(2), column(2)),
                    "spikelet::call: x shares memory with x, which it would overwrite");
  CHECK_THROWS_WITH(detail::require_same_or_apart("call", column(0), column(4)),
                    ContainsSubstring("is not the same view"));
}

}  // namespace spikelet::test::overlaps
