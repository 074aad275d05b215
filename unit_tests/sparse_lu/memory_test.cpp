// The memory that a solver holds: that all of it is counted, and that it stays in proportion.
#include "cases.hpp"
#include "sparse_patterns.hpp"

namespace spikelet::test::lu {

/// The bytes that are allocated under the library's labels and not yet freed.
std::int64_t held_bytes = 0;

std::int64_t own_bytes(const std::string& label, std::uint64_t bytes) {
  return label.starts_with("spikelet::") ? static_cast<std::int64_t>(bytes) : 0;
}

void count_allocation(Kokkos_Profiling_SpaceHandle /*space*/, const char* label,
                      const void* /*address*/, std::uint64_t bytes) {
  held_bytes += own_bytes(label, bytes);
}

void count_release(Kokkos_Profiling_SpaceHandle /*space*/, const char* label,
                   const void* /*address*/, std::uint64_t bytes) {
  held_bytes -= own_bytes(label, bytes);
}

template <class T>
void check_memory(const Systems<T>& systems) {
  const DeviceSystems<T> device(systems);
  std::unique_ptr<BatchedSparseLU<T>> analysed;
  held_bytes = 0;
  // `watch` removes all callbacks when it ends.
  watch([&] {
    Kokkos::Tools::Experimental::set_allocate_data_callback(count_allocation);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(count_release);
    analysed = std::make_unique<BatchedSparseLU<T>>(device.analyse());
  });
  const BatchedSparseLU<T>& lu = *analysed;
  CAPTURE(systems.count(), systems.rows(), lu.engine(), lu.factor_bytes());
  CHECK(lu.bytes() == held_bytes);
  CHECK(lu.workspace_bytes() == held_bytes);
  CHECK(lu.factor_bytes() >= std::ssize(systems.values) * static_cast<std::int64_t>(sizeof(T)));
  // Thirty index arrays, and on a CPU up to ten products for each entry, of 4 bytes each.
  const std::int64_t small = 4096 * systems.count();
  CHECK(device.analyse({.max_concurrent_sides = 1}).bytes() <= (40 * lu.factor_bytes()) + small);
}

TEMPLATE_TEST_CASE("A solver counts all that it holds", "", double, float) {
  Random random(1);
  for (const int size : {1, 10, 2000}) {
    std::vector<HostCsr<TestType>> stack;
    for (const auto& [name, matrix] : low_fill_matrices<TestType>(size, random)) {
      CAPTURE(name, size);
      for (const int count : {1, 9}) check_memory(batch_of(std::vector(count, matrix)));
      stack.push_back(matrix);
    }
    check_memory(batch_of(stack));
  }
}

TEST_CASE("Patterns with little fill are solved without refinement") {
  Random random(3);
  Systems<double> stack;
  for (const int size : {2, 9, 300}) {
    for (const auto& [name, matrix] : low_fill_matrices<double>(size, random)) stack.add(matrix);
  }
  Systems<double> tiny;
  for (int i = 0; i < 40; ++i) tiny.add(low_fill_matrices<double>(5 + (i % 4), random)[3].second);
  for (Systems<double>* systems : {&stack, &tiny}) {
    systems->draw_right_hand_sides(random, 2);
    for (const Op op : {Op::plain, Op::transposed}) {
      check_all_solved(*systems, {{.max_refinement_steps = 0}, op});
    }
  }
}

}  // namespace spikelet::test::lu
