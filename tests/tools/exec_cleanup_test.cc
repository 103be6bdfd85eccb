// Signals and terminals reach a hosted program, and nothing of a run outlives it.
#include <catch2/catch.hpp>
#include <chrono>
#include <thread>

#include "tests/tools/workspace.h"

namespace hcasim::test {
namespace {

using Catch::Contains;

// The limit only keeps a failure from becoming a hang.
template <typename Condition>
bool eventually(Condition condition) {
  using namespace std::chrono_literals;
  for (int tries = 0; tries < 3000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
  return condition();
}

// Nobody may be reaping orphans, so a zombie counts as gone.
bool is_gone(pid_t process) {
  std::string stat;
  std::getline(std::ifstream{"/proc/" + std::to_string(process) + "/stat"}, stat);
  return stat.empty() || stat.find(") Z ") != std::string::npos;
}

// A hosted shell, with a child that has left its session as a daemon would.
struct HostedShell : Workspace {
  void begin(const std::string& before, const std::string& after,
             const std::string& input = "/dev/null") {
    const std::string script =
        before + "\nsetsid sleep 600 & echo $PPID $$ $! >ids; mv ids ready\n" + after;
    front = start({HCASIM_COMMAND, "exec", "--", "sh", "-c", script}, input);
    REQUIRE(eventually([this] { return has("ready"); }));
    std::istringstream{read("ready")} >> simulator >> program >> daemon;
    REQUIRE(daemon > 0);
  }

  bool nothing_is_left() const {
    return is_gone(simulator) && is_gone(program) && is_gone(daemon) && is_empty(path("tmp"));
  }

  pid_t front = 0;
  pid_t simulator = 0;
  pid_t program = 0;
  pid_t daemon = 0;
};

TEST_CASE_METHOD(HostedShell, "a signal to exec reaches the program") {
  const int signal = GENERATE(SIGTERM, SIGINT, SIGHUP, SIGUSR1);
  begin("trap 'kill $!; exit 42' " + std::to_string(signal), "wait");
  CHECK(status(std::filesystem::directory_iterator { path("tmp") } -> path()).permissions() ==
        std::filesystem::perms::owner_all);
  kill(front, signal);
  CHECK(finish(front).status == 42);
  CHECK(nothing_is_left());
}

TEST_CASE_METHOD(HostedShell, "the program has the terminal, and its interrupt key") {
  const int keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  REQUIRE(unlockpt(keyboard) == 0);
  REQUIRE(::write(keyboard, "typed\n", 6) == 6);
  begin("trap 'kill $!; exit 42' INT; read line </dev/tty; echo $line", "wait", ptsname(keyboard));
  REQUIRE(::write(keyboard, "\x03", 1) == 1);
  const Finished run = finish(front);
  close(keyboard);
  CHECK(run.status == 42);
  CHECK(run.out == "typed\n");
  CHECK(nothing_is_left());
}

TEST_CASE_METHOD(HostedShell, "what a program leaves in the background is ended") {
  begin("", "exit 0");
  CHECK(finish(front).status == 0);
  CHECK(nothing_is_left());
}

TEST_CASE_METHOD(HostedShell, "nothing is left, whichever process is killed") {
  begin("", "wait");
  SECTION("the program") {
    kill(program, SIGKILL);
    CHECK(finish(front).status == 128 + SIGKILL);
  }
  SECTION("the simulator") {
    kill(simulator, SIGKILL);
    const Finished run = finish(front);
    CHECK(run.status == 125);
    CHECK_THAT(run.err, Contains("the simulator was killed by signal 9"));
  }
  SECTION("the command") {
    kill(front, SIGKILL);
    CHECK(finish(front).status == -SIGKILL);
  }
  SECTION("the command's whole group") {
    kill(-front, SIGKILL);
    CHECK(finish(front).status == -SIGKILL);
  }
  CHECK(eventually([this] { return nothing_is_left(); }));
}

}  // namespace
}  // namespace hcasim::test
