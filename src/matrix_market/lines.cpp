#include "lines.hpp"

#include <spikelet/matrix_market.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace spikelet::matrix_market {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The bytes of the blank that starts `text`, or 0. Pasting from a web page gives no-break spaces.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with("\xC2\xA0")) return 2;
  return text.starts_with(' ') || text.starts_with('\t') || text.starts_with('\f') ? 1 : 0;
}

bool is_line_end(std::string_view text) { return text[0] == '\n' || text[0] == '\r'; }

template <class Test>
std::string_view take_until(std::string_view& text, const Test& stop) {
  const std::string_view whole = text;
  while (!text.empty() && !stop(text)) text.remove_prefix(1);
  return whole.substr(0, whole.size() - text.size());
}

void skip_blanks(std::string_view& text) {
  while (const std::size_t length = blank_length(text)) text.remove_prefix(length);
}

// from_chars ignores the locale, but takes no leading +.
std::errc parse_number(std::string_view word, std::int64_t& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* begin = word.data();
  const char* end = begin + word.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  return stop == end ? error : std::errc::invalid_argument;
}

// libc++ before 20 has no from_chars for double. Out of range, `value` is 0 or infinite.
std::errc parse_number(const std::string& word, double& value) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", locale_t{});
  // strtod would also take hexadecimal, and pass over a leading vertical tab.
  if (word.find_first_of("xX\v") != std::string::npos) return std::errc::invalid_argument;
  char* stop = nullptr;
  errno = 0;
  value = strtod_l(word.c_str(), &stop, c_locale);
  if (stop != word.c_str() + word.size()) return std::errc::invalid_argument;
  const bool is_subnormal = value != 0 && std::abs(value) < 1;
  return errno == ERANGE && !is_subnormal ? std::errc::result_out_of_range : std::errc{};
}

// Fortran writes D for E, and drops the letter before an exponent of three digits.
std::string with_c_exponent(std::string_view word) {
  std::string text(word);
  std::replace_if(text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const std::size_t sign = text.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == text.size() && text.find('.') < sign &&
      text.find_first_of("eE") == std::string::npos) {
    text.insert(sign, 1, 'e');
  }
  return text;
}

}  // namespace

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text = "'";
  for (const char c : word.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    constexpr std::string_view hex = "0123456789abcdef";
    text += byte >= ' ' && byte <= '~' ? std::string{c}
                                       : std::string{'\\', 'x', hex[byte / 16], hex[byte % 16]};
  }
  return text + (word.size() > longest ? "...'" : "'");
}

Lines::Lines(std::string_view text, std::string name) : name_(std::move(name)), rest_(text) {
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
}

bool Lines::next_line() {
  while (!rest_.empty()) {
    line_ = take_until(rest_, is_line_end);
    const bool has_end = !rest_.empty();
    if (rest_.starts_with("\r\n")) rest_.remove_prefix(1);
    if (has_end) rest_.remove_prefix(1);
    ++number_;
    skip_blanks(line_);
    if (line_.empty()) continue;
    is_cut_ = !has_end;
    underflow_ = {};
    return true;
  }
  return false;
}

bool Lines::next_data_line() {
  while (next_line()) {
    if (!line_.starts_with('%')) return true;
  }
  return false;
}

std::string_view Lines::word() {
  skip_blanks(line_);
  return take_until(line_, blank_length);
}

std::string_view Lines::required_word(std::string_view what) {
  const std::string_view text = word();
  if (text.empty()) refuse("the line ends before the " + std::string(what));
  return text;
}

std::int64_t Lines::integer(std::string_view what, std::int64_t least, std::int64_t most) {
  const std::string_view text = required_word(what);
  std::int64_t value = 0;
  const std::errc error = parse_number(text, value);
  if (error == std::errc::invalid_argument) {
    refuse("the " + std::string(what) + " " + quote(text) + " is not a whole number");
  }
  if (error != std::errc{} || value < least || value > most) {
    refuse("the " + std::string(what) + " " + quote(text) + " is out of range: it must be from " +
           std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

double Lines::real(std::string_view what) {
  const std::string_view text = required_word(what);
  double value = 0;
  std::errc error = parse_number(std::string(text), value);
  if (error == std::errc::invalid_argument) error = parse_number(with_c_exponent(text), value);
  if (error == std::errc{}) return value;
  const std::string subject = "the " + std::string(what) + " " + quote(text);
  if (error == std::errc::invalid_argument) {
    const bool has_comma = text.find(',') != std::string_view::npos;
    refuse(subject + " is not a number" + (has_comma ? ": write a decimal point, no comma" : ""));
  }
  if (value != 0) refuse(subject + " is too large for double precision");
  underflow_ = text;
  return value;
}

void Lines::end_line(std::string_view after) {
  const std::string_view text = word();
  if (text.empty() || text.starts_with('%')) return;
  refuse("unexpected " + quote(text) + " after the " + std::string(after));
}

std::string Lines::message(const std::string& cause) const {
  return name_ + ":" + std::to_string(std::max<std::int64_t>(number_, 1)) + ": " + cause;
}

void Lines::refuse(const std::string& cause) const { throw Error(message(cause)); }

}  // namespace spikelet::matrix_market
