#include "tests/exec/verbs/call.h"

namespace hcasim::test {
namespace {

rdma_conn_param prepare_offer(Endpoint& end, std::string_view private_data) {
  end.move_to(IBV_QPS_INIT, {.qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE},
              IBV_QP_ACCESS_FLAGS);
  return {.private_data = private_data.data(),
          .private_data_len = static_cast<std::uint8_t>(private_data.size()),
          .responder_resources = 4,
          .initiator_depth = 4,
          .qp_num = end.qp()->qp_num};
}

}  // namespace

Call::Call() {
  sockaddr_in second_card{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  auto* const address = reinterpret_cast<sockaddr*>(&second_card);
  REQUIRE(rdma_bind_addr(listener_.get(), address) == 0);
  REQUIRE(rdma_listen(listener_.get(), 1) == 0);
  second_card.sin_port = rdma_get_src_port(listener_.get());
  REQUIRE(rdma_resolve_addr(caller_id(), nullptr, address, patience.count()) == 0);
  caller_hears(RDMA_CM_EVENT_ADDR_RESOLVED);
  REQUIRE(rdma_resolve_route(caller_id(), patience.count()) == 0);
  caller_hears(RDMA_CM_EVENT_ROUTE_RESOLVED);
}

void Call::connect(Endpoint& caller, Endpoint& called) {
  dial(caller);
  accept(called);
  caller_hears(RDMA_CM_EVENT_ESTABLISHED);
}

Call::Event Call::dial(Endpoint& caller, std::string_view private_data) {
  rdma_conn_param offer = prepare_offer(caller, private_data);
  REQUIRE(rdma_connect(caller_id(), &offer) == 0);
  Event request = called_hears(RDMA_CM_EVENT_CONNECT_REQUEST);
  called_.reset(request.id);
  return request;
}

void Call::accept(Endpoint& called, std::string_view private_data) {
  rdma_conn_param offer = prepare_offer(called, private_data);
  REQUIRE(rdma_accept(called_id(), &offer) == 0);
  called_hears(RDMA_CM_EVENT_ESTABLISHED);
}

Call::Id Call::make_id(const Channel& channel) {
  REQUIRE(channel != nullptr);
  rdma_cm_id* id = nullptr;
  REQUIRE(rdma_create_id(channel.get(), &id, nullptr, RDMA_PS_TCP) == 0);
  return Id{id};
}

Call::Event Call::next(rdma_event_channel& channel, rdma_cm_event_type type) {
  REQUIRE(becomes_readable(channel.fd, patience));
  rdma_cm_event* event = nullptr;
  REQUIRE(rdma_get_cm_event(&channel, &event) == 0);
  const rdma_conn_param& peer = event->param.conn;
  const auto* const data = static_cast<const char*>(peer.private_data);
  Event copy{event->status, {data, data + peer.private_data_len}, event->id};
  const std::string heard = rdma_event_str(event->event);
  rdma_ack_cm_event(event);
  REQUIRE(heard == rdma_event_str(type));
  return copy;
}

}  // namespace hcasim::test
