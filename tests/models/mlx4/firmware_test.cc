#include <catch2/catch.hpp>

#include "tests/models/mlx4/rig.h"

namespace hcasim::mlx4::test {
namespace {

constexpr std::uint32_t by_event = 1U << 22;
constexpr std::uint32_t modifier(std::uint32_t value) { return value << 12; }

TEST_CASE_METHOD(Rig, "QUERY_FW gives the version and where the registers are") {
  CHECK(query(query_fw, 0, 0x100) == sparse(0x100, {{0x00, 0x00100002},
                                                    {0x04, 0x1388002a},
                                                    {0x08, 0x00000003},
                                                    {0x24, 0x000f0058},
                                                    {0x34, 0x0001f020},
                                                    {0x38, 0x00000010},
                                                    {0x54, 0x00078f50}}));
}

TEST_CASE("QUERY_DEV_CAP follows the memory extensions") {
  presets::NodeConfig config = presets::connectx3().config();
  config.card.memory_extensions = GENERATE(true, false);
  Rig rig{config};
  rig.start_firmware();
  CHECK(rig.query(query_dev_cap, 0, 0x100) ==
        sparse(0x100, {{0x10, 0x0e0e0612},
                       {0x14, 0x60100000},
                       {0x18, 0x00160712},
                       {0x1c, 0x00130208},
                       {0x20, 0x40000800},
                       {0x28, 0x00070007},
                       {0x2c, 0x00000019},
                       {0x34, 0x000f0001},
                       {0x38, 0x1e000000},
                       {0x3c, 0x00008000},
                       {0x40, 0x60000000},
                       {0x44, 0x003503cf},
                       {0x48, 0x10020009},
                       {0x4c, 0x80090300},
                       {0x50, 0x003e03f0},
                       {0x54, 0x00200200},
                       {0x60, 0x00080011},
                       {0x64, 0x400f0010},
                       {0x70, 0x00800000},
                       {0x80, 0x00200100},
                       {0x84, 0x00800040},
                       {0x88, 0x00800080},
                       {0x8c, 0x00800040},
                       {0x90, 0x00080040},
                       {0x94, config.card.memory_extensions ? 0xec2 : 0x400},
                       {0x98, 0x00008000},
                       {0x9c, 0x00020000},
                       {0xa0, 0x00000010},
                       {0xc0, 0x00800000}}));
}

TEST_CASE_METHOD(Rig, "the other queries describe the board, the port and the settings") {
  boot();
  CHECK(query(query_adapter, 0, 0x100).at(0xf0 / 4) == 0x53414348);  // "HCAS", reversed
  CHECK(query(query_hca, 0, 0x200) == with(hca_settings(), 0x0c, 427 << 16));
  CHECK(query(query_port, 1, 12) == Words{0x81050000, 0x00000377, 0x7701});
  CHECK(command(close_port, 1) == ok);
  CHECK(query(query_port, 1, 4) == Words{0x01050000});
  CHECK(command(query_port, 2) == bad_param);
  CHECK(command(init_port, 0) == bad_param);
}

TEST_CASE_METHOD(Rig, "the card comes up and goes down only in order") {
  CHECK(command(0x7ff) == bad_op);
  CHECK(command(query_fw | modifier(1)) == bad_op);
  CHECK(command(query_dev_cap) == bad_sys_state);
  CHECK(command(run_fw) == bad_sys_state);
  CHECK(command(map_fa, 1, Words{0, 0, 0, 0x1001}) == bad_param);
  CHECK(command(map_fa, 257, Words{}) == bad_param);
  start_firmware();

  CHECK(command(init_hca, 0, hca_settings()) == bad_sys_state);
  CHECK(command(set_icm_size, 0, 65 * GiB) == exceed_lim);
  CHECK(command(set_icm_size, 0, 5 * GiB) == ok);
  CHECK(load(0x8068c, 8) == Words{0, 5});
  CHECK(command(map_icm, 1, Words{0, 0, 0, 0}) == icm_error);
  give_icm();

  CHECK(command(sync_tpt) == bad_sys_state);
  CHECK(command(init_hca, 0, with(hca_settings(), 0, 0x01000000)) == bad_param);
  CHECK(command(init_hca, 0, with(hca_settings(), 0x34, 19)) == exceed_lim);
  CHECK(command(init_hca, 0, with(hca_settings(), 0xf4, 0xff000)) == bad_param);
  CHECK(command(init_hca, 0, hca_settings()) == ok);

  CHECK(command(unmap_fa) == bad_sys_state);
  for (const Op step : {close_hca, unmap_icm_aux, unmap_fa}) CHECK(command(step) == ok);
  boot();
}

TEST_CASE_METHOD(Rig, "a refused MAP_ICM maps nothing") {
  boot();
  CHECK(command(map_icm, 2, Words{0, 0x80000, 0, 0x1000, 0, 0x7f000, 0, 0x2000}) == bad_param);
  CHECK(command(map_icm, 1, Words{0, 0x80000, 0, 0x1000}) == ok);
  CHECK(command(map_icm, 1, Words{0, 0x100000, 0, 0x1000}) == bad_param);
}

TEST_CASE_METHOD(Rig, "a command may report by an event with its token") {
  boot();
  CHECK(command(hw2sw_cq | by_event, cqn + 1) == bad_res_state);
  run();
  CHECK(eqe(0) == Words{0x000a0000, 0x0000beef, 0, 9, 0, 0, 0, 0});
  CHECK(interrupts == 1);

  CHECK(command(nop | by_event) == ok);
  run();
  CHECK(interrupts == 1);
  store(2, 0x1800, {0x80000001});  // arms EQ 4 with one entry unread
  run();
  CHECK(interrupts == 2);

  CHECK(command(map_eq, 0x80000000 | eqn, 1 << 0xa) == ok);
  CHECK(command(nop | by_event) == ok);
  run();
  CHECK(eqe(2).back() == 0x80);
}

TEST_CASE("a command takes the firmware's time, in either scheduling mode") {
  using Mode = sim::Scheduler::Mode;
  presets::NodeConfig config = presets::connectx3().config();
  config.card.command = Cycles{100};
  Rig rig{config, GENERATE(Mode::skip_idle_cycles, Mode::every_cycle)};
  const Time period = rig.card.engine().clock().period();
  rig.run(period * 21 / 2);
  rig.card.on_write({.offset = 0x80698, .size = 4, .bytes = {0x00, 0xa0, 0x00, 0x31}});
  rig.run(period * 100);
  CHECK(rig.load(0x80698, 4) == Words{0x00a00031});
  rig.run(period);
  CHECK(rig.load(0x80698, 4) == Words{0x00200031});
  CHECK(rig.load(0x78f50, 8) == Words{0, 111});
}

TEST_CASE_METHOD(Rig, "the ownership register reads zero once, and a reset forgets everything") {
  CHECK(load(0x8069c, 4) == Words{0});
  CHECK(load(0x8069c, 4) == Words{1});
  store(0, 0x8069c, {0});
  boot();
  CHECK(load(0x8069c, 4) == Words{0});
  reset_chip();
  CHECK(load(0x80698, 4) == Words{0});
  CHECK(command(query_dev_cap) == bad_sys_state);
  boot();
}

TEST_CASE_METHOD(Rig, "the firmware marks each entry of a new CQ or EQ as unwritten") {
  const bool large = GENERATE(false, true);
  boot(with(hca_settings(), 0x58, large ? 0x60000000 : 0));
  const std::size_t stride = large ? 64 : 32;
  const auto marks = [&](std::size_t entries) {
    Words page(1024);
    for (std::size_t entry = 1; entry <= entries; ++entry) page[entry * stride / 4 - 1] = 0x80;
    return page;
  };
  CHECK(peek(eq.address, 4096) == marks(64));
  CHECK(peek(cq.address, 4096) == marks(64));

  const Page first = map_page();
  const Page second = map_page();
  const Words two_pages = with(cq_context(first), 0x0c, large ? 0x07000080 : 0x08000080);
  CHECK(command(sw2hw_cq | modifier(1), cqn + 1, two_pages) == ok);
  CHECK(peek(second.address, 4096) == marks(0));
  CHECK(command(sw2hw_cq, cqn + 2, two_pages) == ok);
  CHECK(peek(second.address, 4096) == marks(4096 / stride));
}

TEST_CASE_METHOD(Rig, "CQ and EQ commands check their number, state and context") {
  boot();
  const Words context = cq_context(map_page());
  CHECK(command(sw2hw_cq, 0x7f, context) == bad_resource);
  CHECK(command(sw2hw_cq, 0x100, context) == bad_index);
  CHECK(command(sw2hw_cq, cqn, context) == bad_res_state);
  CHECK(command(sw2hw_cq, 0x81, with(context, 0x14, eqn + 1)) == bad_resource);
  CHECK(command(sw2hw_cq, 0x81, with(context, 0x0c, 0x17000080)) == bad_param);
  CHECK(command(sw2hw_cq, 0x81, with(context, 0x1c, 0x40000)) == icm_error);
  CHECK(command(sw2hw_cq, 0x81, with(context, 0x1c, 0x1000)) == bad_param);  // no such page
  CHECK(command(sw2hw_cq, 0x81, context) == ok);
  CHECK(query(hw2sw_cq, 0x81, 64) == context);
  CHECK(command(hw2sw_cq, 0x81) == bad_res_state);
  CHECK(command(unmap_icm, 1, 0x14000) == ok);
  CHECK(command(sw2hw_cq, 0x81, context) == icm_error);

  const Words events = eq_context(map_page());
  CHECK(command(sw2hw_eq, 3, events) == bad_resource);
  CHECK(command(sw2hw_eq, 16, events) == bad_index);
  CHECK(command(map_eq, 5, 1) == bad_res_state);
  CHECK(command(sw2hw_eq, 5, events) == ok);
  CHECK(command(hw2sw_eq | modifier(1), 5) == ok);
  CHECK(command(hw2sw_eq | modifier(1), 5) == bad_res_state);
}

TEST_CASE_METHOD(Rig, "an MPT entry passes to the card, lies in ICM and comes back") {
  boot();
  const Words given{0xf0020d00, 0, 0x07000523, 0x03000005, 0,    0x1234, 0,  0x100,
                    0,          0, 0,          0,          0x80, 0,      12, 0};
  CHECK(command(sw2hw_mpt, 0x0ff, given) == bad_resource);
  CHECK(command(sw2hw_mpt, 0x523, given) == bad_index);
  CHECK(command(sw2hw_mpt, 0x124, given) == bad_param);
  CHECK(command(sw2hw_mpt, 0x123, with(given, 0x38, 8)) == bad_param);
  CHECK(command(sw2hw_mpt, 0x123, with(given, 0x30, 0x40000)) == icm_error);
  CHECK(command(hw2sw_mpt, 0x123) == bad_res_state);
  CHECK(command(sw2hw_mpt, 0x123, given) == ok);
  CHECK(command(sw2hw_mpt, 0x123, given) == bad_res_state);

  const Words owned = with(given, 0, 0x00020d00);
  const std::uint64_t in_icm = icm + mpt_base + 0x123ULL * 64;
  CHECK(query(query_mpt, 0x123, 64) == owned);
  CHECK(peek(in_icm, 64) == owned);
  CHECK(query(hw2sw_mpt, 0x123, 64) == owned);
  CHECK(peek(in_icm, 64) == given);

  // Linux re-registers a region by editing it in place.
  const Words edited = with(owned, 0x1c, 0x200);
  poke(in_icm, edited);
  CHECK(command(sync_tpt) == ok);
  CHECK(query(query_mpt, 0x123, 64) == edited);
}

TEST_CASE_METHOD(Rig, "a bound window copies its region's translation and holds the region") {
  boot();
  Qp qp = open_qp(0x48, rc, 0x48);
  const Words region{0xf0028d00, 0, 0x101, 0x03000005, 0,    0x10000, 0,  0x2000,
                     0,          0, 0,     0,          0x80, 0,       12, 0};
  REQUIRE(command(sw2hw_mpt, 0x101, region) == ok);
  REQUIRE(command(sw2hw_mpt, 0x102,
                  sparse(64, {{0, 0x30000000}, {4, 0x80}, {8, 0x102}, {12, 0x03000005}})) == ok);
  write_send(qp, {0x18, 3, 0x8c, 0, 0x40000000, 0x80000000, 0x10207, 0x10100, 0, 0x11234, 0, 0x10});
  ring(qp);
  run();
  CHECK(cqe(0).back() == 0x58);
  CHECK(query(query_mpt, 0x102, 64) == Words{0x2000, 0x4880, 0x07000102, 0x03000005, 0, 0x11234, 0,
                                             0x10, 0x10100, 0, 0, 0, 0x88, 0, 12, 0});
  CHECK(query(query_mpt, 0x101, 64).at(0x24 / 4) == 1);
  CHECK(command(hw2sw_mpt | modifier(1), 0x101) == reg_bound);
  CHECK(command(hw2sw_mpt | modifier(1), 0x102) == ok);
  CHECK(command(hw2sw_mpt | modifier(1), 0x101) == ok);
}

TEST_CASE_METHOD(Rig, "each QP transition presumes a state and checks the context") {
  boot();
  const Words mailbox = qp_mailbox({.number = 0x48, .peer = 0x49, .page = map_page()});
  const auto state = [&] { return query(query_qp, 0x48, 12)[2] >> 28; };
  CHECK(command(rst2init_qp, 0x3f, mailbox) == bad_resource);
  CHECK(command(rst2init_qp, 0x1000048, mailbox) == bad_index);
  CHECK(command(init2rtr_qp, 0x48, mailbox) == bad_qp_state);
  CHECK(command(rst2init_qp, 0x48, with(mailbox, 0x08, 0x00020000)) == bad_param);  // RD
  CHECK(command(rst2init_qp, 0x48, with(mailbox, 0x10, 0x7e212710)) == bad_param);  // stride
  CHECK(command(rst2init_qp, 0x48, with(mailbox, 0x84, cqn + 1)) == bad_resource);
  CHECK(command(rst2init_qp, 0x48, with(mailbox, 0xd4, 0x40000)) == icm_error);
  CHECK(state() == 0);

  CHECK(command(rst2init_qp, 0x48, mailbox) == ok);
  CHECK(command(init2rtr_qp, 0x48, with(mailbox, 0x10, 0xde212310)) == bad_param);  // MTU
  CHECK(command(init2rtr_qp, 0x48, mailbox) == ok);
  CHECK(command(rts2rts_qp, 0x48, mailbox) == bad_qp_state);
  CHECK(command(rtr2rts_qp, 0x48, mailbox) == ok);
  CHECK(query(query_qp, 0x48, 256) == with(mailbox, 8, 0x30001800));
  CHECK(command(rts2sqd_qp, 0x48, mailbox) == ok);
  CHECK(state() == 5);
  CHECK(command(sqerr2rts_qp, 0x48, mailbox) == bad_qp_state);
  CHECK(command(sqd2rts_qp, 0x48, mailbox) == ok);
  CHECK(command(to_err_qp, 0x48) == ok);
  CHECK(state() == 6);
  CHECK(command(to_rst_qp | modifier(2), 0x48) == ok);
  CHECK(state() == 0);
  CHECK(command(conf_special_qp, 0x44) == bad_param);
}

}  // namespace
}  // namespace hcasim::mlx4::test
