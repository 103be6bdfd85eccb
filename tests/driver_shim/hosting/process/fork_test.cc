// Children, other programs, and sudden ends.
#include <spawn.h>

#include <cstdlib>

#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "a child uses the cards, and the parent's DMA stays with the parent") {
  Link link{*this};
  const Remote memory = server.expose(server.at(0, 4096), may_write);
  std::array<int, 2> written{};
  REQUIRE(pipe(written.data()) == 0);
  const pid_t child = start_child([&] {
    const Bytes before{memory.memory.actual.begin(), memory.memory.actual.end()};
    Hosts own_hosts;
    ring_every_doorbell(own_hosts);
    char byte = 0;
    return read(written[0], &byte, 1) == 1 && std::ranges::equal(before, memory.memory.actual) ? 0
                                                                                               : 1;
  });
  link.write(memory);
  REQUIRE(write(written[1], "", 1) == 1);
  CHECK(status_of(child) == 0);
  link.write(memory);
  for (const int end : written) close(end);
}

TEST_CASE_METHOD(Hosts, "a program starts in every way, and finds the cards") {
  constexpr const char* shell = "/bin/sh";
  constexpr const char* command = "ibv_devinfo -d mlx4_1 | grep -q PORT_ACTIVE";
  const std::array given{shell, "-c", command, static_cast<const char*>(nullptr)};
  const auto* words = const_cast<char* const*>(given.data());

  CHECK(status_of([&] { return execv(shell, words); }) == 0);
  CHECK(status_of([&] { return execvp("sh", words); }) == 0);
  CHECK(status_of([&] { return execl(shell, "sh", "-c", command, nullptr); }) == 0);
  CHECK(status_of([&] { return execlp("sh", "sh", "-c", command, nullptr); }) == 0);
  CHECK(status_of([&] { return execle(shell, "sh", "-c", command, nullptr, environ); }) == 0);
  CHECK(std::system(command) == 0);
  CHECK(pclose(popen(command, "r")) == 0);
  pid_t child = 0;
  REQUIRE(posix_spawn(&child, shell, nullptr, nullptr, words, environ) == 0);
  CHECK(status_of(child) == 0);
  ring_every_doorbell(*this);
}

TEST_CASE_METHOD(Hosts, "a peer that crashes, exits or runs another program stops answering") {
  const auto [end, status] = GENERATE(table<int (*)(), int>({
      {[] { return raise(SIGSEGV); }, 128 + SIGSEGV},
      {[] { return raise(SIGKILL); }, 128 + SIGKILL},
      {[] { return 3; }, 3},
      {[] { return execl("/bin/true", "true", nullptr); }, 0},
  }));
  Endpoint endpoint{client, {.timeout = 8, .retry_count = 1}};
  auto* peer_qpn = static_cast<std::uint32_t*>(
      mmap(nullptr, page_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  REQUIRE(status_of([&, finish = end] {
            Host host{1};
            Endpoint peer{host, {}};
            peer.connect(client.card, endpoint.qp()->qp_num);
            peer.post_receive({host.at(0, 64)});
            *peer_qpn = peer.qp()->qp_num;
            _exit(finish());
            return 1;
          }) == status);

  endpoint.connect(server.card, *peer_qpn);
  endpoint.send_ended(endpoint.post(request::send({client.at(0, 64)})), {IBV_WC_RETRY_EXC_ERR});
  munmap(peer_qpn, page_size);
  ring_every_doorbell(*this);
}

}  // namespace
}  // namespace hcasim::test
