// Reading and writing Matrix Market files. Compiled code: link `Spikelet::spikelet`.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace spikelet::matrix_market {

enum class Field : std::uint8_t { real, integer, complex, pattern };
enum class Symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

struct Entry {
  std::int32_t row;     ///< from 0
  std::int32_t column;  ///< from 0
  std::complex<double> value;

  bool operator==(const Entry&) const = default;
};

struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  /// Both triangles, sorted by row and then column, repeats added up. Stored zeros stay, so an
  /// array file gives every position. A pattern's entries are 1.
  std::vector<Entry> entries;
  /// What was read, but may not be what the file meant. Each reads "file:line: cause".
  std::vector<std::string> warnings{};
};

struct Limits {
  std::int32_t max_dimension = 1 << 28;  ///< rows or columns
};

/// Its message reads "file:line: cause".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads a file or a pipe. Throws `Error`, at once if the banner is wrong.
Matrix read(const std::filesystem::path& file, Limits limits = {});

/// Reads the text of a file; `name` stands for it in messages.
Matrix parse(std::string_view text, const std::string& name, Limits limits = {});

/// Writes a coordinate file with the matrix's field and symmetry. It reads back exactly.
void write_coordinate(std::ostream& out, const Matrix& matrix);

/// Writes a general array file from values in column-major order. It reads back exactly.
void write_array(std::ostream& out, std::int64_t rows, std::int64_t columns,
                 std::span<const double> values);
void write_array(std::ostream& out, std::int64_t rows, std::int64_t columns,
                 std::span<const std::complex<double>> values);

}  // namespace spikelet::matrix_market
