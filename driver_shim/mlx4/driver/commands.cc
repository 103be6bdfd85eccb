#include "driver_shim/mlx4/driver/commands.h"

#include <string>
#include <utility>

#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

constexpr Time command_timeout = std::chrono::seconds{60};
constexpr std::uint32_t word_bytes = 4;

Errno errno_of(CommandStatus status) {
  using enum CommandStatus;
  switch (status) {
    case ok: return Errno::ok;
    case bad_opcode: return Errno::eperm;
    case bad_parameter:
    case bad_qp_state: return Errno::einval;
    case bad_system_state: return Errno::enxio;
    case bad_resource:
    case bad_resource_state:
    case bad_index: return Errno::ebadf;
    case resource_busy:
    case region_bound: return Errno::ebusy;
    case exceeds_limit:
    case bad_size: return Errno::enomem;
    case icm_error: return Errno::enfile;
    case bad_segment: return Errno::efault;
    default: return Errno::eio;
  }
}

}  // namespace

Commands::Commands(host::Host& host)
    : host_{host},
      inbox_{host.memory().allocate(mailbox_bytes)},
      outbox_{host.memory().allocate(mailbox_bytes)} {}

Result<std::uint64_t> Commands::call(const Command& command) {
  if (card_failed_) return Errno::eio;
  host_.memory().write(inbox_, command.input);
  post(command);
  const Time deadline = sim::now() + command_timeout;
  const std::optional<Reply> reply = by_event_ ? await_event(deadline) : poll(deadline);
  if (!reply) return Errno::etimedout;
  if (reply->status != CommandStatus::ok) return errno_of(reply->status);
  host_.memory().read(outbox_, command.output);
  return reply->out_param;
}

std::uint64_t Commands::require(const Command& command) {
  return verbs::require(call(command), "run the command " + std::string{name_of(command.opcode)});
}

void Commands::post(const Command& command) {
  toggle_ = !toggle_;
  token_ = by_event_ ? static_cast<std::uint16_t>(token_ + 1) : polled_token;
  reply_.reset();

  Hcr hcr;
  hcr.set<Hcr::in_param>(command.input.empty() ? command.in_param : raw(inbox_));
  hcr.set<Hcr::in_modifier>(command.in_modifier);
  hcr.set<Hcr::out_param>(command.output.empty() ? 0 : raw(outbox_));
  hcr.set<Hcr::token>(token_);
  hcr.set<Hcr::go>(true);
  hcr.set<Hcr::event>(by_event_);
  hcr.set<Hcr::toggle>(toggle_);
  hcr.set<Hcr::opcode_modifier>(command.opcode_modifier);
  hcr.set<Hcr::opcode>(command.opcode);
  for (std::uint32_t offset = 0; offset < Hcr::size; offset += word_bytes) {
    host_.pcie().mmio_write(control_bar, hcr_offset + offset,
                            ConstBytes{hcr.bytes}.subspan(offset, word_bytes));
  }
}

std::optional<Commands::Reply> Commands::poll(Time deadline) {
  Hcr hcr;
  const auto read_word = [&](std::uint32_t offset) {
    host_.pcie().mmio_read(control_bar, hcr_offset + offset,
                           Bytes{hcr.bytes}.subspan(offset, word_bytes));
  };
  // Backing off keeps a slow command cheap to simulate.
  for (const Time start = sim::now(); sim::now() < deadline;
       sim::sleep_for((sim::now() - start) / 8)) {
    read_word(Hcr::control_word);
    if (hcr.get<Hcr::go>() || hcr.get<Hcr::toggle>() != toggle_) continue;
    read_word(Hcr::out_param::offset);
    read_word(Hcr::out_param::offset + word_bytes);
    return Reply{hcr.get<Hcr::status>(), hcr.get<Hcr::out_param>()};
  }
  return std::nullopt;
}

std::optional<Commands::Reply> Commands::await_event(Time deadline) {
  if (replied_.wait_for(
          "a command", [this] { return reply_.has_value(); }, deadline)) {
    host_.spend(host::CpuTask::interrupt, host_.cpu().interrupt);
  }
  return reply_;
}

void Commands::give_up() {
  card_failed_ = true;
  reply_ = {CommandStatus::internal_error, 0};
  replied_.notify();
}

void Commands::on_event(const Eqe& eqe) {
  if (eqe.get<Eqe::token>() != token_) return;  // of a command that has timed out
  reply_ = {eqe.get<Eqe::command_status>(), eqe.get<Eqe::out_param>()};
  replied_.notify();
}

}  // namespace hcasim::mlx4::driver
