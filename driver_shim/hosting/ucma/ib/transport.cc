#include "driver_shim/hosting/ucma/ib/transport.h"

#include "driver_shim/hosting/ucma/ib/endpoint.h"
#include "driver_shim/hosting/ucma/ib/events.h"

namespace hcasim::hosting::ucma::ib {
namespace {

Port port_of(verbs::Driver& driver) {
  return {driver.attributes().node_guid,
          require(driver.query_port(verbs::first_port), "query a port")};
}

QpType passive_qp_type(verbs::Service service) {
  switch (service) {
    case verbs::Service::rc: return QpType::rc;
    case verbs::Service::uc: return QpType::uc;
    case verbs::Service::ud: return QpType::ud;
    case verbs::Service::xrc: return QpType::xrc_receive;
  }
  return QpType::any;
}

Terms terms_of(const cm::Connection& request) {
  return {.space = request.local_address.space,
          .qp_type = passive_qp_type(request.service),
          .source = SocketAddress{request.local_address.ip, request.local_address.port},
          .destination = SocketAddress{request.peer_address.ip, request.peer_address.port}};
}

}  // namespace

Transport::Transport(const HostedNode& node, std::shared_ptr<Subnet> subnet)
    : manager_{*node.cm},
      subnet_{std::move(subnet)},
      port_{subnet_->add(node.address, port_of(*node.driver))} {
  manager_.changes().attach([this](const cm::Connection& connection) {
    const auto found = endpoints_.find(connection.local_id);
    if (found != endpoints_.end()) found->second->on_change();
  });
}

std::unique_ptr<ucma::Endpoint> Transport::open(const Terms& terms, Report report) {
  return std::make_unique<Endpoint>(*this, terms, std::move(report));
}

Errno Transport::listen(cm::PortSpace space, cm::Port port, OnRequest on_request) {
  return manager_.listen(
      port, space, [this, judge = std::move(on_request)](const cm::Connection& request) {
        const auto take = [&](const Terms& terms, Report report) {
          return std::make_unique<Endpoint>(*this, terms, std::move(report), &request);
        };
        return judge({terms_of(request), event_of(request).value(), take});
      });
}

void Transport::stop_listening(cm::PortSpace space, cm::Port port) {
  manager_.stop_listening(port, space);
}

}  // namespace hcasim::hosting::ucma::ib
