// Any text is refused with an Error, or gives a matrix that is in order and reads back the same.
#include <spikelet/matrix_market.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <tuple>

namespace {

namespace mm = spikelet::matrix_market;

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool same_entry(const mm::Entry& a, const mm::Entry& b) {
  return a.row == b.row && a.column == b.column && same(a.value.real(), b.value.real()) &&
         same(a.value.imag(), b.value.imag());
}

bool out_of_order(const mm::Entry& a, const mm::Entry& b) {
  return std::tie(a.row, a.column) >= std::tie(b.row, b.column);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  mm::Matrix matrix;
  try {
    matrix = mm::parse({data, size}, "input");
  } catch (const mm::Error&) {
    return 0;
  }
  const auto& entries = matrix.entries;
  if (std::adjacent_find(entries.begin(), entries.end(), out_of_order) != entries.end())
    std::abort();

  std::ostringstream text;
  mm::write_coordinate(text, matrix);
  const auto again = mm::parse(text.str(), "written").entries;
  if (!std::equal(entries.begin(), entries.end(), again.begin(), again.end(), same_entry))
    std::abort();
  return 0;
}
