// The memory that a solver holds: its bound, and that all of it is counted.
#include "cases.hpp"
#include "sparse_patterns.hpp"

#include <harness/files.hpp>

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

// Indices are as large in single precision, so its bound is in the same bytes as double's.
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
  const std::int64_t factors = (sizeof(T) == 4 ? 3 : 2) * lu.factor_bytes();
  const std::int64_t vectors = systems.rows() * 8 * std::max(sizeof(T), sizeof(double));
  CHECK(lu.bytes() <= factors + vectors + (400 * systems.count()) + 600);
}

template <class T>
void check_alone_and_in_batches(const HostCsr<T>& matrix) {
  for (const int count : {1, 2, 4, 5, 9})
    check_memory(batch_of(std::vector<HostCsr<T>>(count, matrix)));
}

TEMPLATE_TEST_CASE("Patterns with little fill keep within the memory bound", "", double, float) {
  Random random(1);
  for (const int size : {1, 3, 10, 100, 2000}) {
    std::vector<HostCsr<TestType>> stack;
    for (const auto& [name, matrix] : low_fill_matrices<TestType>(size, random)) {
      CAPTURE(name, size);
      check_alone_and_in_batches(matrix);
      stack.push_back(matrix);
    }
    check_memory(batch_of(stack));
  }
}

TEST_CASE("Large, shuffled and stacked patterns keep within it too") {
  Random random(2);
  for (const auto& [name, matrix] : low_fill_matrices<double>(70000, random)) {
    CAPTURE(name);
    check_memory(batch_of<double>({matrix}));
  }
  std::vector<HostCsr<double>> small;
  small.reserve(200);
  for (int i = 0; i < 200; ++i) {
    small.push_back(random_matrix<double>(1 + (i % 20), random, {i % 3 == 0, i % 2 == 0}));
  }
  check_memory(batch_of(small));
  check_alone_and_in_batches(random_matrix<double>(3000, random, {.reducible = true}));
  check_memory(different_grids<double>(6, 500, 5000));
  check_memory(equal_grids<double>(24, 32));
}

TEST_CASE("The public matrices keep within it") {
  std::vector<HostCsr<double>> stack;
  for (const char* folder : {"sparse", "batches"}) {
    for (const auto& item : std::filesystem::directory_iterator(data_path(folder))) {
      CAPTURE(item.path());
      const MatrixFile file(item.is_directory() ? item.path() / "0" / "A.mtx" : item.path());
      if (file.rows != file.columns) continue;
      if (file.is_complex()) {
        check_alone_and_in_batches(file.csr<ComplexDouble>());
      } else {
        check_alone_and_in_batches(stack.emplace_back(file.csr<double>()));
      }
    }
  }
  check_memory(batch_of(stack));
}

// Their levels are split, and a stack of them takes several stages for one level.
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

TEST_CASE("Bit-packed indices read back at every width") {
  using Host = Kokkos::DefaultHostExecutionSpace;
  Random random(4);
  for (int width = 0; width < 32; ++width) {
    std::vector<int> items(67, static_cast<int>((std::int64_t{1} << width) - 1));
    for (int i = 1; i < 66; ++i)
      items[i] = static_cast<int>(random.below(std::int64_t{1} << width));
    detail::lu::Arena<Host> arena;
    detail::lu::BitPackedIndices packed;
    arena.copy(items, packed);
    arena.commit(Host(), "spikelet::test");
    CHECK(arena.bytes() <= (67 * width / 8) + 16);
    std::vector<int> read(items.size());
    for (int i = 0; i < 67; ++i) read[i] = packed[i];
    CHECK(read == items);
  }
}

}  // namespace spikelet::test::lu
