#include "scenarios/engine/pattern.h"

#include <array>
#include <boost/endian/conversion.hpp>
#include <cstring>

namespace hcasim::scenarios {
namespace {

using boost::endian::native_to_little;

// Odd, so that multiplying by it maps no two words to the same value.
constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;
constexpr std::size_t word_bytes = sizeof(std::uint64_t);

// Data is handled in lines, since at -O2 GCC vectorises only a loop whose count it knows.
constexpr std::size_t line_words = 64;
constexpr std::size_t line_bytes = line_words * word_bytes;
// What each word of a line adds to the first.
constexpr auto steps = [] {
  std::array<std::uint64_t, line_words> table{};
  for (std::size_t i = 0; i < line_words; ++i) table[i] = i * stride;
  return table;
}();

constexpr std::uint64_t word_at(std::uint64_t position) {
  return (position / word_bytes + 1) * stride;
}

constexpr std::uint8_t byte_at(std::uint64_t position) {
  return static_cast<std::uint8_t>(word_at(position) >> (8 * (position % word_bytes)));
}

// The bytes that can be handled as whole lines.
std::size_t whole_lines(std::size_t size, std::uint64_t position) {
  return position % word_bytes == 0 ? size - size % line_bytes : 0;
}

bool lines_match(ConstBytes data, std::uint64_t position) {
  std::uint64_t differences = 0;
  for (std::size_t line = 0; line < data.size(); line += line_bytes) {
    const std::uint64_t first = word_at(position + line);
    const std::uint8_t* const start = &data[line];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < line_words; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, start + i * word_bytes, word_bytes);
      differences |= word ^ native_to_little(first + steps[i]);
    }
  }
  return differences == 0;
}

}  // namespace

void fill_pattern(Bytes data, std::uint64_t position) {
  const std::size_t bulk = whole_lines(data.size(), position);
  for (std::size_t line = 0; line < bulk; line += line_bytes) {
    const std::uint64_t first = word_at(position + line);
    std::uint8_t* const start = &data[line];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < line_words; ++i) {
      const std::uint64_t word = native_to_little(first + steps[i]);
      std::memcpy(start + i * word_bytes, &word, word_bytes);
    }
  }
  for (std::size_t i = bulk; i < data.size(); ++i) data[i] = byte_at(position + i);
}

std::optional<std::size_t> find_mismatch(ConstBytes data, std::uint64_t position) {
  const std::size_t bulk = whole_lines(data.size(), position);
  const std::size_t known_good = lines_match(data.first(bulk), position) ? bulk : 0;
  for (std::size_t i = known_good; i < data.size(); ++i) {
    if (data[i] != byte_at(position + i)) return i;
  }
  return std::nullopt;
}

}  // namespace hcasim::scenarios
