#include <harness/files.hpp>
#include <harness/host_data.hpp>
#include <harness/job.hpp>
#include <harness/sweep.hpp>
#include <harness/write_files.hpp>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string_view>

namespace spikelet::perf {
namespace {

std::string version() {
  return std::string("spikelet_perf " SPIKELET_PERF_VERSION ", Kokkos ") +
         std::to_string(KOKKOS_VERSION_MAJOR) + "." + std::to_string(KOKKOS_VERSION_MINOR) + "." +
         std::to_string(KOKKOS_VERSION_PATCH) + ", " + Exec::name();
}

std::string device_name() {
#if defined(KOKKOS_ENABLE_CUDA)
  return std::string(Exec().cuda_device_prop().name) + ", CUDA";
#elif defined(KOKKOS_ENABLE_HIP)
  return std::string(Exec().hip_device_prop().name) + ", HIP";
#else
  std::string processor = "CPU";
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) processor = line.substr(line.find(':') + 2);
  }
  const int threads = Exec().concurrency();
  return processor + ", " + Exec::name() + ", " + std::to_string(threads) +
         (threads == 1 ? " thread" : " threads");
#endif
}

Job start(const std::string& name, Report& report) {
  report.start_job(name);
  return jobs().at(name);
}

void run_suite(const Request& request, Report& report) {
  for (const std::string& name : chosen_jobs(request.only)) {
    if (const auto suite = start(name, report).suite) {
      suite(report);
    } else if (!request.only.empty()) {
      throw std::invalid_argument("the suite has no rows of " + name + ": use sweep");
    }
  }
  if (report.rows().empty()) throw std::invalid_argument("--filter matches no workload");
}

void run_demo(const Request& request, Report& report) {
  const bool has_file = !request.matrices.empty();
  const auto matrix =
      has_file ? matrix_market::read(request.matrices[0], file_limits) : matrix_market::Matrix{};
  for (const std::string& name : chosen_jobs("")) {
    const Job job = start(name, report);
    if (job.suits == nullptr) continue;
    Request own = request;
    if (has_file && !job.suits(matrix)) own.matrices.clear();
    job.run(own, report);
  }
}

void flush_standard_output() {
  if (std::cout.flush()) return;
  throw std::runtime_error(std::string("the standard output cannot be written: ") +
                           std::strerror(errno));
}

int run(const Request& request) {
  if (request.command.empty()) {
    throw std::invalid_argument(
        "name a job: tridiagonal, banded, spmv, jacobi, lu, eigen, suite, sweep or demo (see "
        "--help)");
  }
  Report report(request);
  std::vector<Summary> families;
  if (request.command == "suite") {
    run_suite(request, report);
  } else if (request.command == "sweep") {
    families = run_sweep(request, report);
  } else if (request.command == "demo") {
    run_demo(request, report);
  } else {
    start(chosen_jobs(request.command).front(), report).run(request, report);
  }

  std::vector<OutputFile> files = report.files();
  if (!request.json.empty()) {
    files.push_back({request.json, to_json(device_name(), report.rows(), families)});
  }
  write_files(files);
  std::cout << device_name() << '\n';
  print_table(std::cout, report.rows());
  for (const std::string& note : report.notes()) std::cout << note << '\n';
  if (!families.empty()) print_table(std::cout << '\n', families);
  for (const std::string& failure : report.failures()) {
    std::cerr << "spikelet_perf: " << failure << '\n';
  }
  flush_standard_output();
  return report.failures().empty() ? 0 : 1;
}

int run_with_kokkos(const Request& request, std::vector<char*> flags) {
  auto count = static_cast<int>(flags.size());
  flags.push_back(nullptr);
  // Kokkos names a malformed flag of its own and then aborts, but that is bad usage.
  std::signal(SIGABRT, [](int) { std::_Exit(2); });
  const Kokkos::ScopeGuard kokkos(count, flags.data());
  std::signal(SIGABRT, SIG_DFL);
  if (count > 1) {
    throw std::invalid_argument(std::string(flags[1]) + " is unknown (see --kokkos-help)");
  }
  return run(request);
}

int run_command_line(int argc, char** argv) {
  // Kokkos sees only its own flags, since it would answer --help too.
  std::vector<char*> own{argv[0]};
#ifdef SPIKELET_PERF_DEMO
  std::string demo = "demo";
  own.push_back(demo.data());
#endif
  std::vector<char*> for_kokkos{argv[0]};
  for (int i = 1; i < argc; ++i) {
    (std::string_view(argv[i]).starts_with("--kokkos-") ? for_kokkos : own).push_back(argv[i]);
  }
  const auto request = parse_command_line(own, version());
  flush_standard_output();
  if (!request) return 0;
  // Before Kokkos opens files of its own, which /dev/fd/N could name.
  check_output_paths(*request);
  return run_with_kokkos(*request, for_kokkos);
}

}  // namespace
}  // namespace spikelet::perf

int main(int argc, char** argv) {
  // A write that fails gets a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return spikelet::perf::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "spikelet_perf: the input is too large for this machine's memory\n";
  } catch (const std::exception& error) {
    std::cerr << "spikelet_perf: " << error.what() << '\n';
  }
  return 2;
}
