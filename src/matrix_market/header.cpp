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

void refuse_other_formats(const Lines& lines, std::string_view text) {
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    const char* cause;
  };
  constexpr Signature signatures[] = {
      {0, "\xFF\xFE", "UTF-16; save it as ASCII or UTF-8"},
      {0, "\xFE\xFF", "UTF-16; save it as ASCII or UTF-8"},
      {0, "\x1F\x8B", "compressed with gzip; unpack it with gunzip"},
      {0, "BZh", "compressed with bzip2; unpack it with bunzip2"},
      {0, "\xFD\x37zXZ", "compressed with xz; unpack it with unxz"},
      {0, "\x28\xB5\x2F\xFD", "compressed with zstd; unpack it with unzstd"},
      {0, "PK\x03\x04", "a zip archive; unpack it with unzip"},
      {257, "ustar", "a tar archive; unpack it with tar -xf"},
  };
  for (const auto& [offset, bytes, cause] : signatures) {
    if (offset < text.size() && text.substr(offset).starts_with(bytes)) {
      lines.refuse(std::string("the file is ") + cause);
    }
  }
}

std::int64_t stored_in_array(const Header& header) {
  const std::int64_t n = header.rows;
  if (header.symmetry == Symmetry::general) return n * header.columns;
  return header.symmetry == Symmetry::skew_symmetric ? n * (n - 1) / 2 : n * (n + 1) / 2;
}

}  // namespace

Header read_banner(Lines& lines) {
  const std::string_view text = lines.rest();
  if (!lines.next_line()) lines.refuse("the file is empty");
  const std::string_view first = lines.word();
  if (lower_case(first) != "%%matrixmarket" && lower_case(first) != "%matrixmarket") {
    refuse_other_formats(lines, text);
    lines.refuse("the file must start with the banner %%MatrixMarket, not " + quote(first));
  }
  constexpr std::array<std::string_view, 2> objects{"matrix", "vector"};
  constexpr std::array<std::string_view, 2> formats{"coordinate", "array"};
  Header header;
  header.is_vector = choose(lines, lines.word(), "object", objects) == 1;
  header.is_array = choose(lines, lines.word(), "format", formats) == 1;
  const std::string_view field = lines.word();
  if (lower_case(field) == "unsigned-integer") {
    header.field = Field::integer;
  } else if (lower_case(field) != "double") {
    header.field = static_cast<Field>(choose(lines, field, "field", field_names));
  }
  header.symmetry = static_cast<Symmetry>(choose(lines, lines.word(), "symmetry", symmetry_names));
  lines.end_line("banner");
  if (header.is_array && header.field == Field::pattern) {
    lines.refuse("an array file cannot have the field pattern");
  }
  return header;
}

Header read_header(Lines& lines, Limits limits) {
  Header header = read_banner(lines);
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
  const std::int64_t bytes_left = std::ssize(lines.rest());
  if (header.stored > (bytes_left + 1) / 2) {
    lines.refuse("the header promises " + std::to_string(header.stored) + " entries, but only " +
                 std::to_string(bytes_left) + " bytes follow");
  }
  return header;
}

}  // namespace spikelet::matrix_market
