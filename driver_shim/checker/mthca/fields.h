#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "driver_shim/checker/descriptor.h"
#include "models/mthca/chip.h"
#include "models/mthca/layouts/doorbells.h"

// Structures spelt out field by field, under the names that libmthca gives them.
namespace hcasim::mthca::inspection {

using checker::Fields;
using checker::marked;
using checker::Role;

// Adds the fields of one structure to a list.
template <typename L>
struct Lister {
  template <typename F>
  const Lister& add(std::string_view name, Role role = Role::other) const {
    const auto value = static_cast<std::uint64_t>(layout.template get<F>());
    return say<F>(name, value < 10 ? fmt::to_string(value) : fmt::format("{:#x}", value), role);
  }

  template <typename F>
  const Lister& say(std::string_view name, std::string value, Role role = Role::other) const {
    fields.push_back({fmt::format("{}.{}", prefix, name),
                      offset + static_cast<std::uint32_t>(F::offset), std::move(value), role,
                      entry});
    return *this;
  }

  Fields& fields;
  L layout;
  std::string prefix;
  std::uint32_t offset = 0;
  std::uint32_t entry = 0;
};

// Such as "0xa (send)".
std::string text_of(WqeOpcode opcode);

// The two words that describe the following WQE.
void list_link(Fields& fields, const NextSegment& link, bool is_send, std::string prefix = "next");
void list_data(Fields& fields, const DataSegment& data, std::uint32_t offset, std::uint32_t entry);

Fields describe_link(const NextSegment& link, bool is_send);
Fields describe_receive(ConstBytes bytes);
Fields describe(Chip chip, const SendDoorbell& doorbell);
Fields describe(const ReceiveDoorbell& doorbell);
Fields describe(Chip chip, const CqDoorbell& doorbell);
Fields describe(const DoorbellRecord& record);

}  // namespace hcasim::mthca::inspection
