#include <array>
#include <boost/endian/conversion.hpp>

#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;
using Operation = fabric::ib::Operation;

BENCH_TEST(any_card, "a send arrives whole, and completes at both ends") {
  const std::uint32_t size = GENERATE(1, 64, 2048, 2049, 10'000, 300'000);
  run([&] {
    const Ends ends = connect();
    const Region source = a.patterned(size + 100);
    const Region sink = b.context->make_region(size + 7);
    ends.b.post_receive(sink.sge(7, size), 21);
    const sim::WorkId work = ends.a.qp.next_work();

    const Completion sent = ends.a.complete({.id = 12, .local = {source.sge(100, size)}});
    CHECK(sent.status == Status::success);
    CHECK(sent.id == 12);
    CHECK(sent.opcode == CompletionOpcode::send);
    CHECK(sent.work == work);
    CHECK(work == hca::work_id(a.lid, ends.a.qp.number(), 0));
    // Tavor's provider gives the CQE back with a doorbell.
    const host::CpuCosts& cpu = a.host.cpu();
    const Time giving_back = card.family == presets::Family::tavor ? cpu.doorbell : Time{0};
    CHECK(sent.visible_at == sim::now() - cpu.poll - giving_back);

    const Completion received = ends.b.next();
    CHECK(received.status == Status::success);
    CHECK(received.id == 21);
    CHECK(received.opcode == CompletionOpcode::recv);
    CHECK(received.qpn == ends.b.qp.number());
    CHECK(received.length == size);
    CHECK_FALSE(received.immediate);
    CHECK(b.read(sink.address + 7, size) == a.read(source.address + 100, size));
  });
}

BENCH_TEST(any_card, "RDMA writes and reads move the bytes they name, and no others") {
  const std::uint32_t size = GENERATE(1, 2048, 5000, 300'000);
  run([&] {
    const Ends ends = connect();
    const Region source = a.patterned(size);
    const Region middle = b.context->make_region(size + 2, all_rights);
    const Region sink = a.context->make_region(size, all_rights);
    const Completion written = ends.a.complete(
        {.opcode = Opcode::rdma_write, .local = {source.whole()}, .remote = middle.remote(1)});
    CHECK(written.status == Status::success);
    CHECK(written.opcode == CompletionOpcode::rdma_write);
    const Completion read = ends.a.complete(
        {.opcode = Opcode::rdma_read, .local = {sink.whole()}, .remote = middle.remote(1)});
    CHECK(read.status == Status::success);
    CHECK(read.opcode == CompletionOpcode::rdma_read);
    CHECK(read.length == size);
    CHECK(a.read(sink) == a.read(source));
    CHECK(b.read(middle).front() == 0);
    CHECK(b.read(middle).back() == 0);
    CHECK_FALSE(ends.b.cq.has_completion());
  });
}

BENCH_TEST(immediates, "immediate data reaches the receive completion") {
  const Opcode opcode = GENERATE(Opcode::send_with_imm, Opcode::rdma_write_with_imm);
  const std::uint32_t size = GENERATE(0, 3000);
  run([&] {
    const Ends ends = connect();
    const Region source = a.patterned(3000);
    const Region sink = b.context->make_region(3000, all_rights);
    ends.b.post_receive(sink.whole());
    ends.a.post({.opcode = opcode,
                 .local = {source.sge(0, size)},
                 .remote = sink.remote(),
                 .immediate = 0x01020304});
    const Completion received = ends.b.next();
    CHECK(received.opcode == (opcode == Opcode::send_with_imm
                                  ? CompletionOpcode::recv
                                  : CompletionOpcode::recv_rdma_with_imm));
    CHECK(received.immediate == 0x01020304U);
    CHECK(received.length == size);
    CHECK(b.read(sink.address, size) == a.read(source.address, size));
  });
}

BENCH_TEST(atomics, "atomics work in the byte order of the host, and return the old value") {
  run([&] {
    const Ends ends = connect();
    const Region old = a.context->make_region(8);
    const Region counter = b.context->make_region(8, all_rights);
    const auto value = [](const ByteVector& bytes) {
      return boost::endian::load_little_u64(bytes.data());
    };
    const auto apply = [&](Opcode opcode, std::uint64_t compare, std::uint64_t operand) {
      const Completion done = ends.a.complete({.opcode = opcode,
                                               .local = {old.whole()},
                                               .remote = counter.remote(),
                                               .compare = compare,
                                               .swap_or_add = operand});
      CHECK(done.status == Status::success);
      CHECK(done.length == 8);
      return value(a.read(old));
    };
    CHECK(apply(Opcode::fetch_add, 0, 0x1ff) == 0);
    CHECK(apply(Opcode::fetch_add, 0, 1) == 0x1ff);
    CHECK(apply(Opcode::compare_swap, 7, 9) == 0x200);
    CHECK(apply(Opcode::compare_swap, 0x200, 9) == 0x200);
    CHECK(value(b.read(counter)) == 9);
  });
}

BENCH_TEST(any_card, "inline data of every length is copied when it is posted") {
  const bool blueflame = has(card, connectx) && GENERATE(false, true);
  const std::uint32_t most = std::min(912U, card.abilities.max_inline_bytes);
  const Opcode other = has(card, immediates) ? Opcode::rdma_write_with_imm : Opcode::send;
  run([&] {
    const Ends ends = connect({.capacity = {.inline_bytes = most}, .blueflame = blueflame});
    const Region pattern = a.patterned(most);
    const host::VirtualAddress text = a.context->memory().allocate(most);  // not registered
    const Region sink = b.context->make_region(most, all_rights);
    for (std::uint32_t size = most; size > 0; --size) {
      const ByteVector expected = a.read(pattern.address + (most - size), size);
      a.context->memory().write(text, expected);
      ends.b.post_receive(sink.whole());
      ends.a.post({.opcode = size % 2 == 0 ? other : Opcode::send,
                   .local = {{raw(text), size / 3}, {raw(text) + size / 3, size - size / 3}},
                   .remote = sink.remote(),
                   .inline_data = true});
      a.context->memory().fill(text, size, 0);
      REQUIRE(ends.b.next().length == size);
      REQUIRE(b.read(sink.address, size) == expected);
      REQUIRE(ends.a.next().status == Status::success);
    }
  });
}

BENCH_TEST(any_card, "a message is gathered from, and scattered to, lists of any shape") {
  run([&] {
    const std::uint32_t sges = std::min(32U, a.driver().attributes().max_sge);
    const std::uint32_t spacing = 9600 / sges;
    const Ends ends = connect({.capacity = {.send_sges = sges, .receive_sges = 3}});
    const Region source = a.patterned(9600);
    const Region sink = b.context->make_region(20'000);
    SendRequest send;
    ByteVector expected;
    for (std::uint32_t i = 0; i < sges; ++i) {
      const Sge sge = source.sge((sges - 1 - i) * spacing, i == 1 ? 0 : 2 * spacing / 3 + i);
      const ByteVector bytes = a.read(host::VirtualAddress{sge.address}, sge.length);
      send.local.push_back(sge);
      expected.insert(expected.end(), bytes.begin(), bytes.end());
    }
    REQUIRE(ends.b.qp.post_receive(
                {0, {sink.sge(15'000, 1), sink.sge(10'000, 3000), sink.sge(0, 9000)}}) ==
            Errno::ok);
    ends.a.post(send);
    REQUIRE(ends.b.next().length == expected.size());
    CHECK(b.read(sink.address + 15'000, 1) == ByteVector{expected[0]});
    CHECK(b.read(sink.address + 10'000, 3000) == ByteVector(&expected[1], &expected[3001]));
    CHECK(b.read(sink.address, expected.size() - 3001) ==
          ByteVector(expected.begin() + 3001, expected.end()));
  });
}

BENCH_TEST(connectx, "BlueFlame is faster than a doorbell") {
  run([&] {
    const Region source = a.patterned(8);
    const Region sink = b.context->make_region(8, all_rights);
    const auto latency = [&](bool blueflame) {
      const Ends ends = connect({.blueflame = blueflame});
      const SendRequest write{.opcode = Opcode::rdma_write,
                              .local = {source.whole()},
                              .remote = sink.remote(),
                              .inline_data = true};
      ends.a.complete(write);  // warms the caches
      sim::sleep_for(10us);
      const Time start = sim::now();
      return ends.a.complete(write).visible_at - start;
    };
    // It saves the round trip that fetches the WQE.
    const Time round_trip = 2 * card.config().pcie.latency;
    CHECK(latency(true) + round_trip < latency(false));
  });
}

BENCH_TEST(infiniband, "PSNs wrap in the middle of a message") {
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::rdma_read);
  run([&] {
    const Ends ends = connect({}, {.path_mtu = 256, .starting_psn = 0xfffffe});
    const Region local = a.patterned(1024, all_rights, 1);
    const Region remote = b.patterned(1024, all_rights, 2);
    record_packets();
    const SendRequest request{
        .opcode = opcode, .local = {local.whole()}, .remote = remote.remote()};
    CHECK(ends.a.complete(request).status == Status::success);
    CHECK(a.read(local) == b.read(remote));
    std::vector<std::uint32_t> psns;
    for (const SeenPacket& packet : packets) {
      if (!packet.payload.empty()) psns.push_back(packet.headers.psn);
    }
    CHECK(psns == std::vector<std::uint32_t>{0xfffffe, 0xffffff, 0, 1});
    CHECK(ends.a.qp.query()->sq_psn == 2U);
  });
}

BENCH_TEST(infiniband, "UC carries sends and writes with no acknowledgement") {
  run([&] {
    const Ends ends = connect({.service = Service::uc});
    const Region source = a.patterned(5000);
    const Region written = b.context->make_region(5000, all_rights);
    const Region received = b.context->make_region(5000);
    record_packets();
    ends.b.post_receive(received.whole());
    SendRequest request{
        .opcode = Opcode::rdma_write, .local = {source.whole()}, .remote = written.remote()};
    CHECK(ends.a.complete(request).status == Status::success);
    CHECK(ends.a.complete({.local = {source.whole()}}).status == Status::success);
    CHECK(ends.b.next().length == 5000);
    CHECK(b.read(written) == a.read(source));
    CHECK(b.read(received) == a.read(source));
    CHECK(packets.size() == 6);
    request.opcode = Opcode::rdma_read;
    CHECK(ends.a.qp.post_send(request) == Errno::einval);
  });
}

BENCH_TEST(infiniband, "UD delivers a datagram with the right Q_Key, after room for a GRH") {
  run([&] {
    const End from = make_end(a, {.service = Service::ud, .qkey = 5});
    const End to = make_end(b, {.service = Service::ud, .qkey = 7});
    const Region source = a.patterned(100);
    const Region sink = b.context->make_region(grh_bytes + 100);
    to.post_receive(sink.whole());
    for (const std::uint32_t qkey : {6, 7}) {
      const Completion sent = from.complete({.opcode = Opcode::send_with_imm,
                                             .local = {source.whole()},
                                             .immediate = qkey,
                                             .destination = {{b.lid}, to.qp.number(), qkey}});
      CHECK(sent.status == Status::success);
    }
    const Completion received = to.next();
    CHECK(received.immediate == 7U);
    CHECK(received.length == grh_bytes + 100);
    CHECK(received.source_lid == a.lid);
    CHECK(received.source_qpn == from.qp.number());
    CHECK(b.read(sink.address + grh_bytes, 100) == a.read(source));
  });
}

BENCH_TEST(any_card, "two QPs of one card, in two contexts, reach each other") {
  run([&] {
    Context& other = a.device->open_context();
    if (has(card, infiniband)) CHECK(other.info().uar_page != a.context->info().uar_page);
    Cq& cq = other.create_cq(8);
    const End from = make_end(a);
    const End to{cq, other.create_qp({.send_cq = &cq})};
    join(from.qp, to.qp);
    const Region source = a.patterned(5000);
    const Region sink = other.make_region(5000);
    to.post_receive(sink.whole());
    CHECK(from.complete({.local = {source.whole()}}).status == Status::success);
    CHECK(to.next().length == 5000);
    CHECK(a.read(sink) == a.read(source));
  });
}

BENCH_TEST(any_card, "a lost packet is sent again, and the message arrives once") {
  const auto kind = GENERATE(fabric::PacketKind::send, fabric::PacketKind::ack);
  const std::uint32_t size = GENERATE(100, 10'000);
  run([&] {
    const Ends ends = connect();
    const Region source = a.patterned(size);
    const Region sink = b.context->make_region(size);
    const fabric::Fault fault = fabric::NthPacketFault{.filter = {.kind = kind}};
    network.arm_faults({&fault, 1});
    ends.b.post_receive(sink.whole());
    ends.b.post_receive(sink.whole());
    CHECK(ends.a.complete({.local = {source.whole()}}).status == Status::success);
    CHECK(ends.b.next().length == size);
    CHECK_FALSE(ends.b.cq.wait(WaitMode::poll, sim::now() + 1ms));
    CHECK(b.read(sink) == a.read(source));
  });
}

BENCH_TEST(infiniband, "a requester gives up after its retries") {
  run([&] {
    record_packets();
    const ConnectionSettings settings{.timeout = 4, .retry_count = 2, .rnr_retry = 1};
    const Ends ends = connect({}, settings);
    const auto sends = [&] {
      return std::ranges::count(packets, Operation::send,
                                [](const SeenPacket& packet) { return packet.headers.operation; });
    };
    CHECK(ends.a.complete({}).status == Status::rnr_retry_exc_err);
    CHECK(sends() == 2);

    const Ends unheard = connect({}, settings);
    REQUIRE(unheard.b.qp.modify({.state = QpState::reset}) == Errno::ok);
    CHECK(unheard.a.complete({}).status == Status::retry_exc_err);
    CHECK(sends() == 2 + 3);
  });
}

}  // namespace
}  // namespace hcasim::test
