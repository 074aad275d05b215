#include "header.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

namespace spikelet::matrix_market {
namespace {

// std::tolower would follow the locale.
std::string lower_case(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

int choose(const Lines& lines, std::string_view word, const std::string& what,
           std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), lower_case(word));
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::string choices;
  for (const std::string_view name : names)
    choices.append(choices.empty() ? "" : ", ").append(name);
  lines.refuse(
      (word.empty() ? "the banner has no " + what : "unknown " + what + " " + quote(word)) +
      "; it must be one of " + choices);
}

void read_banner(Lines& lines, Header& header) {
  if (!lines.next_line()) lines.refuse("the file is empty");
  const std::string_view first = lines.word();
  if (first.starts_with("\xFF\xFE") || first.starts_with("\xFE\xFF")) {
    lines.refuse("the file is UTF-16; save it as ASCII or UTF-8");
  }
  if (lower_case(first) != "%%matrixmarket" && lower_case(first) != "%matrixmarket") {
    lines.refuse("the file must start with the banner %%MatrixMarket, not " + quote(first));
  }
  constexpr std::array<std::string_view, 2> objects{"matrix", "vector"};
  constexpr std::array<std::string_view, 2> formats{"coordinate", "array"};
  header.is_vector = choose(lines, lines.word(), "object", objects) == 1;
  header.is_array = choose(lines, lines.word(), "format", formats) == 1;
  const std::string_view field = lines.word();
  if (lower_case(field) != "double") {
    header.field = static_cast<Field>(choose(lines, field, "field", field_names));
  }
  header.symmetry = static_cast<Symmetry>(choose(lines, lines.word(), "symmetry", symmetry_names));
  lines.end_line("banner");
  if (header.is_array && header.field == Field::pattern) {
    lines.refuse("an array file cannot have the field pattern");
  }
}

std::int64_t stored_in_array(const Header& header) {
  const std::int64_t n = header.rows;
  if (header.symmetry == Symmetry::general) return n * header.columns;
  return header.symmetry == Symmetry::skew_symmetric ? n * (n - 1) / 2 : n * (n + 1) / 2;
}

}  // namespace

Header read_header(Lines& lines, Limits limits) {
  Header header;
  read_banner(lines, header);
  if (!lines.next_data_line()) lines.refuse("the file ends before the size line");
  header.rows = lines.integer("row count", 0, limits.max_dimension);
  header.columns = header.is_vector ? 1 : lines.integer("column count", 0, limits.max_dimension);
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    lines.refuse("a " + std::string(symmetry_names[static_cast<int>(header.symmetry)]) +
                 " matrix must be square, not " + std::to_string(header.rows) + " x " +
                 std::to_string(header.columns));
  }
  header.stored = header.is_array
                      ? stored_in_array(header)
                      : lines.integer("entry count", 0, std::numeric_limits<std::int64_t>::max());
  lines.end_line("sizes");

  // No entry is shorter than a digit and a line end.
  if (header.stored > (lines.bytes_left() + 1) / 2) {
    lines.refuse("the header promises " + std::to_string(header.stored) + " entries, but only " +
                 std::to_string(lines.bytes_left()) + " bytes follow");
  }
  return header;
}

}  // namespace spikelet::matrix_market
