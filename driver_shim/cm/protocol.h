#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "driver_shim/cm/connection.h"
#include "driver_shim/cm/messages.h"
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

  Protocol(sim::Scheduler& scheduler, verbs::Lid lid, std::uint64_t seed, Patience patience,
           Send send);

  verbs::Errno listen(Port port);
  void stop_listening(Port port);
  const Connection* take_request(Port port);

  verbs::Result<const Connection*> request(const Address& to, verbs::Service service,
                                           verbs::Qpn qpn, const Offer& offer);
  verbs::Errno reply(std::uint32_t id, verbs::Qpn qpn, const Offer& offer);
  verbs::Errno establish(std::uint32_t id);
  verbs::Errno reject(std::uint32_t id, const PrivateData& private_data);
  verbs::Errno disconnect(std::uint32_t id);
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
  using PeerKey = std::pair<verbs::Lid, std::uint32_t>;

  Exchange& add(const Connection& connection, Patience patience);
  Exchange* find(verbs::Lid from, const Mad& mad);
  void forget(Exchange& exchange);
  std::uint64_t new_transaction(const Exchange& exchange);
  std::uint32_t random_psn();

  void send(Exchange& exchange, Mad mad, State next);
  void repeat(const Exchange& exchange);
  void answer_stranger(verbs::Lid from, const Mad& mad, RejectReason reason);
  void enter(Exchange& exchange, State state);
  void set_timer(Exchange& exchange, Time time);

  void on_req(verbs::Lid from, const Mad& mad);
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
  std::map<Port, std::deque<std::uint32_t>> backlogs_;
  std::set<std::pair<Time, std::uint32_t>> timers_;
};

}  // namespace hcasim::cm
