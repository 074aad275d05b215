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

/// The inverse's shapes differ from a warp's only in their caps on registers, which are left out to
/// spare the compiler a second set of kernels.
struct InWavefronts : detail::jacobi::DeviceTuning<wavefront> {
  struct Inverse : detail::jacobi::DeviceTuning<warp>::Inverse {
    using Suspects = detail::jacobi::DeviceTuning<wavefront>::Inverse::Suspects;
  };
};

/// Calls `invert(from, to, status)` on guarded Views of drawn layouts, in place or not.
template <class T, class Invert>
Inverted<T> invert_guarded(Random& random, int size, const Matrices<T>& matrices, bool in_place,
                           const Invert& invert) {
  const std::int64_t count = std::ssize(matrices);
  std::vector<T> items(count * size * size);
  for (std::int64_t i = 0; i < std::ssize(items); ++i) items[i] = matrices[i % count][i / count];
  const auto from = guarded<T, 3>(random, {count, size, size}, items);
  const Guarded<T, 3> to = in_place ? from : Guarded<T, 3>(random, {count, size, size});
  const Guarded<Status, 1> status(random, {count});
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
                          inverse::Driver<double, Exec, inverse::DeviceTuning<warp>>::invert(
                              Exec(), as_input<3>(from), as_output<3>(to), as_output<1>(status),
                              check);
                        });
}

/// Who inverts one matrix inside a kernel.
enum class Caller : std::uint8_t { thread, thread_in_place, vector_lanes, team };

template <int MaxSize, Caller caller>
struct InKernel {
  using Batch = Guarded<double, 3>::View;
  Batch matrices, inverses;
  Guarded<Status, 1>::View status;
  InverseOptions options;

  KOKKOS_FUNCTION static auto at(const Batch& batch, int k) {
    return Kokkos::subview(batch, k, Kokkos::ALL, Kokkos::ALL);
  }

  KOKKOS_FUNCTION void operator()([[maybe_unused]] int k) const {
    if constexpr (caller == Caller::thread) {
      const Kokkos::View<const double**, Kokkos::LayoutStride, Memory> matrix = at(matrices, k);
      status(k) = dense::inverse<MaxSize>(matrix, at(inverses, k), options);
    } else if constexpr (caller == Caller::thread_in_place) {
      status(k) = invert_in_place<MaxSize>(at(matrices, k), options);
    }
  }

  KOKKOS_FUNCTION void operator()(
      [[maybe_unused]] const Kokkos::TeamPolicy<Exec>::member_type& team) const {
    if constexpr (caller == Caller::team) {
      const int k = team.league_rank();
      const Status result =
          dense::inverse<MaxSize>(team, at(matrices, k), at(inverses, k), options);
      // The last thread has had no part in the work.
      if (team.team_rank() == team.team_size() - 1) {
        Kokkos::single(Kokkos::PerThread(team), [&] { status(k) = result; });
      }
    } else if constexpr (caller == Caller::vector_lanes) {
      const int k = (team.league_rank() * team.team_size()) + team.team_rank();
      if (k >= matrices.extent_int(0)) return;
      const Status result = invert_in_place<MaxSize>(team, at(matrices, k), options);
      Kokkos::single(Kokkos::PerThread(team), [&] { status(k) = result; });
    }
  }
};

template <int MaxSize, Caller caller>
Inverted<double> in_kernel(Random& random, int size, const Matrices<double>& matrices, bool check) {
  using Teams = Kokkos::TeamPolicy<Exec>;
  const auto count = static_cast<int>(matrices.size());
  const auto invert = [&](const auto& from, const auto& to, const auto& status) {
    const InKernel<MaxSize, caller> kernel{from, to, status,
                                           InverseOptions{.check_condition = check}};
    if constexpr (caller == Caller::team) {
      const int most = Teams(count, 1, 2).team_size_max(kernel, Kokkos::ParallelForTag());
      Kokkos::parallel_for(Teams(count, std::min(most, on_gpu ? 32 : 2), 2), kernel);
    } else if constexpr (caller == Caller::vector_lanes) {
      Kokkos::parallel_for(Teams(count, on_gpu ? 4 : 1, inverse_vector_length<MaxSize>), kernel);
    } else {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, count), kernel);
    }
  };
  const bool in_place =
      caller == Caller::thread_in_place || caller == Caller::vector_lanes || random.coin();
  return invert_guarded(random, size, matrices, in_place, invert);
}

/// By an update, which does not throw. The matrices have rows.
template <class T, class Tuning = detail::DefaultTuning>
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
    if (size > 0) all.push_back({"in wavefronts", by_block_jacobi<T, InWavefronts>});
    if (size <= 3) all.push_back({"a thread of 3", in_kernel<3, Caller::thread_in_place>});
    if (size <= 9) all.push_back({"a thread of 9", in_kernel<9, Caller::thread>});
    if (size <= 6) all.push_back({"a team of 6", in_kernel<6, Caller::team>});
    if (size <= 6) all.push_back({"lanes of 6", in_kernel<6, Caller::vector_lanes>});
    if (size <= 35) all.push_back({"lanes of 35", in_kernel<35, Caller::vector_lanes>});
  }
  return all;
}

}  // namespace spikelet::test::block_jacobi
