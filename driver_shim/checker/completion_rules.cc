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
  std::uint32_t offset;   // likewise
};

constexpr auto wc_members = std::to_array<WcMember>({
    {wc_field::status, &WorkCompletion::status, "status", 0x08},
    {wc_field::opcode, &WorkCompletion::opcode, "opcode", 0x0c},
    {wc_field::vendor_error, &WorkCompletion::vendor_error, "vendor_err", 0x10},
    {wc_field::length, &WorkCompletion::length, "byte_len", 0x14},
    {wc_field::immediate, &WorkCompletion::immediate, "imm_data", 0x18},
    {wc_field::invalidated, &WorkCompletion::invalidated, "invalidated_rkey", 0x18},
    {wc_field::qpn, &WorkCompletion::qpn, "qp_num", 0x1c},
    {wc_field::source_qpn, &WorkCompletion::source_qpn, "src_qp", 0x20},
    {wc_field::flags, &WorkCompletion::flags, "wc_flags", 0x24},
    {wc_field::pkey_index, &WorkCompletion::pkey_index, "pkey_index", 0x28},
    {wc_field::source_lid, &WorkCompletion::source_lid, "slid", 0x2a},
    {wc_field::service_level, &WorkCompletion::service_level, "sl", 0x2c},
    {wc_field::path_bits, &WorkCompletion::path_bits, "dlid_path_bits", 0x2d},
});

// It was never written, or the right bits were ORed into it. A zero proves neither.
bool is_stale(std::uint32_t given, std::uint32_t before, std::uint32_t expected) {
  return before != 0 && (given == before || given == (before | expected));
}

void report_difference(const Court& court, const Cqe& cqe, const WcMember& member,
                       std::uint32_t has, const WorkCompletion* before) {
  const std::uint32_t expected = cqe.means.*member.value;
  const bool stale = before != nullptr && is_stale(has, before->*member.value, expected);
  std::string message = fmt::format("a completion of {} has {} {:#x}, where its CQE gives {:#x}",
                                    name_of(cqe.queue), member.name, has, expected);
  if (stale) message += fmt::format(": the caller's buffer held {:#x}", before->*member.value);
  Fields fields = describe(court, cqe);
  fields.push_back({.name = fmt::format("wc.{}", member.name),
                    .offset = member.offset,
                    .value = fmt::format("{:#x}", has),
                    .wrong = true});
  court.reporter.report({stale ? Rule::wc_field_stale : Rule::wc_field_mismatch, cqe.queue,
                         cqe.slot, std::move(message),
                         fmt::format("{} {:#x}", member.name, expected), std::move(fields)});
}

}  // namespace

Fields describe(const Court& court, const Cqe& cqe) {
  return court.inspector.describe(QueueKind::completion, hca::Service::rc,
                                  {cqe.bytes.data(), cqe.bytes.size()});
}

void compare_completion(const Court& court, const Cqe& cqe, const WorkCompletion& given,
                        const WorkCompletion* before, verbs::WcFields visible) {
#pragma GCC unroll 16
  for (const WcMember& member : wc_members) {
    const std::uint32_t has = given.*member.value;
    if (has == cqe.means.*member.value || (cqe.defined & visible & member.bit) == 0) continue;
    report_difference(court, cqe, member, has, before);
  }
}

}  // namespace hcasim::checker
