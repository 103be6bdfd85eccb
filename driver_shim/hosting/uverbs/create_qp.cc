// Making and opening QPs.

#include <rdma/ib_user_ioctl_verbs.h>

#include "driver_shim/hosting/uverbs/file.h"

namespace hcasim::hosting::uverbs {
namespace {

Result<verbs::Service> service_of(QpType type) {
  switch (type) {
    case QpType::rc: return verbs::Service::rc;
    case QpType::xrc_send: return verbs::Service::xrc;
    case QpType::uc: return verbs::Service::uc;
    case QpType::ud: return verbs::Service::ud;
    case QpType::raw_packet: return Errno::eperm;  // as without CAP_NET_RAW
    case QpType::driver: return Errno::eopnotsupp;
    default: return Errno::einval;
  }
}

Errno check_create_flags(std::uint32_t flags) {
  constexpr std::uint32_t cross_channel = 0x1c;
  constexpr std::uint32_t source_qpn = 1U << 10;
  constexpr std::uint32_t of_other_cards =
      cross_channel | source_qpn | IB_UVERBS_QP_CREATE_SCATTER_FCS |
      IB_UVERBS_QP_CREATE_CVLAN_STRIPPING | IB_UVERBS_QP_CREATE_PCI_WRITE_END_PADDING;
  if ((flags & ~(of_other_cards | IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK)) != 0)
    return Errno::einval;
  return (flags & of_other_cards) != 0 ? Errno::eopnotsupp : Errno::ok;
}

}  // namespace

Errno File::create_qp(Call& call, const ib_uverbs_create_qp& request) {
  // The extended request is the same, without the reply's address and with more at its end.
  return create_qp_ex(
      call, from_bytes<ib_uverbs_ex_create_qp>(bytes_of(request).subspan(sizeof request.response)));
}

Errno File::create_qp_ex(Call& call, const ib_uverbs_ex_create_qp& request) {
  // The one bit of the mask names an indirection table, and there are none.
  if (request.comp_mask != 0 || request.reserved != 0) return Errno::einval;
  const Errno flags_known = check_create_flags(request.create_flags);
  if (flags_known != Errno::ok) return flags_known;

  const QpType type{request.qp_type};
  if (type == QpType::xrc_receive) {
    const auto xrcd = objects_.find<XrcdObject>(request.pd_handle);
    if (!xrcd) return Errno::einval;
    const Result<verbs::Qpn> qpn = driver_.create_xrc_receive_qp(context(), (*xrcd)->domain);
    return qpn ? add_qp(call, {*qpn, type}, request.user_handle) : qpn.error();
  }

  Result<verbs::QpSpec> spec = spec_of(request);
  if (!spec) return spec.error();
  const bool xrc = type == QpType::xrc_send;
  QpCapacity capacity{.send_requests = request.max_send_wr,
                      .receive_requests = xrc ? 0 : request.max_recv_wr,
                      .send_sges = request.max_send_sge,
                      .receive_sges = xrc ? 0 : request.max_recv_sge,
                      .inline_bytes = request.max_inline_data};
  const Errno shaped = abi_->shape(*spec, capacity, call.provider());
  if (shaped != Errno::ok) return shaped;
  const Result<verbs::Qpn> qpn = driver_.create_qp(*spec);
  if (!qpn) return qpn.error();
  abi_->describe_qp(*qpn, *spec, call.provider());
  return add_qp(call, {*qpn, type, capacity, request.sq_sig_all != 0}, request.user_handle, &*spec);
}

Result<verbs::QpSpec> File::spec_of(const ib_uverbs_ex_create_qp& request) {
  const QpType type{request.qp_type};
  const Result<verbs::Service> service = service_of(type);
  if (!service) return service.error();
  const bool xrc = type == QpType::xrc_send;
  const auto pd = objects_.find<PdObject>(request.pd_handle);
  const auto send_cq = objects_.find<CqObject>(request.send_cq_handle);
  const auto receive_cq = xrc ? send_cq : objects_.find<CqObject>(request.recv_cq_handle);
  if (!receive_cq) return receive_cq.error();
  if (!send_cq) return send_cq.error();
  if (!pd) return pd.error();

  verbs::QpSpec spec{.pd = (*pd)->pd,
                     .service = *service,
                     .send_cq = (*send_cq)->cqn,
                     .receive_cq = (*receive_cq)->cqn,
                     .signal_all = request.sq_sig_all != 0,
                     .block_multicast_loopback = request.create_flags != 0};
  if (request.is_srq == 0 || xrc) return spec;
  const auto srq = objects_.find<SrqObject>(request.srq_handle);
  if (!srq) return srq.error();
  if ((*srq)->xrc) return Errno::einval;
  spec.srq = (*srq)->srqn;
  return spec;
}

Errno File::open_qp(Call& call, const ib_uverbs_open_qp& request) {
  const auto xrcd = objects_.find<XrcdObject>(request.pd_handle);
  if (!xrcd || QpType{request.qp_type} != QpType::xrc_receive) return Errno::einval;
  const verbs::Qpn qpn{request.qpn};
  const Errno opened = driver_.open_xrc_receive_qp(context(), (*xrcd)->domain, qpn);
  return opened == Errno::ok ? add_qp(call, {qpn, QpType::xrc_receive}, request.user_handle)
                             : opened;
}

Errno File::add_qp(Call& call, const QpObject& qp, std::uint64_t user_handle,
                   const verbs::QpSpec* spec) {
  ib_uverbs_ex_create_qp_resp reply{};
  reply.base.qp_handle = objects_.add(qp);
  reply.base.qpn = raw(qp.qpn);
  reply.base.max_send_wr = qp.capacity.send_requests;
  reply.base.max_recv_wr = qp.capacity.receive_requests;
  reply.base.max_send_sge = qp.capacity.send_sges;
  reply.base.max_recv_sge = qp.capacity.receive_sges;
  reply.base.max_inline_data = qp.capacity.inline_bytes;
  reply.response_length = call.length_of<decltype(reply)>();
  events_.watch({Events::Kind::qp, raw(qp.qpn), reply.base.qp_handle}, user_handle);
  if (tap_ && spec != nullptr) {
    tap_->made(reply.base.qp_handle,
               verbs::QpInfo{.context = context(),
                             .qpn = qp.qpn,
                             .spec = *spec,
                             .send_record = abi_->send_record(call.provider())},
               abi_->extent(*spec));
  }
  return call.answer(reply);
}

}  // namespace hcasim::hosting::uverbs
