#include "tests/models/mlx4/subnet.h"

namespace hcasim::mlx4::test {
namespace {

TEST_CASE_METHOD(Subnet, "a managed port has no LID until it is given one, and goes up by steps") {
  CHECK(get(port_info)[4] == 0);
  CHECK(get(port_info)[8] == 0x72520047);
  CHECK(set(port_info, asking_for(4)) == 0x1c);

  CHECK(set(port_info, with(with(asking_for(0), 36, 0x03000000), 48, 0x0a)) == 0);
  CHECK(output(128)[16 + 4] == 0x00010002);  // the answer shows the change
  CHECK(get(port_info)[9] == 0x53100000);
  CHECK(get(port_info)[12] == 0x0000800a);
  CHECK(port_state() == 2);

  for (const std::uint32_t state : {3, 3, 4, 4}) {
    CHECK(is_unwritten(eqe(1)));
    CHECK(set(port_info, asking_for(state)) == 0);
    CHECK(port_state() == state);
    CHECK(is_unwritten(eqe(0)) == (state == 3));
  }
  CHECK(eqe(0) == Words{0x00090004, 0, 0, 0x10000000, 0, 0, 0, 0});
  CHECK(set(port_info, asking_for(3)) == 0x1c);
}

TEST_CASE_METHOD(Subnet, "a card on a managed fabric offers IPoIB no checksums") {
  CHECK(query(query_dev_cap, 0, 0x100)[0x44 / 4] == 0x0035034f);
}

TEST_CASE_METHOD(Subnet, "a Set of PortInfo that the port cannot honour changes nothing") {
  const Words before = get(port_info);
  CHECK(set(port_info, with(asking_for(3), 16, 0x00070002)) == 0x1c);  // another LID
  CHECK(set(port_info, with(asking_for(3), 32, 0x03000100)) == 0x1c);  // an LMC
  CHECK(set(port_info, with(asking_for(3), 32, 0x03300000)) == 0x1c);  // disabled
  CHECK(set(port_info, with(asking_for(3), 4, 1)) == 0x1c);            // an M_Key
  CHECK(set(port_info, asking_for(2)) == 0x1c);
  CHECK(get(port_info) == before);
}

TEST_CASE_METHOD(Subnet, "a link that trains again says so, and waits for its manager") {
  Words announced;
  network.link_up().attach([&](const fabric::LinkUp& link) { announced.push_back(raw(link.lid)); });
  activate();
  SECTION("when the manager takes it down") { CHECK(set(port_info, asking_for(1)) == 0); }
  SECTION("when the driver closes and opens it") {
    CHECK(command(close_port, 1) == ok);
    CHECK(port_state() == 1);
    CHECK(command(init_port, 1) == ok);
  }
  CHECK(command(init_port, 1) == ok);
  CHECK(announced == Words{1});
  CHECK(port_state() == 2);
  CHECK(eqe(1) == Words{0x00090001, 0, 0, 0x10000000, 0, 0, 0, 0});
}

TEST_CASE_METHOD(Subnet, "a reset forgets what the manager has set") {
  const Words before = get(port_info);
  activate();
  REQUIRE(set(pkey_table, {0x80018002}) == 0);
  reset_chip();
  boot();
  CHECK(get(port_info) == before);
  CHECK(get(pkey_table)[0] == 0xffff0000);
  CHECK(events().empty());
}

TEST_CASE_METHOD(Subnet, "a port receives data when armed, and sends it when active") {
  const std::uint32_t state = GENERATE(2, 3, 4);
  Qp connected = open_qp(0x48, uc, 0x48, 2);
  Qp unconnected = open_qp(0x49, ud, 0);
  for (std::uint32_t step = 3; step <= state; ++step)
    REQUIRE(set(port_info, asking_for(step)) == 0);
  send(connected, 7);
  CHECK(sent.size() == (state == 4 ? 1 : 0));
  receive(unconnected);
  inject_datagram({.dest_qp = 0x49, .qkey = qkey});
  CHECK(is_unwritten(cqe(0)) == (state == 2));
}

TEST_CASE_METHOD(Subnet, "the subnet's prefix goes into global route headers") {
  activate();
  REQUIRE(set(port_info, with(asking_for(0), 12, 0x1234)) == 0);
  Qp qp = open_qp(0x48, ud, 0);
  post(qp, {0x0a, 4, 0, 0, 0x01000005, 0x800002, 0, 0, 0, 0, 0, 2, 0x49, qkey, 0, 0});
  REQUIRE(sent.size() == 1);
  CHECK(Words{sent[0].begin() + 4, sent[0].begin() + 8} ==
        Words{0xfe800000, 0x1234, 0x0002c903, 1});
}

TEST_CASE_METHOD(Subnet, "a QP follows its entry of the P_Key table") {
  activate();
  Qp qp = open_qp(0x48, ud, 0);
  REQUIRE(command(rts2rts_qp, 0x48, with(with(qp_mailbox(qp), 0, 1 << 4), 0x20, 33)) == ok);
  REQUIRE(set(pkey_table, {0x00008005}, 1) == 0);
  CHECK(get(pkey_table, 1)[0] == 0x00008005);
  CHECK(get(pkey_table, 0)[0] == 0xffff0000);
  CHECK(set(pkey_table, {0x00008005}, 4) == 0x1c);

  post(qp, {0x0a, 4, 0, 0, 0x01000005, 2, 0, 0, 0, 0, 0, 0, 0x49, qkey, 0, 0});
  REQUIRE(sent.size() == 1);
  CHECK(sent[0][2] == 0x64408005);

  receive(qp);
  inject_datagram({.pkey = 0xffff, .dest_qp = 0x48, .qkey = qkey});
  CHECK(get(port_info)[11] == 1);
  inject_datagram({.pkey = 0x0005, .dest_qp = 0x48, .qkey = qkey, .source_qp = 0x49});
  CHECK(cqe(0) == Words{0x48, 33, 0x49, 2, 0, 44, 0, 0x01});
  REQUIRE(set(port_info, asking_for(0)) == 0);
  CHECK(get(port_info)[11] == 0);
}

TEST_CASE_METHOD(Subnet, "every service level maps to lane 0") {
  CHECK(set(0x17, {0, 0}) == 0);
  CHECK(set(0x17, {0x01234567, 0}) == 0x1c);
  CHECK(get(0x17) == Words(16, 0));
}

}  // namespace
}  // namespace hcasim::mlx4::test
