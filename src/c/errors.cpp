#include "errors.hpp"

#include <spikelet/core/failures.hpp>

#include <new>
#include <regex>

namespace spikelet::detail::c {
namespace {

thread_local std::string last_message;

spikelet_error code_of(const std::exception& error) {
  if (const auto* own = dynamic_cast<const Error*>(&error)) return own->code;
  if (dynamic_cast<const NumericalError*>(&error)) return SPIKELET_NUMERICAL_FAILURE;
  if (dynamic_cast<const std::invalid_argument*>(&error)) return SPIKELET_INVALID_ARGUMENT;
  // Kokkos has no type for a failed allocation.
  const bool is_too_large =
      dynamic_cast<const std::bad_alloc*>(&error) ||
      dynamic_cast<const std::length_error*>(&error) ||
      std::string_view(error.what()).find("failed to allocate") != std::string_view::npos;
  return is_too_large ? SPIKELET_OUT_OF_MEMORY : SPIKELET_RUNTIME_FAILURE;
}

/// Without the name of the C++ call.
std::string_view cause_in(std::string_view message) {
  return message.starts_with("spikelet::") ? message.substr(message.find(": ") + 2) : message;
}

template <class Replace>
std::string replace_each(const std::string& text, const std::regex& pattern,
                         const Replace& replace) {
  std::string result;
  auto rest = text.cbegin();
  for (std::smatch match; std::regex_search(rest, text.cend(), match, pattern);
       rest = match[0].second) {
    result.append(rest, match[0].first).append(replace(match.str()));
  }
  return result.append(rest, text.cend());
}

/// Adds 1 to each number in the phrases that give positions, and leaves counts alone.
std::string counted_from_one(const std::string& message) {
  static const std::regex positions(
      R"((axis|pinned_row|first|representative) is -?\d+, .*|(system|matrix|block|axis) \d+)"
      R"(|rows \d+ to \d+|at x\(.*|\[\d+\](, in row \d+,)? is -?\d+(?=, but (offsets|the))|\[\d+\])"
      R"(|row \d+ of system \d+ holds column \d+|start at 0|the offsets -?\d+ and -?\d+|block_offsets runs .*)");
  static const std::regex number(R"(-?\d{1,18})");
  static const std::regex last_offset("end at the entry count");
  static const std::regex last_column(R"(but the matrix has (\d+) columns)");
  const std::string shifted = replace_each(message, positions, [](const std::string& phrase) {
    return replace_each(phrase, number, [](const std::string& digits) {
      return std::to_string(std::stoll(digits) + 1);
    });
  });
  return std::regex_replace(std::regex_replace(shifted, last_column, "but must be from 1 to $1"),
                            last_offset, "end one past the entry count");
}

}  // namespace

spikelet_error record_error(const char* function) noexcept {
  spikelet_error code = SPIKELET_RUNTIME_FAILURE;
  last_message.clear();
  try {
    last_message.append(function).append(": ");
    try {
      throw;
    } catch (const std::exception& error) {
      code = code_of(error);
      last_message += cause_in(error.what());
    }
  } catch (...) {
    return code;  // with as much of the message as memory allowed
  }
  return code;
}

}  // namespace spikelet::detail::c

using namespace spikelet::detail::c;

const char* spikelet_error_message() { return last_message.c_str(); }

const char* spikelet_error_message_from_one() {
  thread_local std::string shifted;
  try {
    shifted = counted_from_one(last_message);
    return shifted.c_str();
  } catch (const std::exception&) {
    return "no memory is left for the message";
  }
}

/// For what the Fortran module finds wrong by itself.
extern "C" spikelet_error spikelet_detail_refuse(const char* function, const char* cause) {
  return guarded_before_start(function, [&] { refuse(cause); });
}
