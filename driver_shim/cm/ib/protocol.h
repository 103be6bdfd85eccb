#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "driver_shim/cm/connection.h"
#include "driver_shim/cm/ib/messages.h"
#include "driver_shim/verbs/result.h"
#include "sim/probe.h"
#include "sim/random.h"
#include "sim/stage.h"

namespace hcasim::cm {

// The state machines of one card's connections. It is a stage for the sake of its one timer,
// which repeats unanswered messages. Manager says what the calls do.
class Protocol final : public sim::Stage {
 public:
  using Send = std::function<void(verbs::Lid to, const Mad& mad)>;
  using ServiceKey = std::pair<PortSpace, Port>;

  Protocol(sim::Scheduler& scheduler, verbs::Lid lid, std::uint64_t seed, Patience patience,
           Send send);

  verbs::Errno listen(ServiceKey service, Admit admit);
  void stop_listening(ServiceKey service);
  const Connection* take_request(ServiceKey service);

  verbs::Result<const Connection*> request(const Address& to, verbs::Service service,
                                           verbs::Qpn qpn, const Offer& offer, const Address& from);
  verbs::Errno reply(std::uint32_t id, verbs::Qpn qpn, const Offer& offer);
  verbs::Errno establish(std::uint32_t id);
  verbs::Errno reject(std::uint32_t id, const PrivateData& private_data, RejectReason reason);
  verbs::Errno disconnect(std::uint32_t id);
  verbs::Errno assume_established(std::uint32_t id);
  void release(std::uint32_t id);

  void receive(verbs::Lid from, const Mad& mad);

  sim::Probe<Connection> changes;

 private:
  struct Exchange {
    Connection connection;
    Patience patience;
    std::uint64_t transaction = 0;
    std::optional<Mad> last_sent;
    Time repeat_at = never;
    std::uint8_t retries = 0;
    bool released = false;  // and kept only until its DREQ is answered
  };
  struct Listener {
    Admit admit;
    std::deque<std::uint32_t> backlog;
  };
  using PeerKey = std::pair<verbs::Lid, std::uint32_t>;

  Exchange& add(const Connection& connection, Patience patience);
  void forget(Exchange& exchange);
  std::uint64_t new_transaction(const Exchange& exchange);
  std::uint32_t random_psn();

  void send(Exchange& exchange, Mad mad, State next);
  void repeat(const Exchange& exchange);
  void enter(Exchange& exchange, State state);
  void set_timer(Exchange& exchange, Time time);

  // In reception.cc, with receive().
  Exchange* find(verbs::Lid from, const Mad& mad);
  void answer_stranger(verbs::Lid from, const Mad& mad, RejectReason reason);
  void on_request(verbs::Lid from, const Mad& mad);
  void admit(Exchange& exchange, Listener& listener);
  void on_sidr_rep(verbs::Lid from, const Mad& mad);
  void on_rep(Exchange& exchange, const Mad& mad);
  void on_rej(Exchange& exchange, const Mad& mad);
  void on_dreq(Exchange& exchange, const Mad& mad);

  void tick(Time now) override;
  Time next_wake() const override { return timers_.empty() ? never : timers_.begin()->first; }

  verbs::Lid lid_;
  sim::Random random_;
  Patience patience_;
  Send send_;
  std::uint32_t next_id_;
  std::uint32_t transactions_ = 0;
  std::map<std::uint32_t, Exchange> exchanges_;
  std::map<PeerKey, std::uint32_t> requests_seen_;
  std::map<ServiceKey, Listener> listeners_;
  std::set<std::pair<Time, std::uint32_t>> timers_;
};

}  // namespace hcasim::cm
