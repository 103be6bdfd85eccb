// A program's own signals work as ever, and do not disturb its doorbells.
#include <sys/time.h>

#include <atomic>
#include <future>

#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

std::atomic<int> signals_seen = 0;

void count_signal(int /*number*/) { ++signals_seen; }

// As a garbage collector does.
void unprotect(int /*number*/, siginfo_t* info, void* /*context*/) {
  ++signals_seen;
  mprotect(info->si_addr, page_size, PROT_READ | PROT_WRITE);
}

class ScopedHandler {
 public:
  ScopedHandler(int number, const struct sigaction& action) : number_{number} {
    signals_seen = 0;
    REQUIRE(sigaction(number, &action, &previous_) == 0);
  }
  ~ScopedHandler() { sigaction(number_, &previous_, nullptr); }

 private:
  int number_;
  struct sigaction previous_ {};
};

TEST_CASE_METHOD(Hosts, "a handler of SIGSEGV gets the program's faults, and no doorbell") {
  struct sigaction action {};
  action.sa_sigaction = unprotect;
  action.sa_flags = SA_SIGINFO;
  const ScopedHandler handler{SIGSEGV, action};

  ring_every_doorbell(*this);
  CHECK(signals_seen == 0);
  auto* guarded = static_cast<volatile int*>(map_page(PROT_NONE));
  *guarded = 7;
  CHECK(*guarded == 7);
  CHECK(signals_seen == 1);

  struct sigaction reported {};
  REQUIRE(sigaction(SIGSEGV, nullptr, &reported) == 0);
  CHECK(reported.sa_sigaction == unprotect);
}

TEST_CASE_METHOD(Hosts, "with no handler, a fault or a raised signal kills the program") {
  auto* guarded = static_cast<volatile int*>(map_page(PROT_NONE));
  CHECK(status_of([&] { return *guarded; }) == 128 + SIGSEGV);
  CHECK(status_of([] { return raise(SIGSEGV); }) == 128 + SIGSEGV);
  CHECK(status_of([] { return raise(SIGTRAP); }) == 128 + SIGTRAP);
}

TEST_CASE_METHOD(Hosts, "a thread that blocks every signal can ring doorbells", "[debugged]") {
  std::async(std::launch::async, [this] {
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_BLOCK, &mask, nullptr);
    ring_every_doorbell(*this);
  }).get();
}

TEST_CASE_METHOD(Hosts, "a hail of signals interrupts no verb") {
  struct sigaction action {};
  action.sa_handler = count_signal;
  const ScopedHandler handler{SIGALRM, action};
  const Remote memory = server.expose(server.at(0, 64), may_write);
  itimerval timer{.it_interval = {.tv_usec = 500}, .it_value = {.tv_usec = 500}};
  REQUIRE(setitimer(ITIMER_REAL, &timer, nullptr) == 0);
  while (signals_seen < 50) Link{*this}.write(memory);
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

TEST_CASE_METHOD(Hosts, "a pause after a verb lasts until the program's own signal") {
  struct sigaction action {};
  action.sa_handler = count_signal;
  const ScopedHandler handler{SIGALRM, action};
  const Link link{*this};
  const itimerval timer{.it_interval = {.tv_usec = 50'000}, .it_value = {.tv_usec = 50'000}};
  REQUIRE(setitimer(ITIMER_REAL, &timer, nullptr) == 0);
  ibv_req_notify_cq(link.requester.send_cq(), 0);
  pause();
  alarm(0);
  CHECK(signals_seen > 0);
}

TEST_CASE_METHOD(Hosts, "a signal ends a simulated sleep", "[timed]") {
  struct sigaction action {};
  action.sa_handler = count_signal;
  const ScopedHandler handler{SIGALRM, action};
  const itimerval timer{.it_value = {.tv_usec = 50'000}};
  REQUIRE(setitimer(ITIMER_REAL, &timer, nullptr) == 0);
  CHECK(sleep(1000) > 900);
  CHECK(signals_seen == 1);
}

}  // namespace
}  // namespace hcasim::test
