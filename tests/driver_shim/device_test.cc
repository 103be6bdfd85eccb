#include <array>

#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

TEST_CASE_METHOD(Bench, "the card reports what ibv_devinfo shows of a real ConnectX-3") {
  const DeviceAttributes& found = a.driver().attributes();
  CHECK(found.vendor_id == 0x2c9);
  CHECK(found.vendor_part_id == 4099);
  CHECK(found.capability_flags == 0x057e'9c66);
  CHECK(found.page_size_cap == 0xffff'fe00);
  CHECK(found.max_qp == 131000);
  CHECK(found.max_qp_wr == 16351);
  CHECK(found.max_sge == 32);
  CHECK(found.max_sge_rd == 30);
  CHECK(found.max_cq == 65408);
  CHECK(found.max_cqe == 4194303);
  CHECK(found.max_mr == 524032);
  CHECK(found.max_pd == 32764);
  CHECK(found.max_qp_rd_atom == 16);
  CHECK(found.max_qp_init_rd_atom == 128);
  CHECK(found.max_srq == 65472);
  CHECK(found.max_srq_wr == 16383);
  CHECK(found.max_srq_sge == 31);
  CHECK(found.max_pkeys == 128);
  CHECK(found.local_ca_ack_delay == 15);
  CHECK(found.node_guid != b.driver().attributes().node_guid);
}

TEST_CASE_METHOD(Bench, "a port reports its link and its tables") {
  run([&] {
    Driver& driver = b.driver();
    const PortAttributes port = *driver.query_port(1);
    CHECK(port.state == PortState::active);
    CHECK(port.lid == b.lid);
    CHECK(port.max_mtu == 4096);
    CHECK(port.max_message_bytes == 0x4000'0000);
    CHECK(*driver.query_gid(1, 0) == gid_of(b.lid));
    CHECK(*driver.query_gid(1, port.gid_table_length - 1) == Gid{});
    CHECK(*driver.query_pkey(1, 0) == default_pkey);
    CHECK(*driver.query_pkey(1, 127) == 0);
    CHECK(driver.query_gid(1, port.gid_table_length).error() == Errno::einval);
    CHECK(driver.query_pkey(1, 128).error() == Errno::einval);
    CHECK(driver.query_port(0).error() == Errno::einval);
    CHECK(driver.query_port(2).error() == Errno::einval);
  });
}

TEST_CASE_METHOD(Bench, "a port counts its packets and its errors") {
  run([&] {
    const Ends ends = connect();
    const Region source = a.patterned(8);
    const SendRequest refused{
        .opcode = Opcode::rdma_write, .local = {source.whole()}, .remote = {0, Key{0x5500}}};
    REQUIRE(ends.a.complete(refused).status == Status::rem_access_err);
    const PortCounters requester = *a.driver().query_counters(1);
    const PortCounters responder = *b.driver().query_counters(1);
    CHECK(requester.at("counters/port_xmit_packets") == 1);
    CHECK(requester.at("counters/port_xmit_data") == (8 + 12 + 16 + 8 + 4) / 4);
    CHECK(responder.at("counters/port_rcv_data") == requester.at("counters/port_xmit_data"));
    CHECK(requester.at("hw_counters/sq_num_rae") == 1);
    CHECK(requester.at("hw_counters/rq_num_rae") == 0);
    CHECK(responder.at("hw_counters/rq_num_rae") == 1);
  });
}

BENCH_TEST(any_card, "every context hears of a port that goes down and comes back") {
  run([&] {
    Context& other = a.device->open_context();
    a.card.engine().arm_faults(
        std::array<hca::Fault, 1>{hca::PortDownFault{.duration = std::chrono::milliseconds{5}}});
    const AsyncEvent down = a.event().value();
    CHECK(down.type == EventType::port_err);
    CHECK(down.port == 1);
    CHECK(other.take_async_event().value().type == EventType::port_err);
    CHECK(a.driver().query_port(1)->state == PortState::down);
    CHECK(a.context->wait_for_async_event().value().type == EventType::port_active);
    CHECK(a.driver().query_port(1)->state == PortState::active);
  });
}

BENCH_TEST(any_card, "after a fatal error nothing can be made, and everything can be freed") {
  run([&] {
    const Ends ends = connect();
    const Region region = a.patterned(8);
    if (has(card, srqs)) a.context->create_srq();
    a.card.engine().arm_faults(
        std::array<hca::Fault, 1>{hca::FatalFault{std::chrono::microseconds{1}}});
    // A query is under way when the card fails, unless the driver answers it by itself.
    if (has(card, infiniband)) CHECK(ends.a.qp.query().error() == Errno::eio);
    CHECK(a.event().value().type == EventType::device_fatal);
    CHECK(ends.a.qp.query().error() == Errno::eio);
    CHECK(a.driver().register_dma_region(a.context->pd(), Access::none).error() == Errno::eio);
    CHECK(a.context->destroy(ends.a.qp) == Errno::ok);
    CHECK(a.driver().deregister_region(region.key) == Errno::ok);
    CHECK(a.driver().close_context(a.context->info().id) == Errno::ok);
  });
}

}  // namespace
}  // namespace hcasim::test
