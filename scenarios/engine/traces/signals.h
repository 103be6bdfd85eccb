#pragma once

#include <deque>
#include <map>
#include <optional>

#include "driver_shim/checker/key_historian.h"
#include "fabric/network.h"
#include "scenarios/engine/node.h"
#include "scenarios/engine/traces/vcd_writer.h"

namespace hcasim::scenarios::traces {

// Turns what the models state into the signals of a VCD.
class Signals {
 public:
  // For each node. A card may have millions.
  static constexpr std::size_t most_keys = 1024;
  static constexpr std::size_t most_qps = 1024;

  Signals(const std::filesystem::path& path, sim::TimeWindow window, sim::Simulation& simulation,
          fabric::Network& network);
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  // In the order of their LIDs, and before anything is simulated.
  void watch(Node& node);
  // Now is time 0. The keys and QPs that exist get signals of their own, under the names given.
  void start(const checker::KeyHistorian& names);
  void check() const { vcd_.check(); }
  void close(Time end) { vcd_.close(end); }

 private:
  using Scope = VcdWriter::Scope;
  using Signal = VcdWriter::Signal;

  struct KeyWatch {
    hca::KeyState state = hca::KeyState::invalid;
    hca::Key key{};
    std::optional<Signal> signal;
  };
  struct QpWatch {
    hca::QpState state = hca::QpState::reset;
    std::optional<Signal> signal;
  };
  struct Card {
    fabric::Lid lid;
    Scope scope;
    Scope key_scope{};
    Signal sending{};
    Signal key_engine{};
    std::uint32_t valid_keys = 0;
    std::map<std::uint32_t, KeyWatch> keys;  // by index
    std::map<hca::Qpn, QpWatch> qps;
  };

  void watch_host(Card& card, host::Host& host);
  void watch_stages(Card& card, hca::Probes& probes);
  void watch_fifos(Card& card, hca::Probes& probes);
  void watch_port(Card& card, hca::Probes& probes);
  void watch_caches(Card& card, hca::Probes& probes);
  void watch_keys(Card& card, hca::Probes& probes);
  void watch_qps(Card& card, hca::Probes& probes);
  void add_key_signals(Card& card, const std::map<std::uint32_t, std::string>& names);
  void add_qp_signals(Card& card, const std::map<hca::Qpn, std::string>& names);
  void record(const sim::Span& span);

  Time now() const { return simulation_.now(); }
  void raise_until(Signal signal, Time end) { vcd_.raise(signal, now(), now(), end); }
  void count(Signal signal);

  VcdWriter vcd_;
  const sim::Simulation& simulation_;
  std::deque<Card> cards_;
};

}  // namespace hcasim::scenarios::traces
