#include "tools/exec/session.h"

#include <fmt/format.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <chrono>
#include <utility>
// Asio needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

#include "driver_shim/hosting/server.h"
#include "sim/bytes.h"
#include "tools/exec/children.h"
#include "tools/exec/status.h"

namespace hcasim::tools {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using namespace std::chrono_literals;

// For a server to listen or to end, before the user is told or it is given up.
constexpr auto patience = 5s;
// For what was left running in the background, such as the other side of a test, to finish.
constexpr auto background_grace = 1s;

struct Job {
  bool has_started() const { return pid != 0; }
  bool is_running() const { return has_started() && !ending; }
  bool has_failed() const { return ending && !ending->succeeded(); }

  pid_t pid = 0;
  std::optional<Ending> ending;
};

class Session {
 public:
  Session(hosting::Server& simulator, const Launcher& launcher, const Command& command,
          int signal_pipe)
      : simulator_{simulator},
        launcher_{launcher},
        command_{command},
        front_{simulator.io(), signal_pipe},
        child_signals_{simulator.io(), watch_children()},
        timer_{simulator.io()} {}

  Verdict run(const std::optional<std::string>& server) {
    await_front();
    await_children();
    if (server) {
      start_server(*server);
    } else {
      start_program();
    }
    simulator_.run();
    return verdict_;
  }

 private:
  void start_server(const std::string& command) {
    simulator_.on_listen([this] { start_program(); });
    server_.pid = launcher_.start({"/bin/sh", {"sh", "-c", command}}, Launcher::Input::none);
    after(patience, [] { tell_user("still waiting for the --server command to listen"); });
  }

  void start_program() {
    if (program_.has_started() || is_over_) return;
    timer_.cancel();
    program_.pid = launcher_.start(command_, Launcher::Input::inherited);
  }

  void await_front() {
    front_.async_read_some(asio::buffer(&signal_, 1), [this](error_code error, std::size_t) {
      if (error == asio::error::operation_aborted || is_over_) return;
      if (error) return give_up("hcasim was killed");
      for (const Job* job : {&program_, &server_}) {
        if (job->is_running()) kill(job->pid, signal_);
      }
      await_front();
    });
  }

  void await_children() {
    const auto buffer = asio::buffer(&child_signal_, sizeof child_signal_);
    child_signals_.async_read_some(buffer, [this](error_code error, std::size_t) {
      if (error || is_over_) return;
      const bool any_left = reap();
      if (program_.has_started()) {
        review(any_left);
      } else if (server_.has_failed() || !any_left) {
        fail_to_start();
      }
      await_children();
    });
  }

  // False once no descendant is left.
  bool reap() {
    Ending ending;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &ending.wait_status, WNOHANG)) > 0) {
      if (program_.is_running() && pid == program_.pid) on_program_ended(ending);
      if (server_.is_running() && pid == server_.pid) on_server_ended(ending);
    }
    return pid == 0;
  }

  void on_program_ended(Ending ending) {
    program_.ending = ending;
    verdict_.status = ending.exit_status();
    if (!ending.succeeded()) verdict_.failure = "the program " + ending.describe();
    verdict_.was_killed |= ending.signal() != 0;
    // A shell would have said so, for these.
    if (ending.signal() != 0 && ending.signal() != SIGINT && ending.signal() != SIGPIPE) {
      tell_user(*verdict_.failure);
    }
    if (server_.is_running()) after(patience, [this] { on_server_lingering(); });
  }

  void on_server_ended(Ending ending) {
    server_.ending = ending;
    verdict_.was_killed |= ending.signal() != 0;
    if (ending.succeeded() || !program_.has_started()) return;
    verdict_.server_failure = "the --server command " + ending.describe();
    tell_user(*verdict_.server_failure);
  }

  // The server of a client that failed may be waiting for it to connect.
  void on_server_lingering() {
    if (!program_.has_failed()) return tell_user("still waiting for the --server command to end");
    tell_user("ending the --server command, since the program has failed");
    end();
  }

  void review(bool any_left) {
    if (program_.is_running() || server_.is_running()) return;
    if (!any_left) return end();
    if (!std::exchange(is_in_grace_, true)) after(background_grace, [this] { end(); });
  }

  void fail_to_start() {
    const std::string cause = fmt::format("the --server command {} before it listened",
                                          server_.ending.value().describe());
    tell_user(cause);
    give_up(cause);
  }

  void give_up(const std::string& cause) {
    verdict_ = {raw(ExecStatus::own_failure), cause};
    end();
  }

  void end() {
    is_over_ = true;
    kill_descendants();
    simulator_.stop();
  }

  // Replaces whatever was planned before.
  void after(std::chrono::seconds delay, std::function<void()> action) {
    timer_.expires_after(delay);
    timer_.async_wait([action = std::move(action)](error_code error) {
      if (!error) action();
    });
  }

  hosting::Server& simulator_;
  const Launcher& launcher_;
  const Command& command_;
  asio::posix::stream_descriptor front_;
  asio::posix::stream_descriptor child_signals_;
  asio::steady_timer timer_;
  char signal_ = 0;
  signalfd_siginfo child_signal_{};

  Job server_;
  Job program_;
  bool is_in_grace_ = false;
  bool is_over_ = false;
  Verdict verdict_;
};

}  // namespace

Verdict run_session(hosting::Server& simulator, const Launcher& launcher, const Command& program,
                    const std::optional<std::string>& server, int signal_pipe) {
  return Session{simulator, launcher, program, signal_pipe}.run(server);
}

}  // namespace hcasim::tools
