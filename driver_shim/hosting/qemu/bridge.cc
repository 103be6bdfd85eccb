#include "driver_shim/hosting/qemu/bridge.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <utility>
// Asio needs <utility> first.
#include <boost/asio/executor_work_guard.hpp>
#include <list>

#include "driver_shim/hosting/qemu/slot.h"
#include "sim/invariant.h"

namespace hcasim::hosting::qemu {
namespace {

// Clear of those that QEMU gives to other devices.
constexpr std::uint32_t first_slot = 0x10;

}  // namespace

struct Bridge::State {
  explicit State(sim::Simulation& shared)
      : simulation{shared}, pacer{shared.scheduler}, qtest{io, connect()} {
    arguments = {"-chardev", fmt::format("socket,id=qtest,fd={}", far_ends.back().get()), "-object",
                 "qtest,id=interrupts,chardev=qtest,log=none"};
  }

  // Gives our end of a new connection, and keeps QEMU's.
  Descriptor connect() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw_errno("make a socket for QEMU");
    }
    far_ends.emplace_back(ends[1]);
    return Descriptor{ends[0]};
  }

  void idle() {
    if (const auto longest = pacer.begin_idling(GuestPacer::WallClock::now())) {
      io.run_one_for(*longest);
    } else {
      io.run_one();
    }
    pacer.end_idling(GuestPacer::WallClock::now());
  }

  // The guest waits while the work that it has started is done, so to it that takes no time.
  void step() {
    if (simulation.scheduler.is_settled()) {
      idle();
    } else {
      io.poll();
    }
    pacer.work();
    for (Slot& slot : slots) slot.answer();
  }

  sim::Simulation& simulation;
  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_waiting{
      io.get_executor()};
  std::vector<Descriptor> far_ends;
  std::vector<std::string> arguments;
  GuestPacer pacer;
  QtestLink qtest;
  std::list<Slot> slots;
  std::function<void()> on_step = [] {};
  bool stopped = false;
};

Bridge::Bridge(sim::Simulation& simulation) : state_{std::make_unique<State>(simulation)} {}

Bridge::~Bridge() = default;

external::Card& Bridge::add_card(const presets::NodeConfig& config, fabric::Port& port) {
  State& state = *state_;
  invariant(state.slots.size() < max_cards, "a guest has room for its cards");
  const auto number = static_cast<std::uint32_t>(first_slot + state.slots.size());
  const Backplane backplane{state.simulation, state.io, state.qtest, state.pacer};
  Slot& slot = state.slots.emplace_back(backplane, number, state.connect(), config, port);
  state.arguments.emplace_back("-device");
  state.arguments.push_back(fmt::format("x-pci-proxy-dev,id=card{0:x},addr={0:#x},fd={1}", number,
                                        state.far_ends.back().get()));
  return slot.card();
}

host::Memory& Bridge::memory() {
  invariant(!state_->slots.empty(), "the guest's memory is seen through a card");
  return state_->slots.front().memory();
}

std::vector<std::string> Bridge::arguments() const { return state_->arguments; }

std::vector<int> Bridge::descriptors() const {
  std::vector<int> numbers;
  for (const Descriptor& end : state_->far_ends) numbers.push_back(end.get());
  return numbers;
}

void Bridge::on_started() { state_->far_ends.clear(); }

void Bridge::on_step(std::function<void()> handler) { state_->on_step = std::move(handler); }

boost::asio::io_context& Bridge::io() { return state_->io; }

void Bridge::run() {
  while (!state_->stopped) {
    state_->step();
    state_->on_step();
  }
  state_->stopped = false;
}

void Bridge::stop() { state_->stopped = true; }

}  // namespace hcasim::hosting::qemu
