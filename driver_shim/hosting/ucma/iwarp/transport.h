#pragma once

#include <map>
#include <memory>

#include "driver_shim/cm/manager.h"
#include "driver_shim/hosting/node.h"
#include "driver_shim/hosting/ucma/iwarp/network.h"

namespace hcasim::hosting::ucma::iwarp {

class Endpoint;

// rdma_cm on one iWARP card's connection manager.
class Transport final : public ucma::Transport {
 public:
  // Asks the card about its port, so it is made in a sim::Thread.
  Transport(const HostedNode& node, std::shared_ptr<Network> network);

  std::unique_ptr<ucma::Endpoint> open(const Terms& terms, Report report) override;
  Errno listen(cm::PortSpace space, cm::Port port, OnRequest on_request) override;
  void stop_listening(cm::PortSpace space, cm::Port port) override;

 private:
  friend class Endpoint;

  cm::Admission admit(const cm::Connection& request, const OnRequest& judge);

  cm::Manager& manager_;
  std::shared_ptr<Network> network_;
  const verbs::DeviceAttributes& device_;
  verbs::Gid gid_;
  std::map<std::uint32_t, Endpoint*> endpoints_;  // by the local IDs of their connections
};

}  // namespace hcasim::hosting::ucma::iwarp
