#include "driver_shim/cm/ib/manager.h"

#include "driver_shim/cm/ib/mad_port.h"
#include "driver_shim/cm/ib/protocol.h"

namespace hcasim::cm {

using verbs::Errno;

InfinibandManager::InfinibandManager(sim::Simulation& simulation, verbs::Device& device,
                                     const Config& config) {
  if (config.response_timeout > 31 || config.max_retries > 15) {
    throw verbs::Error{Errno::einval, "start a CM with a timeout past 31 or more than 15 retries"};
  }
  protocol_ =
      std::make_unique<Protocol>(simulation.scheduler, device.driver().attributes().lid,
                                 config.seed, Patience{config.response_timeout, config.max_retries},
                                 [this](verbs::Lid to, const Mad& mad) { port_->send(to, mad); });
  protocol_->changes.attach([this](const Connection& connection) { announce(connection); });
  port_ = std::make_unique<MadPort>(
      simulation.scheduler, device.open_context(),
      [this](verbs::Lid from, const Mad& mad) { protocol_->receive(from, mad); });
}

InfinibandManager::~InfinibandManager() = default;

Errno InfinibandManager::listen(Port port, PortSpace space, Admit admit) {
  return protocol_->listen({space, port}, std::move(admit));
}

void InfinibandManager::stop_listening(Port port, PortSpace space) {
  protocol_->stop_listening({space, port});
}

const Connection* InfinibandManager::take_request(Port port) {
  return protocol_->take_request({PortSpace::tcp, port});
}

verbs::Result<const Connection*> InfinibandManager::request(const Address& to,
                                                            verbs::Service service, verbs::Qpn qpn,
                                                            const Offer& offer,
                                                            const Address& from) {
  return protocol_->request(to, service, qpn, offer, from);
}

Errno InfinibandManager::reply(const Connection& connection, verbs::Qpn qpn, const Offer& offer) {
  return protocol_->reply(connection.local_id, qpn, offer);
}

Errno InfinibandManager::establish(const Connection& connection) {
  return protocol_->establish(connection.local_id);
}

Errno InfinibandManager::reject(const Connection& connection, const PrivateData& private_data,
                                RejectReason reason) {
  return protocol_->reject(connection.local_id, private_data, reason);
}

Errno InfinibandManager::disconnect(const Connection& connection) {
  return protocol_->disconnect(connection.local_id);
}

Errno InfinibandManager::assume_established(const Connection& connection) {
  return protocol_->assume_established(connection.local_id);
}

void InfinibandManager::release(const Connection& connection) {
  protocol_->release(connection.local_id);
}

}  // namespace hcasim::cm
