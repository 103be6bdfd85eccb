#include "tests/support/bench.h"

#include <algorithm>
#include <list>
#include <stdexcept>
#include <string>

#include "models/hca/iwarp/connections.h"

namespace hcasim::test {
namespace {

constexpr Time patience = std::chrono::seconds{1};
constexpr Time time_limit = std::chrono::seconds{300};

[[noreturn]] void report_stall(const std::list<sim::Thread>& threads) {
  std::string message = "the bench has stalled";
  for (const sim::Thread& thread : threads) {
    if (!thread.finished()) message += "; a thread waits for " + std::string{thread.waiting_for()};
  }
  throw std::runtime_error{message};
}

void shake_hands(hca::iwarp::Connections& client, const verbs::Qp& active,
                 hca::iwarp::Connections& server, const verbs::Qp& passive,
                 const hca::iwarp::Offer& offer) {
  using Event = hca::iwarp::ConnectionEvent;
  constexpr std::uint16_t port = 7471;
  const auto events = std::make_shared<std::vector<Event>>();
  const auto note = [events](const Event& event) { events->push_back(event); };
  const auto await = [&](Event::Kind kind, std::ptrdiff_t count) {
    const Time deadline = sim::now() + 10 * patience;
    for (Time pause = std::chrono::microseconds{2};
         std::ranges::count(*events, kind, &Event::kind) < count; pause += pause / 2) {
      if (sim::now() > deadline) throw std::runtime_error{"no connection was made"};
      sim::sleep_for(pause);
    }
    return std::ranges::find(*events, kind, &Event::kind)->id;
  };

  client.set_handler(note);
  server.set_handler(note);
  server.listen(port);
  if (!client.connect(active.number(), 0, {passive.lid(), port}, offer) ||
      !server.accept(await(Event::Kind::requested, 1), passive.number(), offer)) {
    throw std::runtime_error{"a card would not connect a QP"};
  }
  await(Event::Kind::established, 2);
  server.stop_listening(port);
  sim::sleep_for(std::chrono::microseconds{20});  // for the ready-to-receive message
}

}  // namespace

fabric::Config fabric_for(const Card& card) {
  fabric::Config config = presets::default_fabric();
  config.link = std::ranges::max(card.abilities.links);
  return config;
}

Node::Node(sim::Simulation& simulation, const presets::NodeConfig& config, fabric::Port& port,
           hca::Lid address, presets::Family family)
    : lid{address},
      host{simulation, config.pcie, config.cpu},
      card{family, simulation, config, host, port} {}

void Node::boot() {
  device = card.open_device();
  context = &device->open_context();
}

std::optional<verbs::AsyncEvent> Node::event() const {
  return context->wait_for_async_event(sim::now() + std::chrono::milliseconds{1});
}

verbs::Region Node::patterned(std::uint64_t length, hca::Access access, std::uint8_t seed) const {
  ByteVector bytes(length);
  // A prime period, so that no page or packet repeats its neighbour.
  for (std::size_t i = 0; i < length; ++i) bytes[i] = static_cast<std::uint8_t>(i % 251 + seed);
  const verbs::Region region = context->make_region(length, access);
  context->memory().write(region.address, bytes);
  return region;
}

ByteVector Node::read(host::VirtualAddress address, std::uint64_t length) {
  ByteVector bytes(length);
  host.address_space().read(address, bytes);
  return bytes;
}

void End::post(const verbs::SendRequest& request) const {
  require(qp.post_send(request), "post a send");
}

void End::post_receive(const verbs::Sge& sge, std::uint64_t id) const {
  require(qp.post_receive({id, {sge}}), "post a receive");
}

verbs::Completion End::next() const {
  const auto completion = cq.wait(verbs::WaitMode::poll, sim::now() + patience);
  if (!completion) throw std::runtime_error{"no completion came"};
  return *completion;
}

verbs::Completion End::complete(const verbs::SendRequest& request) const {
  post(request);
  return next();
}

hca::QpState End::state() const { return require(qp.query(), "query a QP").state.value(); }

Bench::Bench(const BenchOptions& options)
    : card{*options.card},
      simulation{options.mode},
      network{simulation, options.fabric, 2, options.seed},
      a{simulation, options.node, network.port(0), fabric::lid_of_node(0), card.family},
      b{simulation, options.node, network.port(1), fabric::lid_of_node(1), card.family} {
  if (options.boot) run({[this] { a.boot(); }, [this] { b.boot(); }});
}

void Bench::run(const std::vector<Body>& bodies) {
  sim::Scheduler& scheduler = simulation.scheduler;
  const Time end = scheduler.now() + time_limit;
  std::list<sim::Thread> threads;
  for (const Body& body : bodies) threads.emplace_back(scheduler, "bench", body);
  while (true) {
    const bool settled = scheduler.settle(end);
    if (std::ranges::all_of(threads, &sim::Thread::finished)) return;
    if (!settled || scheduler.next_timer() > end) report_stall(threads);
    scheduler.run_until(scheduler.next_timer());
  }
}

End Bench::make_end(Node& node, verbs::QpConfig config) {
  // Each queue may be rounded up to twice what it asks for, with the send queue's headroom.
  const std::uint32_t requests = config.capacity.send_requests + config.capacity.receive_requests;
  config.send_cq = &node.context->create_cq(2 * requests + 64);
  return {*config.send_cq, node.context->create_qp(config)};
}

Ends Bench::connect(const verbs::QpConfig& config, const verbs::ConnectionSettings& settings) {
  const Ends ends{make_end(a, config), make_end(b, config)};
  join(ends.a.qp, ends.b.qp, settings);
  return ends;
}

void Bench::join(verbs::Qp& active, verbs::Qp& passive, verbs::ConnectionSettings settings) {
  const std::uint8_t most_reads = a.driver().attributes().max_qp_rd_atom;
  settings.max_rd_atomic = std::min(settings.max_rd_atomic, most_reads);
  settings.max_dest_rd_atomic = std::min(settings.max_dest_rd_atomic, most_reads);
  if (has(card, infiniband)) return verbs::connect(active, passive, settings, settings);
  const auto stack_of = [this](const verbs::Qp& qp) -> hca::iwarp::Connections& {
    return *(qp.lid() == a.lid ? a : b).driver().connections();
  };
  shake_hands(stack_of(active), active, stack_of(passive), passive,
              {.ird = settings.max_dest_rd_atomic, .ord = settings.max_rd_atomic});
}

void Bench::record_packets() {
  if (!has(card, infiniband)) return;
  network.sent().attach([this](const fabric::PacketSent& sent) {
    const ConstBytes payload = sent.packet.payload_bytes();
    packets.push_back(
        {sent.time, fabric::ib::decode(sent.packet).value(), {payload.begin(), payload.end()}});
  });
}

}  // namespace hcasim::test
