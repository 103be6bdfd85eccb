#include "driver_shim/checker/request_rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace hcasim::checker {
namespace {

using hca::Opcode;
using verbs::SendRequest;
using verbs::SgeList;

// More than any card takes inline, so that a wild length is not read.
constexpr std::uint64_t most_inline_compared = 4 * KiB;

// The rule that a difference breaks, and why the card will refuse the WQE, if it will.
struct Blame {
  Rule rule = Rule::wr_field_mismatch;
  hca::KeyVerdict fault;
};

Blame blame_for(hca::KeyVerdict fault, Rule rule) { return fault ? Blame{rule, fault} : Blame{}; }

// One WQE, held against its request.
class Comparison {
 public:
  Comparison(const Court& court, QueueId queue, hca::Service service, hca::KeyUser user,
             const Wqe& wqe)
      : court_{court}, queue_{queue}, service_{service}, user_{user}, wqe_{wqe} {}

  bool compare_opcode(const SendRequest& request) const;
  void compare_flags(const SendRequest& request, bool signal_all) const;
  void compare_operands(const SendRequest& request) const;
  void compare_destination(const verbs::Destination& asked, bool knows_path) const;
  void compare_entries(const SgeList& asked, hca::KeyUse use) const;
  void compare_inline(const SgeList& asked, const verbs::ProgramMemory& memory) const;

  template <typename T>
  void compare(Role role, std::string_view what, T said, T asked, Blame blame = {},
               std::optional<std::uint32_t> entry = {}) const {
    if (said == asked || !is_said(role)) return;
    report(blame, role, entry, fmt::format("has {} {:#x}", what, static_cast<std::uint64_t>(said)),
           fmt::format("{:#x}", static_cast<std::uint64_t>(asked)));
  }

 private:
  bool is_said(Role role) const { return (wqe_.unsaid & bit_of(role)) == 0; }
  void compare_flag(Role role, std::string_view what, bool said, bool asked) const;
  void compare_bind(const verbs::Bind& asked) const;
  void compare_registration(const verbs::FastRegistration& asked) const;
  void compare_invalidation(const SendRequest& request) const;
  void report(Blame blame, Role role, std::optional<std::uint32_t> entry, const std::string& has,
              const std::string& asked) const;

  const Court& court_;
  QueueId queue_;
  hca::Service service_;
  hca::KeyUser user_;
  const Wqe& wqe_;
};

Opcode full_opcode(const SendRequest& request) {
  const bool invalidates = request.opcode == Opcode::rdma_read && request.invalidate_sink;
  return invalidates ? Opcode::rdma_read_with_inv : request.opcode;
}

bool has_immediate(Opcode opcode) {
  return opcode == Opcode::send_with_imm || opcode == Opcode::rdma_write_with_imm;
}

bool takes_a_receive(Opcode opcode) {
  return opcode == Opcode::send || opcode == Opcode::send_with_inv || has_immediate(opcode);
}

bool has_remote_address(Opcode opcode) {
  return opcode == Opcode::rdma_write || opcode == Opcode::rdma_write_with_imm ||
         hca::is_read_or_atomic(opcode);
}

// An empty entry moves nothing, and providers may leave it out.
SgeList::const_iterator next_full(SgeList::const_iterator from, const SgeList& list) {
  return std::find_if(from, list.end(), [](const verbs::Sge& sge) { return sge.length != 0; });
}

std::ptrdiff_t count_full(const SgeList& list) {
  return std::ranges::count_if(list, [](const verbs::Sge& sge) { return sge.length != 0; });
}

void Comparison::report(Blame blame, Role role, std::optional<std::uint32_t> entry,
                        const std::string& has, const std::string& asked) const {
  std::string message = fmt::format("WQE {} of {} {}, where its request has {}", wqe_.slot,
                                    name_of(queue_), has, asked);
  if (blame.fault) {
    message += fmt::format(", and will be refused because {}", hca::describe(*blame.fault));
  }
  const Fields fields =
      court_.inspector.describe(queue_.kind, service_, {wqe_.bytes.data(), wqe_.bytes.size()});
  court_.reporter.report(
      {blame.rule, queue_, wqe_.slot, std::move(message), asked, marked(fields, role, entry)});
}

bool Comparison::compare_opcode(const SendRequest& request) const {
  const Opcode said = full_opcode(wqe_.says);
  const Opcode asked = full_opcode(request);
  if (said == asked || !is_said(Role::opcode)) return true;
  report({}, Role::opcode, {}, fmt::format("has the opcode {}", sim::name_of(said)),
         std::string{sim::name_of(asked)});
  return false;
}

void Comparison::compare_flag(Role role, std::string_view what, bool said, bool asked) const {
  if (said == asked || !is_said(role)) return;
  report({Rule::wr_flags_mismatch}, role, {}, fmt::format("has {} {}", what, said ? "on" : "off"),
         fmt::format("{} {}", what, asked ? "on" : "off"));
}

void Comparison::compare_flags(const SendRequest& request, bool signal_all) const {
  const SendRequest& says = wqe_.says;
  compare_flag(Role::signaled, "signalling", says.signaled, request.signaled || signal_all);
  if (takes_a_receive(request.opcode)) {
    compare_flag(Role::solicited, "the solicited flag", says.solicited, request.solicited);
  }
  // A provider may fence a key operation unasked, to keep it in order.
  if (request.fence || !hca::is_key_operation(request.opcode)) {
    compare_flag(Role::fence, "the fence", says.fence, request.fence);
  }
  // Only a datagram can have its checksums made for it. Elsewhere a provider ignores the flag.
  compare_flag(Role::checksum, "checksum offload", says.ip_checksum,
               request.ip_checksum && service_ == hca::Service::ud);
}

void Comparison::compare_operands(const SendRequest& request) const {
  const SendRequest& says = wqe_.says;
  const Opcode opcode = request.opcode;
  if (has_remote_address(opcode)) {
    compare(Role::remote_address, "the remote address", says.remote.address,
            request.remote.address);
    compare(Role::remote_key, "the rkey", says.remote.rkey, request.remote.rkey);
  }
  if (has_immediate(opcode)) {
    compare(Role::immediate, "the immediate", says.immediate, request.immediate);
  }
  if (hca::is_atomic(opcode)) {
    compare(Role::swap_or_add, "the swap or add operand", says.swap_or_add, request.swap_or_add);
  }
  if (opcode == Opcode::compare_swap) {
    compare(Role::compare, "the compare operand", says.compare, request.compare);
  }
  if (service_ == hca::Service::xrc && verbs::has_data(opcode)) {
    compare(Role::remote_srq, "the remote SRQ", says.remote_srq, request.remote_srq);
  }
  if (opcode == Opcode::send_with_inv || opcode == Opcode::local_inv) compare_invalidation(request);
  if (opcode == Opcode::bind_mw) compare_bind(request.bind);
  if (opcode == Opcode::fast_reg) compare_registration(request.fast_reg);
}

// Only the peer's card knows whether a send may invalidate its key.
void Comparison::compare_invalidation(const SendRequest& request) const {
  const hca::Key said = wqe_.says.invalidate;
  if (said == request.invalidate) return;
  const hca::KeyVerdict fault = request.opcode == Opcode::local_inv
                                    ? court_.keys.check_invalidate(user_, said)
                                    : std::nullopt;
  compare(Role::invalidate_key, "the key to invalidate", said, request.invalidate,
          blame_for(fault, Rule::key_invalidate_invalid));
}

void Comparison::compare_bind(const verbs::Bind& asked) const {
  const verbs::Bind& said = wqe_.says.bind;
  const auto field = [&](Role role, std::string_view what, auto has, auto wanted) {
    if (has == wanted || !is_said(role)) return;
    compare(role, what, has, wanted,
            blame_for(court_.keys.check_bind(user_, said), Rule::mw_bind_invalid));
  };
  field(Role::new_key, "the window's key", said.rkey, asked.rkey);
  field(Role::window_type, "the window type", said.type, asked.type);
  field(Role::range_length, "the window's length", said.length, asked.length);
  if (asked.length == 0) return;
  field(Role::region_key, "the region's key", said.region, asked.region);
  field(Role::range_address, "the window's address", said.address, asked.address);
  field(Role::rights, "the rights", said.access & hca::remote_rights,
        asked.access & hca::remote_rights);
}

void Comparison::compare_registration(const verbs::FastRegistration& asked) const {
  const verbs::FastRegistration& said = wqe_.says.fast_reg;
  compare(Role::new_key, "the region's key", said.key, asked.key);
  compare(Role::range_length, "the region's length", said.length, asked.length);
  if (!asked.zero_based) {
    compare(Role::range_address, "the region's address", said.iova, asked.iova);
  }
  compare(Role::rights, "the remote rights", said.access & hca::remote_rights,
          asked.access & hca::remote_rights);
}

void Comparison::compare_destination(const verbs::Destination& asked, bool knows_path) const {
  const verbs::Destination& said = wqe_.says.destination;
  compare(Role::destination_qpn, "the destination QP", said.qpn, asked.qpn);
  compare(Role::destination_qkey, "the Q_Key", said.qkey, asked.qkey);
  // A number that is too wide for its field is the application's own mistake.
  constexpr std::uint8_t max_path_bits = 0x7f;
  constexpr std::uint32_t max_flow_label = 0xfffff;
  if (!knows_path || asked.path.source_path_bits > max_path_bits) return;
  const Role path = Role::destination_path;
  compare(path, "the destination LID", said.path.dlid, asked.path.dlid);
  compare(path, "the service level", said.path.service_level, asked.path.service_level);
  compare(path, "the source path bits", said.path.source_path_bits, asked.path.source_path_bits);
  compare(path, "the static rate", said.path.static_rate, asked.path.static_rate);
  compare(path, "the GRH flag", said.path.grh.has_value(), asked.path.grh.has_value());
  if (!said.path.grh || !asked.path.grh) return;
  compare(path, "the GID prefix", said.path.grh->dgid.prefix, asked.path.grh->dgid.prefix);
  compare(path, "the GUID", said.path.grh->dgid.guid, asked.path.grh->dgid.guid);
  if (asked.path.grh->flow_label > max_flow_label) return;
  compare(path, "the flow label", said.path.grh->flow_label, asked.path.grh->flow_label);
  compare(path, "the traffic class", said.path.grh->traffic_class, asked.path.grh->traffic_class);
  compare(path, "the hop limit", said.path.grh->hop_limit, asked.path.grh->hop_limit);
}

// A bad entry that the request asked for is the application's own mistake.
void Comparison::compare_entries(const SgeList& asked, hca::KeyUse use) const {
  const SgeList& said = wqe_.says.local;
  if (!wqe_.inline_bytes.empty()) {
    return report({}, Role::inline_data, {}, "has inline data", "data pointers");
  }
  if (said == asked) return;
  if (count_full(said) != count_full(asked)) {
    return report({}, Role::sge_length, {}, fmt::format("has {} data entries", count_full(said)),
                  fmt::format("{}", count_full(asked)));
  }
  auto wanted = next_full(asked.begin(), asked);
  for (auto has = next_full(said.begin(), said); has != said.end();
       has = next_full(has + 1, said), wanted = next_full(wanted + 1, asked)) {
    if (*has == *wanted) continue;
    const auto entry = static_cast<std::uint32_t>(has - said.begin());
    const Blame blame =
        blame_for(court_.keys.check_access(user_, use, *has), Rule::sge_outside_region);
    compare(Role::sge_address, "the data address", has->address, wanted->address, blame, entry);
    compare(Role::sge_length, "the data length", has->length, wanted->length, blame, entry);
    compare(Role::sge_key, "the lkey", has->lkey, wanted->lkey, blame, entry);
  }
}

void Comparison::compare_inline(const SgeList& asked, const verbs::ProgramMemory& memory) const {
  const Blame blame{Rule::wr_payload_mismatch};
  const RawBytes& said = wqe_.inline_bytes;
  const std::uint64_t length = verbs::total_length(asked);
  if (said.size() != length || count_full(wqe_.says.local) != 0) {
    return report(blame, Role::inline_data, {},
                  fmt::format("has {} bytes inline and {} behind pointers", said.size(),
                              verbs::total_length(wqe_.says.local)),
                  fmt::format("{} bytes inline", length));
  }
  if (length > most_inline_compared) return;
  RawBytes wanted(length);
  std::size_t filled = 0;
  for (const verbs::Sge& sge : asked) {
    if (sge.length == 0) continue;
    memory.read(host::VirtualAddress{sge.address}, {wanted.data() + filled, sge.length});
    filled += sge.length;
  }
  const auto [has, should] = std::ranges::mismatch(said, wanted);
  if (has == said.end()) return;
  report(blame, Role::inline_data, {},
         fmt::format("has {:#04x} as inline byte {}", *has, has - said.begin()),
         fmt::format("{:#04x}", *should));
}

}  // namespace

bool offers(hca::Service service, Opcode opcode) {
  if (service == hca::Service::ud) return opcode == Opcode::send || opcode == Opcode::send_with_imm;
  return hca::is_reliable(service) || !hca::is_read_or_atomic(opcode);
}

void compare_send(const Court& court, const verbs::QpInfo& qp, const verbs::ProgramMemory& memory,
                  const SendRequest& request, const Wqe& wqe, bool knows_destination) {
  if (!wqe.readable || request.opcode == Opcode::nop) return;
  const hca::Service service = qp.spec.service;
  const Comparison comparison{court, verbs::send_queue(qp.qpn), service, {qp.qpn, qp.spec.pd}, wqe};
  if (!comparison.compare_opcode(request)) return;
  comparison.compare_flags(request, qp.signal_all);
  // The card will fail it, so it does not matter where its operands went.
  if (!offers(service, request.opcode)) return;
  comparison.compare_operands(request);
  // QP1's WQEs hold whole packets, with headers that the provider has built.
  if (!verbs::has_data(request.opcode) || qp.spec.role == verbs::QpRole::general_services) return;
  if (service == hca::Service::ud) {
    comparison.compare_destination(request.destination, knows_destination);
  }
  if (hca::is_read_or_atomic(request.opcode)) {
    if (!request.inline_data) comparison.compare_entries(request.local, hca::KeyUse::local_write);
  } else if (request.inline_data) {
    comparison.compare_inline(request.local, memory);
  } else {
    comparison.compare_entries(request.local, hca::KeyUse::local_read);
  }
}

void compare_receive(const Court& court, QueueId queue, hca::KeyUser user,
                     const verbs::ReceiveRequest& request, const Wqe& wqe) {
  if (!wqe.readable) return;
  Comparison{court, queue, hca::Service::rc, user, wqe}.compare_entries(request.local,
                                                                        hca::KeyUse::local_write);
}

}  // namespace hcasim::checker
