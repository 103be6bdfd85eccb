#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/value.h"
#include "sim/names.h"
#include "sim/time.h"

namespace hcasim::scenarios {

// A value of a scenario, read as what its key calls for. A field may be absent, and reading it
// then says that it is needed. Every failure is a LoadError at the field's place.
class Field {
 public:
  Field(std::string_view key, const Value& value) : key_{key}, value_{&value}, at_{&value.place} {}

  explicit operator bool() const { return value_ != nullptr; }
  std::string_view key() const { return key_; }
  bool is(Value::Kind kind) const { return value_ != nullptr && value_->kind == kind; }
  const Value& value() const;
  // Of the key; for an absent field, of the map that lacks it.
  Location location() const { return at_->location(); }

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail_at_key(const std::string& cause) const;

  // Maps. One that is absent or left empty has no entries.
  Field operator[](std::string_view key) const;
  std::vector<Field> entries() const;
  // Refuses any other key. Call it first, so that a misspelt key is not reported as a missing one.
  void allow(const Words& keys) const;
  // The entry of a map such as `drop: {...}`, whose only key says what `noun` it is.
  Field only_entry(std::string_view noun, const Words& keys) const;
  // The key of an entry that declares something.
  std::string declared_name() const;

  // Lists.
  std::vector<Field> items() const;
  std::vector<Field> one_or_more() const;

  // Scalars.
  const std::string& text() const;
  const std::string& word() const;  // short, and on one line
  bool flag() const;
  bool flag_or(bool otherwise) const { return value_ != nullptr ? flag() : otherwise; }
  double real() const;
  double fraction() const;
  Time time() const;
  // Calls `parse`, and gives a sim::BadValue from it this field's place.
  void parse_with(const std::function<void(std::string_view)>& parse) const;

  template <typename T>
  T count(std::type_identity_t<T> min = 0,
          std::type_identity_t<T> max = std::numeric_limits<T>::max()) const {
    return static_cast<T>(count_between(min, max));
  }

  template <typename T>
  T size(std::type_identity_t<T> min = 0,
         std::type_identity_t<T> max = std::numeric_limits<T>::max()) const {
    return static_cast<T>(size_between(min, max));
  }

  // Ignores letter case, and the `prefix` that the verbs put before the name.
  template <typename Enum>
  Enum choice(std::string_view prefix = {}) const {
    Words valid;
    for (const sim::Name<Enum>& name : names(Enum{})) valid.push_back(name.text);
    return names(Enum{})[choose(valid, prefix)].value;
  }
  std::size_t choose(const Words& valid, std::string_view prefix = {}) const;

 private:
  Field(std::string_view key, const Value* value, const Place* at, std::string_view parent)
      : key_{key}, value_{value}, at_{at}, parent_{parent} {}

  const Value& as(Value::Kind kind) const;
  bool is_blank() const { return value_ == nullptr || is(Value::Kind::nothing); }
  std::uint64_t count_between(std::uint64_t min, std::uint64_t max) const;
  std::uint64_t size_between(std::uint64_t min, std::uint64_t max) const;

  std::string_view key_;
  const Value* value_;
  const Place* at_;
  std::string_view parent_;  // the key of the map that holds it
};

}  // namespace hcasim::scenarios
