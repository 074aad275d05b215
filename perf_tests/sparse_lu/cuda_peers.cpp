// The peers of a CUDA build. This file comes first in a unity build, as the macro must.
#define DISABLE_CUSOLVER_DEPRECATED

#include "peers.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "klu.hpp"
#include "pointer_array.hpp"

#include <harness/vendor.hpp>
#include <spikelet/core/lanes.hpp>

#include <cusolverRf.h>
#include <cusolverSp.h>

namespace spikelet::perf::lu {
namespace {

template <class Handle, auto Create, auto Destroy>
class Owned {
 public:
  Owned() { check_vendor(Create(&handle_), "creating a vendor object"); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Destroy(handle_); }

  operator Handle() const { return handle_; }

 private:
  Handle handle_{};
};

std::vector<double*> pointers_to(double* first, std::int64_t stride, int count) {
  std::vector<double*> pointers(count);
  for (int i = 0; i < count; ++i) pointers[i] = first + (i * stride);
  return pointers;
}

struct VendorInput {
  int count, rows, entries;
  DeviceVector<int> offsets, indices;
  DeviceVector<double> values, b, x;
  PointerArray x_pointers;

  explicit VendorInput(const Systems<double>& systems)
      : count(systems.count()),
        rows(static_cast<int>(systems.pattern(0).rows)),
        entries(systems.pattern(0).offsets.back()),
        offsets(to_device(systems.pattern(0).offsets)),
        indices(to_device(systems.pattern(0).indices)),
        values(to_device(systems.values)),
        b(to_device(systems.b)),
        x(to_device(systems.b)),
        x_pointers(pointers_to(x.data(), rows, count)) {}
};

enum class Diagonal : std::uint8_t { kept, dropped };

HostCsr<double> transpose(const HostCsr<double>& matrix, const double* values,
                          Diagonal diagonal = Diagonal::kept) {
  std::vector<std::vector<std::pair<int, double>>> columns(matrix.rows);
  for (int row = 0; row < matrix.rows; ++row) {
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      if (diagonal == Diagonal::dropped && matrix.indices[entry] == row) continue;
      columns[matrix.indices[entry]].emplace_back(row, values[entry]);
    }
  }
  HostCsr<double> result{.columns = matrix.rows};
  for (const auto& column : columns) {
    for (const auto& [row, value] : column) result.add(row, value);
    result.end_row();
  }
  return result;
}

// The first system's factors, by rows, from which cusolverRf takes its pattern and pivots.
struct FirstFactors {
  HostCsr<double> l, u;
  std::vector<int> p, q;

  explicit FirstFactors(const Systems<double>& systems) {
    const HostCsr<double> columns = transpose(systems.pattern(0), systems.values.data());
    Klu klu(columns, columns.values.data(), true);
    check_vendor(klu.common.status, "klu_factor");
    const std::int64_t rows = columns.rows;
    const auto room = [&](int entries) {
      return HostCsr<double>{rows, rows, std::vector<int>(rows + 1), std::vector<int>(entries),
                             std::vector<double>(entries)};
    };
    l = room(klu.numeric->lnz);
    u = room(klu.numeric->unz);
    p = q = std::vector<int>(rows);
    klu_extract(klu.numeric, klu.symbolic, l.offsets.data(), l.indices.data(), l.values.data(),
                u.offsets.data(), u.indices.data(), u.values.data(), nullptr, nullptr, nullptr,
                p.data(), q.data(), nullptr, nullptr, &klu.common);
    l = transpose(l, l.values.data(), Diagonal::dropped);
    u = transpose(u, u.values.data());
  }
};

struct ScatterRow {
  int rows, entries;
  const int *offsets, *indices;
  const double* values;
  double* dense;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t system = i / rows;
    const std::int64_t row = i % rows;
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      dense[(((system * rows) + indices[entry]) * rows) + row] = values[(system * entries) + entry];
    }
  }
};

}  // namespace

PeerRun run_batched_qr(const Report& report, const Systems<double>& systems) {
  const VendorInput in(systems);
  const VendorHandle<cusolverSpHandle_t, cusolverSpCreate, cusolverSpSetStream, cusolverSpDestroy>
      handle;
  const Owned<cusparseMatDescr_t, cusparseCreateMatDescr, cusparseDestroyMatDescr> kind;
  const Owned<csrqrInfo_t, cusolverSpCreateCsrqrInfo, cusolverSpDestroyCsrqrInfo> info;
  check_vendor(cusolverSpXcsrqrAnalysisBatched(handle, in.rows, in.rows, in.entries, kind,
                                               in.offsets.data(), in.indices.data(), info),
               "csrqrAnalysisBatched");
  std::size_t internal_bytes = 0;
  std::size_t work_bytes = 0;
  check_vendor(cusolverSpDcsrqrBufferInfoBatched(
                   handle, in.rows, in.rows, in.entries, kind, in.values.data(), in.offsets.data(),
                   in.indices.data(), in.count, info, &internal_bytes, &work_bytes),
               "csrqrBufferInfoBatched");
  const DeviceVector<char> work("spikelet::perf::qr_work", work_bytes);
  const double ms = report.median_ms([&] {
    check_vendor(cusolverSpDcsrqrsvBatched(handle, in.rows, in.rows, in.entries, kind,
                                           in.values.data(), in.offsets.data(), in.indices.data(),
                                           in.b.data(), in.x.data(), in.count, info, work.data()),
                 "csrqrsvBatched");
  });
  return {"csrqrsvBatched", ms, to_host(in.x)};
}

// Loading the values into the peer's own storage counts as restoring them, and is not timed.
PeerRun run_batched_refactor(const Report& report, const Systems<double>& systems) {
  const VendorInput in(systems);
  FirstFactors first(systems);
  HostCsr<double> pattern = systems.pattern(0);
  auto host_values = pointers_to(const_cast<double*>(systems.values.data()), in.entries, in.count);
  const Owned<cusolverRfHandle_t, cusolverRfCreate, cusolverRfDestroy> handle;
  check_vendor(cusolverRfSetMatrixFormat(handle, CUSOLVERRF_MATRIX_FORMAT_CSR,
                                         CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L),
               "cusolverRfSetMatrixFormat");
  check_vendor(
      cusolverRfSetAlgs(handle, CUSOLVERRF_FACTORIZATION_ALG0, CUSOLVERRF_TRIANGULAR_SOLVE_ALG1),
      "cusolverRfSetAlgs");
  check_vendor(cusolverRfSetResetValuesFastMode(handle, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON),
               "cusolverRfSetResetValuesFastMode");
  check_vendor(cusolverRfBatchSetupHost(
                   in.count, in.rows, in.entries, pattern.offsets.data(), pattern.indices.data(),
                   host_values.data(), first.l.offsets.back(), first.l.offsets.data(),
                   first.l.indices.data(), first.l.values.data(), first.u.offsets.back(),
                   first.u.offsets.data(), first.u.indices.data(), first.u.values.data(),
                   first.p.data(), first.q.data(), handle),
               "cusolverRfBatchSetupHost");
  check_vendor(cusolverRfBatchAnalyze(handle), "cusolverRfBatchAnalyze");
  const auto p = to_device(first.p);
  const auto q = to_device(first.q);
  const PointerArray values(pointers_to(in.values.data(), in.entries, in.count));
  const DeviceVector<double> work("spikelet::perf::refactor_work", 2 * in.b.size());
  // The library has no stream of its own to set, so only a fence of the device waits for it.
  const double ms = report.median_ms(
      [&] {
        check_vendor(cusolverRfBatchRefactor(handle), "cusolverRfBatchRefactor");
        check_vendor(cusolverRfBatchSolve(handle, p.data(), q.data(), 1, work.data(), in.rows,
                                          in.x_pointers.data(), in.rows),
                     "cusolverRfBatchSolve");
        Kokkos::fence();
      },
      [&] {
        check_vendor(cusolverRfBatchResetValues(in.count, in.rows, in.entries, in.offsets.data(),
                                                in.indices.data(), values.data(), p.data(),
                                                q.data(), handle),
                     "cusolverRfBatchResetValues");
        Kokkos::deep_copy(in.x, in.b);
      });
  return {"cusolverRfBatch", ms, to_host(in.x)};
}

// The peer is handed dense matrices: spreading the values out is not timed.
PeerRun run_dense_lu(const Report& report, const Systems<double>& systems) {
  const VendorInput in(systems);
  const Cublas handle;
  const std::int64_t area = std::int64_t{in.rows} * in.rows;
  const auto dense = detail::allocate<double>(Exec(), "spikelet::perf::dense", area * in.count);
  const PointerArray matrices(pointers_to(dense.data(), area, in.count));
  const DeviceVector<int> pivots("spikelet::perf::pivots", in.b.size());
  const DeviceVector<int> infos("spikelet::perf::infos", in.count);
  const double ms = report.median_ms(
      [&] {
        check_vendor(cublasDgetrfBatched(handle, in.rows, matrices.data(), in.rows, pivots.data(),
                                         infos.data(), in.count),
                     "getrfBatched");
        int info = 0;
        check_vendor(
            cublasDgetrsBatched(handle, CUBLAS_OP_N, in.rows, 1, matrices.data(), in.rows,
                                pivots.data(), in.x_pointers.data(), in.rows, &info, in.count),
            "getrsBatched");
      },
      [&] {
        Kokkos::deep_copy(in.x, in.b);
        Kokkos::deep_copy(dense, 0.0);
        detail::launch_range("spikelet::perf::densify", Exec(), systems.rows(),
                             ScatterRow{in.rows, in.entries, in.offsets.data(), in.indices.data(),
                                        in.values.data(), dense.data()});
      });
  return {"getrfBatched + getrsBatched", ms, to_host(in.x)};
}

}  // namespace spikelet::perf::lu
#endif
