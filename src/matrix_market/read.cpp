#include <spikelet/matrix_market.hpp>

#include "header.hpp"
#include "lines.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <tuple>
#include <utility>

namespace spikelet::matrix_market {
namespace {

using Value = std::complex<double>;

bool comes_before(const Entry& a, const Entry& b) {
  return std::tie(a.row, a.column) < std::tie(b.row, b.column);
}

std::string position(const Entry& entry) {
  return "(" + std::to_string(entry.row + 1) + ", " + std::to_string(entry.column + 1) + ")";
}

Value read_value(Lines& lines, Field field) {
  if (field == Field::pattern) return 1;
  if (field != Field::complex) return lines.real("value");
  const double real = lines.real("real part");
  return {real, lines.real("imaginary part")};
}

void check_diagonal(const Lines& lines, Symmetry symmetry, const Entry& entry) {
  if (symmetry == Symmetry::skew_symmetric && entry.value != 0.0) {
    lines.refuse("a skew-symmetric matrix has a zero diagonal, but " + position(entry) +
                 " is not 0");
  }
  // Computed Hermitian matrices carry rounding errors there.
  const double rounding = 4 * std::numeric_limits<float>::epsilon() * std::abs(entry.value.real());
  if (symmetry == Symmetry::hermitian && std::abs(entry.value.imag()) > rounding) {
    lines.refuse("a Hermitian matrix has a real diagonal, but " + position(entry) + " is not real");
  }
}

/// Calls `take(entry)` for each entry line, while `lines` still stands on it.
template <class Take>
void for_each_stored(Lines& lines, const Header& header, const Take& take) {
  const int gap = header.symmetry == Symmetry::skew_symmetric ? 1 : 0;
  Entry entry{gap - 1, 0, 0};
  for (std::int64_t count = 0; count < header.stored; ++count) {
    if (!lines.next_data_line()) {
      lines.refuse("the file ends after " + std::to_string(count) + " of its " +
                   std::to_string(header.stored) + " entries");
    }
    if (!header.is_array) {
      entry.row = static_cast<std::int32_t>(lines.integer("row index", 1, header.rows) - 1);
      if (!header.is_vector) {
        entry.column =
            static_cast<std::int32_t>(lines.integer("column index", 1, header.columns) - 1);
      }
    } else if (++entry.row == header.rows) {
      ++entry.column;
      entry.row = header.symmetry == Symmetry::general ? 0 : entry.column + gap;
    }
    entry.value = read_value(lines, header.field);
    lines.end_line("entry");
    if (entry.row == entry.column) check_diagonal(lines, header.symmetry, entry);
    take(entry);
  }
  if (lines.next_data_line()) {
    lines.refuse("more entries than the " + std::to_string(header.stored) +
                 " that the header gives");
  }
}

Entry mirrored(const Entry& entry, Symmetry symmetry) {
  Entry image{entry.column, entry.row, entry.value};
  if (symmetry == Symmetry::skew_symmetric) image.value = -entry.value;
  if (symmetry == Symmetry::hermitian) image.value = std::conj(entry.value);
  return image;
}

// Whether both triangles were meant to add up or to repeat each other cannot be told.
void refuse_mirrored_pairs(Lines lines, const Header& header, std::vector<Entry> stored) {
  const auto is_upper = [](const Entry& entry) { return entry.row < entry.column; };
  if (std::none_of(stored.begin(), stored.end(), is_upper)) return;
  std::stable_sort(stored.begin(), stored.end(), comes_before);
  for_each_stored(lines, header, [&](const Entry& entry) {
    const Entry image = mirrored(entry, header.symmetry);
    if (is_upper(entry) && std::binary_search(stored.begin(), stored.end(), image, comes_before)) {
      lines.refuse("both " + position(entry) + " and " + position(image) +
                   " are given; store one triangle, or make the banner say general");
    }
  });
}

void add_other_triangle(const Header& header, std::vector<Entry>& entries) {
  const std::size_t stored = entries.size();
  for (std::size_t i = 0; i < stored; ++i) {
    if (entries[i].row != entries[i].column)
      entries.push_back(mirrored(entries[i], header.symmetry));
  }
  if (header.is_array && header.symmetry == Symmetry::skew_symmetric) {
    for (std::int32_t i = 0; i < header.rows; ++i) entries.push_back({i, i, 0});
  }
}

void sort_and_add_repeats(std::vector<Entry>& entries) {
  std::stable_sort(entries.begin(), entries.end(), comes_before);
  std::size_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept > 0 && !comes_before(entries[kept - 1], entry)) {
      entries[kept - 1].value += entry.value;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

void read_entries(Lines& lines, const Header& header, Matrix& matrix) {
  std::int64_t underflows = 0;
  for_each_stored(lines, header, [&](const Entry& entry) {
    matrix.entries.push_back(entry);
    if (lines.underflow().empty() || ++underflows > 1) return;
    matrix.warnings.push_back(lines.message(quote(lines.underflow()) + " in entry " +
                                            position(entry) +
                                            " is too small for double precision, and becomes 0"));
  });
  if (underflows > 1)
    matrix.warnings.back() += " (" + std::to_string(underflows) + " entries in all)";
  if (lines.is_cut()) {
    matrix.warnings.push_back(
        lines.message("the last line has no newline, so the file may have been cut short"));
  }
}

/// Up to the end of the first line that is not blank, or as much of it as tells what the file is.
std::string read_first_line(std::istream& in) {
  constexpr std::size_t longest = 4096;
  // With the bytes of a byte-order mark and of a no-break space.
  constexpr std::string_view blanks = " \t\f\r\n\xEF\xBB\xBF\xC2\xA0";
  std::string text;
  std::size_t length = 0;
  for (char c = 0; length < longest && in.get(c);) {
    text += c;
    if (length == 0 && blanks.find(c) != std::string_view::npos) continue;
    if (c == '\n' || c == '\r') break;
    ++length;
  }
  return text;
}

}  // namespace

Matrix parse(std::string_view text, const std::string& name, Limits limits) {
  Lines lines(text, name);
  const Header header = read_header(lines, limits);
  const Lines body = lines;
  Matrix matrix{header.rows, header.columns, header.field, header.symmetry, {}};
  read_entries(lines, header, matrix);
  if (header.symmetry != Symmetry::general) {
    refuse_mirrored_pairs(body, header, matrix.entries);
    add_other_triangle(header, matrix.entries);
  }
  sort_and_add_repeats(matrix.entries);
  return matrix;
}

Matrix read(const std::filesystem::path& file, Limits limits) {
  std::ifstream in(file, std::ios::binary);
  const auto require = [&](bool readable) {
    if (!readable) throw Error(file.string() + ": cannot be read: " + std::strerror(errno));
  };
  require(in.is_open());
  if (std::filesystem::is_directory(file)) throw Error(file.string() + ": is a folder, not a file");
  std::string text = read_first_line(in);
  require(!in.bad());
  Lines first_line(text, file.string());
  read_banner(first_line);

  for (std::array<char, 1 << 14> chunk{}; in;) {
    in.read(chunk.data(), chunk.size());
    text.append(chunk.data(), in.gcount());
  }
  require(!in.bad());
  return parse(text, file.string(), limits);
}

}  // namespace spikelet::matrix_market
