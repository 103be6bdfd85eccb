#include "driver_shim/hosting/ucma/iwarp/endpoint.h"

#include <boost/endian/conversion.hpp>
#include <tuple>
#include <utility>

#include "driver_shim/hosting/ucma/parameters.h"
#include "driver_shim/hosting/uverbs/marshal.h"

namespace hcasim::hosting::ucma::iwarp {
namespace {

// Only the end that connects hears of a failure, and private data in its event.
std::optional<Event> event_of(const cm::Connection& connection) {
  using enum cm::State;
  if (connection.state == disconnected) return Event{EventType::disconnected};
  rdma_ucm_conn_param parameters = peer_parameters(connection);
  if (!connection.active) parameters.private_data_len = 0;
  if (connection.state == established)
    return Event{EventType::established, 0, {.conn = parameters}};
  if (!connection.active) return std::nullopt;
  if (connection.state == unreachable) return Event{EventType::unreachable, -ETIMEDOUT};
  if (connection.state != rejected) return std::nullopt;
  const bool by_program = connection.reject_reason == cm::RejectReason::consumer;
  return Event{EventType::rejected, by_program ? -ECONNREFUSED : -ECONNRESET, {.conn = parameters}};
}

}  // namespace

Endpoint::Endpoint(Transport& transport, const Terms& terms, Report report,
                   const cm::Connection* request)
    : transport_{transport},
      manager_{transport.manager_},
      terms_{terms},
      report_{std::move(report)} {
  if (request != nullptr) follow(*request);
}

void Endpoint::follow(const cm::Connection& connection) {
  connection_ = &connection;
  transport_.endpoints_[connection.local_id] = this;
}

std::optional<verbs::Lid> Endpoint::peer() const {
  if (!terms_.destination) return std::nullopt;
  const auto& cards = transport_.network_->cards;
  const auto found = cards.find(terms_.destination->ipv4().value_or(0));
  return found == cards.end() ? std::nullopt : std::optional{found->second};
}

// There is never a path record.
void Endpoint::describe(rdma_ucm_query_route_resp& route) const {
  route.node_guid = boost::endian::native_to_big(transport_.device_.node_guid);
  route.port_num = verbs::first_port;
  uverbs::store_gid(transport_.gid_, route.ib_route[0].sgid);
}

// The step to RTS is empty, because the card takes it.
Result<verbs::QpAttributes> Endpoint::qp_attributes(verbs::QpState state) const {
  using verbs::Access;
  if (connection_ == nullptr) return verbs::QpAttributes{.state = state, .access = Access::none};
  if (state == verbs::QpState::rts) return verbs::QpAttributes{};
  if (state != verbs::QpState::init && state != verbs::QpState::rtr) return Errno::einval;
  return verbs::QpAttributes{.state = state, .access = Access::remote_write | Access::remote_read};
}

Errno Endpoint::connect(const rdma_ucm_conn_param& parameters) {
  if (terms_.qp_type != QpType::rc) return Errno::eopnotsupp;
  const SocketAddress& from = terms_.source.value();
  const SocketAddress& to = terms_.destination.value();
  const verbs::Lid card = peer().value();
  const auto request =
      manager_.request({card, to.port, to.ip, terms_.space}, verbs::Service::rc, qpn_of(parameters),
                       offer_of(parameters), {.port = from.port, .ip = from.ip});
  if (!request) return request.error();
  follow(**request);
  const Network::Call call{transport_.device_.lid, from.port, card, to.port};
  transport_.network_->calls[call] = {
      .space = terms_.space, .qp_type = QpType::rc, .source = to, .destination = from};
  call_ = call;
  return Errno::ok;
}

// As in Linux, a peer that could not be accepted is rejected.
Errno Endpoint::accept(const rdma_ucm_conn_param& parameters) {
  if (connection_ == nullptr) return Errno::einval;
  const Errno outcome = parameters.valid != 0
                            ? manager_.reply(*connection_, qpn_of(parameters), offer_of(parameters))
                            : Errno::einval;
  if (outcome != Errno::ok) std::ignore = manager_.reject(*connection_);
  return outcome;
}

// MPA carries no reason.
Errno Endpoint::reject(ConstBytes private_data, std::uint8_t /*reason*/) {
  if (connection_ == nullptr) return Errno::einval;
  return manager_.reject(*connection_, {private_data.begin(), private_data.end()});
}

Errno Endpoint::assume_established() {
  return connection_ == nullptr ? Errno::einval : manager_.assume_established(*connection_);
}

// Both ends call this, so it is no error to come second.
Errno Endpoint::disconnect() {
  if (connection_ == nullptr) return Errno::einval;
  std::ignore = manager_.disconnect(*connection_);
  return Errno::ok;
}

void Endpoint::close() {
  if (call_) transport_.network_->calls.erase(*call_);
  if (connection_ == nullptr) return;
  transport_.endpoints_.erase(connection_->local_id);
  manager_.release(*std::exchange(connection_, nullptr));
}

void Endpoint::on_change() {
  if (const std::optional<Event> event = event_of(*connection_)) report_(*event, {});
}

}  // namespace hcasim::hosting::ucma::iwarp
