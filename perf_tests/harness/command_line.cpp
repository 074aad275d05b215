#include <harness/request.hpp>

#include <CLI/CLI.hpp>

#include <iostream>
#include <stdexcept>

namespace spikelet::perf {
namespace {

using Names = std::vector<std::string>;

constexpr std::int64_t largest_size = std::int64_t{1} << 36;

void add_choice(CLI::App* command, const std::string& flag, std::string& choice, const Names& names,
                const std::string& help) {
  command->add_option(flag, choice, help)->check(CLI::IsMember(names))->capture_default_str();
}

void add_timing_options(CLI::App* command, Request& request) {
  command->add_option("--repeat", request.repeat, "Timed runs; the median is reported")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  command->add_option("--json", request.json, "Also write the table to this file as JSON");
}

enum class Files : std::uint8_t { one, batch };

CLI::App* add_job(CLI::App& app, Request& request, const std::string& name, const std::string& help,
                  Files files, const std::string& size_help) {
  CLI::App* job = app.add_subcommand(name, help);
  CLI::Option* matrix = job->add_option("--matrix", request.matrices,
                                        "Matrix Market input; without it, input is generated");
  if (files == Files::one) matrix->expected(1)->allow_extra_args(false);
  job->add_option("--out", request.out, "Write the result to this Matrix Market file");
  job->add_option("--size", request.size, "Generated input: " + size_help)
      ->check(CLI::Range(std::int64_t{0}, largest_size))
      ->excludes(matrix);
  job->add_option("--batch", request.batch, "Generated input: how many of them")
      ->check(CLI::Range(std::int64_t{0}, largest_size))
      ->excludes(matrix);
  add_choice(job, "--precision", request.precision, {"single", "double"}, "Working precision");
  add_timing_options(job, request);
  return job;
}

void add_right_hand_sides(CLI::App* job, Request& request, Files files) {
  CLI::Option* rhs =
      job->add_option("--rhs", request.right_hand_sides, "Right-hand sides; all ones without it")
          ->needs("--matrix");
  if (files == Files::one) rhs->expected(1)->allow_extra_args(false);
}

void add_tridiagonal(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "tridiagonal", "Solve a tridiagonal system", Files::one,
                          "rows of a system");
  add_right_hand_sides(job, request, Files::one);
  add_choice(job, "--pivoting", request.pivoting, {"partial", "diagonal", "none"}, "Elimination");
  add_choice(job, "--layout", request.layout, {"contiguous", "interleaved"},
             "Generated input: how a batch lies in memory");
  job->add_option("--rhs-count", request.rhs_count, "Generated input: right-hand sides")
      ->check(CLI::Range(0, 1 << 24))
      ->excludes("--matrix");
}

void add_spmv(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "spmv", "z = reduce(y, combine(A, x))", Files::one,
                          "a stencil grid's edge, or the power-law matrix's rows");
  job->remove_option(job->get_option("--batch"));
  job->add_option("--x", request.x, "x; all ones without it")->needs("--matrix");
  job->add_option("--y", request.y, "y; the identity of reduce without it")->needs("--matrix");
  add_choice(job, "--semiring", request.semiring, {"plus-times", "min-plus", "max-times", "or-and"},
             "reduce-combine");
  job->add_flag("--transpose", request.transpose, "Use the transpose of A");
  add_choice(job, "--pattern", request.pattern, {"stencil7", "stencil27", "power-law"},
             "Generated input: the matrix");
}

void add_jacobi(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "jacobi", "Apply a block-Jacobi preconditioner", Files::one,
                          "rows of a block");
  add_right_hand_sides(job, request, Files::one);
  job->add_option("--block-size", request.block_size, "Uniform blocks, the last one shorter")
      ->check(CLI::Range(1, 64));
  job->add_option("--max-block-size", request.max_block_size, "Find blocks up to this size")
      ->check(CLI::Range(1, 64))
      ->capture_default_str()
      ->excludes("--block-size");
  job->add_option("--accuracy", request.accuracy,
                  "Narrow each block while cond * roundoff stays under this")
      ->check(CLI::NonNegativeNumber);
}

void add_lu(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "lu", "Solve a batch of sparse systems", Files::batch,
                          "the edge of a 9-point grid");
  add_right_hand_sides(job, request, Files::batch);
  add_choice(job, "--engine", request.engine, {"automatic", "one-pattern", "supernodal"},
             "Numerical engine");
}

void add_eigen(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "eigen", "Diagonalise a batch of symmetric matrices",
                          Files::batch, "rows of a matrix");
  job->add_option("--vectors", request.vectors, "Write the eigenvectors to this file");
}

void add_overviews(CLI::App& app, Request& request) {
  CLI::App* suite = app.add_subcommand("suite", "Time every benchmark beside its peer");
  add_choice(suite, "--only", request.only, {"tridiagonal", "spmv", "jacobi", "lu", "eigen"},
             "One job");
  suite->add_option("--filter", request.filter, "Only workloads whose name holds this text");
  add_timing_options(suite, request);

  CLI::App* demo = app.add_subcommand("demo", "Run each job once, on the file where it suits");
  demo->add_option("file", request.matrices, "A Matrix Market file")->expected(1);
  add_timing_options(demo, request);
}

}  // namespace

std::optional<Request> parse_command_line(int argc, char** argv) {
  Request request;
  CLI::App app("Runs and times Spikelet's five jobs, and checks each answer.", "spikelet_perf");
  app.footer(
      "Kokkos' own --kokkos-* flags are taken too.\n"
      "Exit status: 0 done, 1 numerical failure, 2 bad usage or input.");
  app.require_subcommand(0, 1);
  add_tridiagonal(app, request);
  add_spmv(app, request);
  add_jacobi(app, request);
  add_lu(app, request);
  add_eigen(app, request);
  add_overviews(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(std::string(error.what()) + " (see --help)");
  }
  if (app.get_subcommands().empty()) throw std::invalid_argument("name a job\n" + app.help());
  request.command = app.get_subcommands().front()->get_name();
  return request;
}

}  // namespace spikelet::perf
