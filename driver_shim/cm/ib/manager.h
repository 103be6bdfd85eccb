#pragma once

#include <memory>

#include "driver_shim/cm/manager.h"

namespace hcasim::cm {

class MadPort;
class Protocol;

// It owns QP1, and threads that answer MADs.
class InfinibandManager final : public Manager {
 public:
  InfinibandManager(sim::Simulation& simulation, verbs::Device& device, const Config& config);
  ~InfinibandManager() override;

  bool moves_qps() const override { return false; }
  verbs::Errno listen(Port port, PortSpace space, Admit admit) override;
  void stop_listening(Port port, PortSpace space) override;
  verbs::Result<const Connection*> request(const Address& to, verbs::Service service,
                                           verbs::Qpn qpn, const Offer& offer,
                                           const Address& from) override;
  verbs::Errno reply(const Connection& connection, verbs::Qpn qpn, const Offer& offer) override;
  verbs::Errno establish(const Connection& connection) override;
  verbs::Errno reject(const Connection& connection, const PrivateData& private_data,
                      RejectReason reason) override;
  verbs::Errno disconnect(const Connection& connection) override;
  verbs::Errno assume_established(const Connection& connection) override;
  void release(const Connection& connection) override;

 private:
  const Connection* take_request(Port port) override;

  std::unique_ptr<Protocol> protocol_;
  std::unique_ptr<MadPort> port_;
};

}  // namespace hcasim::cm
