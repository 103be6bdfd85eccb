#include "tests/models/hca/iwarp/rig.h"

#include <catch2/catch.hpp>

#include "models/presets/preset.h"
#include "sim/random.h"
#include "tests/models/host/slot.h"

namespace hcasim::hca::iwarp {
namespace {

using namespace std::chrono_literals;

// Every ring lies at address 0, since nothing reads what is there.
Ring dummy_ring() { return {.entries = 256, .stride = 64, .contiguous = host::BusAddress{}}; }
constexpr std::uint32_t first_free_byte = 64 * KiB;

hca::Config card_with(const Config& tcp) {
  hca::Config card = presets::x722().config().card;
  card.tcp = tcp;
  return card;
}

Config tcp_of(const RigOptions& options) {
  return {options.window_bytes, options.retransmit_timeout, options.retransmit_limit};
}

Statuses statuses_of(const std::vector<Completion>& completions) {
  Statuses statuses;
  for (const Completion& completion : completions) statuses.push_back(completion.status);
  return statuses;
}

}  // namespace

RigNode::RigNode(sim::Simulation& simulation, fabric::Port& port, const Config& tcp)
    : Formats{{.receive_notice = ReceiveNotice::valid_bit,
               .key_rules = KeyRules::iwarp,
               .private_keys = true}},
      lid{port.lid()},
      pcie{simulation, host::test_slot, *this},
      engine{simulation, card_with(tcp), pcie, port, *this},
      simulation_{simulation},
      memory_(first_free_byte) {
  REQUIRE(engine.create_eq(Eqn{}, {.ring = dummy_ring()}) == CommandStatus::ok);
  engine.route_async_events(Eqn{});
  REQUIRE(engine.create_cq(Cqn{}, {.ring = dummy_ring(), .ignore_overrun = true}) ==
          CommandStatus::ok);
  connections().set_handler(
      [this](const ConnectionEvent& event) { connection_events.push_back(event); });
  renew_qp();
}

void RigNode::renew_qp(Qpn qpn) {
  const QpContext context{.send_ring = dummy_ring(),
                          .receive_queue = {.ring = dummy_ring()},
                          .remote_access = remote_rights,
                          .signals_all = true,
                          .max_message_bytes = 1 << 30};
  REQUIRE(engine.modify_qp(qpn, QpState::reset, {}) == CommandStatus::ok);
  REQUIRE(engine.modify_qp(qpn, QpState::init, context) == CommandStatus::ok);
  send_queue_.clear();
  receive_queue_.clear();
}

Sge RigNode::make_region(std::uint32_t length, Access access, Pd pd) {
  const Sge range{memory_.size(), length, Key{++regions_ << 8 | 0x5a}};
  sim::Random random{raw(lid), regions_};
  for (std::uint32_t n = 0; n < length; ++n) {
    memory_.push_back(static_cast<std::uint8_t>(random.below(256)));
  }
  const KeyEntry entry{.state = KeyState::valid,
                       .key = range.key,
                       .pd = pd,
                       .access = access,
                       .start = range.address,
                       .length = length,
                       .physical = true};
  KeyCommandResult result = engine.install_key(regions_, entry);
  while (result.status == CommandStatus::again) {
    simulation_.scheduler.run_until(result.at);
    result = engine.install_key(regions_, entry);
  }
  REQUIRE(result.status == CommandStatus::ok);
  return range;
}

Data RigNode::bytes_of(const Sge& range) const {
  const ConstBytes bytes = ConstBytes{memory_}.subspan(range.address, range.length);
  return {bytes.begin(), bytes.end()};
}

void RigNode::post_send(SendWqe wqe) {
  send_queue_.push_back(std::move(wqe));
  engine.ring(SendDoorbell{.qpn = test_qpn, .sent = simulation_.now()});
}

Statuses RigNode::send_statuses() const { return statuses_of(sends); }

Statuses RigNode::receive_statuses() const { return statuses_of(receives); }

Kinds RigNode::heard() const {
  Kinds kinds;
  for (const ConnectionEvent& event : connection_events) kinds.push_back(event.kind);
  return kinds;
}

void RigNode::read(host::BusAddress address, Bytes into) {
  std::copy_n(&memory_.at(raw(address)), into.size(), into.begin());
}

void RigNode::write(host::BusAddress address, ConstBytes from) {
  std::ranges::copy(from, &memory_.at(raw(address)));
}

SlotState RigNode::decode_send(const QpContext& /*qp*/, const SendPlace& place,
                               ConstBytes /*bytes*/, sim::BufferPool& /*buffers*/,
                               SendWqe& wqe) const {
  if (place.position >= send_queue_.size()) return SlotState::empty;
  wqe = send_queue_[place.position];
  return SlotState::ready;
}

ReceiveWqe RigNode::decode_receive(const ReceiveQueueContext& /*queue*/, const ReceivePlace& place,
                                   ConstBytes /*bytes*/) const {
  if (place.counter >= receive_queue_.size()) return {.valid = false};
  return {.sges = {receive_queue_[place.counter]}, .next_slot = place.slot + 1};
}

void RigNode::encode_completion(const CqContext& /*cq*/, std::uint32_t /*counter*/,
                                const Completion& completion, Bytes /*slot*/) const {
  (completion.is_send ? sends : receives).push_back(completion);
}

void RigNode::encode_event(const EqContext& /*eq*/, std::uint32_t /*counter*/, const Event& event,
                           Bytes /*slot*/) const {
  events.push_back(std::get<AsyncEvent>(event));
}

Rig::Rig(const RigOptions& options)
    : simulation{options.mode},
      network{simulation,
              {.link = fabric::LinkKind::ethernet_10g,
               .cable_delay = 10ns,
               .switch_latency = 300ns,
               .port_buffer_bytes = 16 * KiB},
              2,
              options.seed},
      a{simulation, network.port(0), tcp_of(options)},
      b{simulation, network.port(1), tcp_of(options)} {
  network.sent().attach([this](const fabric::PacketSent& sent) {
    const auto decoded = fabric::iwarp::decode_fpdu(sent.packet);
    const auto* fpdu = std::get_if<fabric::iwarp::Fpdu>(&decoded);
    frames.push_back({sent.time, fabric::iwarp::decode_segment(sent.packet).value(),
                      fpdu == nullptr ? std::nullopt : std::optional{*fpdu},
                      fabric::iwarp::stream_size(sent.packet)});
  });
}

ConnectionId Rig::request(const Offer& offer) {
  b.connections().listen(test_port);
  const ConnectionId id = a.connections().connect(test_qpn, 0, {b.lid, test_port}, offer).value();
  settle();
  return id;
}

void Rig::accept(const Offer& offer) {
  REQUIRE_FALSE(b.connection_events.empty());
  REQUIRE(b.connections().accept(b.connection_events.back().id, test_qpn, offer));
  settle();
}

ConnectionId Rig::connect(const Offer& at_a, const Offer& at_b) {
  const ConnectionId id = request(at_a);
  accept(at_b);
  REQUIRE(a.state() == QpState::rts);
  frames.clear();
  a.connection_events.clear();
  b.connection_events.clear();
  return id;
}

std::vector<fabric::iwarp::Fpdu> Rig::fpdus(fabric::iwarp::Message message) const {
  std::vector<fabric::iwarp::Fpdu> found;
  for (const Frame& frame : frames) {
    if (frame.fpdu && frame.fpdu->message == message) found.push_back(*frame.fpdu);
  }
  return found;
}

}  // namespace hcasim::hca::iwarp
