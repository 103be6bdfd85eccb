#include "scenarios/engine/load/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/error.h"

namespace hcasim::scenarios {
namespace {

namespace utf = boost::locale::utf;
using namespace std::string_view_literals;

constexpr utf::code_point byte_order_mark = 0xfeff;

enum class ByteOrder { little, big };

template <typename Unit>
std::basic_string<Unit> code_units(std::string_view bytes, ByteOrder order) {
  std::basic_string<Unit> units(divide_up(bytes.size(), sizeof(Unit)), Unit{});
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const std::size_t place = at % sizeof(Unit);
    const std::size_t shift = 8 * (order == ByteOrder::little ? place : sizeof(Unit) - 1 - place);
    units[at / sizeof(Unit)] |= static_cast<Unit>(std::uint32_t{std::uint8_t(bytes[at])} << shift);
  }
  return units;
}

bool is_text(utf::code_point character) {
  return character >= ' ' || character == '\n' || character == '\r' || character == '\t';
}

template <typename Unit>
std::string to_utf8(std::basic_string_view<Unit> units, const std::string& source,
                    Oddities oddities) {
  std::string text;
  const auto refuse = [&](const std::string& cause) {
    throw LoadError{locate(text, text.size(), source), cause};
  };
  utf::code_point previous = 0;
  for (auto at = units.begin(); at != units.end();) {
    const auto first = at;
    utf::code_point character = utf::utf_traits<Unit>::decode(at, units.end());
    if (character == utf::illegal || character == utf::incomplete) {
      if (oddities == Oddities::refused) {
        refuse("the file is binary, or in an encoding other than Unicode: save it as UTF-8");
      }
      character = ' ';
      at = first + 1;
    }
    if (!is_text(character) && oddities == Oddities::refused) {
      refuse(fmt::format("the file is binary, not text: it holds the byte {:#04x}", character));
    }
    if (character == '\r') {
      text += '\n';
    } else if (character != byte_order_mark && !(character == '\n' && previous == '\r')) {
      utf::utf_traits<char>::encode(character, std::back_inserter(text));
    }
    previous = character;
  }
  return text;
}

}  // namespace

std::string read_bytes(const std::filesystem::path& file) {
  const Location whole{file.string()};
  std::ifstream stream{file, std::ios::binary};
  std::string bytes;
  std::array<char, std::size_t{64} * KiB> block{};
  // A pipe has no size to ask for, so the limit is kept while reading.
  while (stream && bytes.size() <= limits::file_bytes) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), stream.gcount());
  }
  if (bytes.size() > limits::file_bytes) {
    throw LoadError{whole, fmt::format("the file is larger than the limit of {} MiB",
                                       limits::file_bytes / MiB)};
  }
  if (!stream.eof()) throw LoadError{whole, fmt::format("cannot read: {}", std::strerror(errno))};
  return bytes;
}

// YAML 1.2, section 5.2: without a mark the first character is ASCII, so its zeros tell.
std::string decode_text(std::string_view bytes, const std::string& source, Oddities oddities) {
  const auto utf16 = [&](ByteOrder order) {
    return to_utf8<char16_t>(code_units<char16_t>(bytes, order), source, oddities);
  };
  const auto utf32 = [&](ByteOrder order) {
    return to_utf8<char32_t>(code_units<char32_t>(bytes, order), source, oddities);
  };
  const std::string_view after_first = bytes.substr(std::min<std::size_t>(1, bytes.size()));
  if (bytes.starts_with("\0\0"sv)) return utf32(ByteOrder::big);
  if (bytes.starts_with("\xff\xfe\0\0"sv) || after_first.starts_with("\0\0\0"sv)) {
    return utf32(ByteOrder::little);
  }
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) {
    return utf16(ByteOrder::big);
  }
  if (bytes.starts_with("\xff\xfe") || after_first.starts_with('\0')) {
    return utf16(ByteOrder::little);
  }
  return to_utf8(bytes, source, oddities);
}

Location locate(std::string_view text, std::size_t offset, const std::string& source) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return {source, static_cast<std::uint32_t>(1 + std::ranges::count(before, '\n')),
          static_cast<std::uint32_t>(1 + std::ranges::count_if(line, starts_character))};
}

}  // namespace hcasim::scenarios
