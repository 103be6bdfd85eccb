#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/exec/verbs/link.h"

namespace hcasim::test {

constexpr std::size_t page_size = 4096;

inline void* map_page(int protection) {
  void* page = mmap(nullptr, page_size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  return page;
}

// Starts a child that exits with what `body` returns, and leaves its crashes to the kernel.
inline pid_t start_child(const std::function<int()>& body) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child > 0) return child;
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int number : {SIGSEGV, SIGABRT, SIGTERM}) std::signal(number, SIG_DFL);
  [&]() noexcept { _exit(body()); }();
  return 0;
}

// As a shell would give it.
inline int status_of(pid_t child) {
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

inline int status_of(const std::function<int()>& body) { return status_of(start_child(body)); }

// Uses each kind of store that libmlx4 makes: BlueFlame, a send doorbell and a CQ's doorbell.
inline void ring_every_doorbell(Hosts& hosts) {
  Link link{hosts, {.max_inline = 200}};
  const Slice data = hosts.client.fresh(0, 200);
  const Slice destination = hosts.server.at(0, 200);
  const WrId receive = link.responder.post_receive({destination});
  REQUIRE(ibv_req_notify_cq(link.responder.receive_cq(), 0) == 0);
  link.requester.sent(
      link.requester.post(request::send({data}).flags(IBV_SEND_INLINE | IBV_SEND_SIGNALED)),
      IBV_WC_SEND);
  destination.expect(data.shadow);
  REQUIRE(becomes_readable(link.responder.channel()->fd, patience));
  link.responder.received(receive, 200);
  link.write(hosts.server.expose(hosts.server.at(4096, 3000), may_write));
}

}  // namespace hcasim::test
