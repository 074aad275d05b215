// The transpose as a matrix of its own, and the sort that makes it.
#include <spmv/kernels.hpp>
#include <support/draws.hpp>

namespace spikelet::test::spmv_tests {
namespace {

/// Entries of one column keep their order.
template <class T>
HostCsr<T> adjoint_of(const HostCsr<T>& host) {
  std::vector<std::vector<std::pair<std::int64_t, T>>> rows(host.columns);
  each_entry(host, Op::transposed, [&](std::int64_t i, std::int64_t j, const T& a) {
    rows[i].emplace_back(j, detail::conjugate(a));
  });
  HostCsr<T> adjoint{.columns = host.rows};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) adjoint.add(column, value);
    adjoint.end_row();
  }
  return adjoint;
}

TEST_CASE("spmv: drawn transposes", "[spmv][draws]") {
  for_each_draw(40, [](Random& random) {
    const Exec exec;
    const Shape shape = draw_shape(random, long_run() ? 300000 : 30000);
    CAPTURE(shape.name);
    auto host =
        make_matrix<ComplexFloat>(shape, random, [&] { return random.uniform<ComplexFloat>(); });
    const DeviceCsr matrix(host);
    CsrTranspose adjoint(exec, matrix.view, Op::conjugate_transposed);
    const auto view = adjoint.view();
    if (random.coin()) {
      host.values = random.vector<ComplexFloat>(matrix.view.entries);
      adjoint.update(exec, DeviceCsr(host).view);
    }
    const auto expected = adjoint_of(host);
    const auto holds = [&](const auto* items, const auto& wanted) {
      return detail::download(exec, items, std::ssize(wanted)) == wanted;
    };
    REQUIRE((view.rows == host.columns && view.columns == host.rows));
    CHECK(holds(view.row_offsets, expected.offsets));
    CHECK(holds(view.column_indices, expected.indices));
    CHECK(holds(view.values, expected.values));

    const steps::TransposedIndex<Exec, int, int, Warps> sorted("", exec,
                                                               detail::ref_of(matrix.view));
    CHECK(holds(sorted.offsets.data(), expected.offsets));
    CHECK(holds(sorted.columns.data(), expected.indices));
  });
}

TEST_CASE("spmv: a transpose checks its matrix, and an update only queues work", "[spmv]") {
  const Exec exec;
  const DeviceCsr matrix(HostCsr<double>{2, 3, {0, 1, 2}, {2, 0}, {4, 5}});
  const DeviceCsr fuller(HostCsr<double>{2, 3, {0, 1, 3}, {2, 0, 1}, {1, 1, 1}});
  const DeviceCsr outside(HostCsr<double>{2, 3, {0, 1, 2}, {2, 3}, {1, 1}});
  CHECK_THROWS_WITH(CsrTranspose(exec, outside.view), ContainsSubstring("column_indices[1]"));
  check_refused("Op::plain", [&] { CsrTranspose(exec, matrix.view, Op::plain); });
  CsrTranspose transpose(exec, matrix.view);
  CHECK(transpose.bytes() == (4 * 4) + (2 * 16));
  check_refused("the matrix has 3 entries, but needs 2",
                [&] { transpose.update(exec, fuller.view); });
  check_only_queues_work("spikelet::spmv::", [&] { transpose.update(exec, matrix.view); });
}

}  // namespace
}  // namespace spikelet::test::spmv_tests
