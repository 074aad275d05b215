#include <spikelet/matrix_market.hpp>

#include "header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ostream>

namespace spikelet::matrix_market {
namespace {

// to_chars ignores the stream's locale, and gives the shortest text that reads back exactly.
template <class Number, class... Format>
void put(std::ostream& out, Number number, char after, Format... format) {
  std::array<char, 400> text;  // the largest double, written in full, has 309 digits
  char* end = std::to_chars(text.data(), text.data() + text.size() - 1, number, format...).ptr;
  *end = after;
  out.write(text.data(), end + 1 - text.data());
}

void put_value(std::ostream& out, Field field, std::complex<double> value) {
  if (field == Field::real) put(out, value.real(), '\n');
  if (field == Field::integer) put(out, value.real(), '\n', std::chars_format::fixed);
  if (field == Field::complex) {
    put(out, value.real(), ' ');
    put(out, value.imag(), '\n');
  }
}

void put_banner(std::ostream& out, std::string_view format, Field field, Symmetry symmetry) {
  out << "%%MatrixMarket matrix " << format << ' ' << field_names[static_cast<int>(field)] << ' '
      << symmetry_names[static_cast<int>(symmetry)] << '\n';
}

template <class T>
void put_array(std::ostream& out, Field field, std::int64_t rows, std::int64_t columns,
               std::span<const T> values) {
  if (rows < 0 || columns < 0 || static_cast<std::int64_t>(values.size()) != rows * columns) {
    throw std::invalid_argument("spikelet::write_array: " + std::to_string(values.size()) +
                                " values do not fill " + std::to_string(rows) + " x " +
                                std::to_string(columns));
  }
  put_banner(out, "array", field, Symmetry::general);
  put(out, rows, ' ');
  put(out, columns, '\n');
  for (const T& value : values) put_value(out, field, value);
}

}  // namespace

void write_coordinate(std::ostream& out, const Matrix& matrix) {
  for (const Entry& entry : matrix.entries) {
    if (entry.row < 0 || entry.row >= matrix.rows || entry.column < 0 ||
        entry.column >= matrix.columns) {
      throw std::invalid_argument("spikelet::write_coordinate: entry (" +
                                  std::to_string(entry.row) + ", " + std::to_string(entry.column) +
                                  ") is outside the matrix");
    }
  }
  const auto is_stored = [&](const Entry& entry) {
    return matrix.symmetry == Symmetry::general || entry.row >= entry.column;
  };
  // A pattern whose repeats have added up needs its values.
  const auto is_one = [&](const Entry& entry) { return !is_stored(entry) || entry.value == 1.0; };
  const bool needs_values = matrix.field == Field::pattern &&
                            !std::all_of(matrix.entries.begin(), matrix.entries.end(), is_one);
  const Field field = needs_values ? Field::real : matrix.field;

  put_banner(out, "coordinate", field, matrix.symmetry);
  put(out, matrix.rows, ' ');
  put(out, matrix.columns, ' ');
  put(out, std::count_if(matrix.entries.begin(), matrix.entries.end(), is_stored), '\n');
  for (const Entry& entry : matrix.entries) {
    if (!is_stored(entry)) continue;
    put(out, entry.row + 1, ' ');
    put(out, entry.column + 1, field == Field::pattern ? '\n' : ' ');
    put_value(out, field, entry.value);
  }
}

void write_array(std::ostream& out, std::int64_t rows, std::int64_t columns,
                 std::span<const double> values) {
  put_array(out, Field::real, rows, columns, values);
}

void write_array(std::ostream& out, std::int64_t rows, std::int64_t columns,
                 std::span<const std::complex<double>> values) {
  put_array(out, Field::complex, rows, columns, values);
}

}  // namespace spikelet::matrix_market
