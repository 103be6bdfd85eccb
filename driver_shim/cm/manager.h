#pragma once

#include <cstdint>
#include <memory>

#include "driver_shim/cm/connection.h"
#include "driver_shim/verbs/device.h"
#include "sim/probe.h"
#include "sim/simulation.h"
#include "sim/thread.h"

namespace hcasim::cm {

// Of InfiniBand's messages. An iWARP card's TCP has its own timers.
struct Config {
  std::uint64_t seed = 0;
  // An answer is awaited for 4.096 us times two to this power. Linux's rdma_cm asks for 20.
  std::uint8_t response_timeout = 20;
  std::uint8_t max_retries = 15;
};

// The connection manager of one card. Its calls are single steps, which differ a little between
// transports: connect.h has whole handshakes, which do not.
//
// It is made and called in a sim::Thread. No call waits for the peer, except those that say so.
// A Connection lasts until it is released, or as long as the manager.
class Manager {
 public:
  Manager(const Manager&) = delete;
  Manager& operator=(const Manager&) = delete;
  virtual ~Manager() = default;

  // If so, a QP follows its connection to RTS and then to ERR, and no connection is ever in
  // reply_received. If not, its owner moves it.
  virtual bool moves_qps() const = 0;

  // With `admit`, requests go to it and not to next_request().
  virtual verbs::Errno listen(Port port, PortSpace space, Admit admit) = 0;
  verbs::Errno listen(Port port) { return listen(port, PortSpace::tcp, {}); }
  // Rejects the requests that nobody has taken.
  virtual void stop_listening(Port port, PortSpace space) = 0;
  void stop_listening(Port port) { stop_listening(port, PortSpace::tcp); }
  // Waits for a request to a TCP port. Null at the deadline.
  const Connection* next_request(Port port, Time deadline = never);

  // Each sends one message, and repeats it as the protocol asks. EINVAL: the connection is in
  // another state, the private data is too long, or a value is out of range.
  virtual verbs::Result<const Connection*> request(const Address& to, verbs::Service service,
                                                   verbs::Qpn qpn, const Offer& offer,
                                                   const Address& from) = 0;
  verbs::Result<const Connection*> request(const Address& to, verbs::Service service,
                                           verbs::Qpn qpn, const Offer& offer) {
    return request(to, service, qpn, offer, {});
  }
  virtual verbs::Errno reply(const Connection& connection, verbs::Qpn qpn, const Offer& offer) = 0;
  virtual verbs::Errno establish(const Connection& connection) = 0;
  virtual verbs::Errno reject(const Connection& connection, const PrivateData& private_data,
                              RejectReason reason) = 0;
  verbs::Errno reject(const Connection& connection, const PrivateData& private_data = {}) {
    return reject(connection, private_data, RejectReason::consumer);
  }
  virtual verbs::Errno disconnect(const Connection& connection) = 0;
  // The QP has had a packet, so the peer is connected, though its last message has not come.
  virtual verbs::Errno assume_established(const Connection& connection) = 0;
  // Forgets a connection, after rejecting or disconnecting it if need be.
  virtual void release(const Connection& connection) = 0;

  // Waits until the connection has left `state`. False at the deadline.
  bool wait_while(const Connection& connection, State state, Time deadline = never);
  // Tells of each new state, a new request's included. Its sinks must not block,
  // nor call the manager.
  sim::Probe<Connection>& changes() { return changes_; }

 protected:
  Manager() = default;
  void announce(const Connection& connection);

 private:
  // Null if none waits.
  virtual const Connection* take_request(Port port) = 0;

  sim::Signal changed_;
  sim::Probe<Connection> changes_;
};

// The manager for the card's transport. A card has only one. Throws verbs::Error.
std::unique_ptr<Manager> make_manager(sim::Simulation& simulation, verbs::Device& device,
                                      const Config& config = {});

}  // namespace hcasim::cm
