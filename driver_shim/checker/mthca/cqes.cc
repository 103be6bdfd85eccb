#include "driver_shim/checker/mthca/cqes.h"

#include "driver_shim/mellanox/work_requests.h"
#include "models/mellanox/codes.h"

namespace hcasim::mthca::inspection {
namespace {

namespace wc_field = verbs::wc_field;
namespace wc_flag = verbs::wc_flag;

void add_send_meaning(const Cqe& cqe, checker::Cqe& entry) {
  const WqeOpcode code = cqe.get<Cqe::send_opcode>();
  entry.means.opcode = verbs::wc_number(mellanox::completed_as(code));
  entry.defined |= wc_field::opcode;
  const std::optional<hca::Opcode> opcode = mellanox::opcode_of(code);
  // The verbs leave open whether a sender's completion says that there was an immediate.
  if (opcode && !mellanox::has_immediate(*opcode)) entry.defined |= wc_field::flags;
  if (!opcode || !hca::is_read_or_atomic(*opcode)) return;
  entry.means.length = cqe.get<Cqe::byte_count>();
  entry.defined |= wc_field::length;
}

void add_receive_meaning(const Cqe& cqe, checker::Cqe& entry) {
  using enum ReceiveOpcode;
  const ReceiveOpcode opcode = cqe.get<Cqe::receive_opcode>();
  const bool is_write = opcode == write_last_with_imm || opcode == write_only_with_imm;
  verbs::WorkCompletion& means = entry.means;
  means.opcode = verbs::wc_number(is_write ? hca::CompletionOpcode::recv_rdma_with_imm
                                           : hca::CompletionOpcode::recv);
  means.length = cqe.get<Cqe::byte_count>();
  means.source_qpn = raw(cqe.get<Cqe::source_qpn>());
  means.source_lid = raw(cqe.get<Cqe::source_lid>());
  means.service_level = cqe.get<Cqe::service_level>();
  means.flags = cqe.get<Cqe::grh>() ? wc_flag::grh : 0;
  entry.defined |= wc_field::opcode | wc_field::length | wc_field::flags | wc_field::source_qpn |
                   wc_field::source_lid | wc_field::service_level | wc_field::path_bits;
  if (!is_write && opcode != send_last_with_imm && opcode != send_only_with_imm) {
    // The P_Key's index is the upper half of the word that would hold an immediate.
    means.pkey_index = cqe.get<Cqe::immediate>() >> 16;
    entry.defined |= wc_field::pkey_index;
    return;
  }
  means.flags |= wc_flag::with_imm;
  means.immediate = cqe.get<Cqe::immediate>();
  entry.defined |= wc_field::immediate;
}

}  // namespace

checker::Cqe meaning_of(const Cqe& cqe) {
  const hca::Qpn qpn = cqe.get<Cqe::qpn>();
  checker::Cqe entry{.bytes = checker::RawBytes(cqe.bytes.begin(), cqe.bytes.end()),
                     .queue = cqe.is_send() ? verbs::send_queue(qpn) : verbs::receive_queue(qpn),
                     .means = {.qpn = raw(qpn)},
                     .defined = wc_field::status | wc_field::qpn};
  if (cqe.is_error()) {
    entry.means.status = verbs::wc_number(mellanox::status_of(cqe.get<Cqe::syndrome>()));
    entry.means.vendor_error = cqe.get<Cqe::vendor_syndrome>();
    entry.defined |= wc_field::vendor_error;
  } else if (cqe.is_send()) {
    add_send_meaning(cqe, entry);
  } else {
    add_receive_meaning(cqe, entry);
  }
  return entry;
}

Fields describe(const Cqe& cqe) {
  Fields fields;
  const Lister<Cqe> list{fields, cqe, "cqe"};
  list.add<Cqe::qpn>("my_qpn", Role::qpn);
  if (cqe.is_error()) {
    const mellanox::Syndrome syndrome = cqe.get<Cqe::syndrome>();
    list.say<Cqe::syndrome>(
            "syndrome",
            fmt::format("{:#x} ({})", raw(syndrome), sim::name_of(mellanox::status_of(syndrome))),
            Role::status)
        .add<Cqe::vendor_syndrome>("vendor_err", Role::status)
        .add<Cqe::doorbell_count>("db_cnt");
  } else {
    list.add<Cqe::source_qpn>("rqpn", Role::source)
        .add<Cqe::service_level>("sl", Role::source)
        .add<Cqe::grh>("g", Role::flags)
        .add<Cqe::source_lid>("rlid", Role::source)
        .add<Cqe::immediate>("imm", Role::immediate)
        .add<Cqe::byte_count>("byte_cnt", Role::byte_count);
  }
  list.add<Cqe::wqe>("wqe", Role::wqe_index);
  if (cqe.is_send() && !cqe.is_error()) {
    list.say<Cqe::opcode>("opcode", text_of(cqe.get<Cqe::send_opcode>()), Role::opcode);
  } else {
    list.add<Cqe::opcode>("opcode", Role::opcode);
  }
  if (!cqe.is_error()) list.add<Cqe::send>("is_send");
  list.add<Cqe::hardware_owns>("owner");
  return fields;
}

}  // namespace hcasim::mthca::inspection
