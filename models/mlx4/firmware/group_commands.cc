#include "models/mlx4/firmware/group_commands.h"

namespace hcasim::mlx4 {
namespace {

CommandStatus check_group_index(const Icm& icm, std::uint32_t index) {
  const IcmTable& table = icm.tables().groups;
  if (index >= table.entries) return CommandStatus::bad_index;
  return icm.locate(table, index) ? CommandStatus::ok : CommandStatus::icm_error;
}

}  // namespace

Reply mgid_hash(const Icm& icm, const Command& command) {
  const auto name = GroupName::from(command.mailbox);
  return {.value = icm.groups().hash({name.get<GroupName::prefix>(), name.get<GroupName::guid>()})};
}

Reply read_mcg(const Icm& icm, const Command& command) {
  const CommandStatus status = check_group_index(icm, command.in_modifier);
  if (status != CommandStatus::ok) return {status};
  icm.groups().read(command.in_modifier, command.mailbox);
  return {.mailbox_bytes = icm.groups().entry_bytes()};
}

Reply write_mcg(Icm& icm, const Command& command) {
  const CommandStatus status = check_group_index(icm, command.in_modifier);
  if (status != CommandStatus::ok) return {status};
  const bool fits = icm.groups().write(command.in_modifier, command.mailbox);
  return {fits ? CommandStatus::ok : CommandStatus::bad_parameter};
}

}  // namespace hcasim::mlx4
