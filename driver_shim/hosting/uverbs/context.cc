// Opening a context, and asking about the card.

#include <boost/endian/conversion.hpp>

#include "driver_shim/hosting/uverbs/file.h"
#include "driver_shim/hosting/uverbs/marshal.h"

namespace hcasim::hosting::uverbs {
namespace {

// Numbered as in the verbs.
std::uint8_t link_layer(verbs::Transport transport) {
  return transport == verbs::Transport::infiniband ? 1 : 2;
}

void describe_device(const verbs::DeviceAttributes& device, ib_uverbs_query_device_resp& reply) {
  reply.fw_ver = device.firmware_version;
  reply.node_guid = boost::endian::native_to_big(device.node_guid);
  reply.sys_image_guid = boost::endian::native_to_big(device.system_image_guid);
  reply.max_mr_size = device.max_mr_size;
  reply.page_size_cap = device.page_size_cap;
  reply.vendor_id = device.vendor_id;
  reply.vendor_part_id = device.vendor_part_id;
  reply.hw_ver = device.hardware_version;
  reply.max_qp = device.max_qp;
  reply.max_qp_wr = device.max_qp_wr;
  reply.device_cap_flags = static_cast<std::uint32_t>(device.capability_flags);
  reply.max_sge = device.max_sge;
  reply.max_sge_rd = device.max_sge_rd;
  reply.max_cq = device.max_cq;
  reply.max_cqe = device.max_cqe;
  reply.max_mr = device.max_mr;
  reply.max_pd = device.max_pd;
  reply.max_qp_rd_atom = device.max_qp_rd_atom;
  reply.max_res_rd_atom = device.max_res_rd_atom;
  reply.max_qp_init_rd_atom = device.max_qp_init_rd_atom;
  reply.atomic_cap = device.atomics ? 1 : 0;
  reply.max_mcast_grp = device.max_mcast_grp;
  reply.max_mcast_qp_attach = device.max_mcast_qp_attach;
  reply.max_total_mcast_qp_attach = device.max_mcast_grp * device.max_mcast_qp_attach;
  reply.max_ah = device.max_ah;
  reply.max_srq = device.max_srq;
  reply.max_srq_wr = device.max_srq_wr;
  reply.max_srq_sge = device.max_srq_sge;
  reply.max_pkeys = device.max_pkeys;
  reply.local_ca_ack_delay = device.local_ca_ack_delay;
  reply.phys_port_cnt = device.ports;
}

}  // namespace

Errno File::get_context(Call& call, const ib_uverbs_get_context& /*request*/) {
  const auto async =
      call.caller().install(sizeof(ib_uverbs_async_event_desc), call.reply_address());
  if (!async) return async.error();
  const std::shared_ptr<Process>& process = call.caller().process();
  const auto opened = driver_.open_context(process->address_space(*card_->node.host), events_);
  if (!opened) return opened.error();
  owner_ = process;
  context_ = *opened;
  const ObservedMemory* memory = process->observed_memory(*card_->node.host);
  if (driver_.observer() != nullptr && memory != nullptr)
    tap_.emplace(*driver_.observer(), card_->qp_owners, *memory, *opened);
  events_.open(*async);
  abi_->describe(*opened, call.provider());
  return call.answer(
      ib_uverbs_get_context_resp{.num_comp_vectors = driver_.attributes().completion_vectors});
}

Errno File::query_device(Call& call, const ib_uverbs_query_device& /*request*/) {
  ib_uverbs_query_device_resp reply{};
  describe_device(driver_.attributes(), reply);
  return call.answer(reply);
}

Errno File::query_device_ex(Call& call, const ib_uverbs_ex_query_device& request) {
  if (request.comp_mask != 0 || request.reserved != 0) return Errno::einval;
  const verbs::DeviceAttributes& device = driver_.attributes();
  ib_uverbs_ex_query_device_resp reply{};
  describe_device(device, reply.base);
  reply.response_length = call.length_of<decltype(reply)>();
  reply.device_cap_flags_ex = device.capability_flags;
  if (device.clock) {
    reply.timestamp_mask = device.clock->timestamp_mask;
    reply.hca_core_clock = device.clock->khz;
  }
  const verbs::CqModeration most = abi_->max_moderation();
  reply.cq_moderation_caps = {most.count, most.microseconds};
  abi_->describe(device, call.provider());
  return call.answer(reply);
}

Errno File::query_port(Call& call, const ib_uverbs_query_port& request) {
  if (request.port_num < verbs::first_port || request.port_num > driver_.attributes().ports)
    return Errno::einval;
  const Result<verbs::PortAttributes> port = driver_.query_port(request.port_num);
  if (!port) return port.error();
  return call.answer(
      ib_uverbs_query_port_resp{.port_cap_flags = port->capability_flags,
                                .max_msg_sz = port->max_message_bytes,
                                .bad_pkey_cntr = port->bad_pkeys,
                                .qkey_viol_cntr = port->qkey_violations,
                                .gid_tbl_len = port->gid_table_length,
                                .pkey_tbl_len = port->pkey_table_length,
                                .lid = raw(port->lid),
                                .sm_lid = raw(port->sm_lid),
                                .state = raw(port->state),
                                .max_mtu = mtu_code(port->max_mtu),
                                .active_mtu = mtu_code(port->active_mtu),
                                .lmc = port->lmc,
                                .max_vl_num = port->max_vl,
                                .sm_sl = port->sm_service_level,
                                .subnet_timeout = port->subnet_timeout,
                                .active_width = port->active_width,
                                .active_speed = port->active_speed,
                                .phys_state = port->physical_state,
                                .link_layer = link_layer(driver_.attributes().transport)});
}

}  // namespace hcasim::hosting::uverbs
