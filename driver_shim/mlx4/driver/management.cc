#include "driver_shim/mlx4/driver/management.h"

#include "driver_shim/verbs/addressing.h"

namespace hcasim::mlx4::driver {
namespace {

Result<Mad> get_attribute(Commands& commands, MadClass agent, Mad question) {
  question.set<Mad::base_version>(1);
  question.set<Mad::management_class>(agent);
  question.set<Mad::class_version>(1);
  question.set<Mad::method>(Mad::get_method);
  Mad answer;
  const Errno outcome = commands.run({.opcode = CommandOpcode::mad_ifc,
                                      .in_modifier = verbs::first_port,
                                      .opcode_modifier = ignore_management_keys,
                                      .input = question.bytes,
                                      .output = answer.bytes});
  if (outcome != Errno::ok) return outcome;
  if (answer.get<Mad::status>() != 0) return Errno::einval;
  return answer;
}

}  // namespace

Result<Mad> ask(Commands& commands, SubnetAttribute attribute, std::uint32_t modifier) {
  Mad question;
  question.set<Mad::subnet_attribute>(attribute);
  question.set<Mad::attribute_modifier>(modifier);
  return get_attribute(commands, MadClass::subnet, question);
}

Result<Mad> ask(Commands& commands, PerformanceAttribute attribute) {
  PortCounters selection;
  selection.set<PortCounters::port>(verbs::first_port);
  Mad question;
  question.set<Mad::performance_attribute>(attribute);
  question.set_data(selection);
  return get_attribute(commands, MadClass::performance, question);
}

}  // namespace hcasim::mlx4::driver
