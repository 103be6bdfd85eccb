// Mistakes in a program get an errno or a status, and leave the simulator running.
#include "tests/driver_shim/hosting/process/support.h"

namespace hcasim::test {
namespace {

struct QueryPort {
  ib_uverbs_cmd_hdr header{.command = IB_USER_VERBS_CMD_QUERY_PORT,
                           .in_words = sizeof(QueryPort) / 4,
                           .out_words = sizeof(ib_uverbs_query_port_resp) / 4};
  std::uint64_t response = 0;
  std::array<std::uint8_t, 8> port{Card::port_number};
};

int errno_of_write(const Host& host, const void* command, std::size_t size) {
  return write(host.card.context()->cmd_fd, command, size) < 0 ? errno : 0;
}

TEST_CASE_METHOD(Hosts, "a bad command gets EFAULT or EINVAL") {
  ib_uverbs_query_port_resp response{};
  QueryPort query{.response = reinterpret_cast<std::uintptr_t>(&response)};
  REQUIRE(errno_of_write(client, &query, sizeof query) == 0);
  REQUIRE(response.state == IBV_PORT_ACTIVE);

  CHECK(errno_of_write(client, map_page(PROT_NONE), sizeof query) == EFAULT);
  CHECK(errno_of_write(client, &query, 4) == EINVAL);
  CHECK(errno_of_write(client, &query, sizeof query - 4) == EINVAL);
  CHECK(errno_of_write(client, client.at(0, 100'000).actual.data(), 100'000) == EINVAL);
  for (const std::uintptr_t address : {std::uintptr_t{8}, ~std::uintptr_t{0xfff},
                                       reinterpret_cast<std::uintptr_t>(map_page(PROT_READ))}) {
    query.response = address;
    CHECK(errno_of_write(client, &query, sizeof query) == EFAULT);
  }
  ring_every_doorbell(*this);
}

// A card would still have the pinned page, so the requests succeed.
TEST_CASE_METHOD(Hosts, "memory may be unmapped while it is registered") {
  Link link{*this};
  void* page = map_page(PROT_READ | PROT_WRITE);
  const Owned<ibv_mr> region =
      own(ibv_reg_mr(server.pd(), page, page_size, IBV_ACCESS_LOCAL_WRITE | may_read | may_write));
  munmap(page, page_size);

  const Remote gone{.address = reinterpret_cast<std::uintptr_t>(page), .rkey = region->rkey};
  const Slice local = client.at(0, page_size);
  Endpoint& requester = link.requester;
  requester.sent(requester.post(request::rdma(IBV_WR_RDMA_WRITE, local, gone)), IBV_WC_RDMA_WRITE);
  requester.sent(requester.post(request::rdma(IBV_WR_RDMA_READ, local, gone)), IBV_WC_RDMA_READ);
  local.accept_contents();
  ring_every_doorbell(*this);
}

TEST_CASE_METHOD(Hosts, "a page that the card does not offer cannot be mapped") {
  const int file = client.card.context()->cmd_fd;
  CHECK(mmap(nullptr, page_size, PROT_WRITE, MAP_SHARED, file, 99 * page_size) == MAP_FAILED);
  CHECK(errno == EINVAL);
}

}  // namespace
}  // namespace hcasim::test
