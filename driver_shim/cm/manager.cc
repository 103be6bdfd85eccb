#include "driver_shim/cm/manager.h"

#include "driver_shim/cm/mad_port.h"
#include "driver_shim/cm/protocol.h"

namespace hcasim::cm {

using verbs::Errno;

Manager::Manager(sim::Simulation& simulation, verbs::Device& device, const Config& config) {
  if (config.response_timeout > 31 || config.max_retries > 15) {
    throw verbs::Error{Errno::einval, "start a CM with a timeout past 31 or more than 15 retries"};
  }
  protocol_ =
      std::make_unique<Protocol>(simulation.scheduler, device.driver().attributes().lid,
                                 config.seed, Patience{config.response_timeout, config.max_retries},
                                 [this](verbs::Lid to, const Mad& mad) { port_->send(to, mad); });
  protocol_->changes.attach([this](const Connection&) { changed_.notify(); });
  port_ = std::make_unique<MadPort>(
      simulation.scheduler, device.open_context(),
      [this](verbs::Lid from, const Mad& mad) { protocol_->receive(from, mad); });
}

Manager::~Manager() = default;

Errno Manager::listen(Port port, PortSpace space, Admit admit) {
  return protocol_->listen({space, port}, std::move(admit));
}

void Manager::stop_listening(Port port, PortSpace space) {
  protocol_->stop_listening({space, port});
}

const Connection* Manager::next_request(Port port, Time deadline) {
  const Connection* request = nullptr;
  const auto taken = [&] {
    request = protocol_->take_request({PortSpace::tcp, port});
    return request != nullptr;
  };
  changed_.wait_for("a connection request", taken, deadline);
  return request;
}

verbs::Result<const Connection*> Manager::request(const Address& to, verbs::Service service,
                                                  verbs::Qpn qpn, const Offer& offer,
                                                  const Address& from) {
  return protocol_->request(to, service, qpn, offer, from);
}

Errno Manager::reply(const Connection& connection, verbs::Qpn qpn, const Offer& offer) {
  return protocol_->reply(connection.local_id, qpn, offer);
}

Errno Manager::establish(const Connection& connection) {
  return protocol_->establish(connection.local_id);
}

Errno Manager::reject(const Connection& connection, const PrivateData& private_data,
                      RejectReason reason) {
  return protocol_->reject(connection.local_id, private_data, reason);
}

Errno Manager::disconnect(const Connection& connection) {
  return protocol_->disconnect(connection.local_id);
}

Errno Manager::assume_established(const Connection& connection) {
  return protocol_->assume_established(connection.local_id);
}

void Manager::release(const Connection& connection) { protocol_->release(connection.local_id); }

bool Manager::wait_while(const Connection& connection, State state, Time deadline) {
  return changed_.wait_for(
      "the peer's connection manager", [&] { return connection.state != state; }, deadline);
}

sim::Probe<Connection>& Manager::changes() { return protocol_->changes; }

}  // namespace hcasim::cm
