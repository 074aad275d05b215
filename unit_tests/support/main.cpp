#include <harness/data_folder.hpp>
#include <support/draws.hpp>
#include <support/support.hpp>

#include <catch2/catch_session.hpp>

namespace spikelet::test {

std::filesystem::path data_path(const std::string& relative) {
  const auto path = data_folder() / relative;
  if (!std::filesystem::exists(path)) SKIP("public test data not found: " << path.string());
  return path;
}

namespace {

Activity* watched = nullptr;
std::vector<std::string> open_regions;

void on_allocate(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* /*address*/,
                 std::uint64_t bytes) {
  // Kokkos asks for zero bytes at each team launch on CUDA.
  if (bytes > 0) watched->allocations.emplace_back(label);
  watched->allocated_bytes += bytes;
}

void on_fence(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  watched->fences.emplace_back(label);
}

void on_kernel(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  watched->kernels.emplace_back(label);
}

void on_copy(Kokkos_Profiling_SpaceHandle /*to*/, const char* label, const void* /*target*/,
             Kokkos_Profiling_SpaceHandle /*from*/, const char* /*source_label*/,
             const void* /*source*/, std::uint64_t /*bytes*/) {
  watched->copies.emplace_back(label);
}

void on_push(const char* label) {
  open_regions.push_back(open_regions.empty() ? label : open_regions.back() + " > " + label);
  watched->regions.push_back(open_regions.back());
}

void on_pop() { open_regions.pop_back(); }

void ask_for_no_fences(std::uint32_t /*count*/, Kokkos_Tools_ToolSettings* settings) {
  settings->requires_global_fencing = false;
}

struct Watching {
  explicit Watching(Activity& activity) {
    watched = &activity;
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_allocate_data_callback(on_allocate);
    tools::set_begin_fence_callback(on_fence);
    tools::set_begin_parallel_for_callback(on_kernel);
    tools::set_begin_parallel_reduce_callback(on_kernel);
    tools::set_begin_parallel_scan_callback(on_kernel);
    tools::set_begin_deep_copy_callback(on_copy);
    tools::set_push_region_callback(on_push);
    tools::set_pop_region_callback(on_pop);
  }
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;
  ~Watching() { Kokkos::Tools::Experimental::set_callbacks({}); }
};

}  // namespace

Activity watch(const std::function<void()>& calls) {
  Activity activity;
  const Watching watching(activity);
  calls();
  CHECK(open_regions.empty());
  return activity;
}

void check_only_queues_work(const std::string& label_prefix, const std::function<void()>& calls) {
  const Activity activity = watch(calls);
  const std::vector<std::string> none;
  CHECK(activity.allocations == none);
  CHECK(activity.fences == none);
  CHECK(activity.copies == none);
  CHECK(activity.kernels != none);
  CHECK(activity.regions != none);
  for (const std::string& label : activity.kernels) {
    CAPTURE(label);
    CHECK(label.starts_with(label_prefix));
  }
}

}  // namespace spikelet::test

int main(int argc, char** argv) {
  // Otherwise Kokkos fences around each kernel while a tool listens.
  Kokkos::Tools::Experimental::set_request_tool_settings_callback(
      spikelet::test::ask_for_no_fences);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  Catch::Session session;
  spikelet::test::DrawSettings& draws = spikelet::test::draw_settings();
  using Catch::Clara::Opt;
  session.cli(session.cli() |
              Opt(draws.count, "count")["--draws"]("draw this many problems, larger ones too") |
              Opt(draws.seed, "seed")["--draw-seed"]("the seed of the drawn problems") |
              Opt(draws.first, "index")["--first-draw"]("start at this draw, to repeat it"));
  return session.run(argc, argv);
}
