#include "sim/scheduler.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <deque>
#include <functional>
#include <memory>
#include <systemc>
#include <utility>
#include <vector>

#include "sim/fifo.h"
#include "sim/random.h"
#include "sim/simulation.h"

namespace hcasim::sim {
namespace {

using namespace std::chrono_literals;
using Mode = Scheduler::Mode;

constexpr Clock gigahertz = Clock::from_megahertz(1000);

// Acts once, on the first edge at or after the time it is set for.
class Alarm final : public Stage {
 public:
  explicit Alarm(Scheduler& scheduler, Role role = Role::work)
      : Stage{scheduler, gigahertz, role} {}

  void set(Time due) {
    due_ = due;
    wake();
  }

  std::function<void()> action = [] {};
  Time oversleep{};  // a planted fault in next_wake()
  Time rang = never;

 private:
  void tick(Time now) override {
    if (now < due_) return;
    due_ = never;
    rang = now;
    action();
  }
  Time next_wake() const override { return due_ == never ? never : due_ + oversleep; }

  Time due_ = never;
};

Mode either_mode() { return GENERATE(Mode::skip_idle_cycles, Mode::every_cycle); }

TEST_CASE("stages act on edges, in order of time and then of construction") {
  Simulation simulation{either_mode()};
  Random random{1, 0};
  std::deque<Alarm> alarms;
  std::vector<std::pair<Time, int>> expected;
  std::vector<std::pair<Time, int>> order;
  for (int index = 0; index < 200; ++index) {
    alarms.emplace_back(simulation.scheduler).set(Time{random.below(50'000)});
    alarms.back().action = [&, index] { order.emplace_back(simulation.now(), index); };
  }
  for (int index = 199; index >= 0; --index) {
    const Time due = index % 5 == 0 ? never : Time{1 + random.below(50'000)};
    alarms[index].set(due);
    if (due != never)
      expected.emplace_back(std::chrono::ceil<std::chrono::nanoseconds>(due), index);
  }
  CHECK(simulation.scheduler.settle());
  std::ranges::sort(expected);
  CHECK(order == expected);
}

TEST_CASE("a stage woken after its turn waits for the next edge") {
  Simulation simulation{either_mode()};
  Alarm earlier{simulation.scheduler};
  Alarm waker{simulation.scheduler};
  Alarm later{simulation.scheduler};
  waker.action = [&] {
    earlier.set(simulation.now());
    later.set(simulation.now());
  };
  waker.set(5ns);
  simulation.scheduler.settle();
  CHECK(earlier.rang == 6ns);
  CHECK(later.rang == 5ns);
}

TEST_CASE("every-cycle mode exposes a late wake-up") {
  const auto rings_at = [](Mode mode) {
    Simulation simulation{mode};
    Alarm alarm{simulation.scheduler};
    alarm.oversleep = 1ns;
    alarm.set(5ns);
    simulation.scheduler.settle();
    return alarm.rang;
  };
  CHECK(rings_at(Mode::skip_idle_cycles) == 6ns);
  CHECK(rings_at(Mode::every_cycle) == 5ns);
}

TEST_CASE("a system settles when only timers remain") {
  Simulation simulation{either_mode()};
  Scheduler& scheduler = simulation.scheduler;
  Alarm work{scheduler};
  Alarm timer{scheduler, Stage::Role::timer};
  work.set(10ns);
  timer.set(Time{98'500});
  CHECK_FALSE(scheduler.settle(4ns));
  CHECK(scheduler.now() == 4ns);
  CHECK(scheduler.settle());
  CHECK(scheduler.now() == 10ns);
  CHECK(scheduler.next_timer() == 99ns);
  scheduler.run_until(200ns);
  CHECK(timer.rang == 99ns);
  CHECK(scheduler.now() == 200ns);
  CHECK(scheduler.next_timer() == never);
}

TEST_CASE("a destroyed stage leaves the agenda") {
  Simulation simulation{either_mode()};
  Alarm{simulation.scheduler}.set(5ns);
  CHECK(simulation.scheduler.is_settled());
}

TEST_CASE("stages keep their order and their times while others come and go") {
  Simulation simulation{either_mode()};
  Random random{2, 0};
  std::vector<std::unique_ptr<Alarm>> alarms;
  std::vector<const Alarm*> order;
  Alarm maker{simulation.scheduler};
  maker.action = [&] {
    for (int made = 0; made < 1000; ++made) {
      Alarm& alarm = *alarms.emplace_back(std::make_unique<Alarm>(simulation.scheduler));
      alarm.action = [&order, &alarm] { order.push_back(&alarm); };
      alarm.set(5ns);
      if (random.chance(0.9)) alarms.erase(alarms.begin() + random.below(alarms.size()));
    }
  };
  maker.set(1ns);
  CHECK(simulation.scheduler.settle());
  CHECK(simulation.now() == 5ns);
  REQUIRE(order.size() == alarms.size());
  for (std::size_t index = 0; index < order.size(); ++index) {
    CHECK(order[index] == alarms[index].get());
  }
}

Time kernel_time() { return Time{sc_core::sc_time_stamp().value()}; }

TEST_CASE("the kernel's clock agrees with the scheduler's however a run ends") {
  Simulation simulation{either_mode()};
  Scheduler& scheduler = simulation.scheduler;
  std::deque<Alarm> alarms;
  for (int index = 1; index <= 9; ++index) alarms.emplace_back(scheduler).set(index * 10ns);
  alarms[3].action = [&] { scheduler.pause(); };
  alarms[5].action = [] { throw std::out_of_range{"planted"}; };

  scheduler.run_until(25ns);
  CHECK(kernel_time() == 25ns);
  CHECK(alarms[2].rang == never);
  scheduler.run_until(1us);
  CHECK(kernel_time() == 40ns);
  CHECK_THROWS_AS(scheduler.settle(), std::out_of_range);
  CHECK(kernel_time() == 60ns);
  CHECK(scheduler.settle());
  CHECK(kernel_time() == 90ns);
}

// A user's own module, which has nothing pending until it is notified.
class Listener final : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Listener);

  explicit Listener(const sc_core::sc_module_name& name) : sc_module{name} {
    SC_METHOD(hear);
    sensitive << bell;
    dont_initialize();
  }

  sc_core::sc_event bell;
  std::vector<Time> heard;

 private:
  void hear() { heard.push_back(kernel_time()); }
};

TEST_CASE("another process in the kernel hears from each stage at the right time") {
  Simulation simulation{either_mode()};
  Listener listener{"listener"};
  std::deque<Alarm> alarms;
  for (const Time due : {10ns, 20ns, 30ns}) {
    alarms.emplace_back(simulation.scheduler).set(due);
    alarms.back().action = [&] { listener.bell.notify(2, sc_core::SC_NS); };
  }
  simulation.scheduler.run_until(40ns);
  CHECK(listener.heard == std::vector<Time>{12ns, 22ns, 32ns});
}

TEST_CASE("what a stage throws keeps its type, and the run can go on") {
  Simulation simulation{either_mode()};
  Alarm thrower{simulation.scheduler};
  Alarm bystander{simulation.scheduler};
  thrower.action = [] { throw std::out_of_range{"planted"}; };
  thrower.set(1ns);
  bystander.set(1ns);
  CHECK_THROWS_AS(simulation.scheduler.settle(), std::out_of_range);
  CHECK(simulation.scheduler.settle());
  CHECK(bystander.rang == 1ns);
}

// Fills a FIFO with 0 to 3, each ready 5 ns after it goes in.
class Producer final : public Stage {
 public:
  Producer(Scheduler& scheduler, Fifo<int>& fifo) : Stage{scheduler, gigahertz}, fifo_{fifo} {
    fifo.add_producer(*this);
    wake();
  }

 private:
  bool can_push() const { return next_ < 4 && !fifo_.full(); }
  void tick(Time now) override {
    if (can_push()) fifo_.push(next_++, now + 5ns);
  }
  Time next_wake() const override { return can_push() ? Time{0} : never; }

  Fifo<int>& fifo_;
  int next_ = 0;
};

class Consumer final : public Stage {
 public:
  Consumer(Scheduler& scheduler, Fifo<int>& fifo) : Stage{scheduler, gigahertz}, fifo_{fifo} {
    fifo.set_consumer(*this);
  }

  std::vector<std::pair<int, Time>> taken;

 private:
  void tick(Time now) override {
    if (fifo_.ready_at() > now) return;
    taken.emplace_back(fifo_.front(), now);
    fifo_.pop();
  }
  Time next_wake() const override { return fifo_.ready_at(); }

  Fifo<int>& fifo_;
};

TEST_CASE("a FIFO delays its items, and pushes back when full") {
  Simulation simulation{either_mode()};
  Fifo<int> fifo{2};
  const Producer producer{simulation.scheduler, fifo};
  Consumer consumer{simulation.scheduler, fifo};
  simulation.scheduler.settle();
  CHECK(consumer.taken == decltype(consumer.taken){{0, 6ns}, {1, 7ns}, {2, 12ns}, {3, 13ns}});

  fifo.push(0, never);
  fifo.push(0, never);
  CHECK_THROWS_AS(fifo.push(0, never), std::logic_error);
}

}  // namespace
}  // namespace hcasim::sim
