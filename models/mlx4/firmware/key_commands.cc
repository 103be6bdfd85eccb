#include "models/mlx4/firmware/key_commands.h"

#include "models/mlx4/key_codec.h"

namespace hcasim::mlx4 {
namespace {

using hca::KeyKind;
using hca::KeyState;
using Status = CommandStatus;

Reply reply_to(const hca::KeyCommandResult& result) {
  return {.status = code_of(result.status),
          .not_before = result.at,
          .again = result.status == hca::CommandStatus::again};
}

Reply reply_with_entry(const Command& command, const hca::KeyCommandResult& result) {
  if (result.status != hca::CommandStatus::ok) return reply_to(result);
  Reply reply = reply_with(command, encode_mpt(result.entry));
  reply.not_before = result.at;
  return reply;
}

// Only a bind gives a window memory, or a region windows.
bool is_new(const hca::KeyEntry& entry) {
  if (entry.state == KeyState::invalid || entry.windows != 0) return false;
  switch (entry.kind) {
    case KeyKind::region: return entry.state == KeyState::valid || entry.fast_register;
    case KeyKind::window_type_1: return entry.state == KeyState::valid && entry.length == 0;
    case KeyKind::window_type_2: return entry.state == KeyState::free;
  }
  return false;
}

}  // namespace

Reply KeyCommands::sw2hw_mpt(const Command& command) {
  if (const Status status = check_index(command); status != Status::ok) return {status};
  auto mpt = MptEntry::from(command.mailbox);
  if (mpt.get<MptEntry::status>() == MptStatus::software) {
    mpt.set<MptEntry::status>(MptStatus::hardware);
  }
  const hca::KeyEntry entry = decode_mpt(mpt);
  const std::uint32_t slot = icm_.tables().keys.index_for(mpt.get<MptEntry::index>());
  if (slot != command.in_modifier || !is_new(entry) || !is_supported(entry)) {
    return {Status::bad_parameter};
  }
  const bool has_pages = !entry.is_window() && !entry.physical;
  if (has_pages && !icm_.locate_translation(entry.pages.first_translation)) {
    return {Status::icm_error};
  }
  return reply_to(engine_.install_key(slot, entry));
}

Reply KeyCommands::hw2sw_mpt(const Command& command) {
  if (const Status status = check_index(command); status != Status::ok) return {status};
  const hca::KeyCommandResult result = engine_.remove_key(command.in_modifier);
  if (command.opcode_modifier == hw2sw_without_mailbox) return reply_to(result);
  return reply_with_entry(command, result);
}

Reply KeyCommands::query_mpt(const Command& command) {
  if (const Status status = check_index(command); status != Status::ok) return {status};
  return reply_with_entry(command, engine_.query_key(command.in_modifier));
}

Reply KeyCommands::sync_tpt() {
  engine_.drop_cached_tables();
  return {};
}

Status KeyCommands::check_index(const Command& command) const {
  return check_entry(icm_, icm_.tables().keys, command.in_modifier);
}

// Type 2 windows and fast regions are the entries that start free.
bool KeyCommands::is_supported(const hca::KeyEntry& entry) const {
  if (entry.is_window() && !settings_.get<InitHca::enable_windows>()) return false;
  return memory_extensions_ || entry.state != KeyState::free;
}

}  // namespace hcasim::mlx4
