#include "models/mlx4/firmware/port_commands.h"

#include <algorithm>

#include "models/mlx4/firmware/performance_agent.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/counters.h"

namespace hcasim::mlx4 {
namespace {

std::uint64_t count_of(Diagnostic diagnostic, const hca::Counters& counters) {
  using enum hca::Status;
  using enum hca::Counter;
  switch (diagnostic) {
    case Diagnostic::rq_num_lle: return counters.receives(loc_len_err);
    case Diagnostic::sq_num_lle: return counters.sends(loc_len_err);
    case Diagnostic::rq_num_lqpoe: return counters.receives(loc_qp_op_err);
    case Diagnostic::sq_num_lqpoe: return counters.sends(loc_qp_op_err);
    case Diagnostic::rq_num_lpe: return counters.receives(loc_prot_err);
    case Diagnostic::sq_num_lpe: return counters.sends(loc_prot_err);
    case Diagnostic::rq_num_wrfe: return counters.receives(wr_flush_err);
    case Diagnostic::sq_num_wrfe: return counters.sends(wr_flush_err);
    case Diagnostic::sq_num_mwbe: return counters.sends(mw_bind_err);
    case Diagnostic::sq_num_bre: return counters.sends(bad_resp_err);
    case Diagnostic::sq_num_rire: return counters.sends(rem_inv_req_err);
    case Diagnostic::rq_num_rire: return counters[invalid_requests_received];
    case Diagnostic::sq_num_rae: return counters.sends(rem_access_err);
    case Diagnostic::rq_num_rae: return counters[access_errors_received];
    case Diagnostic::sq_num_roe: return counters.sends(rem_op_err);
    case Diagnostic::sq_num_tree: return counters.sends(retry_exc_err);
    case Diagnostic::sq_num_rree: return counters.sends(rnr_retry_exc_err);
    case Diagnostic::rq_num_rnr: return counters[rnr_naks_sent];
    case Diagnostic::sq_num_rnr: return counters[rnr_naks_received];
    case Diagnostic::rq_num_oos: return counters[sequence_naks_sent];
    case Diagnostic::sq_num_oos: return counters[sequence_naks_received];
    case Diagnostic::rq_num_dup: return counters[duplicates_received];
    case Diagnostic::sq_num_to: return counters[ack_timeouts];
    case Diagnostic::num_cqovf: return counters[cq_overruns];
    case Diagnostic::rq_num_udsdprd: return counters[datagrams_without_receive];
  }
  return 0;
}

}  // namespace

Reply PortCommands::init_port(const Command& command) {
  if (command.in_modifier != only_port) return {CommandStatus::bad_parameter};
  subnet_.open();
  return {};
}

Reply PortCommands::close_port(const Command& command) {
  if (command.in_modifier != only_port) return {CommandStatus::bad_parameter};
  subnet_.close();
  return {};
}

Reply PortCommands::set_port(const Command& command) {
  const auto given = SetPort::from(command.mailbox);
  if (command.in_modifier != only_port || given.get<SetPort::changes_pkey_table_size>() ||
      (given.get<SetPort::changes_mtu>() && given.get<SetPort::mtu>() != mtu_code(4096))) {
    return {CommandStatus::bad_parameter};
  }
  // Linux asks for eight lanes, and at this status for half as many.
  if (given.get<SetPort::changes_vls>() && given.get<SetPort::vls>() > data_lanes) {
    return {CommandStatus::bad_size};
  }
  subnet_.set_capabilities(given.get<SetPort::capabilities>());
  if (given.get<SetPort::reset_qkey_violations>()) subnet_.reset_qkey_violations();
  return {};
}

Reply PortCommands::set_node(const Command& command) {
  subnet_.set_description(NodeDescription::from(command.mailbox));
  return {};
}

Reply PortCommands::query_port(const Command& command) const {
  if (command.in_modifier != only_port) return {CommandStatus::bad_parameter};
  return reply_with(command, describe_port(subnet_.state() != hca::PortState::down));
}

// Above the port, the input modifier may hold the sender's LID.
Reply PortCommands::mad_ifc(const Command& command) {
  if ((command.in_modifier & 0xff) != only_port) return {CommandStatus::bad_parameter};
  auto mad = Mad::from(command.mailbox);
  mad.set<Mad::status>(answer(mad));
  mad.set<Mad::response>(true);
  mad.set<Mad::method>(Mad::get_method);
  return reply_with(command, mad);
}

std::uint16_t PortCommands::answer(Mad& mad) {
  if (mad.get<Mad::base_version>() != 1 || mad.get<Mad::class_version>() != 1) {
    return Mad::bad_version;
  }
  switch (mad.get<Mad::management_class>()) {
    case MadClass::subnet:
    case MadClass::directed_subnet: return subnet_.answer(mad);
    case MadClass::performance: return answer_performance_mad(mad, engine_.counters());
  }
  return Mad::unsupported;
}

Reply PortCommands::diag_rprt(const Command& command) const {
  if (command.opcode_modifier != transport_errors) return {CommandStatus::bad_opcode};
  if (command.in_modifier > only_port) return {CommandStatus::bad_parameter};
  std::ranges::fill(command.mailbox.first(diagnostic_report_bytes), 0);
  for (const NamedDiagnostic& diagnostic : diagnostics) {
    DiagnosticCount count;
    count.set<DiagnosticCount::value>(
        static_cast<std::uint32_t>(count_of(diagnostic.offset, engine_.counters())));
    count.store(command.mailbox.subspan(raw(diagnostic.offset)));
  }
  return {.mailbox_bytes = diagnostic_report_bytes};
}

}  // namespace hcasim::mlx4
