// A program's mistakes get the kernel's errors, and the cards work on.
#include <rdma/ib_user_verbs.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

constexpr std::size_t page_bytes = 4096;

void* map_page(int protection) {
  void* page = mmap(nullptr, page_bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  return page;
}

int registration_error(const Host& host, void* page, unsigned access) {
  const Owned<ibv_mr> region{ibv_reg_mr_iova2(host.pd(), page, page_bytes,
                                              reinterpret_cast<std::uintptr_t>(page), access)};
  return region ? 0 : errno;
}

TEST_CASE_METHOD(Hosts, "a region needs memory that allows its access") {
  void* page = map_page(PROT_READ);
  CHECK(registration_error(client, page, may_read) == 0);
  CHECK(registration_error(client, page, IBV_ACCESS_LOCAL_WRITE) == EFAULT);
  CHECK(registration_error(client, page, may_write) == EINVAL);
  munmap(page, page_bytes);
  CHECK(registration_error(client, page, 0) == EFAULT);
}

TEST_CASE_METHOD(Hosts, "memory that is unmapped while registered can still be written") {
  Link link{*this};
  void* page = map_page(PROT_READ | PROT_WRITE);
  const Slice slice{{static_cast<std::uint8_t*>(page), page_bytes}};
  const Owned<ibv_mr> region = server.register_region(slice, IBV_ACCESS_LOCAL_WRITE | may_write);
  munmap(page, page_bytes);

  const Request write =
      request::rdma(IBV_WR_RDMA_WRITE, client.at(0, 64), {slice, slice.address(), region->rkey});
  link.requester.sent(link.requester.post(write), IBV_WC_RDMA_WRITE);
  link.send(server.at(0, 64));
}

TEST_CASE_METHOD(Hosts, "a malformed command is refused") {
  struct {
    ib_uverbs_cmd_hdr header{IB_USER_VERBS_CMD_QUERY_DEVICE, 4,
                             sizeof(ib_uverbs_query_device_resp) / 4};
    std::uint64_t reply_address = 8;
  } command;
  const auto error_of = [&](std::size_t length) {
    return write(client.card.context()->cmd_fd, &command, length) < 0 ? errno : 0;
  };
  CHECK(error_of(sizeof command) == EFAULT);
  CHECK(error_of(sizeof command - 4) == EINVAL);
  CHECK(error_of(3) == EINVAL);
  Link{*this}.send(server.at(0, 64));
}

}  // namespace
}  // namespace hcasim::test
