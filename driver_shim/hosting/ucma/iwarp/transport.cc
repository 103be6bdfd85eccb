#include "driver_shim/hosting/ucma/iwarp/transport.h"

#include "driver_shim/hosting/ucma/iwarp/endpoint.h"
#include "driver_shim/hosting/ucma/parameters.h"

namespace hcasim::hosting::ucma::iwarp {

Transport::Transport(const HostedNode& node, std::shared_ptr<Network> network)
    : manager_{*node.cm},
      network_{std::move(network)},
      device_{node.driver->attributes()},
      gid_{require(node.driver->query_gid(verbs::first_port, 0), "read a GID")} {
  network_->cards[node.address] = device_.lid;
  manager_.changes().attach([this](const cm::Connection& connection) {
    const auto found = endpoints_.find(connection.local_id);
    if (found != endpoints_.end()) found->second->on_change();
  });
}

std::unique_ptr<ucma::Endpoint> Transport::open(const Terms& terms, Report report) {
  return std::make_unique<Endpoint>(*this, terms, std::move(report));
}

Errno Transport::listen(cm::PortSpace space, cm::Port port, OnRequest on_request) {
  return manager_.listen(port, space,
                         [this, judge = std::move(on_request)](const cm::Connection& request) {
                           return admit(request, judge);
                         });
}

void Transport::stop_listening(cm::PortSpace space, cm::Port port) {
  manager_.stop_listening(port, space);
}

cm::Admission Transport::admit(const cm::Connection& request, const OnRequest& judge) {
  const auto call = network_->calls.find({request.peer_address.lid, request.peer_address.port,
                                          device_.lid, request.local_address.port});
  if (call == network_->calls.end()) return cm::Admission::refuse;  // The caller has gone.
  const auto take = [&](const Terms& terms, Report report) {
    return std::make_unique<Endpoint>(*this, terms, std::move(report), &request);
  };
  return judge(
      {call->second, {EventType::connect_request, 0, {.conn = peer_parameters(request)}}, take});
}

}  // namespace hcasim::hosting::ucma::iwarp
