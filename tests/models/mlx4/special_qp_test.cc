#include "tests/models/mlx4/subnet.h"

namespace hcasim::mlx4::test {
namespace {

using fabric::Lid;

// CONF_SPECIAL_QP has named the block at 0x40. The far end of the cable is the bare port.
struct SpecialQps : Subnet {
  SpecialQps() : Subnet{fabric::Topology::direct} {}

  // As Linux builds one, with a MAD of 256 bytes in two pieces. `headers` are LRH, BTH and DETH.
  Words mlx_send(std::uint32_t flags, const Words& headers) const {
    Words wqe{0x0a, 6, flags, headers[0] << 16, 0x8000001c};
    wqe.insert(wqe.end(), headers.begin(), headers.end());
    wqe.insert(wqe.end(), {24, 0x8000, high(buffer), low(buffer), 232, 0x8000, high(buffer),
                           low(buffer) + 24, 0x80000004, 0, 0, 0});
    return wqe;
  }

  Qp qp0 = open_qp(0x40, mlx, 0);
  Qp qp1 = open_qp(0x42, mlx, 0);
};

TEST_CASE_METHOD(SpecialQps, "QP0 takes SMPs before the port is active, whatever their keys") {
  const std::uint32_t lid = GENERATE(0x0001, 0xffff);
  receive(qp0);
  inject_datagram({.destination = static_cast<Lid>(lid),
                   .source = Lid{0xffff},
                   .virtual_lane = 15,
                   .pkey = 0x1234,
                   .qkey = 5});
  CHECK(cqe(0) == Words{0x40, 0, 0, 0xffff, 0, 44, 0, 0x01});
}

TEST_CASE_METHOD(SpecialQps, "lane 15 leads to QP0, and nothing else does") {
  activate();
  receive(qp0);
  receive(qp1);
  inject_datagram({.dest_qp = 0, .qkey = qkey});
  inject_datagram({.dest_qp = 0x40, .qkey = qkey});
  inject_datagram({.virtual_lane = 15, .dest_qp = 1, .qkey = qkey});
  inject_datagram({.destination = Lid{0xffff}, .dest_qp = 1, .qkey = qkey});
  REQUIRE(command(close_port, 1) == ok);
  inject_datagram({.virtual_lane = 15});
  CHECK(is_unwritten(cqe(0)));
}

TEST_CASE_METHOD(SpecialQps, "a directed-route SMP leaves with the permissive LID at both ends") {
  const Words headers{0xf002ffff, 0x0048ffff, 0x6400ffff, 0, 9, 0, 0};
  post(qp0, mlx_send(0x3000c, headers));
  CHECK(sent == std::vector<Words>{with(headers, 8, 0x6440ffff)});
  CHECK(remote.arrivals.size() == 1);
  CHECK(cqe(0) == Words{0x40, 0, 0, 0, 0, 256, 0, 0x4a});
}

TEST_CASE_METHOD(SpecialQps, "a LID-routed SMP gets the port's LID as its source") {
  post(qp0, mlx_send(0x20000, {0xf0020002, 0x00480000, 0x6400ffff, 0, 9, 0, 0}));
  CHECK(sent == std::vector<Words>{Words{0xf0020002, 0x00480001, 0x6440ffff, 0, 9, 0, 0}});
}

TEST_CASE_METHOD(SpecialQps, "QP1 sends with the P_Key of its headers, once the port is active") {
  const Words wqe = mlx_send(0x300, {0x00320002, 0x00480000, 0x64008005, 1, 7, qkey, 1});
  post(qp1, wqe);
  CHECK(sent.empty());
  activate();
  post(qp1, wqe);
  CHECK(sent == std::vector<Words>{Words{0x00320002, 0x00480001, 0x64408005, 1, 7, qkey, 1}});
}

TEST_CASE_METHOD(SpecialQps, "QP1 receives in every partition of the port, and says which") {
  activate();
  REQUIRE(set(pkey_table, {0xffff0000, 0x80050000}) == 0);
  receive(qp1);
  receive(qp1);
  for (const std::uint16_t pkey : std::initializer_list<std::uint16_t>{0x8006, 0x8005, 0x7fff}) {
    inject_datagram({.service_level = 3, .pkey = pkey, .dest_qp = 1, .qkey = qkey, .source_qp = 1});
  }
  CHECK(cqe(0) == Words{0x42, 2, 1, 0x30000002, 0, 44, 0x00000, 0x01});
  CHECK(cqe(1) == Words{0x42, 0, 1, 0x30000002, 0, 44, 0x10000, 0x01});
}

}  // namespace
}  // namespace hcasim::mlx4::test
