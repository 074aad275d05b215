// Must not compile. The class stands in for HPX, which no Kokkos of the tests has.
#include <Kokkos_Core.hpp>

#define KOKKOS_ENABLE_HPX
namespace Kokkos::Experimental {
class HPX : public DefaultHostExecutionSpace {};
}  // namespace Kokkos::Experimental

#include <spikelet/detail/lanes/arch/backend.hpp>

static_assert(!spikelet::detail::is_device<Kokkos::Experimental::HPX>);
