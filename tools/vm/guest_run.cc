#include "tools/vm/guest_run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <sstream>

#include "sim/bytes.h"
#include "tools/exec/status.h"
#include "tools/vm/channel.h"
#include "tools/vm/child_watch.h"
// After <utility>.
#include <boost/asio/steady_timer.hpp>

namespace hcasim::tools::vm {
namespace {

using Cause = GuestEnd::Cause;
using Group = ChildWatch::Group;
using hosting::Descriptor;

// For the reader of a failed guest's output to take the rest of it.
constexpr WallTime last_output_limit{2};
constexpr WallTime longest_timer{1e9};
constexpr std::size_t max_qemu_messages = 4096;

GuestEnd failed(std::string failure, Cause cause = Cause::failure) {
  return {cause, raw(ExecStatus::own_failure), std::move(failure)};
}

GuestEnd signalled(int signal) {
  return {Cause::signal, 128 + signal, fmt::format("the guest was ended by signal {}", signal)};
}

// A process of its own copies each standard stream, so that a slow or absent reader holds up
// neither the cards nor the time limit.
Command copier(std::map<int, int> descriptors) {
  return {"/bin/cat", {"cat"}, std::move(descriptors)};
}

}  // namespace

class GuestRun::Life {
 public:
  Life(boost::asio::io_context& io, const Origin& origin, GuestHandlers handlers)
      : io_{io},
        handlers_{std::move(handlers)},
        children_{io, origin, [this](int signal) { abandon(signalled(signal)); }},
        timer_{io} {}

  void start(const Machine& machine, std::optional<WallTime> limit) {
    const Descriptor console = connect(console_, handlers_.on_console_line);
    const Descriptor reports =
        connect(reports_, [this](std::string_view line) { take_report(line); });
    const Descriptor messages = connect(qemu_channel_, [this](std::string_view line) {
      if (qemu_messages_.size() < max_qemu_messages) qemu_messages_ += fmt::format("\n  {}", line);
    });
    const Descriptor output = connect(output_, STDOUT_FILENO);
    const Descriptor errors = connect(errors_, STDERR_FILENO);
    const Descriptor input = std::move(input_.theirs);
    const Ports ports{console.get(), reports.get(), input.get(),
                      output.get(),  errors.get(),  messages.get()};
    qemu_ = children_.start(qemu_command(machine, ports), Group::simulators, [this](Ending ending) {
      qemu_ending_ = ending;
      review();
    });
    if (limit) after(*limit, [this, limit] { time_out(*limit); });
  }

  const GuestEnd& end() const { return end_.value(); }

 private:
  struct Stream {
    std::optional<ByteChannel> channel;
    std::uint64_t total = 0;  // once the command has ended
    bool is_copied = false;
  };

  // Both give QEMU's end.
  Descriptor connect(std::optional<LineChannel>& channel,
                     std::function<void(std::string_view)> on_line) {
    SocketPair sockets;
    channel.emplace(io_, std::move(sockets.ours), std::move(on_line), [this] { review(); });
    return std::move(sockets.theirs);
  }

  Descriptor connect(Stream& stream, int destination) {
    SocketPair guest;
    SocketPair copy;
    stream.channel.emplace(io_, std::move(guest.ours), std::move(copy.ours), [this] { review(); });
    const Command command =
        copier({{STDIN_FILENO, copy.theirs.get()}, {STDOUT_FILENO, destination}});
    children_.start(command, Group::users, [this, &stream](Ending ending) {
      if (ending.signal() != 0) return abandon(signalled(ending.signal()));
      if (!ending.succeeded())
        return abandon(failed("cannot write the command's output", Cause::output_lost));
      stream.is_copied = true;
      review();
    });
    return std::move(guest.theirs);
  }

  // Closing the socket would make QEMU drop what the guest has yet to read.
  void connect_input() {
    const Descriptor nowhere = Descriptor::open("/dev/null", O_WRONLY | O_CLOEXEC);
    children_.start(copier({{STDOUT_FILENO, input_.ours.get()}, {STDERR_FILENO, nowhere.get()}}),
                    Group::users, [this](Ending) { shutdown(input_.ours.get(), SHUT_WR); });
  }

  // "started", "ended STATUS OUTPUT-BYTES ERROR-BYTES" or "failed REASON", from guest/supervise.
  void take_report(std::string_view line) {
    std::istringstream fields{std::string{line}};
    std::string word;
    int status = 0;
    fields >> word >> std::ws;
    if (word == "started" && !std::exchange(has_started_, true)) connect_input();
    if (word == "failed" && std::getline(fields, word)) fail(failed(word));
    if (word == "ended" && fields >> status >> output_.total >> errors_.total) status_ = status;
    review();
  }

  void time_out(WallTime limit) {
    if (end_) return;  // Only the output's reader is slow.
    fail({Cause::time_limit, raw(ExecStatus::timed_out),
          fmt::format("the guest was still {} after {:g} s, which is the limit (--timeout)",
                      has_started_ ? "running" : "booting", limit.count())});
  }

  void review() {
    if (!end_ && status_ && has_arrived(output_) && has_arrived(errors_)) {
      end_ = {Cause::command_ended, *status_, std::nullopt};
      if (*status_ != 0) end_->failure = fmt::format("the command exited with status {}", *status_);
      kill_qemu();
    }
    if (!qemu_ending_ || console_->is_open() || reports_->is_open() || qemu_channel_->is_open())
      return;
    if (!end_) fail(early_end());
    if (output_.is_copied && errors_.is_copied) finish();
  }

  static bool has_arrived(const Stream& stream) { return stream.channel->count() >= stream.total; }

  GuestEnd early_end() const {
    if (!qemu_ending_->succeeded() || !qemu_messages_.empty()) {
      const Cause cause = qemu_ending_->succeeded() ? Cause::guest_stopped : Cause::failure;
      return failed("QEMU " + qemu_ending_->describe() + qemu_messages_, cause);
    }
    return failed(
        fmt::format("the guest stopped before the command {}", has_started_ ? "ended" : "started"),
        Cause::guest_stopped);
  }

  void fail(GuestEnd end) {
    if (end_) return;
    end_ = std::move(end);
    kill_qemu();
    after(last_output_limit, [this] { finish(); });
  }

  void abandon(GuestEnd end) {
    if (is_finished_) return;
    end_ = std::move(end);
    finish();
  }

  void kill_qemu() const {
    if (!qemu_ending_) kill(qemu_, SIGKILL);
  }

  void finish() {
    if (!std::exchange(is_finished_, true)) handlers_.on_end();
  }

  // Replaces whatever was planned before.
  void after(WallTime delay, std::function<void()> action) {
    timer_.expires_after(
        std::chrono::duration_cast<std::chrono::nanoseconds>(std::min(delay, longest_timer)));
    timer_.async_wait([action = std::move(action)](boost::system::error_code error) {
      if (!error) action();
    });
  }

  boost::asio::io_context& io_;
  GuestHandlers handlers_;
  ChildWatch children_;
  boost::asio::steady_timer timer_;

  std::optional<LineChannel> console_;
  std::optional<LineChannel> reports_;
  std::optional<LineChannel> qemu_channel_;
  SocketPair input_;
  Stream output_;
  Stream errors_;

  pid_t qemu_ = 0;
  std::optional<Ending> qemu_ending_;
  std::string qemu_messages_;
  bool has_started_ = false;
  std::optional<int> status_;
  std::optional<GuestEnd> end_;
  bool is_finished_ = false;
};

GuestRun::GuestRun(boost::asio::io_context& io, const Origin& origin, const Machine& machine,
                   std::optional<WallTime> limit, GuestHandlers handlers)
    : life_{std::make_unique<Life>(io, origin, std::move(handlers))} {
  life_->start(machine, limit);
}

GuestRun::~GuestRun() { kill_descendants(); }

const GuestEnd& GuestRun::end() const { return life_->end(); }

}  // namespace hcasim::tools::vm
