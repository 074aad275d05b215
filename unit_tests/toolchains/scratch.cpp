// Built with the address sanitizer, which moves the stack memory that a team's scratch comes from.
#include <spikelet/detail/lanes/lanes.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>

int main() {
  namespace detail = spikelet::detail;
  const Kokkos::ScopeGuard kokkos;
  int misaligned = 0;
  for (std::size_t bytes = 16; bytes <= 1024; bytes += 16) {
    detail::launch_teams<detail::TeamShape<1, 1>>(
        "scratch", Kokkos::DefaultHostExecutionSpace(), 1, bytes, [&](const auto& team) {
          const volatile auto address =
              reinterpret_cast<std::uintptr_t>(team.scratch().template take<char>(bytes));
          misaligned += address % detail::host_cache_line != 0 ? 1 : 0;
        });
  }
  std::cout << misaligned << " teams had misaligned scratch\n";
  return misaligned == 0 ? 0 : 1;
}
