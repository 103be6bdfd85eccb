#include "scenarios/engine/traces/signals.h"

#include <array>
#include <vector>

#include "fabric/framing.h"
#include "models/hca/engine.h"
#include "scenarios/engine/traces/vocabulary.h"

namespace hcasim::scenarios::traces {
namespace {

constexpr unsigned number_bits = 32;

constexpr std::string_view legend =
    "  Time 0 is the end of connection set-up.\n"
    "  Keys: 0 invalid, 1 free, 2 valid.\n"
    "  QPs: 0 RESET, 1 INIT, 2 RTR, 3 RTS, 4 SQD, 5 SQE, 6 ERR.\n";
static_assert(raw(hca::KeyState::valid) == 2 && raw(hca::QpState::error) == 6);

}  // namespace

Signals::Signals(const std::filesystem::path& path, sim::TimeWindow window,
                 sim::Simulation& simulation, fabric::Network& network)
    : vcd_{path, window}, simulation_{simulation} {
  simulation.spans.attach([this](const sim::Span& span) { record(span); });
  const Rate rate = fabric::data_rate(network.config().link);
  network.sent().attach([this, rate](const fabric::PacketSent& sent) {
    const Time duration = rate.time_for(fabric::framing::wire_size(sent.packet));
    raise_until(cards_[raw(sent.from) - 1U].sending, sent.time + duration);
  });
}

void Signals::watch(Node& node) {
  cards_.push_back({.lid = node.lid(), .scope = vcd_.add_scope(Scope::top, node.name())});
  Card& card = cards_.back();
  hca::Probes& probes = node.engine().probes();
  watch_host(card, node.host());
  watch_stages(card, probes);
  watch_fifos(card, probes);
  watch_port(card, probes);
  watch_caches(card, probes);
  watch_keys(card, probes);
  watch_qps(card, probes);
}

void Signals::watch_host(Card& card, host::Host& host) {
  const Scope scope = vcd_.add_scope(card.scope, "host");
  const Signal cpus = vcd_.add_signal(scope, "cpus_busy", number_bits);
  host.cpu_busy().attach([this, cpus](const host::CpuBusy& busy) { raise_until(cpus, busy.end); });

  const std::array by_kind{vcd_.add_signal(scope, "mmio_writes", number_bits),
                           vcd_.add_signal(scope, "dma_reads", number_bits),
                           vcd_.add_signal(scope, "dma_writes", number_bits)};
  host.pcie().issued().attach([this, by_kind](const host::BusTransfer& transfer) {
    raise_until(by_kind[raw(transfer.kind)], transfer.end);
  });
}

void Signals::watch_stages(Card& card, hca::Probes& probes) {
  const Scope scope = vcd_.add_scope(card.scope, "stages");
  std::vector<Signal> busy;
  std::vector<Signal> stalled;
  for (std::uint8_t block = 0; block < raw(hca::Block::timers); ++block) {
    const std::string name{label_of(track_of(hca::Block{block}))};
    busy.push_back(vcd_.add_signal(scope, name + "_busy", 1));
    stalled.push_back(vcd_.add_signal(scope, name + "_stalled", 1));
  }
  probes.stage_occupied.attach([this, busy, stalled](const hca::StageOccupied& event) {
    vcd_.raise((event.stalled ? stalled : busy)[raw(event.stage)], now(), event.begin, event.end);
  });
}

void Signals::watch_fifos(Card& card, hca::Probes& probes) {
  const Scope scope = vcd_.add_scope(card.scope, "fifos");
  for (const hca::FifoLevel& fifo : probes.fifos) {
    const Signal signal = vcd_.add_signal(scope, fifo.name, number_bits);
    fifo.probe->attach([this, signal](std::size_t level) {
      vcd_.set(signal, now(), static_cast<std::uint32_t>(level));
    });
  }
}

void Signals::watch_port(Card& card, hca::Probes& probes) {
  const Scope scope = vcd_.add_scope(card.scope, "port");
  card.sending = vcd_.add_signal(scope, "sending", 1);
  const Signal packets = vcd_.add_signal(scope, "packets", number_bits);
  const Signal retransmits = vcd_.add_signal(scope, "retransmits", number_bits);
  probes.packet_sent.attach([this, packets, retransmits](const hca::PacketSent& sent) {
    count(packets);
    if (sent.retransmission) count(retransmits);
  });
}

void Signals::watch_caches(Card& card, hca::Probes& probes) {
  const Scope scope = vcd_.add_scope(card.scope, "caches");
  const std::array by_kind{vcd_.add_signal(scope, "qp_misses", number_bits),
                           vcd_.add_signal(scope, "mpt_misses", number_bits),
                           vcd_.add_signal(scope, "mtt_misses", number_bits)};
  probes.cache_missed.attach(
      [this, by_kind](const hca::CacheMissed& miss) { count(by_kind[raw(miss.cache)]); });
}

void Signals::watch_keys(Card& card, hca::Probes& probes) {
  card.key_scope = vcd_.add_scope(card.scope, "keys");
  card.key_engine = vcd_.add_signal(card.key_scope, "engine_busy", 1);
  const Signal valid = vcd_.add_signal(card.key_scope, "valid", number_bits);
  const Signal last = vcd_.add_signal(card.key_scope, "last_changed", number_bits);
  const Signal refusals = vcd_.add_signal(card.key_scope, "refusals", number_bits);
  probes.key_refused.attach([this, refusals](const hca::KeyRefused&) { count(refusals); });
  probes.key_changed.attach([this, &card, valid, last](const hca::KeyChanged& event) {
    KeyWatch& key = card.keys[event.index];
    if (key.state == hca::KeyState::valid) --card.valid_keys;
    key.state =
        event.change == hca::KeyChange::removed ? hca::KeyState::invalid : event.entry.state;
    key.key = event.entry.key;
    if (key.state == hca::KeyState::valid) ++card.valid_keys;
    vcd_.set(valid, now(), card.valid_keys);
    vcd_.set(last, now(), raw(key.key));
    if (key.signal) vcd_.set(*key.signal, now(), raw(key.state));
  });
}

void Signals::watch_qps(Card& card, hca::Probes& probes) {
  probes.qp_state_changed.attach([this, &card](const hca::QpStateChanged& event) {
    QpWatch& qp = card.qps[event.qpn];
    qp.state = event.to;
    if (qp.signal) vcd_.set(*qp.signal, now(), raw(qp.state));
  });
}

void Signals::start(const checker::KeyHistorian& names) {
  for (Card& card : cards_) {
    add_key_signals(card, names.key_names(card.lid));
    add_qp_signals(card, names.qp_names(card.lid));
  }
  vcd_.start(now(), legend);
}

void Signals::add_key_signals(Card& card, const std::map<std::uint32_t, std::string>& names) {
  const Scope scope = vcd_.add_scope(card.key_scope, "state");
  std::size_t added = 0;
  for (auto& [index, key] : card.keys) {
    if (added++ == most_keys) break;
    const auto name = names.find(index);
    key.signal = vcd_.add_signal(
        scope, name != names.end() ? name->second : fmt::format("key_{:08x}", raw(key.key)), 2);
    vcd_.set(*key.signal, now(), raw(key.state));
  }
}

void Signals::add_qp_signals(Card& card, const std::map<hca::Qpn, std::string>& names) {
  const Scope scope = vcd_.add_scope(card.scope, "qps");
  std::size_t added = 0;
  for (auto& [qpn, qp] : card.qps) {
    if (added++ == most_qps) break;
    const auto name = names.find(qpn);
    qp.signal = vcd_.add_signal(
        scope, name != names.end() ? name->second : fmt::format("qp_{:x}", raw(qpn)), 3);
    vcd_.set(*qp.signal, now(), raw(qp.state));
  }
}

// The engine also serves remote invalidations, which never pass through the key stage.
void Signals::record(const sim::Span& span) {
  if (describe(span.step).track != Track::keys) return;
  vcd_.raise(cards_[span.lid - 1U].key_engine, now(), span.begin, span.end);
}

// Like the metrics, counts leave out the set-up.
void Signals::count(Signal signal) {
  if (vcd_.has_started()) vcd_.increment(signal, now());
}

}  // namespace hcasim::scenarios::traces
