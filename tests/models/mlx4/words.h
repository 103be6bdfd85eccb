#pragma once

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "sim/bytes.h"

// These tests spell hardware structures as big-endian words, worked out from the structures of
// Linux's mlx4 driver and of libmlx4. They use no layout, so a mistake in one cannot cancel out.
namespace hcasim::mlx4::test {

using Words = std::vector<std::uint32_t>;

inline std::vector<std::uint8_t> bytes_of(const Words& words) {
  std::vector<std::uint8_t> bytes(4 * words.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    boost::endian::store_big_u32(&bytes[4 * i], words[i]);
  }
  return bytes;
}

inline Words words_of(ConstBytes bytes) {
  Words words;
  for (std::size_t i = 0; i < bytes.size(); i += 4) {
    words.push_back(boost::endian::load_big_u32(&bytes[i]));
  }
  return words;
}

// `size` bytes that are zero but for the words at the byte offsets given.
inline Words sparse(std::size_t size,
                    std::initializer_list<std::pair<std::size_t, std::uint32_t>> set) {
  Words words(size / 4);
  for (const auto& [offset, value] : set) words.at(offset / 4) = value;
  return words;
}

inline Words with(Words words, std::size_t offset, std::uint32_t value) {
  words.at(offset / 4) = value;
  return words;
}

}  // namespace hcasim::mlx4::test
