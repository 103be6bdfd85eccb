// A window grants its range and its rights, for as long as it is bound.
#include "tests/exec/verbs/window.h"

#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "each bind of a type 1 window revokes the last", "[mw1]") {
  Link link{*this};
  Window window{server, IBV_MW_TYPE_1};
  const Remote first = window.bind(link.responder, server.at(8192, 2000), may_read | may_write);
  link.write(first);
  link.read(first.part(70, 600));

  const Remote second = window.bind(link.responder, server.at(9000, 3100), may_read | may_write);
  CHECK(second.rkey != first.rkey);
  link.write(second);
  Link{*this}.is_denied(IBV_WR_RDMA_WRITE, first.part(1500, 24));  // Which both binds cover.
  link.read(second);

  window.bind(link.responder, server.at(9000, 0), may_read | may_write);
  link.is_denied(IBV_WR_RDMA_WRITE, second.part(0, 24));
}

TEST_CASE_METHOD(Hosts, "a type 2 window can be invalidated and bound elsewhere",
                 "[mw2][atomics]") {
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  const Remote first =
      window.bind(link.responder, server.at(4096, 4096), may_read | may_write | may_atomic);
  link.write(first);
  link.fetch_add(first.part(16, 8), 9);
  window.invalidate(link.responder);

  const Remote second = window.bind(link.responder, server.at(30000, 900), may_read | may_write);
  link.write(second.part(20, 880));
  link.read(second);
  window.invalidate(link.responder);
  link.is_denied(IBV_WR_RDMA_READ, second);
}

TEST_CASE_METHOD(Hosts, "a zero-based window takes offsets and not addresses", "[mw2]") {
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  const Remote remote = window.bind(link.responder, server.at(11000, 3300),
                                    may_read | may_write | IBV_ACCESS_ZERO_BASED);
  link.write(remote.part(0, 24));
  link.write(remote.part(700, 2600));
  link.read(remote.part(1, 3299));
  const Slice start = remote.memory.part(0, 24);
  link.is_denied(IBV_WR_RDMA_WRITE, {start, start.address(), remote.rkey});
}

TEST_CASE_METHOD(Hosts, "a window grants only the rights that it was bound with", "[mw2]") {
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  SECTION("read") {
    const Remote remote = window.bind(link.responder, server.at(2048, 640), may_read);
    link.read(remote);
    link.is_denied(IBV_WR_RDMA_WRITE, remote);
  }
  SECTION("write") {
    const Remote remote = window.bind(link.responder, server.at(2048, 640), may_write);
    link.write(remote);
    link.is_denied(IBV_WR_RDMA_READ, remote);
  }
}

TEST_CASE_METHOD(Hosts, "a window ends at its first and last bytes", "[mw2]") {
  constexpr std::size_t start = 6007;
  constexpr std::size_t length = 811;
  const bool region_is_larger = GENERATE(false, true);
  const std::size_t outside = GENERATE(as<std::size_t>{}, start - 1, start + length);
  CAPTURE(region_is_larger, outside);

  const Slice slice = server.at(start, length);
  const Owned<ibv_mr> region =
      server.register_region(region_is_larger ? server.at(0, 16384) : slice, Host::bindable);
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  const Remote remote = window.bind(link.responder, slice, may_write, region.get());
  link.write(remote.part(0, 1));
  link.write(remote.part(length - 1, 1));
  const Slice byte = server.at(outside, 1);
  link.is_denied(IBV_WR_RDMA_WRITE, {byte, byte.address(), remote.rkey});
}

TEST_CASE_METHOD(Hosts, "a type 2 window that is bound cannot be bound again", "[mw2]") {
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  link.write(window.bind(link.responder, server.at(512, 512), may_write));
  window.cannot_bind(link.responder, server.at(8192, 512), may_write);
}

TEST_CASE_METHOD(Hosts, "a type 2 window belongs to one QP and one protection domain", "[mw2]") {
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  const Remote remote = window.bind(link.responder, server.at(3072, 128), may_read | may_write);
  Link{*this}.is_denied(IBV_WR_RDMA_WRITE, remote);
  link.write(remote);

  const Owned<ibv_pd> other = own(ibv_alloc_pd(server.card.context()));
  Window foreign{server, IBV_MW_TYPE_2, other.get()};
  foreign.cannot_bind(link.responder, server.at(0, 128), may_read);
}

TEST_CASE_METHOD(Hosts, "a window grants nothing once its region is gone", "[mw2]") {
  Owned<ibv_mr> region = server.register_region(server.at(16384, 4096), Host::bindable);
  Link link{*this};
  Window window{server, IBV_MW_TYPE_2};
  const Remote remote = window.bind(link.responder, server.at(16384, 900), may_write, region.get());

  // The specification lets a card either keep the region or orphan the window.
  if (try_destroy(region) != 0) {
    link.write(remote);
    window.invalidate(link.responder);
    REQUIRE(try_destroy(region) == 0);
  }
  link.fails(request::rdma(IBV_WR_RDMA_WRITE, client.at(0, 80), remote),
             {IBV_WC_REM_ACCESS_ERR, IBV_WC_REM_OP_ERR});
}

}  // namespace
}  // namespace hcasim::test
