#include "tests/models/mlx4/traffic.h"

// What Linux's mlx4_core and mlx4_ib do, and our own driver does not.
namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE_METHOD(Rig, "MOD_STAT_CFG keeps pages of 4 KiB, and gives the port's GUID") {
  CHECK(command(mod_stat_cfg, 0, Words{0x00000100}) == bad_sys_state);
  start_firmware();
  CHECK(command(mod_stat_cfg, 0, Words{0x00000100}) == ok);
  CHECK(command(mod_stat_cfg, 0, Words{0x00000101}) == bad_param);
  CHECK(command(mod_stat_cfg | 1 << 12) == bad_op);
  CHECK(command(mod_stat_cfg | 2 << 12, 0x200) == bad_param);
  CHECK(command(mod_stat_cfg | 2 << 12, 0x100) == ok);
  CHECK(output(0x100) == sparse(0x100, {{0x14, 0x0002c903}, {0x1c, 1}}));
}

TEST_CASE_METHOD(Rig, "the EQ contexts may be mapped past the end of Linux's ICM") {
  start_firmware();
  const std::uint64_t auxiliary = allocate(0x8000);
  const std::uint64_t contexts = allocate(0x20000);
  REQUIRE(command(set_icm_size, 0, 0x1'1300'4000) == ok);
  REQUIRE(command(map_icm_aux, 1, Words{0, 0, high(auxiliary), low(auxiliary) | 3}) == ok);
  CHECK(command(map_icm, 1, Words{1, 0x13000000, high(contexts), low(contexts) | 5}) == ok);
  CHECK(command(unmap_icm, 64, 0x1'1300'0000) == ok);
}

TEST_CASE_METHOD(Traffic, "the bits of a QP's number above its table select no context") {
  Qp qp = open_qp(0x040048, rc, 0x040048);
  receive(qp);
  send(qp, 7);
  CHECK(cqe(0)[0] == 0x040048);
  CHECK(command(rst2init_qp, 0x48, qp_mailbox(qp)) == resource_busy);
  CHECK(command(rst2init_qp, 0x040001, qp_mailbox(qp)) == bad_resource);
  CHECK(command(to_rst_qp | 2 << 12, 0x040048) == ok);
  CHECK(command(rst2init_qp, 0x48, qp_mailbox(qp)) == ok);
}

TEST_CASE_METHOD(Traffic, "an XRC target has send slots of 32 bytes, and no receive queue") {
  const Qp qp{.number = 0x800048, .service = xrc, .page = map_page()};
  const Words mailbox = with(with(with(qp_mailbox(qp), 0x10, 0x00fc3900), 0xa8, 0), 0xac, 0);
  CHECK(command(rst2init_qp, qp.number, mailbox) == ok);
}

TEST_CASE_METHOD(Traffic, "a QP is drained by a write and a receive posted in the error state") {
  const ServiceType service = GENERATE(rc, ud);
  Qp qp = open_qp(0x48, service, 0x48);
  REQUIRE(command(to_err_qp, 0x48) == ok);
  run(50ms);  // by now the card looks for receives only every 10 ms
  post(qp, {0x08, service == rc ? 2U : 4U, 0, 0, 0, 0, 0, 0});
  CHECK(cqe(0) == Words{0x48, 0, 0, 0, 0, 0, 0x05, 0x5e});

  REQUIRE(command(to_err_qp, 0x48) == ok);
  post_receive(qp, {0, 0x100, 0, 0});
  run(50us);
  CHECK(cqe(1) == Words{0x48, 0, 0, 0, 0, 0, 0x05, 0x1e});
}

}  // namespace
}  // namespace hcasim::mlx4::test
