#include "driver_shim/hosting/uverbs/marshal.h"

#include <bit>
#include <boost/endian/conversion.hpp>

namespace hcasim::hosting::uverbs {
namespace {

using verbs::QpAttributes;

// Calls `field(bit, ours, theirs)` for each attribute that is the same number on both sides. The
// kernel's three structures give these the same names.
template <typename Ours, typename Theirs, typename Field>
void for_each_number(Ours& ours, Theirs& theirs, Field field) {
  field(qp_mask::state, ours.state, theirs.qp_state);
  field(qp_mask::current_state, ours.current_state, theirs.cur_qp_state);
  field(qp_mask::access, ours.access, theirs.qp_access_flags);
  field(qp_mask::pkey_index, ours.pkey_index, theirs.pkey_index);
  field(qp_mask::port, ours.port, theirs.port_num);
  field(qp_mask::qkey, ours.qkey, theirs.qkey);
  field(qp_mask::timeout, ours.timeout, theirs.timeout);
  field(qp_mask::retry_count, ours.retry_count, theirs.retry_cnt);
  field(qp_mask::rnr_retry, ours.rnr_retry, theirs.rnr_retry);
  field(qp_mask::rq_psn, ours.rq_psn, theirs.rq_psn);
  field(qp_mask::max_rd_atomic, ours.max_rd_atomic, theirs.max_rd_atomic);
  field(qp_mask::min_rnr_timer, ours.min_rnr_timer, theirs.min_rnr_timer);
  field(qp_mask::sq_psn, ours.sq_psn, theirs.sq_psn);
  field(qp_mask::max_dest_rd_atomic, ours.max_dest_rd_atomic, theirs.max_dest_rd_atomic);
  field(qp_mask::migration_state, ours.migration_state, theirs.path_mig_state);
  field(qp_mask::dest_qpn, ours.dest_qpn, theirs.dest_qp_num);
}

// Returns the mask of what it has stored.
template <typename Theirs>
std::uint32_t store_numbers(const QpAttributes& qp, Theirs& theirs) {
  std::uint32_t mask = qp.path_mtu ? qp_mask::path_mtu : 0;
  theirs.path_mtu = mtu_code(qp.path_mtu.value_or(0));
  for_each_number(
      qp, theirs,
      [&]<typename T, typename U>(std::uint32_t bit, const std::optional<T>& from, U& to) {
        if (!from) return;
        to = static_cast<U>(*from);
        mask |= bit;
      });
  return mask;
}

verbs::Path path_of(const ib_uverbs_qp_dest& dest) {
  verbs::Path path{verbs::Lid{dest.dlid}, dest.sl, dest.src_path_bits, dest.static_rate,
                   dest.port_num};
  if (dest.is_global != 0) {
    path.grh = {load_gid(dest.dgid), dest.flow_label, dest.sgid_index, dest.hop_limit,
                dest.traffic_class};
  }
  return path;
}

// One of the kernel's structures holds the GRH's fields itself, and the other in a member.
template <typename Local, typename Global>
void store_path(const verbs::Path& path, Local& local, Global& global) {
  local.dlid = raw(path.dlid);
  local.sl = path.service_level;
  local.src_path_bits = path.source_path_bits;
  local.static_rate = path.static_rate;
  local.port_num = path.port;
  if (!path.grh) return;
  local.is_global = 1;
  store_gid(path.grh->dgid, global.dgid);
  global.flow_label = path.grh->flow_label;
  global.sgid_index = path.grh->sgid_index;
  global.hop_limit = path.grh->hop_limit;
  global.traffic_class = path.grh->traffic_class;
}

}  // namespace

verbs::Gid load_gid(std::span<const std::uint8_t, 16> bytes) {
  return {boost::endian::load_big_u64(bytes.data()), boost::endian::load_big_u64(&bytes[8])};
}

void store_gid(const verbs::Gid& gid, std::span<std::uint8_t, 16> bytes) {
  boost::endian::store_big_u64(bytes.data(), gid.prefix);
  boost::endian::store_big_u64(&bytes[8], gid.guid);
}

std::uint8_t mtu_code(std::uint32_t bytes) {
  return static_cast<std::uint8_t>(std::bit_width(bytes / 256));
}

verbs::Access access_of(std::uint32_t flags) { return static_cast<verbs::Access>(flags & 0x1f); }

verbs::Result<QpAttributes> change_of(const ib_uverbs_modify_qp& request, std::uint32_t mask) {
  const auto has = [&](std::uint32_t bit) { return (mask & bit) != 0; };
  QpAttributes change;
  for_each_number(change, request,
                  [&]<typename T>(std::uint32_t bit, std::optional<T>& to, auto from) {
                    if (has(bit)) to = static_cast<T>(from);
                  });
  if (has(qp_mask::capacity) || change.state > verbs::QpState::error ||
      change.current_state > verbs::QpState::error ||
      change.migration_state > verbs::MigrationState::armed) {
    return verbs::Errno::einval;
  }
  if (has(qp_mask::access)) change.access = access_of(request.qp_access_flags);
  if (has(qp_mask::notify_drained)) change.notify_drained = request.en_sqd_async_notify != 0;
  if (has(qp_mask::path)) change.path = path_of(request.dest);
  if (has(qp_mask::path_mtu)) {
    if (request.path_mtu < mtu_code(256) || request.path_mtu > mtu_code(4096))
      return verbs::Errno::einval;
    change.path_mtu = 128U << request.path_mtu;
  }
  if (has(qp_mask::alternate_path)) {
    if (request.alt_port_num != request.alt_dest.port_num) return verbs::Errno::einval;
    change.alternate_path = {path_of(request.alt_dest), request.alt_pkey_index,
                             request.alt_timeout};
  }
  return change;
}

void describe_qp(const QpAttributes& qp, ib_uverbs_query_qp_resp& reply) {
  store_numbers(qp, reply);
  reply.cur_qp_state = reply.qp_state;
  reply.sq_draining = qp.draining ? 1 : 0;
  if (qp.path) store_path(*qp.path, reply.dest, reply.dest);
  if (!qp.alternate_path) return;
  store_path(qp.alternate_path->path, reply.alt_dest, reply.alt_dest);
  reply.alt_port_num = qp.alternate_path->path.port;
  reply.alt_pkey_index = qp.alternate_path->pkey_index;
  reply.alt_timeout = qp.alternate_path->timeout;
}

ib_uverbs_ah_attr to_ah_attr(const verbs::Path& path) {
  ib_uverbs_ah_attr attributes{};
  store_path(path, attributes, attributes.grh);
  return attributes;
}

ib_uverbs_qp_attr to_qp_attr(const QpAttributes& change) {
  ib_uverbs_qp_attr attributes{};
  attributes.qp_attr_mask = store_numbers(change, attributes);
  if (change.path) {
    attributes.qp_attr_mask |= qp_mask::path;
    attributes.ah_attr = to_ah_attr(*change.path);
  }
  return attributes;
}

}  // namespace hcasim::hosting::uverbs
