#include "objects.hpp"

#include <spikelet/detail/common/allocate.hpp>

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace spikelet::detail::c {
namespace {

/// Shares of what callers hold, by handle or by address.
template <class Item>
class Registry {
 public:
  void add(const void* key, std::shared_ptr<Item> item) {
    const std::lock_guard lock(mutex_);
    items_.emplace(key, std::move(item));
  }

  /// Null if there is none.
  std::shared_ptr<Item> find(const void* key, bool removes) {
    const std::lock_guard lock(mutex_);
    const auto place = items_.find(key);
    if (place == items_.end()) return nullptr;
    std::shared_ptr<Item> item = place->second;
    if (removes) items_.erase(place);
    return item;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    items_.clear();
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<Item>> items_;
};

using Memory = Buffer<char, Exec>;

/// Never destroyed: a View must not be freed after the device's runtime has gone.
template <class Item>
Registry<Item>& all() {
  static auto* const registry = new Registry<Item>();
  return *registry;
}

struct Queue : Object {
  static constexpr const char* kind = "a queue";
  using Object::Object;
};

std::shared_ptr<Object> look_up(std::string_view name, const void* handle, bool removes) {
  auto object = all<Object>().find(not_null(name, handle), removes);
  if (!object) refuse(std::string(name) + " has been destroyed, or is no handle");
  return object;
}

template <class To, class From>
void copy(spikelet_queue queue, void* to, const void* from, std::int64_t bytes, bool to_host) {
  const Exec exec = exec_of(queue);
  require_range(call, "bytes", bytes, 0, std::numeric_limits<std::int64_t>::max());
  if (bytes == 0) return;
  check_memory(to_host ? "host_to" : "to", to, to_host);
  check_memory(to_host ? "from" : "host_from", from, !to_host);
  copy_bytes_and_wait<To, From>(exec, to, from, bytes);
}

}  // namespace

void* add_object(std::shared_ptr<Object> object) {
  static std::atomic<std::uintptr_t> last = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* const handle = reinterpret_cast<void*>(last += alignof(std::max_align_t));
  all<Object>().add(handle, std::move(object));
  return handle;
}

std::shared_ptr<Object> find_object(std::string_view name, const void* handle) {
  return look_up(name, handle, false);
}

Exec exec_of(spikelet_queue queue) {
  return queue == nullptr ? Exec() : find<Queue>("queue", queue)->exec;
}

void free_all() {
  all<Object>().clear();
  all<Memory>().clear();
}

Grid grid_of(const spikelet_array& x, int axes, std::int64_t rows_axis) {
  Grid grid;
  grid.fill(1);
  for (int axis = 0, next = 0; axis < axes; ++axis) {
    if (axis != rows_axis && x.extent[axis] != 1) grid.at(next++) = x.extent[axis];
  }
  return grid;
}

void check_status_array(const Solver& solver, const spikelet_array& host_status) {
  const auto items = strided<Status, SPIKELET_MAX_RANK>("host_status", host_status, 0,
                                                        SPIKELET_MAX_RANK, Use::write_on_host);
  std::int64_t count = 1;
  for (const std::int64_t extent : items.extent) count *= extent;
  require_extent(call, "host_status", "items", count, solver.statuses().extent[0]);
  const Grid given = grid_of(host_status, host_status.rank, -1);
  const Grid& needed = solver.grid;
  const bool are_grids = given[1] > 1 && needed[1] > 1;
  if (are_grids && given != needed && needed[0] * needed[1] * needed[2] == count) {
    refuse("host_status must be a list, or have the extents of x without the rows' axis");
  }
}

void copy_statuses(const Solver& solver, const spikelet_array& host_status) {
  const auto from = solver.statuses();
  const auto statuses = download(solver.exec, from.data, from.extent[0]);
  const auto to = unchecked<Status, SPIKELET_MAX_RANK>(host_status);
  for (std::int64_t system = 0; system < std::ssize(statuses); ++system) {
    std::int64_t offset = 0;
    for (std::int64_t axis = host_status.rank - 1, rest = system; axis >= 0; --axis) {
      offset += rest % to.extent[axis] * to.stride[axis];
      rest /= to.extent[axis];
    }
    to.data[offset] = statuses[system];
  }
}

}  // namespace spikelet::detail::c

using namespace spikelet::detail::c;

spikelet_error spikelet_queue_create(void* stream, spikelet_queue* queue) {
  return guarded(__func__, [&] {
    create("queue", queue, [&] {
      const auto exec = stream == nullptr ? Exec() : spikelet::detail::instance_on(stream);
      if (!exec) throw Error(SPIKELET_UNSUPPORTED, "a stream is given, but this build has no GPU");
      return std::make_shared<Queue>(*exec);
    });
  });
}

spikelet_error spikelet_wait(spikelet_queue queue) {
  return guarded(__func__, [&] { exec_of(queue).fence("spikelet::c::wait"); });
}

spikelet_error spikelet_allocate(int64_t bytes, void** memory) {
  return guarded(__func__, [&] {
    *not_null("memory", memory) = nullptr;
    spikelet::detail::require_range(call, "bytes", bytes, 0, int64_t{1} << 60);
    if (bytes == 0) return;
    const Exec exec;
    const auto buffer = spikelet::detail::allocate<char>(exec, "spikelet::c::memory", bytes);
    exec.fence("spikelet::c::allocate");  // any queue may use it next
    all<Memory>().add(buffer.data(), std::make_shared<Memory>(buffer));
    *memory = buffer.data();
  });
}

spikelet_error spikelet_free(void* memory) {
  if (memory == nullptr) return SPIKELET_SUCCESS;
  return guarded(__func__, [&] {
    if (!all<Memory>().find(memory, true)) {
      refuse("memory has been freed, or is not from spikelet_allocate");
    }
  });
}

spikelet_error spikelet_copy_to_device(spikelet_queue queue, void* to, const void* host_from,
                                       int64_t bytes) {
  return guarded(__func__, [&] {
    copy<Exec::memory_space, Kokkos::HostSpace>(queue, to, host_from, bytes, false);
  });
}

spikelet_error spikelet_copy_to_host(spikelet_queue queue, void* host_to, const void* from,
                                     int64_t bytes) {
  return guarded(__func__, [&] {
    copy<Kokkos::HostSpace, Exec::memory_space>(queue, host_to, from, bytes, true);
  });
}

spikelet_error spikelet_destroy(void* object) {
  if (object == nullptr) return SPIKELET_SUCCESS;
  return guarded(__func__, [&] { look_up("object", object, true); });
}

spikelet_error spikelet_bytes(const void* object, int64_t* bytes) {
  return guarded(__func__,
                 [&] { *not_null("bytes", bytes) = find_object("object", object)->bytes(); });
}

spikelet_error spikelet_check(const void* solver) {
  return guarded(__func__, [&] { find<Solver>("solver", solver)->throw_on_failure(); });
}

spikelet_error spikelet_get_status(const void* solver, spikelet_array host_status) {
  return guarded(__func__, [&] {
    const auto found = find<Solver>("solver", solver);
    check_status_array(*found, host_status);
    copy_statuses(*found, host_status);
  });
}

spikelet_error spikelet_device_status(const void* solver, spikelet_array* status) {
  return guarded(__func__, [&] {
    const auto own = find<Solver>("solver", solver)->statuses();
    *not_null("status", status) = spikelet_vector(SPIKELET_INT32, own.data, own.extent[0]);
  });
}
