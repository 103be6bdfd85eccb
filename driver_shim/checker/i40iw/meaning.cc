#include "driver_shim/checker/i40iw/meaning.h"

#include <algorithm>

#include "models/i40iw/layouts/codes.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::bit_of;
using checker::Role;
using hca::Opcode;

verbs::SgeList fragments_of(const WqeBytes& bytes) {
  const std::uint32_t count = WqeHeader::from(bytes).get<WqeHeader::extra_fragments>() + 1;
  verbs::SgeList sges;
  for (std::uint32_t n = 0; n < std::min(count, max_fragments); ++n) {
    const auto fragment = Fragment::from(ConstBytes{bytes}.subspan(Fragment::offsets.at(n)));
    sges.push_back({fragment.get<Fragment::address>(), fragment.get<Fragment::length>(),
                    fragment.get<Fragment::stag>()});
  }
  // A list of none has no encoding but one empty fragment.
  if (count == 1 && sges.front().length == 0) sges.clear();
  return sges;
}

verbs::Bind bind_of(const BindWqe& wqe) {
  return {.rkey = wqe.get<BindWqe::window>(),
          .type = wqe.get<BindWqe::type_1>() ? hca::WindowType::one : hca::WindowType::two,
          .region = wqe.get<BindWqe::parent>(),
          .address = wqe.get<BindWqe::address>(),
          .length = wqe.get<BindWqe::length>(),
          .access = access_of(wqe.get<BindWqe::rights>()),
          .zero_based = !wqe.get<BindWqe::va_based>()};
}

verbs::FastRegistration registration_of(const FastRegisterWqe& wqe) {
  const bool large = wqe.get<FastRegisterWqe::page_size>() == PageSize::large;
  return {.key = wqe.get<FastRegisterWqe::stag>(),
          .access = access_of(wqe.get<FastRegisterWqe::rights>()),
          .iova = wqe.get<FastRegisterWqe::address>(),
          .length = wqe.get<FastRegisterWqe::length>(),
          .log_page_size = large ? log_large_page : log_small_page,
          .zero_based = !wqe.get<FastRegisterWqe::va_based>()};
}

void read_transfer(const WqeBytes& bytes, checker::Wqe& wqe) {
  const auto header = WqeHeader::from(bytes);
  verbs::SendRequest& says = wqe.says;
  says.inline_data = header.get<WqeHeader::is_inline>();
  if (says.inline_data) {
    wqe.inline_bytes = inline_data_of(bytes);
  } else {
    says.local = fragments_of(bytes);
  }
  if (says.opcode == Opcode::send_with_inv) {
    says.invalidate = header.get<WqeHeader::remote_stag>();
  } else if (says.opcode != Opcode::send) {
    says.remote = {header.get<WqeHeader::remote_offset>(), header.get<WqeHeader::remote_stag>()};
  }
  if (says.opcode == Opcode::rdma_read_with_inv) {
    says.opcode = Opcode::rdma_read;
    says.invalidate_sink = true;
  }
}

checker::Wqe raw_wqe(const WqeBytes& bytes, std::uint32_t slot, std::uint32_t quanta) {
  checker::Wqe wqe{.slot = slot};
  wqe.bytes.assign(bytes.begin(), bytes.begin() + std::ptrdiff_t{quanta} * quantum_bytes);
  return wqe;
}

hca::CompletionOpcode completion_of(WqeOpcode code) {
  using enum hca::CompletionOpcode;
  switch (operation_of(code).value_or(Operation{}).opcode) {
    case Opcode::rdma_write: return rdma_write;
    case Opcode::rdma_read:
    case Opcode::rdma_read_with_inv: return rdma_read;
    case Opcode::bind_mw: return bind_mw;
    case Opcode::fast_reg: return fast_reg;
    case Opcode::local_inv: return local_inv;
    default: return send;
  }
}

void read_flush(const Cqe& cqe, checker::Cqe& meaning) {
  const FlushCode code = cqe.get<Cqe::minor_error>();
  meaning.flushes_rest = true;
  if (code == FlushCode::fatal) {
    meaning.means.status = wc_fatal_error;
  } else {
    meaning.means.status = verbs::wc_number(status_of(code));
    meaning.defined |= verbs::wc_field::status;
  }
}

void read_success(const Cqe& cqe, checker::Cqe& meaning) {
  namespace field = verbs::wc_field;
  meaning.defined |= field::status | field::opcode | field::flags;
  if (cqe.get<Cqe::is_send>()) {
    meaning.slot = cqe.get<Cqe::wqe_index>();
    meaning.means.opcode = verbs::wc_number(completion_of(cqe.get<Cqe::opcode>()));
    return;
  }
  meaning.slot = cqe.get<Cqe::wqe_index>() / receive_quanta;
  meaning.means.opcode = verbs::wc_number(hca::CompletionOpcode::recv);
  meaning.means.length = cqe.get<Cqe::byte_count>();
  meaning.defined |= field::length;
  if (cqe.get<Cqe::invalidated>()) {
    meaning.means.flags = verbs::wc_flag::with_inv;
    meaning.means.invalidated = raw(cqe.get<Cqe::invalidated_stag>());
    meaning.defined |= field::invalidated;
  }
}

}  // namespace

checker::RawBytes inline_data_of(const WqeBytes& bytes) {
  checker::RawBytes data(bytes.begin(), bytes.begin() + first_inline_bytes);
  data.insert(data.end(), bytes.begin() + quantum_bytes, bytes.end());
  data.resize(std::min(WqeHeader::from(bytes).get<WqeHeader::inline_length>(), max_inline_bytes));
  return data;
}

checker::Wqe meaning_of_send(const WqeBytes& bytes, std::uint32_t slot) {
  const auto header = WqeHeader::from(bytes);
  const Operation operation = operation_of(header.get<WqeHeader::opcode>()).value_or(Operation{});
  checker::Wqe wqe = raw_wqe(bytes, slot, quanta_of_send(header));
  verbs::SendRequest& says = wqe.says;
  says.opcode = operation.opcode;
  says.solicited = operation.solicited;
  says.signaled = header.get<WqeHeader::signaled>();
  says.fence = header.get<WqeHeader::read_fence>();
  says.local_fence = header.get<WqeHeader::local_fence>();

  const bool is_send = says.opcode == Opcode::send || says.opcode == Opcode::send_with_inv;
  wqe.unsaid = bit_of(Role::checksum) | (is_send ? 0 : bit_of(Role::solicited));
  if (says.opcode == Opcode::bind_mw) {
    says.bind = bind_of(BindWqe::from(bytes));
  } else if (says.opcode == Opcode::fast_reg) {
    says.fast_reg = registration_of(FastRegisterWqe::from(bytes));
    if (says.fast_reg.zero_based) wqe.unsaid |= bit_of(Role::range_address);
  } else if (says.opcode == Opcode::local_inv) {
    says.invalidate = LocalInvalidateWqe::from(bytes).get<LocalInvalidateWqe::stag>();
  } else if (says.opcode != Opcode::nop) {
    read_transfer(bytes, wqe);
  }
  return wqe;
}

checker::Wqe meaning_of_receive(const WqeBytes& bytes, std::uint32_t slot) {
  checker::Wqe wqe = raw_wqe(bytes, slot, max_send_quanta);
  wqe.says.local = fragments_of(bytes);
  return wqe;
}

checker::Cqe meaning_of_cqe(const Cqe& cqe) {
  const hca::Qpn qpn = cqe.get<Cqe::qpn>();
  checker::Cqe meaning;
  meaning.bytes.assign(cqe.bytes.begin(), cqe.bytes.end());
  meaning.queue = cqe.get<Cqe::is_send>() ? verbs::send_queue(qpn) : verbs::receive_queue(qpn);
  meaning.means.qpn = raw(qpn);
  meaning.defined = verbs::wc_field::qpn;
  if (cqe.get<Cqe::error>()) {
    read_flush(cqe, meaning);
  } else {
    read_success(cqe, meaning);
  }
  return meaning;
}

}  // namespace hcasim::i40iw::inspection
