#include "scenarios/engine/load/field.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/text.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

std::string_view noun_for(Value::Kind kind) {
  switch (kind) {
    case Value::Kind::scalar: return "a single value";
    case Value::Kind::list: return "a list";
    case Value::Kind::map: return "a map of keys and values";
    case Value::Kind::nothing: break;
  }
  return "nothing";
}

bool is_word(std::string_view text) {
  return !text.empty() && text.size() <= limits::word_bytes &&
         std::ranges::none_of(text, is_control);
}

std::string not_a_word(std::string_view text) {
  return fmt::format("{} is not one line of 1 to {} bytes", quote(text), limits::word_bytes);
}

}  // namespace

const Value& Field::value() const {
  if (value_ == nullptr) fail_at_key(fmt::format("{} needs the key '{}'", quote(parent_), key_));
  return *value_;
}

void Field::fail(const std::string& cause) const {
  const Place& place = value_ != nullptr ? value_->place : *at_;
  throw LoadError{place.location(), fmt::format("{}: {}", key_, cause)};
}

void Field::fail_at_key(const std::string& cause) const { throw LoadError{location(), cause}; }

const Value& Field::as(Value::Kind kind) const {
  const Value& found = value();
  if (found.kind == kind) return found;
  const bool is_scalar = found.kind == Value::Kind::scalar;
  fail(fmt::format("expected {}, but found {}", noun_for(kind),
                   is_scalar ? quote(found.text) : std::string{noun_for(found.kind)}));
}

Field Field::operator[](std::string_view key) const {
  const Entry* entry = is_blank() ? nullptr : as(Value::Kind::map).find(key);
  if (entry == nullptr) return {key, nullptr, at_, key_};
  return {entry->key, entry->value.get(), &entry->place, key_};
}

std::vector<Field> Field::entries() const {
  std::vector<Field> fields;
  if (is_blank()) return fields;
  for (const Entry& entry : as(Value::Kind::map).entries) {
    fields.push_back({entry.key, entry.value.get(), &entry.place, key_});
  }
  return fields;
}

void Field::allow(const Words& keys) const {
  for (const Field& entry : entries()) {
    if (std::ranges::find(keys, entry.key_) != keys.end()) continue;
    const bool lacks_space = entry.key_.find(':') != std::string_view::npos;
    entry.fail_at_key(fmt::format(
        "unknown key {} in {}{}", quote(entry.key_), quote(key_),
        lacks_space ? "; YAML needs a space after the colon" : suggest(entry.key_, keys)));
  }
}

Field Field::only_entry(std::string_view noun, const Words& keys) const {
  const std::vector<Field> found = is(Value::Kind::map) ? entries() : std::vector<Field>{};
  if (found.empty()) fail(fmt::format("write each {} as '- {}: {{...}}'", noun, keys.front()));
  if (std::ranges::find(keys, found[0].key_) == keys.end()) {
    found[0].fail_at_key(
        fmt::format("unknown {} {}{}", noun, quote(found[0].key_), suggest(found[0].key_, keys)));
  }
  if (found.size() > 1) {
    found[1].fail_at_key(
        fmt::format("{} stands beside {}: indent it further, or start a new {} "
                    "with '- '",
                    quote(found[1].key_), quote(found[0].key_), noun));
  }
  return found[0];
}

std::string Field::declared_name() const {
  if (!is_word(key_)) fail_at_key("the name " + not_a_word(key_));
  return std::string{key_};
}

std::vector<Field> Field::items() const {
  std::vector<Field> fields;
  if (value().kind == Value::Kind::nothing) return fields;
  for (const ValuePtr& item : as(Value::Kind::list).items) fields.emplace_back(key_, *item);
  return fields;
}

std::vector<Field> Field::one_or_more() const {
  return is(Value::Kind::list) ? items() : std::vector{*this};
}

const std::string& Field::text() const { return as(Value::Kind::scalar).text; }

const std::string& Field::word() const {
  if (!is_word(text())) fail(not_a_word(text()));
  return text();
}

void Field::parse_with(const std::function<void(std::string_view)>& parse) const {
  try {
    parse(word());
  } catch (const sim::BadValue& error) {
    fail(error.what());
  }
}

bool Field::flag() const {
  bool flag = false;
  parse_with([&](std::string_view text) { flag = sim::parse_flag(text); });
  return flag;
}

double Field::real() const {
  double real = 0;
  parse_with([&](std::string_view text) { real = sim::parse_real(text); });
  return real;
}

double Field::fraction() const {
  const double fraction = real();
  if (fraction < 0 || fraction > 1) fail(quote(text()) + " is not between 0 and 1");
  return fraction;
}

Time Field::time() const {
  Time time{};
  parse_with([&](std::string_view text) { time = sim::parse_time(text); });
  return time;
}

std::uint64_t Field::count_between(std::uint64_t min, std::uint64_t max) const {
  std::uint64_t count = 0;
  parse_with([&](std::string_view text) { count = sim::parse_count(text); });
  if (count >= min && count <= max) return count;
  fail(fmt::format("{} is not between {} and {}", quote(text()), min, max));
}

std::uint64_t Field::size_between(std::uint64_t min, std::uint64_t max) const {
  std::uint64_t size = 0;
  parse_with([&](std::string_view text) { size = sim::parse_size(text); });
  if (size >= min && size <= max) return size;
  fail(fmt::format("{} is not between {} and {}", quote(text()), sim::format_size(min),
                   sim::format_size(max)));
}

std::size_t Field::choose(const Words& valid, std::string_view prefix) const {
  std::string wanted = sim::lower_case(word());
  if (wanted.starts_with(prefix)) wanted.erase(0, prefix.size());
  const auto found = std::ranges::find(valid, wanted);
  if (found == valid.end()) fail("unknown value " + quote(text()) + suggest(wanted, valid));
  return found - valid.begin();
}

}  // namespace hcasim::scenarios
