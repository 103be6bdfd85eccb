// Shared receive queues, and the XRC domains that may guard them.

#include <rdma/ib_user_ioctl_verbs.h>

#include "driver_shim/hosting/uverbs/file.h"

namespace hcasim::hosting::uverbs {

Errno File::create_srq(Call& call, const ib_uverbs_create_srq& request) {
  return create_xsrq(call, {.user_handle = request.user_handle,
                            .srq_type = IB_UVERBS_SRQT_BASIC,
                            .pd_handle = request.pd_handle,
                            .max_wr = request.max_wr,
                            .max_sge = request.max_sge});
}

// As in Linux, a limit counts only when it is set by a later change.
Errno File::create_xsrq(Call& call, const ib_uverbs_create_xsrq& request) {
  const auto pd = objects_.find<PdObject>(request.pd_handle);
  if (!pd) return pd.error();
  verbs::SrqSpec spec{.pd = (*pd)->pd};
  if (request.srq_type == IB_UVERBS_SRQT_XRC) {
    const auto xrcd = objects_.find<XrcdObject>(request.xrcd_handle);
    if (!xrcd) return Errno::einval;
    const auto cq = objects_.find<CqObject>(request.cq_handle);
    if (!cq) return cq.error();
    spec.xrc = {(*xrcd)->domain, (*cq)->cqn};
  } else if (request.srq_type != IB_UVERBS_SRQT_BASIC) {
    return Errno::eopnotsupp;
  }
  verbs::SrqAttributes capacity{request.max_wr, request.max_sge};
  const Errno shaped = abi_->shape(spec, capacity, call.provider());
  if (shaped != Errno::ok) return shaped;
  const Result<verbs::Srqn> srqn = driver_.create_srq(spec);
  if (!srqn) return srqn.error();

  const std::uint32_t handle =
      objects_.add(SrqObject{*srqn, capacity.max_sge, spec.xrc.has_value()});
  events_.watch({Events::Kind::srq, raw(*srqn), handle}, request.user_handle);
  if (tap_) tap_->made(handle, verbs::SrqInfo{context(), *srqn, spec});
  abi_->describe(*srqn, call.provider());
  return call.answer(ib_uverbs_create_srq_resp{handle, capacity.max_wr, capacity.max_sge,
                                               spec.xrc ? raw(*srqn) : 0});
}

Errno File::modify_srq(Call& /*call*/, const ib_uverbs_modify_srq& request) {
  constexpr std::uint32_t resize = 1;
  constexpr std::uint32_t set_limit = 2;
  const auto srq = objects_.find<SrqObject>(request.srq_handle);
  if (!srq) return srq.error();
  verbs::SrqChange change;
  if ((request.attr_mask & resize) != 0) change.max_wr = request.max_wr;
  if ((request.attr_mask & set_limit) != 0) change.limit = request.srq_limit;
  return driver_.modify_srq((*srq)->srqn, change);
}

Errno File::query_srq(Call& call, const ib_uverbs_query_srq& request) {
  const auto srq = objects_.find<SrqObject>(request.srq_handle);
  if (!srq) return srq.error();
  const Result<verbs::SrqAttributes> found = driver_.query_srq((*srq)->srqn);
  if (!found) return found.error();
  return call.answer(ib_uverbs_query_srq_resp{found->max_wr, (*srq)->max_sge, found->limit});
}

Errno File::destroy_srq(Call& call, const ib_uverbs_destroy_srq& request) {
  return objects_.destroy<SrqObject>(request.srq_handle, [&](const SrqObject& srq) {
    const Errno outcome = driver_.destroy_srq(srq.srqn);
    if (outcome != Errno::ok) return outcome;
    if (tap_) tap_->removed(request.srq_handle);
    const Events::Counts read =
        events_.forget({Events::Kind::srq, raw(srq.srqn), request.srq_handle});
    return call.answer(ib_uverbs_destroy_srq_resp{read.async});
  });
}

Errno File::open_xrcd(Call& call, const ib_uverbs_open_xrcd& request) {
  std::optional<Inode> inode;
  if (static_cast<std::int32_t>(request.fd) != -1) {
    const Result<OpenFile> named = call.caller().named_file();
    if (!named) return named.error();
    inode = named->inode;
  }
  const Result<verbs::Xrcd> domain =
      inode ? card_->open_xrcd(context(), *inode, request.oflags) : driver_.alloc_xrcd(context());
  if (!domain) return domain.error();
  return call.answer(ib_uverbs_open_xrcd_resp{objects_.add(XrcdObject{*domain, inode})});
}

Errno File::close_xrcd(Call& /*call*/, const ib_uverbs_close_xrcd& request) {
  return objects_.destroy<XrcdObject>(request.xrcd_handle, [&](const XrcdObject& xrcd) {
    const Errno outcome = driver_.close_xrcd(context(), xrcd.domain);
    if (outcome == Errno::ok && xrcd.inode) card_->closed_xrcd(*xrcd.inode);
    return outcome;
  });
}

}  // namespace hcasim::hosting::uverbs
