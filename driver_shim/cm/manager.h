#pragma once

#include <cstdint>
#include <memory>

#include "driver_shim/cm/connection.h"
#include "driver_shim/verbs/device.h"
#include "sim/probe.h"
#include "sim/simulation.h"
#include "sim/thread.h"

namespace hcasim::cm {

class MadPort;
class Protocol;

struct Config {
  std::uint64_t seed = 0;
  // An answer is awaited for 4.096 us times two to this power. Linux's rdma_cm asks for 20.
  std::uint8_t response_timeout = 20;
  std::uint8_t max_retries = 15;
};

// The InfiniBand connection manager of one card. It owns QP1, and threads that answer MADs.
// It only exchanges messages: connect.h moves QPs as well.
//
// It is made and called in a sim::Thread. No call waits for the peer, except those that say so.
// A Connection lasts until it is released, or as long as the manager.
class Manager {
 public:
  Manager(sim::Simulation& simulation, verbs::Device& device, const Config& config = {});
  Manager(const Manager&) = delete;
  Manager& operator=(const Manager&) = delete;
  ~Manager();

  // With `admit`, requests go to it and not to next_request().
  verbs::Errno listen(Port port, PortSpace space = PortSpace::tcp, Admit admit = {});
  // Rejects the requests that nobody has taken.
  void stop_listening(Port port, PortSpace space = PortSpace::tcp);
  // Waits for a request to a TCP port. Null at the deadline.
  const Connection* next_request(Port port, Time deadline = never);

  // Each sends one message, and repeats it as the protocol asks. EINVAL: the connection is in
  // another state, the private data is too long, or a value is out of range.
  verbs::Result<const Connection*> request(const Address& to, verbs::Service service,
                                           verbs::Qpn qpn, const Offer& offer,
                                           const Address& from = {});
  verbs::Errno reply(const Connection& connection, verbs::Qpn qpn, const Offer& offer);
  verbs::Errno establish(const Connection& connection);
  verbs::Errno reject(const Connection& connection, const PrivateData& private_data = {},
                      RejectReason reason = RejectReason::consumer);
  verbs::Errno disconnect(const Connection& connection);
  // The QP has had a packet, so the peer is connected, though its RTU has not come.
  verbs::Errno assume_established(const Connection& connection);
  // Forgets a connection, after rejecting or disconnecting it if need be.
  void release(const Connection& connection);

  // Waits until the connection has left `state`. False at the deadline.
  bool wait_while(const Connection& connection, State state, Time deadline = never);
  // Tells of each new state, a new request's included. Its sinks must not block,
  // nor call the manager.
  sim::Probe<Connection>& changes();

 private:
  sim::Signal changed_;
  std::unique_ptr<Protocol> protocol_;
  std::unique_ptr<MadPort> port_;
};

}  // namespace hcasim::cm
