#include "models/mlx4/firmware/command_set.h"

#include <algorithm>
#include <array>

#include "models/mlx4/firmware/group_commands.h"
#include "models/mlx4/layouts/mad.h"
#include "models/mlx4/layouts/mpt.h"

namespace hcasim::mlx4 {
namespace {

using hca::QpState;
using Op = CommandOpcode;
using Phase = BootPhase;

struct Rule {
  Op opcode;
  Phase earliest = Phase::open;
  Phase latest = Phase::open;
  std::uint32_t input_bytes = 0;
  bool counted = false;  // the input is an array of that size, counted by the input modifier
  std::uint8_t max_opcode_modifier = 0;
};

constexpr auto rules = std::to_array<Rule>({
    {Op::query_fw, Phase::powered},
    {Op::nop, Phase::powered},
    {Op::map_fa, Phase::powered, Phase::powered, MapEntry::size, true},
    {Op::run_fw, Phase::powered, Phase::powered},
    {Op::unmap_fa, Phase::powered, Phase::sized},
    {.opcode = Op::mod_stat_cfg,
     .earliest = Phase::running,
     .input_bytes = StaticConfig::size,
     .max_opcode_modifier = query_static_config},
    {Op::query_dev_cap, Phase::running},
    {Op::query_adapter, Phase::running},
    {Op::query_port, Phase::running},
    {Op::set_icm_size, Phase::running, Phase::sized},
    {Op::map_icm_aux, Phase::sized, Phase::sized, MapEntry::size, true},
    {Op::unmap_icm_aux, Phase::sized, Phase::sized},
    {Op::map_icm, Phase::sized, Phase::open, MapEntry::size, true},
    {Op::unmap_icm, Phase::sized},
    {Op::init_hca, Phase::sized, Phase::sized, InitHca::size},
    {Op::query_hca},
    {.opcode = Op::close_hca, .max_opcode_modifier = 1},
    {Op::init_port},
    {Op::close_port},
    {.opcode = Op::set_port, .input_bytes = SetPort::size},
    {.opcode = Op::set_node, .input_bytes = NodeDescription::size},
    {.opcode = Op::mad_ifc, .input_bytes = Mad::size, .max_opcode_modifier = 7},
    {.opcode = Op::diag_rprt, .max_opcode_modifier = transport_errors},

    {.opcode = Op::mgid_hash, .input_bytes = GroupName::size},
    {Op::read_mcg},
    {Op::write_mcg},  // INIT_HCA gives its size

    {.opcode = Op::sw2hw_mpt, .input_bytes = MptEntry::size},
    {.opcode = Op::hw2sw_mpt, .max_opcode_modifier = hw2sw_without_mailbox},
    {Op::query_mpt},
    {Op::sync_tpt},

    {.opcode = Op::sw2hw_eq, .input_bytes = EqContext::size},
    {.opcode = Op::hw2sw_eq, .max_opcode_modifier = hw2sw_without_mailbox},
    {Op::map_eq},
    {.opcode = Op::sw2hw_cq,
     .input_bytes = CqContext::size,
     .max_opcode_modifier = cq_initialised_by_software},
    {.opcode = Op::hw2sw_cq, .max_opcode_modifier = hw2sw_without_mailbox},
    {.opcode = Op::modify_cq, .input_bytes = CqContext::size, .max_opcode_modifier = cq_moderate},

    {.opcode = Op::sw2hw_srq, .input_bytes = SrqContext::size},
    {.opcode = Op::hw2sw_srq, .max_opcode_modifier = hw2sw_without_mailbox},
    {Op::query_srq},
    {Op::arm_srq},

    {.opcode = Op::rst2init_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::init2init_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::init2rtr_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::rtr2rts_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::rts2rts_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::rts2sqd_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::sqd2sqd_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::sqd2rts_qp, .input_bytes = QpMailbox::size},
    {.opcode = Op::sqerr2rts_qp, .input_bytes = QpMailbox::size},
    {Op::to_err_qp},
    {.opcode = Op::to_rst_qp, .max_opcode_modifier = reset_without_mailbox},
    {Op::query_qp},
    {Op::conf_special_qp},
});

const Rule* rule_of(Op opcode) {
  const auto* rule = std::ranges::find(rules, opcode, &Rule::opcode);
  return rule == rules.end() ? nullptr : rule;
}

}  // namespace

CommandSet::CommandSet(const hca::Config& config, const fabric::Port& port, Icm& icm,
                       hca::Engine& engine)
    : icm_{icm},
      engine_{engine},
      system_{config, port, icm, engine},
      port_{engine, port},
      keys_{icm, engine, system_.settings(), config.memory_extensions},
      queues_{icm, engine, system_.settings()},
      srqs_{icm, engine, queues_},
      qps_{icm, engine, queues_, srqs_} {}

std::uint32_t CommandSet::input_bytes(const Command& command) const {
  if (command.opcode == Op::write_mcg) return icm_.groups().entry_bytes();
  if (command.opcode == Op::mod_stat_cfg && command.opcode_modifier != 0) return 0;
  const Rule* rule = rule_of(command.opcode);
  if (rule == nullptr) return 0;
  if (!rule->counted) return rule->input_bytes;
  return rule->input_bytes * std::min(command.in_modifier, mailbox_bytes / rule->input_bytes);
}

Reply CommandSet::execute(const Command& command) {
  if (engine_.has_failed()) return {CommandStatus::internal_error};
  const Rule* rule = rule_of(command.opcode);
  if (rule == nullptr || command.opcode_modifier > rule->max_opcode_modifier) {
    return {CommandStatus::bad_opcode};
  }
  if (system_.phase() < rule->earliest || system_.phase() > rule->latest) {
    return {CommandStatus::bad_system_state};
  }
  return dispatch(command);
}

void CommandSet::reset() {
  close_hca();
  system_.unmap_fa();
}

Reply CommandSet::dispatch(const Command& command) {
  switch (command.opcode) {
    case Op::nop: return {};
    case Op::query_fw: return reply_with(command, describe_firmware());
    case Op::query_adapter: return reply_with(command, describe_adapter());
    case Op::query_dev_cap: return system_.query_dev_cap(command);
    case Op::map_fa: return system_.map_fa(command);
    case Op::unmap_fa: return system_.unmap_fa();
    case Op::run_fw: return system_.run_fw();
    case Op::mod_stat_cfg: return system_.mod_stat_cfg(command);
    case Op::set_icm_size: return system_.set_icm_size(command);
    case Op::map_icm_aux: return system_.map_icm_aux(command);
    case Op::unmap_icm_aux: return system_.unmap_icm_aux();
    case Op::map_icm: return system_.map_icm(command);
    case Op::unmap_icm: return system_.unmap_icm(command);
    case Op::init_hca: return system_.init_hca(command);
    case Op::query_hca: return system_.query_hca(command);
    case Op::close_hca: return close_hca();

    case Op::init_port: return port_.init_port(command);
    case Op::close_port: return port_.close_port(command);
    case Op::set_port: return port_.set_port(command);
    case Op::set_node: return port_.set_node(command);
    case Op::query_port: return port_.query_port(command);
    case Op::mad_ifc: return port_.mad_ifc(command);
    case Op::diag_rprt: return port_.diag_rprt(command);

    case Op::mgid_hash: return mgid_hash(icm_, command);
    case Op::read_mcg: return read_mcg(icm_, command);
    case Op::write_mcg: return write_mcg(icm_, command);

    case Op::sw2hw_mpt: return keys_.sw2hw_mpt(command);
    case Op::hw2sw_mpt: return keys_.hw2sw_mpt(command);
    case Op::query_mpt: return keys_.query_mpt(command);
    case Op::sync_tpt: return keys_.sync_tpt();

    case Op::sw2hw_eq: return queues_.sw2hw_eq(command);
    case Op::hw2sw_eq: return queues_.hw2sw_eq(command);
    case Op::map_eq: return queues_.map_eq(command);
    case Op::sw2hw_cq: return queues_.sw2hw_cq(command);
    case Op::hw2sw_cq: return queues_.hw2sw_cq(command);
    case Op::modify_cq: return queues_.modify_cq(command);

    case Op::sw2hw_srq: return srqs_.sw2hw_srq(command);
    case Op::hw2sw_srq: return srqs_.hw2sw_srq(command);
    case Op::query_srq: return srqs_.query_srq(command);
    case Op::arm_srq: return srqs_.arm_srq(command);

    case Op::rst2init_qp:
    case Op::init2init_qp: return qps_.modify_qp(command, QpState::init);
    case Op::init2rtr_qp: return qps_.modify_qp(command, QpState::rtr);
    case Op::rtr2rts_qp:
    case Op::rts2rts_qp:
    case Op::sqd2rts_qp:
    case Op::sqerr2rts_qp: return qps_.modify_qp(command, QpState::rts);
    case Op::rts2sqd_qp:
    case Op::sqd2sqd_qp: return qps_.modify_qp(command, QpState::sqd);
    case Op::to_err_qp: return qps_.to_err_qp(command);
    case Op::to_rst_qp: return qps_.to_rst_qp(command);
    case Op::query_qp: return qps_.query_qp(command);
    case Op::conf_special_qp: return qps_.conf_special_qp(command);

    default: broken_invariant("every command with a rule has a handler");
  }
}

Reply CommandSet::close_hca() {
  system_.close_hca();
  port_.clear();
  queues_.clear();
  srqs_.clear();
  qps_.clear();
  return {};
}

}  // namespace hcasim::mlx4
