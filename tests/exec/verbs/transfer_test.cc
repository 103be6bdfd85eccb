// Data moves as asked, and only there.
#include <algorithm>

#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

TEST_CASE_METHOD(Hosts, "a send's gather list and a receive's scatter list need not match") {
  Link link{*this};
  const Slices gather{client.at(7001, 5), client.at(33, 1700), client.at(12286, 411)};
  const Slices scatter{server.at(6000, 90), server.at(250, 1100), server.at(20000, 3000)};
  const WrId receive = link.responder.post_receive(scatter);
  const WrId id = link.requester.post(request::send(gather));

  Bytes message;
  for (const Slice& slice : gather) std::ranges::copy(slice.shadow, std::back_inserter(message));
  scatter[0].expect(std::span{message}.first(90));
  scatter[1].expect(std::span{message}.subspan(90, 1100));
  scatter[2].expect(std::span{message}.subspan(1190));
  link.responder.received(receive, message.size());
  server.check_memory();
  link.requester.sent(id, IBV_WC_SEND);
}

TEST_CASE_METHOD(Hosts, "a send may carry its data inline, or have none") {
  Link link{*this, {.max_inline = client.card.is_iwarp() ? 48U : 128U}};
  const Slice buffer = server.at(96, 256);
  const WrId receive = link.responder.post_receive({buffer});
  WrId id = 0;

  SECTION("inline data needs no key, and may be reused at once") {
    Bytes unregistered(client.card.is_iwarp() ? 47 : 101, 0x3c);
    buffer.expect(unregistered);
    id = link.requester.post(
        request::send({Slice{unregistered}}).flags(IBV_SEND_INLINE | IBV_SEND_SIGNALED));
    std::ranges::fill(unregistered, 0);
    link.responder.received(receive, unregistered.size());
  }
  SECTION("nothing at all") {
    id = link.requester.post(request::send({}));
    link.responder.received(receive, 0);
  }
  server.check_memory();
  link.requester.sent(id, IBV_WC_SEND);
}

TEST_CASE_METHOD(Hosts, "a send may have only an immediate", "[ib]") {
  Link link{*this};
  const WrId receive = link.responder.post_receive({server.at(96, 256)});
  const WrId id = link.requester.post(request::send({}).immediate(0xa1b2c3d4));
  CHECK(ntohl(link.responder.received(receive, 0, IBV_WC_WITH_IMM).imm_data) == 0xa1b2c3d4);
  link.requester.sent(id, IBV_WC_SEND);
}

TEST_CASE_METHOD(Hosts, "sends arrive whole on either side of a packet's size") {
  constexpr std::uint32_t mtu = Endpoint::mtu_bytes;
  Link link{*this};
  std::size_t offset = 4090;
  for (const std::uint32_t length : {1U, 3U, mtu - 1, mtu, mtu + 1, 2 * mtu, 5003U, 64 * mtu}) {
    CAPTURE(length);
    link.send(server.at(offset++, length));
  }
}

TEST_CASE_METHOD(Hosts, "queues wrap many times while only some sends are signalled") {
  constexpr std::size_t burst = 13;
  Link link{*this, {.depth = 16}};
  std::size_t offset = 0;
  for (int round = 0; round < 240; ++round) {
    std::vector<WrId> receives;
    WrId last = 0;
    for (std::size_t length = 1; length <= burst; ++length, offset += 16) {
      const Slice data = client.at(offset, length);
      receives.push_back(link.responder.post_receive({server.at(offset, 16)}));
      last =
          link.requester.post(request::send({data}).flags(length == burst ? IBV_SEND_SIGNALED : 0));
      server.at(offset, length).expect(data.shadow);
    }
    for (std::size_t i = 0; i < burst; ++i) link.responder.received(receives[i], i + 1);
    link.requester.sent(last, IBV_WC_SEND);
  }
  server.check_memory();
}

TEST_CASE_METHOD(Hosts, "RDMA writes and reads reach a region") {
  Link link{*this};
  const Remote region = server.expose(server.at(8192, 40000), may_read | may_write);
  link.write(region.part(0, 1));
  link.write(region.part(61, 11000));
  link.read(region.part(5, 21003));
}

TEST_CASE_METHOD(Hosts, "an RDMA write with an immediate takes a receive", "[ib]") {
  Link link{*this};
  const Remote region = server.expose(server.at(8192, 40000), may_write);
  const Slice data = client.at(50000, 2700);
  const Remote destination = region.part(33000, data.length());
  const WrId receive = link.responder.post_receive({server.at(0, 512)});  // Stays as it is.
  const WrId id =
      link.requester.post(request::rdma(IBV_WR_RDMA_WRITE, data, destination).immediate(0x51de));
  const ibv_wc completion =
      link.responder.received(receive, data.length(), IBV_WC_WITH_IMM, IBV_WC_RECV_RDMA_WITH_IMM);
  CHECK(ntohl(completion.imm_data) == 0x51de);
  destination.memory.expect(data.shadow);
  server.check_memory();
  link.requester.sent(id, IBV_WC_RDMA_WRITE);
}

TEST_CASE_METHOD(Hosts, "a region may be given addresses that start at zero", "[iova]") {
  Link link{*this};
  const Slice slice = server.at(8192, 6000);
  const Owned<ibv_mr> region = own(ibv_reg_mr_iova2(
      server.pd(), slice.actual.data(), slice.length(), 0, IBV_ACCESS_LOCAL_WRITE | may_write));
  link.write(Remote{slice, 0, region->rkey}.part(4000, 2000));
  link.is_denied(IBV_WR_RDMA_WRITE, {slice, slice.address(), region->rkey});
}

TEST_CASE_METHOD(Hosts, "atomics return the old word and work on all 64 bits", "[atomics]") {
  Link link{*this};
  const Remote word = server.expose(server.at(0, 4096), may_atomic).part(136, 8);
  word.memory.store_word(0x6'ffff'fffe);
  link.fetch_add(word, 3);
  link.compare_swap(word, 0x7'0000'0001, 0x0123'4567'89ab'cdef);
  link.compare_swap(word, 0x7'0000'0001, 0);
  CHECK(word.memory.expected_word() == 0x0123'4567'89ab'cdef);
}

TEST_CASE_METHOD(Hosts, "a datagram lands after room for a GRH and names its sender", "[ud]") {
  Link link{*this, {.type = IBV_QPT_UD}};
  ibv_ah_attr path = client.card.path_to(server.card);
  const Owned<ibv_ah> handle = own(ibv_create_ah(client.pd(), &path));
  const Slice data = client.at(11, 333);
  const Slice buffer = server.at(2000, 600);

  const WrId receive = link.responder.post_receive({buffer});
  const WrId id = link.requester.post(
      request::datagram(data, handle.get(), link.responder.qp()->qp_num, Endpoint::qkey));
  const ibv_wc completion = link.responder.received(receive, sizeof(ibv_grh) + data.length());
  CHECK(completion.src_qp == link.requester.qp()->qp_num);
  CHECK(((completion.wc_flags & IBV_WC_GRH) != 0) == server.card.is_ethernet());
  if (!server.card.is_ethernet()) CHECK(completion.slid == client.card.port.lid);
  buffer.part(0, sizeof(ibv_grh)).accept_contents();
  buffer.part(sizeof(ibv_grh), data.length()).expect(data.shadow);
  server.check_memory();
  link.requester.sent(id, IBV_WC_SEND);
}

}  // namespace
}  // namespace hcasim::test
