#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "scenarios/engine/scenario_location.h"

// From a file's bytes to text. These functions throw LoadError.
namespace hcasim::scenarios {

// Text copied from a web page has these. They look like spaces, and YAML takes them for letters.
constexpr std::string_view no_break_space = "\u00a0";

std::string read_bytes(const std::filesystem::path& file);

// What to do with control characters, and with bytes that are not Unicode. A terminal's log has
// both: the first are kept, and each of the second becomes a space.
enum class Oddities { refused, tolerated };

// Takes UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, and any line ends. Gives UTF-8
// with no mark, whose lines end in "\n".
std::string decode_text(std::string_view bytes, const std::string& source,
                        Oddities oddities = Oddities::refused);

// Where the byte at `offset` of decoded text stands. Columns count characters.
Location locate(std::string_view text, std::size_t offset, const std::string& source);

// Of a byte of UTF-8.
constexpr bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
constexpr bool is_control(char byte) { return (byte & 0xe0) == 0 || byte == 0x7f; }

}  // namespace hcasim::scenarios
