// With --timed, every clock is the simulator's. So these bounds do not depend on the machine.
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <condition_variable>
#include <fstream>
#include <future>
#include <thread>

#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;

template <typename Clock = std::chrono::steady_clock>
std::int64_t nanoseconds_for(const std::function<void()>& action) {
  const auto began = Clock::now();
  action();
  return std::chrono::nanoseconds{Clock::now() - began}.count();
}

// The margin is for the clock reads themselves.
Approx about(std::chrono::nanoseconds length) {
  return Approx(length.count()).margin(50).epsilon(0);
}

double cpuinfo_megahertz() {
  std::ifstream file{"/proc/cpuinfo"};
  std::string line;
  while (std::getline(file, line) && !line.starts_with("cpu MHz")) {
  }
  return std::stod(line.substr(line.find(':') + 1));
}

TEST_CASE_METHOD(Hosts, "a sleep takes its length, and computing takes no time", "[timed]") {
  CHECK(nanoseconds_for([] { usleep(1234); }) == about(1234us));
  CHECK(nanoseconds_for<std::chrono::system_clock>([] { std::this_thread::sleep_for(25ms); }) ==
        about(25ms));
  CHECK(nanoseconds_for([] {
          for (std::uint64_t turn = 0; turn < 50'000'000; ++turn) asm volatile("" : "+r"(turn));
        }) == about(0ns));
}

TEST_CASE_METHOD(Hosts, "timeouts pass in simulated time", "[timed]") {
  CHECK(nanoseconds_for([] { poll(nullptr, 0, 3); }) == about(3ms));
  CHECK(nanoseconds_for([] {
          std::mutex mutex;
          std::unique_lock lock{mutex};
          std::condition_variable{}.wait_for(lock, 2ms, [] { return false; });
        }) == about(2ms));
}

TEST_CASE_METHOD(Hosts, "a wait that follows a verb is not interrupted", "[timed]") {
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const timeval timeout{.tv_usec = 1000};
  REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
  const auto cq = own(ibv_create_cq(client.card.context(), 1, nullptr, nullptr, 0));
  const auto error_after_a_verb = [&](auto wait) {
    ibv_req_notify_cq(cq.get(), 0);
    return wait() < 0 ? errno : 0;
  };
  char byte = 0;
  iovec part{&byte, 1};
  const sigset_t no_signals{};
  const timespec length{.tv_nsec = 1'000'000};
  CHECK(error_after_a_verb([&] { return read(ends[0], &byte, 1); }) == EAGAIN);
  CHECK(error_after_a_verb([&] { return recv(ends[0], &byte, 1, 0); }) == EAGAIN);
  CHECK(error_after_a_verb([&] { return readv(ends[0], &part, 1); }) == EAGAIN);
  CHECK(error_after_a_verb([&] { return sigtimedwait(&no_signals, nullptr, &length); }) == EAGAIN);
  for (const int end : ends) close(end);
}

TEST_CASE_METHOD(Hosts, "the cycle counter runs at cpuinfo's rate, in any thread", "[timed]") {
  const auto cycles_in_a_millisecond = [] {
    unsigned processor = 0;
    const std::uint64_t began = __builtin_ia32_rdtsc();
    usleep(1000);
    return __builtin_ia32_rdtscp(&processor) - began;
  };
  const Approx expected = Approx(1000 * cpuinfo_megahertz()).margin(100).epsilon(0);
  CHECK(cycles_in_a_millisecond() == expected);
  CHECK(std::async(std::launch::async, cycles_in_a_millisecond).get() == expected);
}

TEST_CASE_METHOD(Hosts, "a look at each of many empty CQs does not wait for the card", "[timed]") {
  std::vector<Owned<ibv_cq>> queues;
  for (int i = 0; i < 16; ++i) {
    queues.push_back(own(ibv_create_cq(client.card.context(), 1, nullptr, nullptr, 0)));
  }
  Link{*this}.send(server.at(0, 8));
  CHECK(nanoseconds_for([&] {
          ibv_wc completion{};
          for (const Owned<ibv_cq>& cq : queues) CHECK(ibv_poll_cq(cq.get(), 1, &completion) == 0);
        }) < 100);
}

TEST_CASE_METHOD(Hosts, "a spin on memory ends when the write lands", "[timed]") {
  Link link{*this};
  const Remote flag = server.expose(server.at(0, 8), may_write);
  const Slice source = client.at(0, 8);
  const auto* word = reinterpret_cast<const volatile std::uint64_t*>(flag.address);
  const auto time_a_write = [&](std::uint64_t value) {
    source.store_word(value);
    flag.memory.expect_word(value);
    WrId id = 0;
    const std::int64_t latency = nanoseconds_for([&] {
      id = link.requester.post(request::rdma(IBV_WR_RDMA_WRITE, source, flag));
      while (*word != value) {
      }
    });
    link.requester.sent(id, IBV_WC_RDMA_WRITE);
    return latency;
  };
  time_a_write(1);  // Fills the card's caches.
  const std::int64_t latency = time_a_write(2);
  // Not inline, so the card first fetches the request and then its data.
  CHECK(latency > 1500);
  CHECK(latency < 2500);
  CHECK(time_a_write(3) == about(std::chrono::nanoseconds{latency}));
}

}  // namespace
}  // namespace hcasim::test
