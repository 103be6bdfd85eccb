#include "scenarios/engine/load/override.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"

namespace hcasim::scenarios {
namespace {

// Follows a path into a document, copying each list and map on the way.
class PathWalker {
 public:
  explicit PathWalker(const Override& change) : change_{change}, path_{change.path} {}

  // `start` is the offset of the part of the path that is still to follow.
  ValuePtr replace(const Value& value, std::size_t start) const {
    if (start > path_.size()) return change_.value;
    if (value.kind == Value::Kind::scalar) {
      fail(quote(walked(start)) + " is a single value, with no keys in it");
    }
    Value copy = value;
    if (copy.kind == Value::Kind::list) {
      replace_item(copy, start);
    } else {
      copy.kind = Value::Kind::map;
      replace_entry(copy, start);
    }
    return std::make_shared<const Value>(std::move(copy));
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw LoadError{change_.place.location(), cause};
  }

  std::string_view walked(std::size_t start) const {
    return path_.substr(0, start == 0 ? 0 : start - 1);
  }

  std::string_view segment(std::size_t start) const {
    const std::string_view part = path_.substr(start, path_.find('.', start) - start);
    if (part.empty()) fail(quote(path_) + " is not a dotted path, such as workload.io_size");
    return part;
  }

  // Keys may have dots of their own: names such as "rack1.host", and every key of `sweep`.
  std::string_view next_key(const Value& map, std::size_t start) const {
    const std::string_view rest = path_.substr(start);
    std::string_view key = segment(start);
    if (walked(start) == "sweep") return rest;
    for (const Entry& entry : map.entries) {
      const bool matches = rest == entry.key || is_beneath(rest, entry.key);
      if (matches && entry.key.size() > key.size()) key = rest.substr(0, entry.key.size());
    }
    return key;
  }

  void replace_item(Value& list, std::size_t start) const {
    const std::string_view digits = segment(start);
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    if (error != std::errc{} || end != digits.end() || index >= list.items.size()) {
      fail(fmt::format("{} is a list of {}, numbered from 0, and has no item {}",
                       quote(walked(start)), list.items.size(), quote(digits)));
    }
    list.items[index] = replace(*list.items[index], start + digits.size() + 1);
  }

  void replace_entry(Value& map, std::size_t start) const {
    const std::string_view key = next_key(map, start);
    const std::size_t next = start + key.size() + 1;
    const auto entry = std::ranges::find(map.entries, key, &Entry::key);
    if (entry != map.entries.end()) {
      entry->value = replace(*entry->value, next);
      if (next > path_.size()) entry->place = change_.place;
      return;
    }
    // A path may add a section or a metric. A node or an object that is not there is misspelt.
    if (next <= path_.size() && start > 0 && walked(start) != "expect") {
      Words keys;
      for (const Entry& other : map.entries) keys.push_back(other.key);
      fail(fmt::format("{} has no {}{}", quote(walked(start)), quote(key), suggest(key, keys)));
    }
    map.entries.push_back(
        {std::string{key}, change_.place, replace(Value{.place = change_.place}, next)});
  }

  const Override& change_;
  std::string_view path_;
};

}  // namespace

Override parse_override(std::string_view assignment, const std::string& source) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw LoadError{{source}, "expected KEY=VALUE, such as workload.io_size=64KiB"};
  }
  std::string path{assignment.substr(0, equals)};
  path.erase(path.find_last_not_of(' ') + 1);
  const std::string text = decode_text(assignment.substr(equals + 1), source);
  const ValuePtr value = parse_yaml(text, source, Positions::dropped);
  return {path, value->place, value};
}

bool is_beneath(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) && path.substr(outer.size()).starts_with('.');
}

ValuePtr overridden(const Value& document, const Override& change) {
  return PathWalker{change}.replace(document, 0);
}

}  // namespace hcasim::scenarios
