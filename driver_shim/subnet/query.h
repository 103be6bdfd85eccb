#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "driver_shim/subnet/records.h"

namespace hcasim::subnet {

// The codes of a quantity, from its least value to its greatest.
using Scale = std::span<const std::uint8_t>;
Scale mtu_scale();
Scale rate_scale();

// What a query asks of one quantity.
struct Wish {
  // A code that is not on the scale meets no bound, and is one that nothing meets.
  bool is_met_by(std::uint8_t offer, Scale scale) const;
  // The greatest code up to `limit` that meets it.
  std::optional<std::uint8_t> best_up_to(std::uint8_t limit, Scale scale) const;
  // For a quantity whose codes rise with its value.
  bool is_met_by(std::uint8_t offer) const;

  Selector selector = Selector::best;
  std::uint8_t code = 0;
};

// A record, of which only the components in the mask mean anything.
template <typename Record>
struct Query {
  static Query in(const SaMad& mad) {
    return {Record::from(mad.data()), mad.get<SaMad::component_mask>()};
  }

  template <typename... Fields>
  bool gives() const {
    return (((mask & Fields::mask_bit) != 0) && ...);
  }

  // True if those of the fields that are given are as in `other`.
  template <typename... Fields>
  bool agrees(const Record& other) const {
    return ((!gives<Fields>() || get<Fields>() == other.template get<Fields>()) && ...);
  }

  // Copies those of the fields that are given.
  template <typename... Fields>
  void copy_to(Record& other) const {
    ((gives<Fields>() ? other.template set<Fields>(get<Fields>()) : void()), ...);
  }

  Wish mtu() const { return wish<typename Record::mtu_selector, typename Record::mtu>(); }
  Wish rate() const { return wish<typename Record::rate_selector, typename Record::rate>(); }
  Wish lifetime() const {
    return wish<typename Record::lifetime_selector, typename Record::lifetime>();
  }

  template <typename Field>
  typename Field::Type get() const {
    return record.template get<Field>();
  }

  // A value without its selector asks for nothing, as Linux has it too.
  template <typename SelectorField, typename Value>
  Wish wish() const {
    return gives<SelectorField, Value>() ? Wish{get<SelectorField>(), get<Value>()} : Wish{};
  }

  Record record;
  std::uint64_t mask = 0;
};

}  // namespace hcasim::subnet
