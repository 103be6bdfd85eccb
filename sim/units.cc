#include "sim/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "sim/bytes.h"
#include "sim/unit_words.h"

namespace hcasim::sim {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t scale;
};

constexpr auto size_units = std::to_array<Unit>({
    {"", 1},
    {"b", 1},
    {"byte", 1},
    {"bytes", 1},
    {"k", KiB},
    {"kb", KiB},
    {"ki", KiB},
    {"kib", KiB},
    {"m", MiB},
    {"mb", MiB},
    {"mi", MiB},
    {"mib", MiB},
    {"g", GiB},
    {"gb", GiB},
    {"gi", GiB},
    {"gib", GiB},
});

// Both the micro sign and the Greek letter are in use.
constexpr auto time_units = std::to_array<Unit>({
    {"ps", 1},
    {"ns", 1'000},
    {"us", 1'000'000},
    {"\u00b5s", 1'000'000},
    {"\u03bcs", 1'000'000},
    {"ms", 1'000'000'000},
    {"s", 1'000'000'000'000},
});

constexpr std::array<std::string_view, 3> true_words{"true", "yes", "on"};
constexpr std::array<std::string_view, 3> false_words{"false", "no", "off"};

constexpr Time longest_time = std::chrono::hours{1};

// Drops what only aids the eye: underscores, and blanks other than between digits.
std::string normalise(std::string_view text) {
  std::string plain = lower_case(text);
  for (const std::string_view blank : {"\u00a0", "\u202f", "\t"}) {
    for (auto at = plain.find(blank); at != std::string::npos; at = plain.find(blank)) {
      plain.erase(at + 1, blank.size() - 1);
      plain[at] = ' ';
    }
  }
  std::erase(plain, '_');
  plain.erase(0, plain.find_first_not_of(" +"));
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain;
}

template <typename Number, typename... Format>
std::optional<Number> read_whole(std::string_view text, Format... format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format...);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

std::optional<std::uint64_t> read_integer(std::string_view text) {
  if (text.starts_with("0x")) return read_whole<std::uint64_t>(text.substr(2), 16);
  return read_whole<std::uint64_t>(text);
}

// A number that is not negative, times the scale of the unit after it.
std::optional<double> read_quantity(std::string_view text, std::span<const Unit> units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || !std::isfinite(number) || number < 0) return std::nullopt;
  std::string_view name{end, text.end()};
  name.remove_prefix(std::min(name.find_first_not_of(' '), name.size()));
  const auto unit = std::ranges::find(units, name, &Unit::name);
  if (unit == units.end()) return std::nullopt;
  return number * static_cast<double>(unit->scale);
}

// Whole, and small enough that a double holds it exactly.
bool is_exact(double number) { return number < 0x1p53 && number == std::floor(number); }

std::vector<std::string_view> words_of(std::span<const Unit> units) {
  std::vector<std::string_view> words;
  for (const Unit& unit : units) words.push_back(unit.name);
  return words;
}

}  // namespace

std::vector<std::string_view> size_unit_words() { return words_of(size_units); }
std::vector<std::string_view> time_unit_words() { return words_of(time_units); }

std::vector<std::string_view> flag_words() {
  std::vector<std::string_view> words{true_words.begin(), true_words.end()};
  words.insert(words.end(), false_words.begin(), false_words.end());
  return words;
}

std::uint64_t parse_count(std::string_view text) {
  const std::string plain = normalise(text);
  if (const auto integer = read_integer(plain)) return *integer;
  const auto real = read_whole<double>(plain);
  if (real && *real >= 0 && is_exact(*real)) return static_cast<std::uint64_t>(*real);
  throw BadValue{fmt::format("'{}' is not a whole number from 0 to 2^64 - 1", text)};
}

double parse_real(std::string_view text) {
  const auto real = read_whole<double>(normalise(text));
  if (real && std::isfinite(*real)) return *real;
  throw BadValue{fmt::format("'{}' is not a number, such as 0.25", text)};
}

std::uint64_t parse_size(std::string_view text) {
  const std::string plain = normalise(text);
  if (const auto integer = read_integer(plain)) return *integer;
  const auto bytes = read_quantity(plain, size_units);
  if (!bytes) {
    throw BadValue{fmt::format("'{}' is not a size: give a number and B, KiB, MiB or GiB", text)};
  }
  if (*bytes >= 0x1p53) throw BadValue{fmt::format("'{}' is too large a size", text)};
  if (!is_exact(*bytes)) throw BadValue{fmt::format("'{}' is not a whole number of bytes", text)};
  return static_cast<std::uint64_t>(*bytes);
}

Time parse_time(std::string_view text) {
  const std::string plain = normalise(text);
  if (read_whole<double>(plain) == 0.0) return Time{0};
  const auto picoseconds = read_quantity(plain, time_units);
  if (!picoseconds) {
    throw BadValue{fmt::format("'{}' is not a time: give a number and ns, us, ms or s", text)};
  }
  if (*picoseconds > static_cast<double>(longest_time.count())) {
    throw BadValue{fmt::format("'{}' is longer than the limit of 3600s", text)};
  }
  return Time{std::llround(*picoseconds)};
}

bool parse_flag(std::string_view text) {
  const std::string word = normalise(text);
  if (std::ranges::count(true_words, word) > 0) return true;
  if (std::ranges::count(false_words, word) > 0) return false;
  throw BadValue{fmt::format("'{}' is neither true nor false", text)};
}

std::string format_size(std::uint64_t bytes) {
  for (const Unit unit : {Unit{"GiB", GiB}, Unit{"MiB", MiB}, Unit{"KiB", KiB}}) {
    if (bytes != 0 && bytes % unit.scale == 0) {
      return fmt::format("{}{}", bytes / unit.scale, unit.name);
    }
  }
  return fmt::format("{}B", bytes);
}

std::string format_time(Time time) {
  const auto picoseconds = static_cast<double>(time.count());
  if (time >= std::chrono::seconds{1}) return fmt::format("{:g}s", picoseconds / 1e12);
  if (time >= std::chrono::milliseconds{1}) return fmt::format("{:g}ms", picoseconds / 1e9);
  if (time >= std::chrono::microseconds{1}) return fmt::format("{:g}us", picoseconds / 1e6);
  return fmt::format("{:g}ns", picoseconds / 1e3);
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace hcasim::sim
