// A file's text as numbered lines of words and numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spikelet::matrix_market {

class Lines {
 public:
  Lines(std::string_view text, std::string name);

  /// Moves to the next line that is not blank; false at the end.
  bool next_line();
  /// The same, also passing over comments.
  bool next_data_line();

  /// The next word of this line; empty at its end.
  std::string_view word();
  std::int64_t integer(std::string_view what, std::int64_t least, std::int64_t most);
  double real(std::string_view what);
  /// Refuses anything on the rest of the line but a comment.
  void end_line(std::string_view after);

  /// A nonzero number of this line that `real` gave as 0; empty if there is none.
  std::string_view underflow() const { return underflow_; }
  /// Whether the last line that was not blank had no line end.
  bool is_cut() const { return is_cut_; }
  /// The text after this line.
  std::string_view rest() const { return rest_; }

  /// "file:line: cause"
  std::string message(const std::string& cause) const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  std::string_view required_word(std::string_view what);

  std::string name_;
  std::string_view rest_;
  std::string_view line_;
  std::string_view underflow_;
  bool is_cut_ = false;
  std::int64_t number_ = 0;
};

/// A word from a file, made short and printable for a message.
std::string quote(std::string_view word);

}  // namespace spikelet::matrix_market
