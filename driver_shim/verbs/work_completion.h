#pragma once

#include <cstdint>

#include "driver_shim/verbs/work.h"

namespace hcasim::verbs {

// An ibv_wc as plain numbers, so that it can hold whatever a provider or its caller left there.
// Status, opcode and flags are numbered as in the verbs. The immediate is in the host's order.
struct WorkCompletion {
  bool operator==(const WorkCompletion&) const = default;

  std::uint64_t id = 0;
  std::uint32_t status = 0;
  std::uint32_t opcode = 0;
  std::uint32_t vendor_error = 0;
  std::uint32_t length = 0;
  std::uint32_t immediate = 0;
  std::uint32_t invalidated = 0;  // shares its place in an ibv_wc with the immediate
  std::uint32_t qpn = 0;
  std::uint32_t source_qpn = 0;
  std::uint32_t flags = 0;
  std::uint32_t pkey_index = 0;
  std::uint32_t source_lid = 0;
  std::uint32_t service_level = 0;
  std::uint32_t path_bits = 0;
};

// A set of its fields. The id is always among them.
using WcFields = std::uint16_t;
namespace wc_field {
inline constexpr WcFields status = 1U << 0;
inline constexpr WcFields opcode = 1U << 1;
inline constexpr WcFields vendor_error = 1U << 2;
inline constexpr WcFields length = 1U << 3;
inline constexpr WcFields immediate = 1U << 4;
inline constexpr WcFields invalidated = 1U << 5;
inline constexpr WcFields qpn = 1U << 6;
inline constexpr WcFields source_qpn = 1U << 7;
inline constexpr WcFields flags = 1U << 8;
inline constexpr WcFields pkey_index = 1U << 9;
inline constexpr WcFields source_lid = 1U << 10;
inline constexpr WcFields service_level = 1U << 11;
inline constexpr WcFields path_bits = 1U << 12;
inline constexpr WcFields all = (1U << 13) - 1;
}  // namespace wc_field

namespace wc_flag {
inline constexpr std::uint32_t grh = 1U << 0;
inline constexpr std::uint32_t with_imm = 1U << 1;
inline constexpr std::uint32_t ip_checksum_ok = 1U << 2;
inline constexpr std::uint32_t with_inv = 1U << 3;
}  // namespace wc_flag

std::uint32_t wc_number(Status status);
std::uint32_t wc_number(CompletionOpcode opcode);

WorkCompletion work_completion_of(const Completion& completion);
// The fields that it fills.
WcFields fields_of(const Completion& completion);

}  // namespace hcasim::verbs
