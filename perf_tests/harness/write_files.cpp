#include <harness/write_files.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>
#include <utility>

namespace spikelet::perf {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw std::invalid_argument(path + ": cannot be written: " + std::strerror(error));
}

// A pipe or a terminal is written to, never replaced.
bool is_stream(const std::string& path) { return fs::is_other(path); }

void write_text(const fs::path& to, const OutputFile& file) {
  std::ofstream out(to, std::ios::binary);
  out << file.text;
  out.close();
  if (!out) cannot_write(file.path, errno);
}

}  // namespace

void check_output_paths(const std::vector<std::string>& paths) {
  std::set<fs::path> targets;
  for (const std::string& path : paths) {
    if (path.empty() || is_stream(path)) continue;
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    if (fs::is_directory(target)) cannot_write(path, EISDIR);
    if (access((fs::exists(target) ? target : target.parent_path()).c_str(), W_OK) != 0) {
      cannot_write(path, errno);
    }
    if (!targets.insert(target).second)
      throw std::invalid_argument(path + ": named for two results");
  }
}

void write_files(const std::vector<OutputFile>& files) {
  std::vector<std::pair<fs::path, fs::path>> drafts;
  try {
    for (const OutputFile& file : files) {
      if (is_stream(file.path)) {
        write_text(file.path, file);
        continue;
      }
      const fs::path target = fs::weakly_canonical(file.path);
      drafts.emplace_back(target.string() + ".partial" + std::to_string(getpid()), target);
      write_text(drafts.back().first, file);
    }
  } catch (const std::exception&) {
    for (const auto& [draft, target] : drafts) fs::remove(draft);
    throw;
  }
  for (const auto& [draft, target] : drafts) fs::rename(draft, target);
}

}  // namespace spikelet::perf
