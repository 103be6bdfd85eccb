#pragma once

#include <deque>
#include <map>

#include "driver_shim/cm/manager.h"
#include "models/hca/iwarp/connections.h"
#include "sim/stage.h"

namespace hcasim::cm {

// The card itself speaks TCP and MPA, and moves the QPs. This keeps the listeners and what is known
// of each connection. It is a stage because it may not answer the card from within an event.
class IwarpManager final : public Manager, private sim::Stage {
 public:
  IwarpManager(sim::Scheduler& scheduler, hca::iwarp::Connections& card,
               const verbs::DeviceAttributes& device);

  bool moves_qps() const override { return true; }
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
  using Event = hca::iwarp::ConnectionEvent;

  struct Listener {
    Admit admit;
    std::deque<std::uint32_t> backlog;
  };

  const Connection* take_request(Port port) override;
  Offer within_limits(Offer offer) const;
  void enter(const Connection& connection, State state);
  void on_request(const Event& event);
  void on_progress(Connection& connection, const Event& event);

  void tick(Time now) override;
  Time next_wake() const override { return events_.empty() ? never : Time{0}; }

  hca::iwarp::Connections& card_;
  const verbs::DeviceAttributes& device_;
  std::deque<Event> events_;
  std::map<std::uint32_t, Connection> connections_;  // by the card's IDs
  std::map<Port, Listener> listeners_;
};

}  // namespace hcasim::cm
