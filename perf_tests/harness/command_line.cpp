#include <harness/request.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <limits>
#include <stdexcept>
#include <string_view>

namespace spikelet::perf {
namespace {

using Names = std::vector<std::string>;

constexpr std::int64_t largest_size = std::int64_t{1} << 36;

void add_choice(CLI::App* command, const std::string& flag, std::string& choice, const Names& names,
                const std::string& help) {
  command->add_option(flag, choice, help)->check(CLI::IsMember(names))->capture_default_str();
}

// CLI11 would read 010 as octal, so it gets the number without its leading zeros.
CLI::Validator decimal(std::int64_t least, std::int64_t most) {
  const std::string range = "from " + std::to_string(least) + " to " + std::to_string(most);
  return {[=](std::string& text) -> std::string {
            const char* end = text.data() + text.size();
            std::int64_t value = 0;
            const auto [stop, error] =
                std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
            if (error != std::errc{} || stop != end || value < least || value > most) {
              return "'" + text + "' is not a decimal whole number " + range;
            }
            text = std::to_string(value);
            return "";
          },
          ""};
}

template <class Paths>
CLI::Option* add_file(CLI::App* command, const std::string& flag, Paths& paths,
                      const std::string& help) {
  return command->add_option(flag, paths, help)
      ->type_name("FILE")
      ->check([](const std::string& path) { return path.empty() ? "the file name is empty" : ""; });
}

void add_timing_options(CLI::App* command, Request& request) {
  command->add_option("--repeat", request.repeat, "Timed runs; the median is reported")
      ->transform(decimal(1, 1000000))
      ->capture_default_str();
  command->add_flag("--no-peer", request.no_peer, "Time Spikelet alone");
  add_file(command, "--json", request.json, "Also write the table to this file as JSON");
}

enum class Files : std::uint8_t { one, batch };

CLI::App* add_job(CLI::App& app, Request& request, const std::string& name, const std::string& help,
                  Files files, const std::string& size_help) {
  CLI::App* job = app.add_subcommand(name, help);
  CLI::Option* matrix = add_file(job, "--matrix", request.matrices,
                                 "Matrix Market input; without it, input is generated");
  if (files == Files::one) matrix->expected(1)->allow_extra_args(false);
  add_file(job, "--out", request.out, "Write the result to this Matrix Market file");
  job->add_option("--size", request.size, "Generated input: " + size_help)
      ->transform(decimal(0, largest_size))
      ->excludes(matrix);
  job->add_option("--batch", request.batch, "How many to generate, or copies of --matrix to time")
      ->transform(decimal(0, largest_size));
  add_choice(job, "--precision", request.precision, {"single", "double"}, "Working precision");
  add_timing_options(job, request);
  return job;
}

void add_right_hand_sides(CLI::App* job, Request& request, Files files) {
  CLI::Option* rhs =
      add_file(job, "--rhs", request.right_hand_sides, "Right-hand sides; all ones without it")
          ->needs("--matrix");
  if (files == Files::one) rhs->expected(1)->allow_extra_args(false);
}

void add_tridiagonal(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "tridiagonal", "Solve a tridiagonal system", Files::one,
                          "rows of a system");
  add_right_hand_sides(job, request, Files::one);
  add_choice(job, "--pivoting", request.pivoting, {"partial", "diagonal", "none"}, "Elimination");
  add_choice(job, "--layout", request.layout, {"contiguous", "interleaved"},
             "How a batch lies in memory");
  job->add_option("--rhs-count", request.rhs_count, "Generated input: right-hand sides")
      ->transform(decimal(0, 1 << 24))
      ->excludes("--matrix");
}

void add_banded(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "banded", "Solve a band or block-tridiagonal system",
                          Files::one, "rows, or block rows, of a system");
  add_right_hand_sides(job, request, Files::one);
  job->add_option("--block-size", request.block_size,
                  "The matrix is block-tridiagonal, with blocks of 1 to 16 rows")
      ->transform(decimal(1, 16));
  add_choice(job, "--layout", request.layout, {"contiguous", "interleaved"},
             "How a batch lies in memory");
}

void add_spmv(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "spmv", "z = reduce(y, combine(A, x))", Files::one,
                          "a stencil grid's edge, or the power-law matrix's rows");
  job->remove_option(job->get_option("--batch"));
  add_file(job, "--x", request.x, "x; all ones without it")->needs("--matrix");
  add_file(job, "--y", request.y, "y; the identity of reduce without it")->needs("--matrix");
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
  job->add_option("--block-size", request.block_size,
                  "Uniform blocks, the last one shorter, of 1 to 64 rows")
      ->transform(decimal(1, 64));
  job->add_option("--max-block-size", request.max_block_size, "Find blocks up to this size")
      ->transform(decimal(1, 64))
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
  job->add_flag("--transpose", request.transpose, "Solve with the transpose of A");
}

void add_eigen(CLI::App& app, Request& request) {
  CLI::App* job = add_job(app, request, "eigen", "Diagonalise a batch of symmetric matrices",
                          Files::batch, "rows of a matrix");
  add_file(job, "--vectors", request.vectors, "Write the eigenvectors to this file");
  add_file(job, "--overlap", request.overlaps, "B of A x = l B x: one for all, or one for each")
      ->needs("--matrix");
  job->add_option("--lowest", request.lowest, "Only so many of the lowest eigenpairs")
      ->transform(decimal(1, largest_size));
}

void add_only(CLI::App* command, Request& request) {
  add_choice(command, "--only", request.only,
             {"tridiagonal", "banded", "spmv", "jacobi", "lu", "eigen"}, "One job");
}

void add_sweep(CLI::App& app, Request& request) {
  constexpr int repeat = 5;
  CLI::App* sweep = app.add_subcommand("sweep", "Time problems drawn from families of shapes");
  add_only(sweep, request);
  sweep->add_option("--family", request.family, "One family")->check([](const std::string& name) {
    return name.empty() ? "the name is empty" : "";
  });
  sweep->add_option("--seed", request.seed, "Chooses the draws")
      ->transform(decimal(0, std::numeric_limits<std::int64_t>::max()))
      ->capture_default_str();
  sweep->add_option("--count", request.count, "Draws from each family")
      ->transform(decimal(1, 1000000))
      ->capture_default_str();
  sweep->add_option("--first-draw", request.first_draw, "The number of the first of them")
      ->transform(decimal(0, largest_size))
      ->capture_default_str();
  add_timing_options(sweep, request);
  sweep->get_option("--repeat")->default_str(std::to_string(repeat));
  sweep->preparse_callback([&](std::size_t) { request.repeat = repeat; });
}

void add_overviews(CLI::App& app, Request& request) {
  CLI::App* suite = app.add_subcommand("suite", "Time every benchmark beside its peer");
  add_only(suite, request);
  suite->add_option("--filter", request.filter, "Only workloads whose name holds this text");
  add_timing_options(suite, request);

  add_sweep(app, request);

  CLI::App* demo =
      app.add_subcommand("demo", "Run the suite's jobs once, on the file where it suits");
  add_file(demo, "file", request.matrices, "A Matrix Market file")->expected(1);
  add_timing_options(demo, request);
}

}  // namespace

std::optional<Request> parse_command_line(const std::vector<char*>& arguments,
                                          const std::string& version) {
  // CLI11 would take the next argument as the value of `--out=`.
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1) {
      throw std::invalid_argument(std::string(argument) + " has an empty value (see --help)");
    }
  }
  Request request;
  CLI::App app("Runs and times Spikelet's jobs, and checks each answer.", "spikelet_perf");
  app.footer(
      "Kokkos' own --kokkos-* flags are taken too; --kokkos-help lists them.\n"
      "Exit status: 0 done, 1 numerical failure, 2 bad usage or input, or a failed write.");
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);
  add_tridiagonal(app, request);
  add_banded(app, request);
  add_spmv(app, request);
  add_jacobi(app, request);
  add_lu(app, request);
  add_eigen(app, request);
  add_overviews(app, request);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& help) {
    app.exit(help);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(std::string(error.what()) + " (see --help)");
  }
  if (!request.matrices.empty() && request.batch == 0) {
    throw std::invalid_argument("--batch must be at least 1 with --matrix");
  }
  for (const CLI::App* command : app.get_subcommands()) request.command = command->get_name();
  return request;
}

}  // namespace spikelet::perf
