#pragma once

#include <cstdint>
#include <optional>

#include "models/hca/engine.h"
#include "models/mlx4/icm.h"
#include "models/mlx4/layouts/hcr.h"

// What the firmware's handlers take and give. They do no DMA, and take no time.
namespace hcasim::mlx4 {

struct Command {
  CommandOpcode opcode{};
  std::uint8_t opcode_modifier = 0;
  std::uint32_t in_modifier = 0;
  std::uint64_t in_param = 0;
  Bytes mailbox;  // holds the input mailbox, and takes the output one
};

struct Reply {
  CommandStatus status = CommandStatus::ok;
  std::uint64_t value = 0;  // for the output parameter
  std::uint32_t mailbox_bytes = 0;
  Time not_before{};
  bool again = false;                 // nothing is decided: repeat the command then
  std::optional<hca::Ring> new_ring;  // whose entries must first be marked as not yet written
  std::uint32_t first_counter = 0;    // of the first that will be
};

template <typename Mailbox>
Reply reply_with(const Command& command, const Mailbox& mailbox) {
  mailbox.store(command.mailbox);
  return {.mailbox_bytes = Mailbox::size};
}

template <typename... Fields, typename Layout>
void copy_fields(const Layout& from, Layout& to) {
  (to.template set<Fields>(from.template get<Fields>()), ...);
}

constexpr CommandStatus code_of(hca::CommandStatus status) {
  switch (status) {
    case hca::CommandStatus::ok:
    case hca::CommandStatus::again: return CommandStatus::ok;
    case hca::CommandStatus::bad_index: return CommandStatus::bad_index;
    case hca::CommandStatus::bad_parameter: return CommandStatus::bad_parameter;
    case hca::CommandStatus::bad_state: return CommandStatus::bad_resource_state;
    case hca::CommandStatus::windows_bound: return CommandStatus::region_bound;
    case hca::CommandStatus::too_small: return CommandStatus::bad_size;
  }
  return CommandStatus::internal_error;
}

// Whether the driver may use an entry of a table.
inline CommandStatus check_entry(const Icm& icm, const IcmTable& table, std::uint32_t index) {
  if (index >= table.entries) return CommandStatus::bad_index;
  if (index < table.reserved()) return CommandStatus::bad_resource;
  return icm.locate(table, index) ? CommandStatus::ok : CommandStatus::icm_error;
}

// Of a queue's context. Nothing if the page size or the MTT offset is wrong.
template <typename Context>
std::optional<hca::PageList> pages_of(const Context& context) {
  constexpr std::uint32_t entry_bytes = hca::Formats::translation_bytes;
  const std::uint32_t shift =
      context.template get<typename Context::log_page_size>() + log_icm_page_bytes;
  const std::uint64_t offset = context.template get<typename Context::mtt_offset>();
  if (shift > log_max_page_bytes || offset % entry_bytes != 0) return std::nullopt;
  return hca::PageList{.first_translation = offset / entry_bytes,
                       .page_shift = static_cast<std::uint8_t>(shift)};
}

// Whether ICM is mapped under the first and last translations of a ring.
inline bool has_translations(const Icm& icm, const hca::Ring& ring) {
  const auto is_mapped = [&](std::uint32_t slot) {
    const std::uint64_t page = ring.offset_of(slot) >> ring.pages.page_shift;
    return icm.locate_translation(ring.pages.first_translation + page).has_value();
  };
  return ring.entries == 0 || (is_mapped(0) && is_mapped(ring.entries - 1));
}

}  // namespace hcasim::mlx4
