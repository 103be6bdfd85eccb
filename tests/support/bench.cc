#include "tests/support/bench.h"

#include <algorithm>
#include <list>
#include <stdexcept>
#include <string>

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

}  // namespace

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
    : simulation{options.mode},
      network{simulation, options.fabric, 2, options.seed},
      a{simulation, options.node, network.port(0), fabric::lid_of_node(0), options.family},
      b{simulation, options.node, network.port(1), fabric::lid_of_node(1), options.family} {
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
  verbs::connect(ends.a.qp, ends.b.qp, settings, settings);
  return ends;
}

void Bench::record_packets() {
  network.sent().attach([this](const fabric::PacketSent& sent) {
    const ConstBytes payload = sent.packet.payload_bytes();
    packets.push_back(
        {sent.time, fabric::ib::decode(sent.packet).value(), {payload.begin(), payload.end()}});
  });
}

}  // namespace hcasim::test
