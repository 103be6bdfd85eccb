#include <catch2/catch.hpp>
#include <filesystem>
#include <numeric>
#include <string>

#include "fabric/ib/crc.h"
#include "fabric/pcap_writer.h"
#include "tests/fabric/bench.h"
#include "tests/support/tshark.h"

namespace hcasim::fabric {
namespace {

using namespace std::chrono_literals;
using test::ScratchFile;
using test::tshark;
using Data = std::vector<std::uint8_t>;

// Long division, one bit at a time in the wire's order, and the result as the wire carries it.
Data serial_crc(const Data& message, std::uint64_t polynomial, unsigned width) {
  std::uint64_t remainder = ~0ULL;
  for (const std::uint8_t byte : message) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      const bool feedback = ((remainder >> (width - 1) ^ byte >> bit) & 1) != 0;
      remainder = remainder << 1 ^ (feedback ? polynomial : 0);
    }
  }
  Data crc(width / 8);
  for (unsigned bit = 0; bit < width; ++bit) {
    crc[bit / 8] |= static_cast<std::uint8_t>((~remainder >> (width - 1 - bit) & 1) << bit % 8);
  }
  return crc;
}

TEST_CASE("the ICRC covers the invariant fields, and the VCRC everything") {
  const bool global = GENERATE(false, true);
  sim::BufferPool pool;
  const sim::BufferRef payload = pool.take();
  std::iota(payload->bytes().begin(), payload->bytes().end(), 1);
  ib::Headers headers{.destination = Lid{2}, .source = Lid{1}, .virtual_lane = 7, .psn = 9};
  if (global) headers.grh = {.flow_label = 5, .traffic_class = 6, .hop_limit = 7};
  const Data wire = ib::wire_bytes(ib::encode(headers, payload, 2));
  REQUIRE(wire.size() == (global ? 70 : 30));
  CHECK(Data(wire.end() - 10, wire.end() - 6) == Data{1, 2, 0, 0});

  Data invariant(wire.begin(), wire.end() - 6);
  if (global) {
    for (const int index : {0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 15, 52}) invariant[index] = 0xff;
    invariant[8] |= 0x0f;
  } else {
    invariant[0] |= 0xf0;
    invariant[12] = 0xff;
  }
  CHECK(Data(wire.end() - 6, wire.end() - 2) == serial_crc(invariant, 0x04c11db7, 32));
  CHECK(Data(wire.end() - 2, wire.end()) == serial_crc({wire.begin(), wire.end() - 2}, 0x100b, 16));
}

TEST_CASE("an RDMA write has its known CRCs") {
  sim::BufferPool pool;
  const sim::BufferRef payload = pool.take();
  const Data data{0xbb, 0x88, 0x4d, 0x85, 0xfd, 0x5c, 0xfb,
                  0xa4, 0x72, 0x8b, 0xc0, 0x69, 0x0e, 0xd4};
  std::ranges::copy(data, payload->bytes().begin());
  const ib::Headers headers{.destination = Lid{0x375c},
                            .source = Lid{0x17d2},
                            .service_level = 1,
                            .virtual_lane = 7,
                            .operation = ib::Operation::write,
                            .migrated = false,
                            .pkey = 0x2487,
                            .dest_qp = 0x87b1b3,
                            .psn = 0x0dec2a,
                            .address = 0x01710a1c015d4002,
                            .rkey = 0x38f27a05,
                            .dma_length = 14};
  const Data wire = ib::wire_bytes(ib::encode(headers, payload, 14));
  CHECK(Data(wire.end() - 6, wire.end()) == Data{0x96, 0x25, 0xb7, 0x5a, 0x45, 0xfa});
}

TEST_CASE("tshark reads a capture") {
  const ScratchFile file;
  Bench bench{Topology::direct, 2};
  PcapWriter writer{file.path, bench.network};
  bench.network.arm_faults(std::vector<Fault>{NthPacketFault{Mishap::corrupt, {}, 2}});
  bench.simulation.scheduler.run_until(2s);
  bench.nodes[0].queue(
      bench.make(0, 1, 56, {.operation = ib::Operation::write, .dest_qp = 0x48, .rkey = 0x1234}));
  bench.nodes[0].queue(bench.make(
      0, 1, 0, {.operation = ib::Operation::atomic_ack, .dest_qp = 0x49, .original = 77}));
  bench.run();
  writer.close();

  CHECK(tshark(file.path,
               "-T fields -E separator=, -e frame.time_epoch -e erf.flags.rxe "
               "-e infiniband.lrh.dlid -e infiniband.bth.opcode -e infiniband.bth.destqp "
               "-e infiniband.reth.r_key -e infiniband.atomicacketh.origremdt -e _ws.malformed") ==
        "2.000000001,0,2,10,0x000048,0x00001234,,\n"
        "2.000000101,1,2,18,0x000049,,77,\n");
}

TEST_CASE("a capture that cannot be written says why") {
  Bench bench{Topology::direct, 2};
  const ScratchFile missing_folder;
  CHECK_THROWS_WITH(PcapWriter(missing_folder.path / "wire.pcap", bench.network),
                    Catch::EndsWith("wire.pcap: No such file or directory"));

  PcapWriter writer{"/dev/full", bench.network};
  bench.send(0, 1, 64, GENERATE(1, 1000));
  bench.run();
  CHECK_THROWS_WITH(writer.close(), "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace hcasim::fabric
