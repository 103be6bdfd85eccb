#include "driver_shim/checker/completion_rules.h"

#include <fmt/format.h>

#include <array>

namespace hcasim::checker {
namespace {

using verbs::WorkCompletion;
namespace wc_field = verbs::wc_field;

struct WcMember {
  verbs::WcFields bit;
  std::uint32_t WorkCompletion::*value;
  std::string_view name;  // in an ibv_wc
  Role source;            // in the CQE
};

constexpr auto wc_members = std::to_array<WcMember>({
    {wc_field::status, &WorkCompletion::status, "status", Role::status},
    {wc_field::opcode, &WorkCompletion::opcode, "opcode", Role::opcode},
    {wc_field::vendor_error, &WorkCompletion::vendor_error, "vendor_err", Role::status},
    {wc_field::length, &WorkCompletion::length, "byte_len", Role::byte_count},
    {wc_field::immediate, &WorkCompletion::immediate, "imm_data", Role::immediate},
    {wc_field::invalidated, &WorkCompletion::invalidated, "invalidated_rkey", Role::invalidate_key},
    {wc_field::qpn, &WorkCompletion::qpn, "qp_num", Role::qpn},
    {wc_field::source_qpn, &WorkCompletion::source_qpn, "src_qp", Role::source},
    {wc_field::flags, &WorkCompletion::flags, "wc_flags", Role::flags},
    {wc_field::pkey_index, &WorkCompletion::pkey_index, "pkey_index", Role::source},
    {wc_field::source_lid, &WorkCompletion::source_lid, "slid", Role::source},
    {wc_field::service_level, &WorkCompletion::service_level, "sl", Role::source},
    {wc_field::path_bits, &WorkCompletion::path_bits, "dlid_path_bits", Role::source},
});

// It was never written, or the right bits were ORed into it. A zero proves neither.
bool is_stale(std::uint32_t given, std::uint32_t before, std::uint32_t expected) {
  return before != 0 && (given == before || given == (before | expected));
}

}  // namespace

Fields describe(const Court& court, const Cqe& cqe) {
  return court.inspector.describe(QueueKind::completion, hca::Service::rc,
                                  {cqe.bytes.data(), cqe.bytes.size()});
}

void compare_completion(const Court& court, const Cqe& cqe, const WorkCompletion& given,
                        const WorkCompletion* before, verbs::WcFields visible) {
  for (const WcMember& member : wc_members) {
    const std::uint32_t has = given.*member.value;
    const std::uint32_t expected = cqe.means.*member.value;
    if ((cqe.defined & visible & member.bit) == 0 || has == expected) continue;
    const bool stale = before != nullptr && is_stale(has, before->*member.value, expected);
    std::string message = fmt::format("a completion of {} has {} {:#x}, where its CQE gives {:#x}",
                                      name_of(cqe.queue), member.name, has, expected);
    if (stale) message += fmt::format(": the caller's buffer held {:#x}", before->*member.value);
    court.reporter.report({stale ? Rule::wc_field_stale : Rule::wc_field_mismatch, cqe.queue,
                           cqe.slot, std::move(message),
                           fmt::format("{} {:#x}", member.name, expected),
                           marked(describe(court, cqe), member.source)});
  }
}

}  // namespace hcasim::checker
