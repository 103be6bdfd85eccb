#include "models/mlx4/firmware/firmware.h"

#include <algorithm>
#include <utility>

#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/mpt.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {
namespace {

// Gives each slot the wrong owner bit for the next entry that it will hold, counting from `first`.
// An EQE keeps the bit where a CQE does.
void fill_with_unwritten_entries(Bytes bytes, const hca::Ring& ring, std::uint32_t slot,
                                 std::uint32_t first) {
  std::ranges::fill(bytes, 0);
  for (std::size_t end = ring.stride; end <= bytes.size(); end += ring.stride, ++slot) {
    Cqe unwritten;
    unwritten.set<Cqe::owner>(!owner_bit(first + ring.slot_of(slot - first), ring.entries));
    unwritten.store(bytes.subspan(end - Cqe::size));
  }
}

}  // namespace

Firmware::Firmware(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
                   const fabric::Port& port, Icm& icm, hca::Engine& engine)
    : Stage{simulation.scheduler, engine.clock()},
      simulation_{simulation},
      pcie_{pcie},
      icm_{icm},
      engine_{engine},
      config_{config},
      commands_{config, port, icm, engine} {}

void Firmware::write_hcr(std::uint32_t offset, ConstBytes word) {
  if (hcr_.get<Hcr::go>()) return;
  std::ranges::copy(word, hcr_.bytes.begin() + offset);
  if (!hcr_.get<Hcr::go>()) return;
  plan(Step::read_input, simulation_.now());
  wake();
}

void Firmware::reset() {
  commands_.reset();
  hcr_ = {};
  due_ = never;
  wake();
}

void Firmware::tick(Time now) {
  while (due_ <= now) {
    switch (step_) {
      case Step::read_input: read_input(now); break;
      case Step::execute: execute(); break;
      case Step::find_page: find_page(now); break;
      case Step::mark_page: mark_page(now); break;
      case Step::adopt_ring: adopt_ring(); break;
      case Step::write_output: write_output(now); break;
      case Step::report: report(); break;
    }
  }
}

void Firmware::plan(Step step, Time due) {
  step_ = step;
  due_ = due;
}

void Firmware::read_input(Time now) {
  mailbox_ = simulation_.buffers.take();
  command_ = {.opcode = hcr_.get<Hcr::opcode>(),
              .opcode_modifier = hcr_.get<Hcr::opcode_modifier>(),
              .in_modifier = hcr_.get<Hcr::in_modifier>(),
              .in_param = hcr_.get<Hcr::in_param>(),
              .mailbox = mailbox_->bytes()};
  const std::uint32_t length = commands_.input_bytes(command_);
  const Time fetched =
      length == 0 ? now : pcie_.read(host::BusAddress{command_.in_param}, mailbox_, 0, length);
  plan(Step::execute, fetched + time_for(command_.opcode));
}

Time Firmware::time_for(CommandOpcode opcode) const {
  Cycles extra{};
  if (opcode == CommandOpcode::sw2hw_mpt) extra = config_.command_add_key;
  if (opcode == CommandOpcode::hw2sw_mpt) extra = config_.command_remove_key;
  return engine_.clock().duration(config_.command) + engine_.clock().duration(extra);
}

void Firmware::execute() {
  reply_ = commands_.execute(command_);
  if (reply_.again) {
    plan(Step::execute, retry_time());
  } else if (reply_.new_ring) {
    ring_ = *reply_.new_ring;
    ring_bytes_marked_ = 0;
    plan(Step::find_page, reply_.not_before);
  } else {
    plan(Step::write_output, reply_.not_before);
  }
}

Time Firmware::retry_time() const {
  return std::max(reply_.not_before, simulation_.now() + Time{1});
}

void Firmware::find_page(Time now) {
  const std::uint64_t page = ring_bytes_marked_ >> ring_.pages.page_shift;
  if (const auto address = icm_.locate_translation(ring_.pages.first_translation + page)) {
    plan(Step::mark_page, pcie_.read(*address, mailbox_, 0, MttEntry::size));
  } else {
    refuse_ring(CommandStatus::icm_error, now);
  }
}

void Firmware::mark_page(Time now) {
  const auto translation = MttEntry::from(mailbox_->bytes());
  if (!translation.present()) {
    refuse_ring(CommandStatus::bad_parameter, now);
    return;
  }
  const std::uint64_t in_page = ring_bytes_marked_ % (std::uint64_t{1} << ring_.pages.page_shift);
  const std::uint64_t left = std::uint64_t{ring_.entries} * ring_.stride - ring_bytes_marked_;
  const auto length = static_cast<std::uint32_t>(std::min<std::uint64_t>(left, icm_page_bytes));
  sim::BufferRef entries = simulation_.buffers.take();
  fill_with_unwritten_entries(entries->bytes().first(length), ring_,
                              static_cast<std::uint32_t>(ring_bytes_marked_ / ring_.stride),
                              reply_.first_counter);
  const Time landed =
      pcie_.write(host::BusAddress{translation.page()} + in_page, std::move(entries), 0, length);
  ring_bytes_marked_ += length;
  if (length == left) {
    plan(Step::adopt_ring, landed);
  } else {
    plan(Step::find_page, now);
  }
}

void Firmware::adopt_ring() {
  reply_ = commands_.queues().adopt(command_);
  if (reply_.again) {
    plan(Step::adopt_ring, retry_time());
  } else {
    plan(Step::report, reply_.not_before);
  }
}

void Firmware::refuse_ring(CommandStatus status, Time now) {
  commands_.queues().withdraw(command_);
  reply_ = {status};
  plan(Step::report, now);
}

void Firmware::write_output(Time now) {
  const std::uint32_t length = reply_.mailbox_bytes;
  const host::BusAddress address{hcr_.get<Hcr::out_param>()};
  plan(Step::report, length == 0 ? now : pcie_.write(address, mailbox_, 0, length));
}

void Firmware::report() {
  if (reply_.mailbox_bytes == 0) hcr_.set<Hcr::out_param>(reply_.value);
  hcr_.set<Hcr::status>(reply_.status);
  hcr_.set<Hcr::go>(false);
  if (const auto eqn = commands_.queues().command_eq(); eqn && hcr_.get<Hcr::event>()) {
    engine_.post_event(*eqn, hca::CommandEvent{.token = hcr_.get<Hcr::token>(),
                                               .status = raw(reply_.status),
                                               .output = reply_.value});
  }
  mailbox_.reset();
  due_ = never;
}

}  // namespace hcasim::mlx4
