// Threads and processes that share the cards.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <fstream>
#include <future>

#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

// Catch2's assertions are for one thread only, so this just counts its successes.
int add_repeatedly(const Endpoint& endpoint, Request request, int times) {
  request.wr.sg_list = request.entries.data();
  request.wr.num_sge = 1;
  int done = 0;
  for (ibv_send_wr* refused = nullptr; done < times; ++done) {
    ibv_wc completion{};
    if (ibv_post_send(endpoint.qp(), &request.wr, &refused) != 0) break;
    if (!eventually([&] { return ibv_poll_cq(endpoint.send_cq(), 1, &completion) == 1; })) break;
    if (completion.status != IBV_WC_SUCCESS) break;
  }
  return done;
}

TEST_CASE_METHOD(Hosts, "threads that share a context lose no doorbell", "[atomics]") {
  constexpr int threads = 4;
  constexpr int times = 100;
  const Remote counter = server.expose(server.at(0, 8), may_atomic);
  counter.memory.store_word(0);

  std::deque<Link> links;
  std::vector<std::future<int>> results;
  for (int i = 0; i < threads; ++i) links.emplace_back(*this);
  for (int i = 0; i < threads; ++i) {
    results.push_back(std::async(std::launch::async, add_repeatedly, std::cref(links[i].requester),
                                 request::fetch_add(client.at(8 * i, 8), counter, 1), times));
  }
  for (std::future<int>& result : results) CHECK(result.get() == times);
  client.at(0, 8 * threads).accept_contents();
  counter.memory.expect_word(threads * times);
}

// A child process that opens the second card and offers some memory until it is killed.
class ForkedPeer {
 public:
  struct Offer {
    std::uint32_t qpn;
    std::uint32_t rkey;
    std::uint64_t address;
  };

  // The more ballast it has, the longer it takes to die.
  explicit ForkedPeer(const Endpoint& parent, std::size_t ballast = 0) {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    process_ = fork();
    REQUIRE(process_ >= 0);
    if (process_ == 0) serve(parent, ends[1], ballast);
    close(ends[1]);
    REQUIRE(read(ends[0], &offer, sizeof offer) == sizeof offer);
    close(ends[0]);
  }

  ~ForkedPeer() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  // Returns once it has lost its memory, which comes before its files are closed.
  void begin_to_kill() const {
    kill(process_, SIGKILL);
    for (std::size_t pages = 1; pages != 0;) {
      pages = 0;
      std::ifstream{"/proc/" + std::to_string(process_) + "/statm"} >> pages;
    }
  }

  Offer offer{};

 private:
  [[noreturn]] static void serve(const Endpoint& parent, int pipe_end,
                                 std::size_t ballast) noexcept {
    (void)mmap(nullptr, ballast, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    Host host{1};
    Endpoint endpoint{host, {}};
    endpoint.connect(parent.host.card, parent.qp()->qp_num);
    const Remote memory = host.expose(host.at(0, 4096), may_read | may_write);
    const Offer mine{endpoint.qp()->qp_num, memory.rkey, memory.address};
    if (write(pipe_end, &mine, sizeof mine) == sizeof mine) pause();
    _exit(1);
  }

  pid_t process_ = 0;
};

TEST_CASE_METHOD(Hosts, "a forked peer answers until it is killed, and then falls silent", "[ib]") {
  Endpoint endpoint{client, {.timeout = 10, .retry_count = 2}};
  auto peer = std::make_unique<ForkedPeer>(endpoint);
  endpoint.connect(server.card, peer->offer.qpn);
  const Remote remote{.address = peer->offer.address, .rkey = peer->offer.rkey};
  const Slice data = client.fresh(0, 3000);
  const Slice echo = client.fresh(4096, 3000);
  endpoint.sent(endpoint.post(request::rdma(IBV_WR_RDMA_WRITE, data, remote)), IBV_WC_RDMA_WRITE);
  endpoint.sent(endpoint.post(request::rdma(IBV_WR_RDMA_READ, echo, remote)), IBV_WC_RDMA_READ);
  echo.expect(data.shadow);
  client.check_memory();

  peer.reset();
  endpoint.send_ended(endpoint.post(request::rdma(IBV_WR_RDMA_WRITE, data, remote)),
                      {IBV_WC_RETRY_EXC_ERR});
}

TEST_CASE_METHOD(Hosts, "a dying peer gives the right data or none", "[ib]") {
  Endpoint endpoint{client, {.timeout = 10, .retry_count = 2}};
  const ForkedPeer peer{endpoint, std::size_t{128} << 20};
  endpoint.connect(server.card, peer.offer.qpn);
  const Remote remote{.address = peer.offer.address, .rkey = peer.offer.rkey};
  const Slice data = client.fresh(0, 64);
  endpoint.sent(endpoint.post(request::rdma(IBV_WR_RDMA_WRITE, data, remote)), IBV_WC_RDMA_WRITE);

  peer.begin_to_kill();
  endpoint.send_ended(endpoint.post(request::rdma(IBV_WR_RDMA_READ, data, remote)),
                      {IBV_WC_SUCCESS, IBV_WC_RETRY_EXC_ERR});
  client.check_memory();
}

TEST_CASE_METHOD(Hosts, "running another program leaves a connection as it was") {
  Link link{*this};
  link.send(server.at(0, 100));
  CHECK(std::system("ibv_devinfo >/dev/null") == 0);
  link.send(server.at(0, 100));
}

}  // namespace
}  // namespace hcasim::test
