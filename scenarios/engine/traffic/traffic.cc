#include "scenarios/engine/traffic/traffic.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>

#include "driver_shim/cm/manager.h"
#include "scenarios/engine/connect_pair.h"
#include "scenarios/engine/observers/quantiles.h"
#include "scenarios/engine/read_limits.h"
#include "scenarios/engine/system.h"
#include "scenarios/engine/traffic/pairs.h"
#include "scenarios/engine/traffic/receiver.h"
#include "scenarios/engine/traffic/requester.h"

namespace hcasim::scenarios {
namespace traffic {
namespace {

constexpr std::chrono::microseconds quiet_time{200};

// What falls to one of several threads when `total` things are dealt among them.
std::uint64_t share_of(std::uint64_t total, std::uint32_t threads, std::uint32_t thread) {
  return total / threads + (thread < total % threads ? 1 : 0);
}

// The threads of one node, which take its flows in turn.
template <typename Thread>
struct Crew {
  Thread& deal() { return threads[dealt++ % threads.size()]; }

  std::uint64_t flows = 0;
  std::uint64_t dealt = 0;
  std::deque<Thread> threads;
};

// The software of all the nodes.
class Cluster {
 public:
  Cluster(System& system, const TrafficSettings& settings, Meter& meter)
      : system_{system}, settings_{settings}, meter_{meter} {}

  // All are called from a thread.
  void set_up();
  void start();
  void verify();

 private:
  void add_requesters(NodeIndex node, Crew<Requester>& crew);
  void add_responder(NodeIndex node, Crew<Receiver>& crew);
  void add_flow(const Pair& pair);
  void connect(Node& near, verbs::Qp& qp, Node& far, verbs::Qp& peer) const;
  void await_quiet_switches() const;

  System& system_;
  const TrafficSettings& settings_;
  Meter& meter_;
  std::map<NodeIndex, Crew<Requester>> requesters_;
  std::map<NodeIndex, Responder> responders_;
  std::map<NodeIndex, Crew<Receiver>> receivers_;  // with no threads, unless there are sends
};

void Cluster::set_up() {
  const std::vector<Pair> pairs = pairs_of(settings_, system_.scenario().seed);
  for (const Pair& pair : pairs) {
    requesters_[pair.requester].flows += settings_.qps;
    receivers_[pair.responder].flows += settings_.qps;
  }
  for (auto& [node, crew] : requesters_) add_requesters(node, crew);
  for (auto& [node, crew] : receivers_) add_responder(node, crew);
  // A thread that takes its QPs in turn thus takes its peers in turn.
  for (std::uint32_t round = 0; round < settings_.qps; ++round) {
    for (const Pair& pair : pairs) add_flow(pair);
  }
}

void Cluster::add_requesters(NodeIndex node, Crew<Requester>& crew) {
  for (std::uint32_t thread = 0; thread < settings_.threads; ++thread) {
    const Requester::Share share{
        .node = node,
        .thread = thread,
        .flows = share_of(crew.flows, settings_.threads, thread),
        .messages = share_of(settings_.warmup + settings_.messages, settings_.threads, thread)};
    crew.threads.emplace_back(system_, settings_, meter_, share);
  }
}

void Cluster::add_responder(NodeIndex node, Crew<Receiver>& crew) {
  Responder& responder = responders_.try_emplace(node, system_, node, settings_).first->second;
  if (settings_.operation != TrafficOperation::send) return;
  for (std::uint32_t thread = 0; thread < settings_.threads && thread < crew.flows; ++thread) {
    crew.threads.emplace_back(responder, settings_,
                              share_of(crew.flows, settings_.threads, thread));
  }
}

void Cluster::add_flow(const Pair& pair) {
  Responder& responder = responders_.at(pair.responder);
  Flow& flow = requesters_.at(pair.requester).deal().add_flow(responder);
  verbs::Qp& peer =
      settings_.operation == TrafficOperation::send
          ? receivers_.at(pair.responder).deal().add_flow(flow)
          : responder.context().create_qp(
                {.service = service_of(settings_.transport),
                 .send_cq = &responder.idle_cq(),
                 .capacity = {.send_requests = 1, .receive_requests = 1, .send_sges = 1}});
  flow.peer = peer.number();
  if (settings_.transport == TrafficTransport::ud) return;
  connect(system_.node(pair.requester), flow.qp, responder.node(), peer);
}

// InfiniBand programs can exchange their QP numbers by other means. iWARP needs its handshake.
void Cluster::connect(Node& near, verbs::Qp& qp, Node& far, verbs::Qp& peer) const {
  const verbs::ConnectionSettings wanted{.path_mtu = system_.scenario().fabric.mtu};
  const Endpoint active{near, qp, within_read_limits(wanted, near, far)};
  const Endpoint passive{far, peer, within_read_limits(wanted, far, near)};
  if (near.cm().moves_qps()) {
    connect_pair(active, passive);
  } else {
    verbs::connect(qp, peer, active.settings, passive.settings);
  }
}

void Cluster::start() {
  meter_.start();
  for (auto& [node, crew] : receivers_) {
    for (Receiver& receiver : crew.threads) {
      system_.spawn(
          fmt::format("a receiver of {}", system_.node(node).name()),
          [&receiver] { receiver.run(); }, System::Lifetime::service);
    }
  }
  for (auto& [node, crew] : requesters_) {
    for (Requester& requester : crew.threads) {
      system_.spawn(fmt::format("thread {} of {}", requester.thread(), system_.node(node).name()),
                    [&requester] { requester.run(); });
    }
  }
}

// A UC write is complete before it has arrived, and a congested fabric may hold many.
void Cluster::await_quiet_switches() const {
  for (std::uint64_t before = 0; before != system_.network().packets_forwarded();) {
    before = system_.network().packets_forwarded();
    sim::sleep_for(quiet_time);
  }
}

void Cluster::verify() {
  if (settings_.transport == TrafficTransport::uc) await_quiet_switches();
  for (auto& [node, crew] : receivers_) {
    for (Receiver& receiver : crew.threads) receiver.await_the_rest();
  }
  for (const auto& [node, responder] : responders_) responder.verify();
}

}  // namespace
}  // namespace traffic

PointResult run_traffic(System& system, const TrafficSettings& settings) {
  traffic::Meter meter{system, settings};
  traffic::Cluster cluster{system, settings, meter};
  system.spawn("the set-up", [&] {
    cluster.set_up();
    system.end_setup();
    cluster.start();
  });
  const bool finished = system.run([&] { cluster.verify(); });
  PointResult result = system.result();
  if (!finished) return result;
  std::ranges::move(meter.metrics(), std::back_inserter(result.metrics));
  add_distribution(result, "latency", meter.latencies());
  return result;
}

std::vector<std::string> traffic_metric_names() {
  std::vector<std::string> names;
  for (const Metric& metric : traffic::Measurements{}.metrics()) names.push_back(metric.name);
  return names;
}

}  // namespace hcasim::scenarios
