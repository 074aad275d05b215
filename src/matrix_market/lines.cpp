#include "lines.hpp"

#include <spikelet/matrix_market.hpp>

#include <algorithm>
#include <charconv>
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
template <class Number>
std::errc parse_number(std::string_view word, Number& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* begin = word.data();
  const char* end = begin + word.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  return stop == end ? error : std::errc::invalid_argument;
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

// For a number outside the range of double: whether it is too small, not too large.
bool is_below_one(std::string_view word) {
  const std::size_t mark = std::min(word.find_first_of("eE"), word.size());
  std::int32_t exponent = 0;
  if (mark < word.size() && parse_number(word.substr(mark + 1), exponent) != std::errc{}) {
    return word[mark + 1] == '-';
  }
  const auto point = static_cast<std::int64_t>(std::min(word.find('.'), mark));
  return point - static_cast<std::int64_t>(word.find_first_of("123456789")) + exponent < 0;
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
    if (rest_.starts_with("\r\n")) rest_.remove_prefix(1);
    if (!rest_.empty()) rest_.remove_prefix(1);
    ++number_;
    skip_blanks(line_);
    if (!line_.empty()) return true;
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
  if (parse_number(text, value) == std::errc{}) return value;

  const std::string respelled = with_c_exponent(text);
  const std::errc error = parse_number(respelled, value);
  if (error == std::errc{}) return value;
  const std::string subject = "the " + std::string(what) + " " + quote(text);
  if (error == std::errc::invalid_argument) {
    const bool has_comma = text.find(',') != std::string_view::npos;
    refuse(subject + " is not a number" + (has_comma ? ": write a decimal point, no comma" : ""));
  }
  if (!is_below_one(respelled)) refuse(subject + " is too large for double precision");
  return text.starts_with('-') ? -0.0 : 0.0;
}

void Lines::end_line(std::string_view after) {
  const std::string_view text = word();
  if (text.empty() || text.starts_with('%')) return;
  refuse("unexpected " + quote(text) + " after the " + std::string(after));
}

void Lines::refuse(const std::string& cause) const {
  throw Error(name_ + ":" + std::to_string(std::max<std::int64_t>(number_, 1)) + ": " + cause);
}

}  // namespace spikelet::matrix_market
