#include <sys/wait.h>
#include <catch2/catch.hpp>
#include <csignal>
#include <ctime>

#include "tests/driver_shim/hosting/stand.h"

namespace hcasim::hosting {
namespace {

using namespace std::chrono_literals;
using protocol::Operation;

TEST_CASE("only its owner may use the server's socket") {
  const Stand stand{false};
  using std::filesystem::perms;
  CHECK(std::filesystem::status(stand.folder / protocol::socket_name).permissions() ==
        (perms::owner_read | perms::owner_write));
}

TEST_CASE("a file is released when its last descriptor goes, before close returns") {
  Stand stand{GENERATE(false, true)};
  stand.run({[&](Program& program) {
    Descriptor first = program.open();
    Descriptor second{::dup(first.get())};
    program.close(std::move(first));
    program.report(program.write(second, "count releases"));
    program.close(std::move(second));
    program.report(program.write(program.open(), "count releases"));
  }});
  CHECK(stand.reports == Reports{0, 1});
}

TEST_CASE("a killed program's files are released before the card serves anyone who knows of it") {
  Stand stand{GENERATE(false, true)};
  stand.run({[&](Program& program) {
    const Descriptor file = program.open();
    if (::fork() == 0) {
      Program child{stand};
      const Descriptor held = child.open();
      ::raise(SIGKILL);
    }
    ::wait(nullptr);
    program.report(program.write(file, "count releases"));
  }});
  CHECK(stand.reports == Reports{1});
}

TEST_CASE("bad requests get an errno") {
  Stand stand{false};
  stand.run({[&](Program& program) {
    const Descriptor file = program.open();
    program.report(program.ask({.operation = Operation::open}, "nothing").header.error);
    program.report(program.ask({.operation = Operation::command}).header.error);
    program.report(program.ask({.operation = Operation{99}}).header.error);
    program.report(program.ask({.operation = Operation::store}, "short").header.error);
    const std::string unmapped(sizeof(protocol::Store), '\0');
    program.report(program.ask({.operation = Operation::store}, unmapped).header.error);
    program.report(program.write(file, "answer at address 8"));
  }});
  CHECK(stand.reports == Reports{ENOENT, EBADF, EINVAL, EINVAL, EFAULT, EFAULT});
}

TEST_CASE("more events than a pipe holds arrive in order, less those taken back") {
  Stand stand{GENERATE(false, true)};
  stand.run({[&](Program& program) {
    const Descriptor file = program.open();
    const Descriptor events = program.command(file, "send events").descriptor;
    std::uint64_t event = 0;
    const auto next = [&] { return ::read(events.get(), &event, sizeof event) > 0 ? event : 0; };
    program.report(static_cast<std::int64_t>(next()));
    program.report(program.write(file, "take back odd events"));
    std::uint64_t expected = 2;
    while (expected <= Stand::event_count && next() == expected) expected += 2;
    program.report(static_cast<std::int64_t>(expected));
  }});
  CHECK(stand.reports == Reports{1, Stand::event_count / 2 - 1, Stand::event_count + 2});
}

TEST_CASE("in lock step, time waits for a program however long it computes") {
  Stand stand{true};
  const auto sleeper = [](Time wake_at, std::clock_t work) {
    return [=](Program& program) {
      while (std::clock() < work) {
      }
      const auto reply =
          program.ask({.operation = Operation::sleep, .value = to_protocol(wake_at)});
      program.report(static_cast<std::int64_t>(reply.header.now));
    };
  };
  stand.run({sleeper(20us, 0), sleeper(10us, CLOCKS_PER_SEC / 20)});
  CHECK(stand.reports == Reports{Time{10us}.count(), Time{20us}.count()});
}

TEST_CASE("simulated time does not outrun the wall clock to reach a timer") {
  struct Alarm final : sim::Stage {
    explicit Alarm(sim::Scheduler& owner) : Stage{owner, Clock::continuous(), Role::timer} {
      wake();
    }
    void tick(Time /*now*/) override { rang = true; }
    Time next_wake() const override { return rang ? never : Time{1h}; }
    bool rang = false;
  };
  Stand stand{GENERATE(false, true)};
  const Alarm alarm{stand.simulation.scheduler};
  stand.run({[&](Program& program) {
    const Descriptor file = program.open();
    ::usleep(20'000);
    program.report(program.write(file, "count releases"));
  }});
  CHECK(stand.reports == Reports{0});
  CHECK_FALSE(alarm.rang);
}

}  // namespace
}  // namespace hcasim::hosting
