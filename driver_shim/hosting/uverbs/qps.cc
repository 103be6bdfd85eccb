// What is done to a QP once it exists.

#include "driver_shim/hosting/uverbs/file.h"
#include "driver_shim/hosting/uverbs/marshal.h"

namespace hcasim::hosting::uverbs {
namespace {

// Each end of XRC has only one half of an RC QP, and ignores what is meant for the other.
std::uint32_t ignored_by(QpType type) {
  using namespace qp_mask;
  if (type == QpType::xrc_send) return max_dest_rd_atomic | min_rnr_timer;
  return type == QpType::xrc_receive ? max_rd_atomic | retry_count | rnr_retry : 0;
}

}  // namespace

Errno File::query_qp(Call& call, const ib_uverbs_query_qp& request) {
  const auto found = objects_.find<QpObject>(request.qp_handle);
  if (!found) return found.error();
  const QpObject& qp = **found;
  const Result<verbs::QpAttributes> attributes = driver_.query_qp(qp.qpn);
  if (!attributes) return attributes.error();
  ib_uverbs_query_qp_resp reply{};
  describe_qp(*attributes, reply);
  reply.max_send_wr = qp.capacity.send_requests;
  reply.max_recv_wr = qp.capacity.receive_requests;
  reply.max_send_sge = qp.capacity.send_sges;
  reply.max_recv_sge = qp.capacity.receive_sges;
  reply.max_inline_data = qp.capacity.inline_bytes;
  reply.sq_sig_all = qp.signal_all ? 1 : 0;
  return call.answer(reply);
}

Errno File::modify_qp(Call& /*call*/, const ib_uverbs_modify_qp& request) {
  if ((request.attr_mask & ~qp_mask::standard) != 0) return Errno::eopnotsupp;
  const auto qp = objects_.find<QpObject>(request.qp_handle);
  if (!qp) return qp.error();
  const auto change = change_of(request, request.attr_mask & ~ignored_by((*qp)->type));
  return change ? driver_.modify_qp((*qp)->qpn, *change) : change.error();
}

// All that it adds is a rate limit, which no card here has.
Errno File::modify_qp_ex(Call& call, const ib_uverbs_ex_modify_qp& request) {
  Errno outcome = modify_qp(call, request.base);
  if (outcome != Errno::ok) return outcome;
  const auto qp = objects_.find<QpObject>(request.base.qp_handle);
  outcome = qp ? abi_->finish_modify((*qp)->qpn, call.provider()) : qp.error();
  if (outcome != Errno::ok) return outcome;
  using Reply = ib_uverbs_ex_modify_qp_resp;
  return call.answer(Reply{.response_length = call.length_of<Reply>()});
}

Errno File::destroy_qp(Call& call, const ib_uverbs_destroy_qp& request) {
  return objects_.destroy<QpObject>(request.qp_handle, [&](const QpObject& qp) {
    const Errno outcome = qp.type == QpType::xrc_receive
                              ? driver_.close_xrc_receive_qp(context(), qp.qpn)
                              : driver_.destroy_qp(qp.qpn);
    if (outcome != Errno::ok) return outcome;
    if (tap_) tap_->removed(request.qp_handle);
    const Events::Counts read = events_.forget({Events::Kind::qp, raw(qp.qpn), request.qp_handle});
    return call.answer(ib_uverbs_destroy_qp_resp{read.async});
  });
}

Errno File::attach_mcast(Call& /*call*/, const ib_uverbs_attach_mcast& request) {
  const auto qp = objects_.find<QpObject>(request.qp_handle);
  if (!qp) return qp.error();
  const std::pair group{load_gid(request.gid), verbs::Lid{request.mlid}};
  if ((*qp)->groups.contains(group)) return Errno::ok;
  const Errno outcome = driver_.attach_multicast((*qp)->qpn, group.first, group.second);
  if (outcome == Errno::ok) (*qp)->groups.insert(group);
  return outcome;
}

Errno File::detach_mcast(Call& /*call*/, const ib_uverbs_detach_mcast& request) {
  const auto qp = objects_.find<QpObject>(request.qp_handle);
  if (!qp) return qp.error();
  const std::pair group{load_gid(request.gid), verbs::Lid{request.mlid}};
  if ((*qp)->groups.erase(group) == 0) return Errno::einval;
  return driver_.detach_multicast((*qp)->qpn, group.first, group.second);
}

}  // namespace hcasim::hosting::uverbs
