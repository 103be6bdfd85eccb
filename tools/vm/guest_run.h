#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tools/pool/point_limits.h"
#include "tools/vm/qemu.h"

namespace boost::asio {
class io_context;
}

namespace hcasim::tools::vm {

struct Origin;

struct GuestEnd {
  enum class Cause { command_ended, time_limit, signal, guest_stopped, output_lost, failure };

  Cause cause = Cause::guest_stopped;
  int status = 0;  // for hcasim to exit with
  std::optional<std::string> failure;
};

struct GuestHandlers {
  std::function<void(std::string_view)> on_console_line;
  // The last call, once the command's output has been passed on. It must stop the loop.
  std::function<void()> on_end;
};

// One life of a guest: starts QEMU, connects the command to hcasim's standard streams, and ends
// QEMU when the command has ended, or the time is up. All that happens in the caller's loop.
class GuestRun {
 public:
  GuestRun(boost::asio::io_context& io, const Origin& origin, const Machine& machine,
           std::optional<WallTime> limit, GuestHandlers handlers);
  GuestRun(const GuestRun&) = delete;
  GuestRun& operator=(const GuestRun&) = delete;
  ~GuestRun();  // leaves no process

  // After on_end.
  const GuestEnd& end() const;

 private:
  class Life;
  std::unique_ptr<Life> life_;
};

}  // namespace hcasim::tools::vm
