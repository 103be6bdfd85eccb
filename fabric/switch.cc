#include "fabric/switch.h"

#include <algorithm>
#include <utility>

#include "fabric/framing.h"
#include "sim/queue.h"
#include "sim/stage.h"

namespace hcasim::fabric {

std::optional<std::uint32_t> Routes::port_for(Lid destination) const {
  const std::uint32_t node = raw(destination) - 1U;
  if (node >= node_count) return std::nullopt;
  if (node >= first_node_below) {
    const std::uint32_t port = (node - first_node_below) / nodes_per_down_port;
    if (port < down_ports) return port;
  }
  // D-mod-k: all traffic for one node meets at one top switch, and so has one way down.
  return down_ports + node / nodes_per_down_port % up_ports;
}

// The first port up from each switch makes a spanning tree, so every node gets one copy.
std::optional<std::uint32_t> Routes::flood_port(std::uint32_t entry, std::uint32_t from) const {
  for (std::uint32_t port = from; port < down_ports; ++port) {
    if (port != entry && first_node_below + port * nodes_per_down_port < node_count) return port;
  }
  if (entry < down_ports && up_ports != 0 && from <= down_ports) return down_ports;
  return std::nullopt;
}

class Switch::Input final : private Link::Receiver {
 public:
  Input(sim::Simulation& simulation, const Config& config, Switch& owner, std::uint32_t port)
      : owner_{owner}, port_{port}, link_{simulation, config, Link::FarEnd::switch_input, *this} {}

  Link& link() { return link_; }
  const Packet& head() const { return link_.front().packet; }

  void forward(Link& outgoing) {
    ++owner_.packets_forwarded_;
    if (is_multicast(framing::destination_of(head())) && next_port()) {
      free_at_ = outgoing.send(Packet{head()});
    } else {
      vacate(outgoing.send(std::move(link_.front().packet)));
    }
    route_head();
  }

 private:
  void on_first_packet() override { route_head(); }
  void route_head();

  std::optional<std::uint32_t> next_port() const {
    const Lid destination = framing::destination_of(head());
    return is_multicast(destination) ? owner_.routes_.flood_port(port_, unserved_)
                                     : owner_.routes_.port_for(destination);
  }

  void vacate(Time time) {
    unserved_ = 0;
    free_at_ = time;
    link_.pop(time);
  }

  Switch& owner_;
  std::uint32_t port_;
  Link link_;
  std::uint32_t unserved_ = 0;  // the ports before this have been asked to take the first packet
  Time free_at_{};              // an input feeds one output at a time
};

class Switch::Output final : public sim::Stage {
 public:
  Output(sim::Scheduler& scheduler, Link& link)
      : Stage{scheduler, Clock::continuous()}, link_{link} {
    link.add_sender(*this);
  }

  void request(Input& input, Time ready) {
    std::size_t place = requests_.size();
    while (place > 0 && requests_[place - 1].ready > ready) --place;
    requests_.insert(place, {&input, ready});
    if (place == 0) wake();
  }

 private:
  struct Request {
    Input* input;
    Time ready;
  };

  void tick(Time now) override {
    if (next_wake() > now) return;
    Input& input = *requests_.front().input;
    requests_.pop();
    input.forward(link_);
  }

  Time next_wake() const override {
    if (requests_.empty()) return never;
    const Request& first = requests_.front();
    return std::max(first.ready, link_.can_send_at(first.input->head()));
  }

  Link& link_;
  sim::Queue<Request> requests_;
};

// Asks for the output of the first packet that has one, and drops any packets before it.
void Switch::Input::route_head() {
  while (!link_.empty()) {
    const Time ready = std::max(link_.front().due, free_at_);
    if (const auto port = next_port()) {
      unserved_ = *port + 1;
      owner_.outputs_[*port]->request(*this, ready);
      return;
    }
    vacate(ready + link_.time_for(head()));
  }
}

Switch::Switch(sim::Simulation& simulation, const Config& config, const Routes& routes)
    : scheduler_{simulation.scheduler},
      routes_{routes},
      inputs_(routes.down_ports + routes.up_ports),
      outputs_(inputs_.size()) {
  for (std::uint32_t port = 0; port < inputs_.size(); ++port) {
    inputs_[port] = std::make_unique<Input>(simulation, config, *this, port);
  }
}

Switch::~Switch() = default;

Link& Switch::incoming(std::uint32_t port) { return inputs_.at(port)->link(); }

void Switch::connect(std::uint32_t port, Link& outgoing) {
  outputs_.at(port) = std::make_unique<Output>(scheduler_, outgoing);
}

}  // namespace hcasim::fabric
