// Arrays for the C interface, whose types and ranks are drawn at run time.
#pragma once

#include <spikelet/spikelet.h>
#include <support/draws.hpp>

#include <cstring>
#include <limits>
#include <memory>
#include <numeric>

namespace spikelet::test::c {

using Number = std::complex<long double>;
using Numbers = std::vector<Number>;
using Extents = std::vector<std::int64_t>;

inline bool is_complex(spikelet_type type) {
  return type == SPIKELET_COMPLEX_FLOAT || type == SPIKELET_COMPLEX_DOUBLE;
}

inline spikelet_type real_of(spikelet_type type) { return is_complex(type) ? type - 2 : type; }

inline long double epsilon_of(spikelet_type type) {
  return real_of(type) == SPIKELET_FLOAT ? std::numeric_limits<float>::epsilon()
                                         : std::numeric_limits<double>::epsilon();
}

inline spikelet_type drawn_type(Random& random) {
  return static_cast<spikelet_type>(random.between(SPIKELET_FLOAT, SPIKELET_COMPLEX_DOUBLE));
}

/// Each part in (-1, 1), and exact in float.
inline Numbers drawn_numbers(Random& random, spikelet_type type, std::int64_t count) {
  Numbers numbers(count);
  for (Number& number : numbers) {
    number.real(random.uniform<float>());
    if (is_complex(type)) number.imag(random.uniform<float>());
  }
  return numbers;
}

inline void succeeds(spikelet_error error) {
  INFO(spikelet_error_message());
  REQUIRE(error == SPIKELET_SUCCESS);
}

inline void fails(spikelet_error error, spikelet_error code, const std::string& words) {
  CHECK_THAT(spikelet_error_message(), ContainsSubstring(words));
  CHECK(error == code);
}

struct Started {
  Started() { succeeds(spikelet_initialize()); }
  Started(const Started&) = delete;
  ~Started() { spikelet_finalize(); }
};

/// In the back end's memory, with drawn strides and guard bytes in its gaps. Items go in and out
/// with the last axis fastest.
class Array {
 public:
  Array(Random& random, spikelet_type type, const Extents& extents, const Numbers& items = {},
        bool has_gaps = true) {
    array_.type = type;
    array_.rank = static_cast<int>(extents.size());
    std::vector<int> order(extents.size());
    std::iota(order.begin(), order.end(), 0);
    for (int i = array_.rank - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
    has_gaps = has_gaps && random.coin();
    std::int64_t span = has_gaps ? random.between(1, 2) : 1;
    for (const int axis : order) {
      array_.extent[axis] = extents[axis];
      array_.stride[axis] = span;
      span = (span * extents[axis]) + (has_gaps ? random.below(3) : 0);
      count_ *= extents[axis];
    }
    bytes_ = (span + 1) * item_bytes[type];
    void* memory = nullptr;
    succeeds(spikelet_allocate(bytes_, &memory));
    memory_.reset(memory, spikelet_free);
    array_.data = memory;
    upload(items);
  }

  operator spikelet_array() const { return array_; }

  void upload(const Numbers& items) const {
    std::vector<unsigned char> bytes(bytes_, guard);
    for (std::int64_t i = 0; i < std::ssize(items); ++i) {
      with_item([&](auto zero) {
        const decltype(zero) parts[] = {static_cast<decltype(zero)>(items[i].real()),
                                        static_cast<decltype(zero)>(items[i].imag())};
        std::memcpy(&bytes[place(i)], parts, item_bytes[array_.type]);
      });
    }
    succeeds(spikelet_copy_to_device(nullptr, memory_.get(), bytes.data(), bytes_));
  }

  /// Also checks the guards.
  Numbers download() const {
    std::vector<unsigned char> bytes(bytes_);
    succeeds(spikelet_copy_to_host(nullptr, bytes.data(), memory_.get(), bytes_));
    Numbers items(count_);
    for (std::int64_t i = 0; i < count_; ++i) {
      with_item([&](auto zero) {
        decltype(zero) parts[2]{};
        std::memcpy(parts, &bytes[place(i)], item_bytes[array_.type]);
        items[i] = Number(parts[0], parts[1]);
      });
      std::memset(&bytes[place(i)], guard, item_bytes[array_.type]);
    }
    CHECK(std::ranges::count(bytes, guard) == bytes_);
    return items;
  }

 private:
  static constexpr unsigned char guard = 0xff;  // NaN
  static constexpr int item_bytes[] = {0, 4, 8, 8, 16, 1, 4, 8};

  template <class Body>
  void with_item(const Body& body) const {
    switch (real_of(array_.type)) {
      case SPIKELET_FLOAT: return body(float{});
      case SPIKELET_DOUBLE: return body(double{});
      case SPIKELET_INT8: return body(std::int8_t{});
      case SPIKELET_INT32: return body(std::int32_t{});
      default: return body(std::int64_t{});
    }
  }

  std::int64_t place(std::int64_t item) const {
    std::int64_t offset = 0;
    for (int axis = array_.rank - 1; axis >= 0; --axis) {
      offset += item % array_.extent[axis] * array_.stride[axis];
      item /= array_.extent[axis];
    }
    return offset * item_bytes[array_.type];
  }

  spikelet_array array_{};
  std::int64_t count_ = 1;
  std::int64_t bytes_ = 0;
  std::shared_ptr<void> memory_;
};

/// Any job's problem as one sparse matrix on the items of its arrays, in long double.
struct Operator {
  struct Entry {
    std::int64_t row, column;
    Number value;
  };
  std::vector<Entry> entries;

  Numbers operator()(const Numbers& x, spikelet_op op = SPIKELET_PLAIN) const {
    Numbers y(x.size());
    for (const auto& [row, column, value] : entries) {
      if (op == SPIKELET_PLAIN) y[row] += value * x[column];
      if (op == SPIKELET_TRANSPOSED) y[column] += value * x[row];
      if (op == SPIKELET_CONJUGATE_TRANSPOSED) y[column] += std::conj(value) * x[row];
    }
    return y;
  }
};

/// A NaN fails.
inline void check_close(const Numbers& found, const Numbers& wanted, long double bound) {
  REQUIRE(found.size() == wanted.size());
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    wrong += !(std::abs(found[i] - wanted[i]) <= bound);
  CHECK(wrong == 0);
}

inline spikelet_op drawn_op(Random& random) { return static_cast<spikelet_op>(random.below(3)); }

}  // namespace spikelet::test::c
