#include <catch2/catch.hpp>

#include "fabric/pcap_writer.h"
#include "models/hca/iwarp/failures.h"
#include "tests/models/hca/iwarp/rig.h"
#include "tests/support/tshark.h"

namespace hcasim::hca::iwarp {
namespace {

using fabric::iwarp::Message;

// `b` refuses what `a` has posted.
void check_refusal(Rig& rig, std::uint16_t code, EventType event) {
  rig.run_out();
  const auto terminates = rig.fpdus(Message::terminate);
  REQUIRE(terminates.size() == 1);
  CHECK(raw(terminates[0].cause) == code);
  REQUIRE(rig.b.events.size() == 1);
  CHECK(rig.b.events[0].type == event);
  REQUIRE(rig.a.events.size() == 1);
  CHECK(rig.a.events[0].type == EventType::qp_fatal);
  CHECK(failure_in(rig.a.events[0].cause).reason == Failure::Reason::terminate_received);
  CHECK(rig.a.sends.back().status == Status::wr_flush_err);
  for (const RigNode* node : {&rig.a, &rig.b}) {
    CHECK(node->state() == QpState::error);
    CHECK(node->heard() == Kinds{ConnectionEvent::Kind::terminated});
  }
}

enum class Flaw { unknown_stag, wrong_key, wrong_domain, no_rights, out_of_bounds, wraps };

Sge flawed_region(RigNode& node, Flaw flaw) {
  Sge region = node.make_region(64, flaw == Flaw::no_rights ? Access::local_write : all_rights,
                                Pd{flaw == Flaw::wrong_domain ? 1U : 0U});
  if (flaw == Flaw::unknown_stag) region.key = Key{0x7700};
  if (flaw == Flaw::wrong_key) region.key = with_next_tag(region.key);
  if (flaw == Flaw::out_of_bounds) ++region.address;
  if (flaw == Flaw::wraps) region.address = UINT64_MAX;
  return region;
}

TEST_CASE("iWARP: a Terminate says what was wrong with an STag") {
  struct Case {
    Opcode opcode;
    Flaw flaw;
    std::uint16_t code;
    EventType event = EventType::qp_access_err;
  };
  using enum Opcode;
  const Case wrong = GENERATE(values<Case>({
      {rdma_write, Flaw::unknown_stag, 0x1100},
      {rdma_write, Flaw::wrong_key, 0x0200},
      {rdma_write, Flaw::wrong_domain, 0x1102, EventType::qp_fatal},
      {rdma_write, Flaw::no_rights, 0x0102},
      {rdma_write, Flaw::out_of_bounds, 0x1101},
      {rdma_write, Flaw::wraps, 0x0104},
      {rdma_read, Flaw::unknown_stag, 0x0100},
      {rdma_read, Flaw::wrong_domain, 0x0103, EventType::qp_fatal},
      {rdma_read, Flaw::no_rights, 0x0102},
      {rdma_read, Flaw::out_of_bounds, 0x0101},
      {send_with_inv, Flaw::unknown_stag, 0x0100},
      {send_with_inv, Flaw::wrong_key, 0x0209},
      {send_with_inv, Flaw::wrong_domain, 0x0109, EventType::qp_fatal},
      {send_with_inv, Flaw::no_rights, 0x0102},
  }));
  CAPTURE(wrong.opcode, wrong.flaw);
  Rig rig;
  const Sge local = rig.a.make_region(64);
  const Sge remote = flawed_region(rig.b, wrong.flaw);
  rig.b.post_receive(rig.b.make_region(64));
  rig.connect();
  rig.a.post_send(wrong.opcode == send_with_inv ? send_with_inv_of(local, remote.key)
                                                : rdma(wrong.opcode, local, remote));
  check_refusal(rig, wrong.code, wrong.event);
}

TEST_CASE("iWARP: a Send that finds no receive ends the connection, and those before it succeed") {
  Rig rig;
  const Sge source = rig.a.make_region(8);
  rig.b.post_receive(rig.b.make_region(8));
  rig.connect();
  rig.a.post_send(send_of(source));
  rig.a.post_send(send_of(source));
  check_refusal(rig, 0x1202, EventType::qp_fatal);
  CHECK(rig.a.send_statuses() == Statuses{Status::success, Status::wr_flush_err});
}

TEST_CASE("iWARP: a Send that is too long fails its receive") {
  Rig rig;
  const Sge source = rig.a.make_region(2001);
  rig.b.post_receive(rig.b.make_region(2000));
  rig.connect();
  rig.a.post_send(send_of(source));
  check_refusal(rig, 0x1205, EventType::qp_access_err);
  CHECK(rig.b.receive_statuses() == Statuses{Status::loc_len_err});
}

TEST_CASE("iWARP: a fault of the requester's own fails its request, and terminates") {
  Rig rig;
  const Opcode opcode = GENERATE(Opcode::rdma_write, Opcode::rdma_read);
  // A Read's sink is written by the peer, and needs that right.
  const Sge local =
      flawed_region(rig.a, opcode == Opcode::rdma_read ? Flaw::no_rights : Flaw::unknown_stag);
  const Sge remote = rig.b.make_region(64);
  rig.connect();
  rig.a.post_send(rdma(opcode, local, remote));
  rig.run_out();
  CHECK(rig.a.send_statuses() == Statuses{Status::rem_access_err});
  REQUIRE(rig.a.events.size() == 1);
  CHECK(failure_in(rig.a.events[0].cause).key.fault ==
        (opcode == Opcode::rdma_read ? KeyFault::not_permitted : KeyFault::unknown_key));
  CHECK(rig.b.heard() == Kinds{ConnectionEvent::Kind::terminated});
}

TEST_CASE("iWARP: a Read whose source is invalidated part of the way through is terminated") {
  Rig rig;
  const Sge sink = rig.a.make_region(256 * KiB);
  const Sge source = rig.b.make_region(sink.length);
  rig.connect();
  rig.a.post_send(rdma(Opcode::rdma_read, sink, source));
  rig.run_for(std::chrono::microseconds{20});
  rig.b.post_send({.opcode = Opcode::local_inv, .invalidate = source.key});
  check_refusal(rig, 0x0100, EventType::qp_access_err);
  REQUIRE_FALSE(rig.fpdus(Message::read_response).empty());
  CHECK_FALSE(rig.fpdus(Message::read_response).back().last);
}

TEST_CASE("iWARP: an FPDU that breaks the protocol is terminated") {
  using Fpdus = std::vector<fabric::iwarp::Fpdu>;
  Rig rig;
  const Sge source = rig.b.make_region(64 * KiB);
  rig.request();
  rig.accept({.ird = 1});
  const fabric::iwarp::ReadRequest read{
      .length = source.length, .source_stag = raw(source.key), .source_offset = source.address};

  const auto [fpdus, code] = GENERATE_COPY(table<Fpdus, std::uint16_t>({
      {Fpdus{{.msn = 2}}, 0x1203},
      {Fpdus{{.offset = 4, .msn = 1}}, 0x1204},
      {Fpdus{{.message = Message::read_response}}, 0x0206},
      {Fpdus{{.message = Message::read_request, .msn = 1}}, 0x1203},
      {Fpdus{{.message = Message::read_request, .msn = 2, .read = read},
             {.message = Message::read_request, .msn = 3, .read = read}},
       0x2006},
  }));
  // They carry on from the last frame of `a`, whose card must not see the answers.
  rig.arm({fabric::RandomFault{.filter = {.from = rig.b.lid}, .rate = 1}});
  fabric::iwarp::Segment header = rig.frames.back().header;
  for (const fabric::iwarp::Fpdu& fpdu : fpdus) {
    fabric::Packet packet = encode(fpdu);
    address(packet, header);
    header.sequence += fabric::iwarp::stream_size(packet);
    rig.simulation.scheduler.run_until(rig.network.port(0).send(packet));
  }
  rig.settle();
  const auto terminates = rig.fpdus(Message::terminate);
  REQUIRE(terminates.size() == 1);
  CHECK(raw(terminates[0].cause) == code);
  CHECK(rig.b.state() == QpState::error);
}

TEST_CASE("iWARP: a lost Terminate is sent again, and two may cross") {
  Rig rig;
  const Sge at_a = rig.a.make_region(8);
  const Sge at_b = rig.b.make_region(8);
  rig.connect();
  rig.arm({fabric::NthPacketFault{.filter = {.kind = fabric::PacketKind::nak}}});
  rig.a.post_send(send_of(at_a));
  if (GENERATE(false, true)) rig.b.post_send(send_of(at_b));
  rig.run_out();
  CHECK(rig.fpdus(Message::terminate).size() == 2);
  CHECK(rig.a.heard() == Kinds{ConnectionEvent::Kind::terminated});
  CHECK(rig.b.heard() == Kinds{ConnectionEvent::Kind::terminated});
}

TEST_CASE("iWARP: tshark decodes a capture, with good checksums and CRCs") {
  Rig rig;
  const test::ScratchFile file;
  fabric::PcapWriter writer{file.path, rig.network};
  const Sge local = rig.a.make_region(1501);
  const Sge lent = rig.b.make_region(1501);
  rig.b.post_receive(rig.b.make_region(1501));
  rig.connect({.ird = 1, .ord = 1, .private_data = {0xca, 0xfe, 0x01}});
  for (const SendWqe& wqe :
       {rdma(Opcode::rdma_write, local, lent), rdma(Opcode::rdma_read, local, lent),
        send_with_inv_of(local, lent.key), rdma(Opcode::rdma_write, local, lent)}) {
    rig.a.post_send(wqe);
    rig.settle();
  }
  writer.close();

  const std::string text =
      test::tshark(file.path, "-V -o ip.check_checksum:TRUE -o tcp.check_checksum:TRUE");
  const auto count = [&text](std::string_view phrase) {
    std::size_t found = 0;
    for (auto at = text.find(phrase); at != std::string::npos; at = text.find(phrase, at + 1))
      ++found;
    return found;
  };
  const std::size_t frames = count("Transmission Control Protocol");
  CHECK(count("[Header checksum status: Good]") == frames);
  CHECK(count("[Checksum Status: Good]") == frames);
  CHECK(count("(Good CRC32)") == 12);
  CHECK(count("Bad CRC32") + count("Malformed") + count("TCP Analysis Flags") == 0);
  CHECK(count("Private data: 80014001cafe01") == 1);
  CHECK(count("OpCode: Send with Invalidate") == 2);
  CHECK(count("Invalidate STag: " + std::to_string(raw(lent.key))) == 2);
  CHECK(count("OpCode: Terminate") == 1);
  CHECK(count("Invalid STag") == 1);
}

}  // namespace
}  // namespace hcasim::hca::iwarp
