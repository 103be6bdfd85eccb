// The commands that concern addresses, connections and groups.

#include "driver_shim/hosting/ucma/call.h"
#include "driver_shim/hosting/uverbs/marshal.h"

namespace hcasim::hosting::ucma {
namespace {

constexpr std::uint32_t communication_established = 4;  // in enum ibv_event_type

}  // namespace

Errno File::bind(const Call& call) {
  return with_id<rdma_ucm_bind_ip>(call, [&](Id& id, const auto& command) {
    const std::optional<SocketAddress> address = load_address(command.addr);
    return address ? registry_->bind(id, *address) : Errno::einval;
  });
}

Errno File::resolve_address(const Call& call) {
  return with_id<rdma_ucm_resolve_ip>(call, [&](Id& id, const auto& command) {
    const std::optional<SocketAddress> source = load_address(command.src_addr);
    const std::optional<SocketAddress> destination = load_address(command.dst_addr);
    if (!destination || (!source && command.src_addr.sin6_family != AF_UNSPEC))
      return Errno::einval;
    return registry_->resolve_address(id, source, *destination);
  });
}

Errno File::resolve_route(const Call& call) {
  return with_id<rdma_ucm_resolve_route>(
      call, [&](Id& id, const auto& /*command*/) { return registry_->resolve_route(id); });
}

Errno File::query_route(const Call& call) {
  return with_id<rdma_ucm_query>(call, [&](const Id& id, const auto& command) {
    // Without netlink a library knows no device's index, and goes by the GUID.
    rdma_ucm_query_route_resp route{.ibdev_index = UINT32_MAX};
    if (id.terms.source) route.src_addr = store_address(*id.terms.source);
    if (id.terms.destination) route.dst_addr = store_address(*id.terms.destination);
    if (id.endpoint) id.endpoint->describe(route);
    return call.answer(command.response, route, offsetof(rdma_ucm_query_route_resp, ibdev_index));
  });
}

Errno File::listen(const Call& call) {
  return with_id<rdma_ucm_listen>(call, [&](Id& id, const auto& command) {
    const Errno outcome = registry_->listen(id, command.backlog);
    if (outcome == Errno::ok) services_.announce_listener();
    return outcome;
  });
}

Errno File::connect(const Call& call) {
  return with_endpoint<rdma_ucm_connect>(call, [](Id& id, const auto& command) {
    if (id.state != Id::State::route_resolved || command.conn_param.valid == 0)
      return Errno::einval;
    const Errno outcome = id.endpoint->connect(command.conn_param);
    if (outcome == Errno::ok) id.state = Id::State::connecting;
    return outcome;
  });
}

Errno File::accept(const Call& call) {
  return with_endpoint<rdma_ucm_accept>(call, [](Id& id, const auto& command) {
    const Errno outcome = id.endpoint->accept(command.conn_param);
    if (outcome == Errno::ok && command.conn_param.valid != 0) id.uid = command.uid;
    return outcome;
  });
}

Errno File::reject(const Call& call) {
  return with_endpoint<rdma_ucm_reject>(call, [](Id& id, const auto& command) {
    return id.endpoint->reject({command.private_data, command.private_data_len}, command.reason);
  });
}

Errno File::notify(const Call& call) {
  return with_endpoint<rdma_ucm_notify>(call, [](Id& id, const auto& command) {
    return command.event == communication_established ? id.endpoint->assume_established()
                                                      : Errno::einval;
  });
}

Errno File::disconnect(const Call& call) {
  return with_endpoint<rdma_ucm_disconnect>(
      call, [](Id& id, const auto& /*command*/) { return id.endpoint->disconnect(); });
}

Errno File::init_qp_attr(const Call& call) {
  return with_endpoint<rdma_ucm_init_qp_attr>(call, [&](const Id& id, const auto& command) {
    if (command.qp_state > raw(verbs::QpState::error)) return Errno::einval;
    const auto change = id.endpoint->qp_attributes(static_cast<verbs::QpState>(command.qp_state));
    return change ? call.answer(command.response, uverbs::to_qp_attr(*change)) : change.error();
  });
}

Errno File::join(const Call& call) {
  return with_id<rdma_ucm_join_ip_mcast>(call, [&](Id& id, const auto& command) {
    const std::optional<SocketAddress> group = load_address(command.addr);
    if (!group) return Errno::einval;
    const Result<std::uint32_t> number = registry_->join(id, command.uid, *group);
    if (!number) return number.error();
    const Errno outcome = call.answer(command.response, rdma_ucm_create_id_resp{*number});
    if (outcome != Errno::ok) registry_->leave(*number);
    return outcome;
  });
}

Errno File::leave(const Call& call) {
  const auto command = call.read<rdma_ucm_destroy_id>();
  if (!command) return command.error();
  const Join* const joined = registry_->find_join(command->id);
  if (joined == nullptr) return Errno::enoent;
  if (!find(joined->id)) return Errno::einval;
  const Errno outcome =
      call.answer(command->response, rdma_ucm_destroy_id_resp{joined->events_read});
  if (outcome == Errno::ok) registry_->leave(command->id);
  return outcome;
}

}  // namespace hcasim::hosting::ucma
