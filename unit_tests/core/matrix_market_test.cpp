#include <spikelet/matrix_market.hpp>
#include <support/support.hpp>

#include <fstream>
#include <locale>
#include <sstream>

namespace spikelet::test::files {

namespace mm = matrix_market;
using Entries = std::vector<mm::Entry>;
using Complex = std::complex<double>;

Entries entries_of(const std::string& text) { return mm::parse(text, "A.mtx").entries; }

const std::string real_banner = "%%MatrixMarket matrix coordinate real general\n";

double value_of(const std::string& word) {
  return entries_of(real_banner + "1 1 1\n1 1 " + word)[0].value.real();
}

TEST_CASE("entries come sorted, with repeats added and zeros kept") {
  CHECK(entries_of(real_banner + "2 3 4\n2 1 5\n1 3 0\n2 1 0.5\n1 1 -1\n") ==
        Entries{{0, 0, -1}, {0, 2, 0}, {1, 0, 5.5}});
  CHECK(entries_of(real_banner + "0 0 0").empty());
}

TEST_CASE("each symmetry fills in the other triangle") {
  CHECK(entries_of("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 2\n2 2") ==
        Entries{{0, 1, 1}, {1, 0, 1}, {1, 1, 1}});
  CHECK(entries_of("%%MatrixMarket matrix array integer skew-symmetric\n2 2\n7") ==
        Entries{{0, 0, 0}, {0, 1, -7}, {1, 0, 7}, {1, 1, 0}});
  CHECK(entries_of("%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0") ==
        Entries{{0, 0, 1}, {0, 1, Complex(2, -3)}, {1, 0, Complex(2, 3)}, {1, 1, 4}});
  CHECK(entries_of("%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4") ==
        Entries{{0, 0, 1}, {0, 1, 3}, {1, 0, 2}, {1, 1, 4}});
}

TEST_CASE("files as people save them read like clean ones") {
  const Entries clean{{0, 0, 1.5}, {1, 1, -200}};
  for (const std::string& text : {
           "\xEF\xBB\xBF" + real_banner + "2 2 2\n1 1 1.5\n2 2 -200\n",
           std::string(
               "%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 1 1.5\r\n2 2 -200"),
           std::string("%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 1.5\r2 2 -200\r"),
           std::string("\n%%MATRIXMARKET Matrix COORDINATE Real General\n2 2 2\n1 1 1.5\n2 2 -200"),
           real_banner + "2 2 2\n1 1\xC2\xA0+1.5\n2 2\xC2\xA0-200",
           real_banner + "% note\n\n\t2\t2\t2 \n\n +1 1\t+1.5 % why\n% more\n2 2 -2.D+02\n\n \n",
       }) {
    CAPTURE(text);
    CHECK(entries_of(text) == clean);
  }
}

TEST_CASE("numbers in every spelling") {
  CHECK(value_of("1d-3") == 1e-3);
  CHECK(value_of("+.5") == 0.5);
  CHECK(value_of("0.25-100") == 0.25e-100);
  CHECK(value_of("1e-400") == 0);
  CHECK(value_of("1e-99999999999") == 0);
  CHECK(value_of("4.9406564584124654e-324") == std::numeric_limits<double>::denorm_min());
  CHECK(value_of("-Inf") == -detail::infinity<double>);
  CHECK(std::isnan(value_of("NaN")));
  for (const char* word : {"1.5x", "+-1", "1-2", "1e", "0x10", "1e400", "1e99999999999", "+"}) {
    CAPTURE(word);
    CHECK_THROWS_AS(value_of(word), mm::Error);
  }
}

TEST_CASE("SciPy's unsigned integers are integers") {
  const auto matrix = mm::parse(
      "%%MatrixMarket matrix array unsigned-integer general\n1 1\n18446744073709551615\n", "A.mtx");
  CHECK(matrix.field == mm::Field::integer);
  CHECK(matrix.entries == Entries{{0, 0, 0x1p64}});
}

TEST_CASE("what may be misread gets a warning") {
  const auto warnings_of = [](const std::string& body) {
    return mm::parse(real_banner + body, "A.mtx").warnings;
  };
  using Warnings = std::vector<std::string>;
  CHECK(warnings_of("2 2 2\n1 1 0e-400\n2 2 5e-324\n ").empty());
  CHECK(warnings_of("1 1 1\r1 1 2.5e-10\r").empty());
  CHECK(warnings_of("1 1 1\n1 1 2.5e-1") ==
        Warnings{"A.mtx:3: the last line has no newline, so the file may have been cut short"});
  CHECK(warnings_of("2 2 3\n2 1 1e-400\n1 1 1\n2 2 -1D-999\n") ==
        Warnings{"A.mtx:3: '1e-400' in entry (2, 1) is too small for double precision, and becomes "
                 "0 (2 entries in all)"});
}

TEST_CASE("a refusal names the file, the line and the cause") {
  const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "A.mtx:1: the file is empty"},
      {"\xFF\xFE%", "A.mtx:1: the file is UTF-16"},
      {"\x1F\x8B\x08", "A.mtx:1: the file is compressed with gzip"},
      {"2 2 0", "A.mtx:1: the file must start with the banner"},
      {"%%MatrixMarket matrix array pattern general\n1 1\n", "A.mtx:1: an array file cannot"},
      {real_banner + "2 2 2\r\n\r\n1 1 1.00000", "A.mtx:4: the file ends after 1 of its 2 entries"},
      {real_banner + "2 2 1\n1 1 1\n2 2 1", "A.mtx:4: more entries than the 1"},
      {real_banner + "2 2 1\n1 3 1", "A.mtx:3: the column index '3' is out of range"},
      {real_banner + "2 2 1\n1.5 1 1", "A.mtx:3: the row index '1.5' is not a whole number"},
      {real_banner + "2 2 1\n1 1 1,5", "A.mtx:3: the value '1,5' is not a number: write a decimal"},
      {real_banner + "2 2 1\n1 1 \x1b[2J", "A.mtx:3: the value '\\x1b[2J' is not a number"},
      {real_banner + "2 2 1\n1 1 1 2", "A.mtx:3: unexpected '2' after the entry"},
      {real_banner + "2 2 999999999999\n1 1 1", "A.mtx:2: the header promises 999999999999"},
      {real_banner + "268435457 1 0", "A.mtx:2: the row count '268435457' is out of range"},
      {"%%MatrixMarket matrix array real general\n99999999 99999999\n1", "A.mtx:2: the header pro"},
      {symmetric + "2 3 0", "A.mtx:2: a symmetric matrix must be square"},
      {symmetric + "2 2 2\n2 1 1\n1 2 1", "A.mtx:4: both (1, 2) and (2, 1) are given"},
      {"%%MatrixMarket matrix coordinate complex hermitian\n1 1 1\n1 1 1 1",
       "A.mtx:3: a Hermitian"},
  };
  for (const auto& [text, message] : cases) {
    CHECK_THROWS_WITH(entries_of(text), Catch::Matchers::StartsWith(message));
  }
  CHECK_THROWS_WITH(mm::read("no such.mtx"), ContainsSubstring("no such.mtx: cannot be read"));
  CHECK_THROWS_WITH(mm::read("."), ContainsSubstring("is a folder"));
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST_CASE("an array reads back bit for bit, in any locale") {
  Random random(3);
  std::vector<double> values{-0.0, detail::infinity<double>, 5e-324};
  while (values.size() < 2000) {
    const auto value = Kokkos::bit_cast<double>(random.bits());
    if (!std::isnan(value)) values.push_back(value);
  }
  const std::locale before = std::locale::global({std::locale::classic(), new DecimalComma});
  std::ostringstream text;
  mm::write_array(text, 1000, 2, values);
  const Entries entries = entries_of(text.str());
  std::locale::global(before);
  REQUIRE(entries.size() == values.size());
  for (const mm::Entry& entry : entries) {
    REQUIRE(Kokkos::bit_cast<std::uint64_t>(entry.value.real()) ==
            Kokkos::bit_cast<std::uint64_t>(values[entry.row + (1000 * entry.column)]));
  }
  CHECK_THROWS_AS(mm::write_array(text, 3, 3, values), std::invalid_argument);
}

void check_round_trip(const mm::Matrix& matrix) {
  std::ostringstream text;
  mm::write_coordinate(text, matrix);
  CHECK((entries_of(text.str()) == matrix.entries));
}

TEST_CASE("a coordinate file reads back as it was") {
  for (const std::string body : {"pattern general\n2 2 3\n1 1\n1 1\n2 1",
                                 "integer skew-symmetric\n2 2 1\n2 1 1000000000000000000000",
                                 "complex hermitian\n2 2 2\n1 2 0.1 0.2\n2 2 3 0"}) {
    check_round_trip(mm::parse("%%MatrixMarket matrix coordinate " + body, "A.mtx"));
  }
}

TEST_CASE("the format's public files are read or refused as their index says") {
  std::ifstream index(data_path("INDEX.tsv"));
  int checked = 0;
  for (std::string line; std::getline(index, line);) {
    if (!line.starts_with("format/")) continue;
    const std::string name = line.substr(0, line.find('\t'));
    const auto says = [&](const char* text) { return line.find(text) != std::string::npos; };
    const auto path = data_path(name);
    CAPTURE(name);
    ++checked;
    if (says("\tmalformed") || says("\tout of range") || says("nonzero diagonal")) {
      CHECK_THROWS_AS(mm::read(path), mm::Error);
      continue;
    }
    const mm::Matrix matrix = mm::read(path);
    check_round_trip(matrix);
    if (says("must expand to")) {
      const std::string expanded = name.substr(0, name.rfind('.')) + "_general.mtx";
      CHECK(matrix.entries == mm::read(data_path(expanded)).entries);
    }
    if (says("same matrix as nist_ex1")) {
      CHECK(matrix.entries == mm::read(data_path("format/nist_ex1.mtx")).entries);
    }
  }
  CHECK(checked > 0);
}

}  // namespace spikelet::test::files
