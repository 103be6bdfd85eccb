#include "scenarios/engine/grammar/form.h"

#include <algorithm>
#include <utility>

#include "sim/invariant.h"

namespace hcasim::scenarios::grammar {

Shape Shape::or_several() const {
  Shape shape = *this;
  shape.several = true;
  return shape;
}

Shape Shape::without(std::string_view word) const {
  Shape shape = *this;
  std::erase(shape.words, word);
  return shape;
}

std::vector<std::string_view> Form::key_names() const {
  std::vector<std::string_view> names;
  names.reserve(keys.size());
  for (const Key& key : keys) names.push_back(key.name);
  return names;
}

const Key& Form::operator[](std::string_view key) const {
  const auto found = std::ranges::find(keys, key, &Key::name);
  invariant(found != keys.end(), "the grammar has each key that the loader reads");
  return *found;
}

std::vector<std::string_view> names_of(Forms forms) {
  std::vector<std::string_view> names;
  for (const Form& form : forms) names.push_back(form.name);
  return names;
}

const Form& find(Forms forms, std::string_view name) {
  const auto found = std::ranges::find(forms, name, &Form::name);
  invariant(found != forms.end(), "the grammar has each form that the loader reads");
  return *found;
}

Key needed(std::string name, Shape shape, std::string meaning) {
  return {std::move(name), std::move(shape), std::move(meaning), {}, true};
}

Shape a(Shape::Kind kind) { return {.kind = kind}; }

Shape count(std::uint64_t min, std::optional<std::uint64_t> max) {
  return {Shape::Kind::count, min, max};
}

Shape size(std::uint64_t min, std::optional<std::uint64_t> max) {
  return {Shape::Kind::size, min, max};
}

Shape one_of(std::vector<std::string> words) {
  return {.kind = Shape::Kind::choice, .words = std::move(words)};
}

Key flag_key(std::string name, bool otherwise, std::string meaning) {
  return {std::move(name), a(Shape::Kind::flag), std::move(meaning), otherwise ? "true" : "false"};
}

}  // namespace hcasim::scenarios::grammar
