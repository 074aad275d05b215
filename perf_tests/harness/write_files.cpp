#include <harness/write_files.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <deque>
#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace spikelet::perf {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw std::invalid_argument(path + ": cannot be written: " + std::strerror(error));
}

bool is_same_regular_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::is_regular_file(a, absent) && fs::equivalent(a, b, absent);
}

/// Where a result's path leads.
struct Target {
  fs::path file;            ///< past all symbolic links, but that of a descriptor
  bool is_stream = false;   ///< a pipe, a device, or a descriptor of any process
  int own_descriptor = -1;  ///< one of this process that is open on it

  explicit Target(const std::string& path) : file(fs::absolute(path)) {
    std::error_code error;
    is_stream = fs::is_other(file, error);
    if (error && error != std::errc::no_such_file_or_directory) cannot_write(path, error.value());
    while (true) {
      const fs::path folder = fs::canonical(file.parent_path(), error);
      if (error) cannot_write(path, error.value());
      file = folder / file.filename();
      if (folder == fs::canonical("/dev/fd", error)) {
        const std::string number = file.filename().string();
        std::from_chars(number.data(), number.data() + number.size(), own_descriptor);
      }
      if (own_descriptor >= 0 ||
          (folder.filename() == "fd" && folder.string().starts_with("/proc/"))) {
        is_stream = true;
        return;
      }
      if (!fs::is_symlink(file)) break;
      file = folder / fs::read_symlink(file);
    }
    // As in `--out log >> log`.
    if (is_same_regular_file(file, "/dev/stderr")) own_descriptor = STDERR_FILENO;
    if (is_same_regular_file(file, "/dev/stdout")) own_descriptor = STDOUT_FILENO;
  }
};

void require_writable(const std::string& path, const Target& target) {
  if (fs::is_directory(target.file)) cannot_write(path, EISDIR);
  if (target.own_descriptor >= 0) {
    const int flags = fcntl(target.own_descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) cannot_write(path, EBADF);
    return;
  }
  const fs::path changed = fs::exists(target.file) ? target.file : target.file.parent_path();
  if (access(changed.c_str(), W_OK) != 0) cannot_write(path, errno);
}

/// A result on its way to its file, which goes back to what it was unless `overwrite` is reached.
class Writer {
 public:
  explicit Writer(const OutputFile& output)
      : output_(output), target_(output.path), is_new_(!fs::exists(target_.file)) {
    constexpr mode_t anyone = 0666;
    descriptor_ = target_.own_descriptor >= 0
                      ? dup(target_.own_descriptor)
                      : open(target_.file.c_str(), O_WRONLY | O_CREAT, anyone);
    require(descriptor_ >= 0);
    old_size_ = lseek(descriptor_, 0, SEEK_END);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  ~Writer() {
    if (descriptor_ < 0) return;
    close(descriptor_);
    if (is_appended()) return;
    std::error_code ignored;
    if (is_new_) {
      fs::remove(target_.file, ignored);
    } else if (has_grown_) {
      fs::resize_file(target_.file, old_size_, ignored);
    }
  }

  bool is_appended() const { return target_.is_stream || target_.own_descriptor >= 0; }

  void append() {
    put(output_.text);
    finish();
  }

  /// Writes what lies past the file's old end, which is where a full disk shows.
  void reserve() {
    rlimit limit{};
    require(getrlimit(RLIMIT_FSIZE, &limit) == 0 && old_size_ >= 0);
    if (output_.text.size() > limit.rlim_cur) cannot_write(output_.path, EFBIG);
    has_grown_ = shared_size() < output_.text.size();
    put(std::string_view(output_.text).substr(shared_size()));
  }

  void overwrite() {
    require(lseek(descriptor_, 0, SEEK_SET) == 0);
    put(std::string_view(output_.text).substr(0, shared_size()));
    require(ftruncate(descriptor_, std::ssize(output_.text)) == 0);
    finish();
  }

 private:
  std::size_t shared_size() const { return std::min<std::size_t>(old_size_, output_.text.size()); }

  void require(bool succeeded) const {
    if (!succeeded) cannot_write(output_.path, errno);
  }

  void put(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = write(descriptor_, text.data(), text.size());
      require(written > 0);
      text.remove_prefix(written);
    }
  }

  void finish() { require(close(std::exchange(descriptor_, -1)) == 0); }

  const OutputFile& output_;
  Target target_;
  bool is_new_;
  bool has_grown_ = false;
  int descriptor_;
  off_t old_size_;
};

}  // namespace

void check_output_paths(const Request& request) {
  std::vector<std::string> inputs = request.matrices;
  inputs.insert(inputs.end(), request.right_hand_sides.begin(), request.right_hand_sides.end());
  inputs.insert(inputs.end(), {request.x, request.y});
  inputs.insert(inputs.end(), request.overlaps.begin(), request.overlaps.end());
  const auto spare_inputs = [&](const std::string& path) {
    const auto input = std::find_if(inputs.begin(), inputs.end(), [&](const std::string& each) {
      return is_same_regular_file(path, each);
    });
    if (input == inputs.end()) return;
    throw std::invalid_argument(path + ": is the same file as the input " + *input);
  };
  spare_inputs("/dev/stdout");

  std::vector<Target> earlier;
  for (const std::string& path : {request.out, request.vectors, request.json}) {
    if (path.empty()) continue;
    const Target target(path);
    spare_inputs(path);
    require_writable(path, target);
    for (const Target& other : earlier) {
      if (target.is_stream && other.is_stream) continue;
      if (target.file == other.file || is_same_regular_file(target.file, other.file)) {
        throw std::invalid_argument(path + ": named for two results");
      }
    }
    earlier.push_back(target);
  }
}

void write_files(const std::vector<OutputFile>& files) {
  std::deque<Writer> writers;
  for (const OutputFile& file : files) {
    Writer& writer = writers.emplace_back(file);
    writer.is_appended() ? writer.append() : writer.reserve();
  }
  for (Writer& writer : writers) {
    if (!writer.is_appended()) writer.overwrite();
  }
}

}  // namespace spikelet::perf
