// Every way to invert dense matrices, behind one interface.
#pragma once

#include "cases.hpp"

#include <support/guarded.hpp>

namespace spikelet::test::block_jacobi {

/// Column-major.
template <class T>
using Matrices = std::vector<std::vector<T>>;

template <class T>
struct Inverted {
  Matrices<T> inverses;
  std::vector<Status> statuses;
};

template <class T>
Square<Wide<T>> to_square(int size, const std::vector<T>& entries) {
  Square<Wide<T>> square(size);
  std::ranges::transform(entries, square.entries.begin(), widen<T>);
  return square;
}

/// A GPU's shapes, on any back end.
inline constexpr int warp = on_gpu ? detail::max_width<Exec> : 32;
inline constexpr int wavefront = detail::max_width<Exec>;

/// Calls `invert(from, to, status)` on guarded Views of drawn layouts, in place or not.
template <class T, class Invert>
Inverted<T> invert_guarded(Random& random, int size, const Matrices<T>& matrices, bool in_place,
                           const Invert& invert) {
  const std::int64_t count = std::ssize(matrices);
  std::vector<T> items(count * size * size);
  for (std::int64_t i = 0; i < std::ssize(items); ++i) items[i] = matrices[i % count][i / count];
  Guarded<T, 3> from(random, {count, size, size});
  const Guarded<T, 3> to = in_place ? from : Guarded<T, 3>(random, {count, size, size});
  const Guarded<Status, 1> status(random, {count});
  from.upload(items);
  invert(from.view, to.view, status.view);
  items = to.download();
  Inverted<T> result{matrices, status.download()};
  for (std::int64_t i = 0; i < std::ssize(items); ++i) {
    result.inverses[i % count][i / count] = items[i];
  }
  return result;
}

template <class T>
Inverted<T> by_batch(Random& random, int size, const Matrices<T>& matrices, bool check) {
  return invert_guarded(random, size, matrices, random.coin(),
                        [&](const auto& from, const auto& to, const auto& status) {
                          batched_inverse(Exec(), from, to, status, {.check_condition = check});
                        });
}

inline Inverted<double> by_batch_in_warps(Random& random, int size,
                                          const Matrices<double>& matrices, bool check) {
  return invert_guarded(random, size, matrices, random.coin(),
                        [&](const auto& from, const auto& to, const auto& status) {
                          using namespace detail;
                          inverse::invert_batch<inverse::DeviceTuning<warp>>(
                              Exec(), as_input<3>(from), as_output<3>(to), as_output<1>(status),
                              {.check_condition = check});
                        });
}

template <int MaxSize>
struct InKernel {
  Guarded<double, 3>::View matrices;
  Guarded<Status, 1>::View status;
  InverseOptions options;

  KOKKOS_FUNCTION void operator()(int k) const {
    status(k) =
        invert_in_place<MaxSize>(Kokkos::subview(matrices, k, Kokkos::ALL, Kokkos::ALL), options);
  }

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const int k = (team.league_rank() * team.team_size()) + team.team_rank();
    if (k >= matrices.extent_int(0)) return;
    const Status result = invert_in_place<MaxSize>(
        team, Kokkos::subview(matrices, k, Kokkos::ALL, Kokkos::ALL), options);
    Kokkos::single(Kokkos::PerThread(team), [&] { status(k) = result; });
  }
};

template <int MaxSize, bool ByTeam>
Inverted<double> in_kernel(Random& random, int size, const Matrices<double>& matrices, bool check) {
  const auto count = static_cast<int>(matrices.size());
  const auto invert = [&](const auto& from, const auto&, const auto& status) {
    const InKernel<MaxSize> kernel{from, status, InverseOptions{.check_condition = check}};
    if constexpr (ByTeam) {
      constexpr int lanes = inverse_vector_length<MaxSize>;
      Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(count, on_gpu ? 4 : 1, lanes), kernel);
    } else {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, count), kernel);
    }
  };
  return invert_guarded(random, size, matrices, true, invert);
}

/// By an update, which does not throw. The matrices have rows.
template <class T, class Tuning = detail::jacobi::TuningFor<Exec>>
Inverted<T> by_block_jacobi(Random& /*random*/, int size, const Matrices<T>& matrices, bool check) {
  HostCsr<T> host{.columns = std::ssize(matrices) * size};
  std::vector<T> identity;
  for (std::int64_t row = 0; row < host.columns; ++row) {
    for (int j = 0; j < size; ++j) {
      host.add((row / size * size) + j, matrices[row / size][(row % size) + (j * size)]);
      identity.push_back(T(j == row % size ? 1 : 0));
    }
    host.end_row();
  }
  const DeviceCsr<T> matrix(host);
  const CsrView start(host.columns, matrix.offsets, matrix.indices, to_device(identity));
  BlockJacobi<T, Exec, Tuning> m(Exec(), start, {.block_size = size, .check_condition = check});
  m.update(Exec(), matrix.view);
  const Contents<T> seen(m);
  Inverted<T> result{matrices, seen.statuses};
  for (std::int64_t i = 0; i < std::ssize(identity); ++i) {
    const std::int64_t row = i / size;
    result.inverses[row / size][(row % size) + (i % size * size)] = seen.inverse.values[i];
  }
  return result;
}

template <class T>
struct Inverter {
  const char* name;
  Inverted<T> (*invert)(Random&, int size, const Matrices<T>&, bool check_condition);
};

template <class T>
std::vector<Inverter<T>> inverters(int size) {
  std::vector<Inverter<T>> all{{"batch", by_batch<T>}};
  if (size > 0) all.push_back({"block-Jacobi", by_block_jacobi<T>});
  if constexpr (std::is_same_v<T, double>) {
    using detail::jacobi::DeviceTuning;
    all.push_back({"batch in warps", by_batch_in_warps});
    if (size > 0) all.push_back({"in warps", by_block_jacobi<T, DeviceTuning<warp>>});
    if (size > 0) all.push_back({"in wavefronts", by_block_jacobi<T, DeviceTuning<wavefront>>});
    if (size <= 3) all.push_back({"a thread of 3", in_kernel<3, false>});
    if (size <= 9) all.push_back({"a thread of 9", in_kernel<9, false>});
    if (size <= 6) all.push_back({"lanes of 6", in_kernel<6, true>});
    if (size <= 35) all.push_back({"lanes of 35", in_kernel<35, true>});
  }
  return all;
}

}  // namespace spikelet::test::block_jacobi
