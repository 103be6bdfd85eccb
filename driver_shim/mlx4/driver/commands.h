#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/result.h"
#include "models/host/host.h"
#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/hcr.h"
#include "sim/thread.h"

namespace hcasim::mlx4::driver {

using verbs::Errno;
using verbs::Result;

struct Command {
  CommandOpcode opcode{};
  std::uint32_t in_modifier = 0;
  std::uint8_t opcode_modifier = 0;
  std::uint64_t in_param = 0;  // unless there is an input mailbox
  ConstBytes input;            // for the input mailbox
  Bytes output;                // from the output mailbox
};

// Runs commands through the HCR, one at a time: the caller must see to that.
class Commands {
 public:
  explicit Commands(host::Host& host);

  // Blocks until the command is done, and gives its immediate result.
  Result<std::uint64_t> call(const Command& command);
  Errno run(const Command& command) { return call(command).error(); }
  // For commands without which the card is of no use. Throws verbs::Error.
  std::uint64_t require(const Command& command);

  // The same, for a query.
  template <typename Mailbox>
  Mailbox query(CommandOpcode opcode, std::uint32_t in_modifier = 0) {
    Mailbox mailbox;
    require({.opcode = opcode, .in_modifier = in_modifier, .output = mailbox.bytes});
    return mailbox;
  }
  // For commands that take an object from the card. Software must be able to free it whatever
  // happens, so as in Linux a failure changes nothing.
  void tear_down(const Command& command) { static_cast<void>(call(command)); }

  // The card has failed. The command under way, and all later ones, give EIO.
  void give_up();
  bool card_failed() const { return card_failed_; }

  // From now on the HCR is not polled, and on_event() must be told of each command's EQE.
  void use_events() { by_event_ = true; }
  void on_event(const Eqe& eqe);

 private:
  struct Reply {
    CommandStatus status;
    std::uint64_t out_param;
  };

  void post(const Command& command);
  std::optional<Reply> poll(Time deadline);
  std::optional<Reply> await_event(Time deadline);

  host::Host& host_;
  host::BusAddress inbox_;
  host::BusAddress outbox_;
  bool toggle_ = false;
  bool by_event_ = false;
  bool card_failed_ = false;
  std::uint16_t token_ = 0;
  std::optional<Reply> reply_;
  sim::Signal replied_;
};

}  // namespace hcasim::mlx4::driver
