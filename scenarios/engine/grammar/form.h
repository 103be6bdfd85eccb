#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/names.h"

namespace hcasim::scenarios::grammar {

// What a key's value looks like, whatever the cards and the other keys are.
struct Shape {
  enum class Kind {
    flag,
    count,
    size,
    time,
    real,
    fraction,
    choice,
    name,        // one that the user gives, or refers to
    text,        // of any length
    device,      // one of `words`, or a preset file
    memory_key,  // a name, or a key_reference()
    steps,       // a list of them
    posts,       // a list of the steps that post to a send queue
    section,     // has forms of its own
    anything,
  };

  // The same, or a list of them.
  Shape or_several() const;
  Shape without(std::string_view word) const;

  Kind kind = Kind::anything;
  std::uint64_t min = 0;             // of a count or a size
  std::optional<std::uint64_t> max;  // left out if it depends on the card
  bool power_of_two = false;
  std::vector<std::string> words;  // in lower case
  std::string_view prefix;         // that a word may have
  bool several = false;
};

struct Key {
  std::string name;
  Shape shape;
  std::string meaning;
  std::string otherwise;  // the default, as a scenario would spell it; empty if it varies
  bool needed = false;
};

// A map with fixed keys: a section, an object, or one kind of workload, step or fault.
struct Form {
  std::vector<std::string_view> key_names() const;
  const Key& operator[](std::string_view key) const;

  std::string_view name;
  std::string_view meaning;
  std::vector<Key> keys;
  std::optional<Shape> value;  // in place of keys, as in `wait: 10us`
};

using Forms = std::span<const Form>;

std::vector<std::string_view> names_of(Forms forms);
// There must be one.
const Form& find(Forms forms, std::string_view name);

// For writing the tables.
Key needed(std::string name, Shape shape, std::string meaning);
Shape a(Shape::Kind kind);
Shape count(std::uint64_t min = 0, std::optional<std::uint64_t> max = {});
Shape size(std::uint64_t min = 0, std::optional<std::uint64_t> max = {});
Shape one_of(std::vector<std::string> words);

template <typename Enum>
Shape choice(std::string_view prefix = {}) {
  Shape shape{.kind = Shape::Kind::choice, .prefix = prefix};
  for (const sim::Name<Enum>& name : names(Enum{})) shape.words.emplace_back(name.text);
  return shape;
}

template <typename Enum>
Key choice_key(std::string name, Enum otherwise, std::string meaning) {
  return {std::move(name), choice<Enum>(), std::move(meaning),
          std::string{sim::name_of(otherwise)}};
}

Key flag_key(std::string name, bool otherwise, std::string meaning);

}  // namespace hcasim::scenarios::grammar
