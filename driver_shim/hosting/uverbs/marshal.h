#pragma once

#include <rdma/ib_user_verbs.h>

#include <cstdint>
#include <span>

#include "driver_shim/verbs/qp_attributes.h"
#include "driver_shim/verbs/result.h"

// A QP's attributes, to and from the forms in which they cross to a program.
namespace hcasim::hosting::uverbs {

// The bits of enum ibv_qp_attr_mask.
namespace qp_mask {
inline constexpr std::uint32_t state = 1U << 0;
inline constexpr std::uint32_t current_state = 1U << 1;
inline constexpr std::uint32_t notify_drained = 1U << 2;
inline constexpr std::uint32_t access = 1U << 3;
inline constexpr std::uint32_t pkey_index = 1U << 4;
inline constexpr std::uint32_t port = 1U << 5;
inline constexpr std::uint32_t qkey = 1U << 6;
inline constexpr std::uint32_t path = 1U << 7;
inline constexpr std::uint32_t path_mtu = 1U << 8;
inline constexpr std::uint32_t timeout = 1U << 9;
inline constexpr std::uint32_t retry_count = 1U << 10;
inline constexpr std::uint32_t rnr_retry = 1U << 11;
inline constexpr std::uint32_t rq_psn = 1U << 12;
inline constexpr std::uint32_t max_rd_atomic = 1U << 13;
inline constexpr std::uint32_t alternate_path = 1U << 14;
inline constexpr std::uint32_t min_rnr_timer = 1U << 15;
inline constexpr std::uint32_t sq_psn = 1U << 16;
inline constexpr std::uint32_t max_dest_rd_atomic = 1U << 17;
inline constexpr std::uint32_t migration_state = 1U << 18;
inline constexpr std::uint32_t capacity = 1U << 19;
inline constexpr std::uint32_t dest_qpn = 1U << 20;
inline constexpr std::uint32_t standard = (1U << 21) - 1;
}  // namespace qp_mask

verbs::Gid load_gid(std::span<const std::uint8_t, 16> bytes);
void store_gid(const verbs::Gid& gid, std::span<std::uint8_t, 16> bytes);

// 1 for 256 bytes, up to 5 for 4096; 0 for none.
std::uint8_t mtu_code(std::uint32_t bytes);
// Drops the flags that are not rights.
verbs::Access access_of(std::uint32_t flags);

verbs::Result<verbs::QpAttributes> change_of(const ib_uverbs_modify_qp& request,
                                             std::uint32_t mask);
void describe_qp(const verbs::QpAttributes& qp, ib_uverbs_query_qp_resp& reply);

// These two are for the connection manager, which tells a program what to ask for.
ib_uverbs_ah_attr to_ah_attr(const verbs::Path& path);
ib_uverbs_qp_attr to_qp_attr(const verbs::QpAttributes& change);

}  // namespace hcasim::hosting::uverbs
