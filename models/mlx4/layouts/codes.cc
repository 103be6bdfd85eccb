#include "models/mlx4/layouts/codes.h"

#include <array>

#include "models/mellanox/code_table.h"

namespace hcasim::mlx4 {
namespace {

using hca::QpState;
using hca::Service;
using mellanox::find_code;
using mellanox::find_name;
using mellanox::Table;

constexpr Table<QpState, QpStateCode, 8> states{{
    {QpState::reset, QpStateCode::reset},
    {QpState::init, QpStateCode::init},
    {QpState::rtr, QpStateCode::rtr},
    {QpState::rts, QpStateCode::rts},
    {QpState::sq_error, QpStateCode::sq_error},
    {QpState::sqd, QpStateCode::sqd},
    {QpState::error, QpStateCode::error},
    {QpState::sqd, QpStateCode::sq_draining},
}};

constexpr Table<Service, ServiceCode, 5> services{{
    {Service::rc, ServiceCode::rc},
    {Service::uc, ServiceCode::uc},
    {Service::ud, ServiceCode::ud},
    {Service::ud, ServiceCode::mlx},
    {Service::xrc, ServiceCode::xrc},
}};

struct Transition {
  QpState from;
  QpState to;
  CommandOpcode command;
};

constexpr std::array transitions{
    Transition{QpState::reset, QpState::init, CommandOpcode::rst2init_qp},
    Transition{QpState::init, QpState::init, CommandOpcode::init2init_qp},
    Transition{QpState::init, QpState::rtr, CommandOpcode::init2rtr_qp},
    Transition{QpState::rtr, QpState::rts, CommandOpcode::rtr2rts_qp},
    Transition{QpState::rts, QpState::rts, CommandOpcode::rts2rts_qp},
    Transition{QpState::rts, QpState::sqd, CommandOpcode::rts2sqd_qp},
    Transition{QpState::sqd, QpState::sqd, CommandOpcode::sqd2sqd_qp},
    Transition{QpState::sqd, QpState::rts, CommandOpcode::sqd2rts_qp},
    Transition{QpState::sq_error, QpState::rts, CommandOpcode::sqerr2rts_qp},
};

}  // namespace

QpStateCode code_of(QpState state) { return find_code(states, state); }
std::optional<QpState> state_of(QpStateCode code) { return find_name(states, code); }

ServiceCode code_of(Service service) { return find_code(services, service); }
std::optional<Service> service_of(ServiceCode code) { return find_name(services, code); }

std::optional<CommandOpcode> transition_command(QpState from, QpState to) {
  if (to == QpState::reset) return CommandOpcode::to_rst_qp;
  if (to == QpState::error) return CommandOpcode::to_err_qp;
  for (const Transition& transition : transitions) {
    if (transition.from == from && transition.to == to) return transition.command;
  }
  return std::nullopt;
}

std::string_view name_of(CommandOpcode opcode) {
  switch (opcode) {
    case CommandOpcode::query_dev_cap: return "QUERY_DEV_CAP";
    case CommandOpcode::query_fw: return "QUERY_FW";
    case CommandOpcode::query_adapter: return "QUERY_ADAPTER";
    case CommandOpcode::init_hca: return "INIT_HCA";
    case CommandOpcode::close_hca: return "CLOSE_HCA";
    case CommandOpcode::init_port: return "INIT_PORT";
    case CommandOpcode::close_port: return "CLOSE_PORT";
    case CommandOpcode::query_hca: return "QUERY_HCA";
    case CommandOpcode::set_port: return "SET_PORT";
    case CommandOpcode::set_node: return "SET_NODE";
    case CommandOpcode::sw2hw_mpt: return "SW2HW_MPT";
    case CommandOpcode::query_mpt: return "QUERY_MPT";
    case CommandOpcode::hw2sw_mpt: return "HW2SW_MPT";
    case CommandOpcode::map_eq: return "MAP_EQ";
    case CommandOpcode::sw2hw_eq: return "SW2HW_EQ";
    case CommandOpcode::hw2sw_eq: return "HW2SW_EQ";
    case CommandOpcode::sw2hw_cq: return "SW2HW_CQ";
    case CommandOpcode::hw2sw_cq: return "HW2SW_CQ";
    case CommandOpcode::rst2init_qp: return "RST2INIT_QP";
    case CommandOpcode::init2rtr_qp: return "INIT2RTR_QP";
    case CommandOpcode::rtr2rts_qp: return "RTR2RTS_QP";
    case CommandOpcode::rts2rts_qp: return "RTS2RTS_QP";
    case CommandOpcode::sqerr2rts_qp: return "SQERR2RTS_QP";
    case CommandOpcode::to_err_qp: return "2ERR_QP";
    case CommandOpcode::rts2sqd_qp: return "RTS2SQD_QP";
    case CommandOpcode::sqd2rts_qp: return "SQD2RTS_QP";
    case CommandOpcode::to_rst_qp: return "2RST_QP";
    case CommandOpcode::query_qp: return "QUERY_QP";
    case CommandOpcode::conf_special_qp: return "CONF_SPECIAL_QP";
    case CommandOpcode::mad_ifc: return "MAD_IFC";
    case CommandOpcode::read_mcg: return "READ_MCG";
    case CommandOpcode::write_mcg: return "WRITE_MCG";
    case CommandOpcode::mgid_hash: return "MGID_HASH";
    case CommandOpcode::diag_rprt: return "DIAG_RPRT";
    case CommandOpcode::modify_cq: return "MODIFY_CQ";
    case CommandOpcode::init2init_qp: return "INIT2INIT_QP";
    case CommandOpcode::sync_tpt: return "SYNC_TPT";
    case CommandOpcode::nop: return "NOP";
    case CommandOpcode::mod_stat_cfg: return "MOD_STAT_CFG";
    case CommandOpcode::sw2hw_srq: return "SW2HW_SRQ";
    case CommandOpcode::hw2sw_srq: return "HW2SW_SRQ";
    case CommandOpcode::query_srq: return "QUERY_SRQ";
    case CommandOpcode::sqd2sqd_qp: return "SQD2SQD_QP";
    case CommandOpcode::arm_srq: return "ARM_SRQ";
    case CommandOpcode::query_port: return "QUERY_PORT";
    case CommandOpcode::run_fw: return "RUN_FW";
    case CommandOpcode::unmap_icm: return "UNMAP_ICM";
    case CommandOpcode::map_icm: return "MAP_ICM";
    case CommandOpcode::unmap_icm_aux: return "UNMAP_ICM_AUX";
    case CommandOpcode::map_icm_aux: return "MAP_ICM_AUX";
    case CommandOpcode::set_icm_size: return "SET_ICM_SIZE";
    case CommandOpcode::unmap_fa: return "UNMAP_FA";
    case CommandOpcode::map_fa: return "MAP_FA";
  }
  return "an unknown command";
}

std::string_view describe(CommandStatus status) {
  switch (status) {
    case CommandStatus::ok: return "done";
    case CommandStatus::internal_error: return "the firmware failed";
    case CommandStatus::bad_opcode: return "the command is not supported";
    case CommandStatus::bad_parameter: return "a parameter is out of range";
    case CommandStatus::bad_system_state: return "the card is in the wrong state";
    case CommandStatus::bad_resource: return "the resource is reserved or not allocated";
    case CommandStatus::resource_busy: return "the resource is in use";
    case CommandStatus::exceeds_limit: return "a limit of the card is exceeded";
    case CommandStatus::bad_resource_state: return "the resource is in the wrong state";
    case CommandStatus::bad_index: return "the index is out of range";
    case CommandStatus::icm_error: return "the ICM page is not mapped";
    case CommandStatus::bad_qp_state: return "the QP is in the wrong state";
    case CommandStatus::bad_segment: return "the address or size is wrong";
    case CommandStatus::region_bound: return "windows are bound to the region";
    case CommandStatus::bad_size: return "the CQ holds more entries than the new size";
  }
  return "an unknown status";
}

}  // namespace hcasim::mlx4
