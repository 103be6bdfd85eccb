#pragma once

#include <cstdint>

#include "fabric/network.h"
#include "models/host/host.h"
#include "models/mlx4/card.h"
#include "models/presets/preset.h"
#include "tests/fabric/bench.h"
#include "tests/models/mlx4/words.h"

namespace hcasim::mlx4::test {

// Command opcodes and statuses, from Linux's cmd.h and cmd.c.
enum Op : std::uint32_t {
  query_dev_cap = 0x03,
  query_fw = 0x04,
  query_adapter = 0x06,
  init_hca = 0x07,
  close_hca = 0x08,
  init_port = 0x09,
  close_port = 0x0a,
  query_hca = 0x0b,
  set_port = 0x0c,
  sw2hw_mpt = 0x0d,
  query_mpt = 0x0e,
  hw2sw_mpt = 0x0f,
  map_eq = 0x12,
  sw2hw_eq = 0x13,
  hw2sw_eq = 0x14,
  sw2hw_cq = 0x16,
  hw2sw_cq = 0x17,
  rst2init_qp = 0x19,
  init2rtr_qp = 0x1a,
  rtr2rts_qp = 0x1b,
  rts2rts_qp = 0x1c,
  sqerr2rts_qp = 0x1d,
  to_err_qp = 0x1e,
  rts2sqd_qp = 0x1f,
  sqd2rts_qp = 0x20,
  to_rst_qp = 0x21,
  query_qp = 0x22,
  conf_special_qp = 0x23,
  mad_ifc = 0x24,
  read_mcg = 0x25,
  write_mcg = 0x26,
  mgid_hash = 0x27,
  modify_cq = 0x2c,
  sync_tpt = 0x2f,
  diag_rprt = 0x30,
  nop = 0x31,
  mod_stat_cfg = 0x34,
  sw2hw_srq = 0x35,
  hw2sw_srq = 0x36,
  query_srq = 0x37,
  arm_srq = 0x40,
  query_port = 0x43,
  set_node = 0x5a,
  run_fw = 0xff6,
  unmap_icm = 0xff9,
  map_icm = 0xffa,
  unmap_icm_aux = 0xffb,
  map_icm_aux = 0xffc,
  set_icm_size = 0xffd,
  unmap_fa = 0xffe,
  map_fa = 0xfff,
};

enum Outcome : std::uint32_t {
  ok = 0x00,
  internal_err = 0x01,
  bad_op = 0x02,
  bad_param = 0x03,
  bad_sys_state = 0x04,
  bad_resource = 0x05,
  resource_busy = 0x06,
  exceed_lim = 0x08,
  bad_res_state = 0x09,
  bad_index = 0x0a,
  icm_error = 0x0c,
  bad_qp_state = 0x10,
  reg_bound = 0x21,
  bad_size = 0x40,
};

enum ServiceType : std::uint32_t { rc = 0, uc = 1, ud = 3, xrc = 6, mlx = 7 };

constexpr std::uint32_t high(std::uint64_t value) {
  return static_cast<std::uint32_t>(value >> 32);
}
constexpr std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

// A page of memory, and the offset of the MTT entry that points to it.
struct Page {
  std::uint64_t address = 0;
  std::uint32_t mtt = 0;
};

// 16 send WQEs of 128 bytes, then 16 receive WQEs of 32, then the doorbell record.
struct Qp {
  static constexpr std::uint32_t record_offset = 0xc00;

  std::uint32_t number = 0;
  ServiceType service = rc;
  std::uint32_t peer_lid = 1;
  std::uint32_t peer = 0;
  Page page;
  std::uint32_t sends = 0;
  std::uint32_t receives = 0;
  std::uint32_t srq = 0;
  std::uint32_t xrcd = 0;
};

// 8 WQEs of 32 bytes, then the doorbell record.
struct Srq {
  static constexpr std::uint32_t record_offset = 0x100;

  std::uint32_t number = 0;
  Page page;
  std::uint32_t posted = 0;
};

// A card at LID 1, driven word by word, and a bare port at LID 2.
class Rig {
 public:
  static constexpr std::uint32_t eqn = 4;
  static constexpr std::uint32_t cqn = 0x80;
  static constexpr std::uint32_t uar = 0x80 * 0x1000;
  static constexpr std::uint32_t blueflame = 0x400000 + uar;
  static constexpr std::uint32_t pd = 5;
  static constexpr std::uint32_t qkey = 0x80010000;
  static constexpr std::uint32_t dma_key = 0x00010000;
  static constexpr std::uint32_t mpt_base = 0x20000;
  static constexpr std::uint32_t mtt_base = 0x40000;

  explicit Rig(const presets::NodeConfig& config = presets::connectx3().config(),
               sim::Scheduler::Mode mode = sim::Scheduler::Mode::skip_idle_cycles,
               const fabric::Config& cabling = presets::default_fabric());

  void run(Time interval = std::chrono::microseconds{20});

  std::uint64_t allocate(std::uint64_t length);
  Page map_page();
  void poke(std::uint64_t address, const Words& words);
  Words peek(std::uint64_t address, std::size_t length);
  void store(std::uint32_t bar, std::uint64_t offset, const Words& words);
  Words load(std::uint64_t offset, std::size_t length);

  // `control` is the opcode, and any other bits of the HCR's last word.
  Outcome command(std::uint32_t control, std::uint32_t modifier = 0, std::uint64_t parameter = 0);
  Outcome command(std::uint32_t control, std::uint32_t modifier, const Words& mailbox);
  Words output(std::size_t length) { return peek(outbox_, length); }
  Words query(Op opcode, std::uint32_t modifier, std::size_t length);

  void start_firmware();
  void give_icm();
  // All that, INIT_HCA, an EQ for every event, a CQ, and a region of all memory.
  void boot(const Words& settings = hca_settings());
  void reset_chip();

  static Words hca_settings();
  static Words eq_context(const Page& page);
  Words cq_context(const Page& page) const;
  // Holds the attributes of every transition, and flags none.
  static Words qp_mailbox(const Qp& qp);
  static Words srq_context(const Srq& srq);
  static Words dma_region();

  Qp open_qp(std::uint32_t number, ServiceType service, std::uint32_t peer,
             std::uint32_t peer_lid = 1);
  // From any state to RTS, with empty queues. False if a step is refused.
  bool restart(Qp& qp);
  // Sets the owner bit.
  void write_send(Qp& qp, Words wqe);
  void ring(const Qp& qp) { store(2, uar + 0x14, {qp.number << 8}); }
  void post_receive(Qp& qp, const Words& wqe);
  // Fills a slot, and links it to the next.
  void post_receive(Srq& srq, std::uint32_t slot, std::uint32_t next, const Words& segment);
  // A count of DIAG_RPRT's.
  std::uint32_t diagnostic(std::uint32_t offset);
  Words cqe(std::uint32_t index) { return peek(cq.address + 32ULL * index, 32); }
  Words eqe(std::uint32_t index) { return peek(eq.address + 32ULL * index, 32); }

  sim::Simulation simulation;
  fabric::Network network;
  host::Host host;
  Card card;
  fabric::Endpoint remote;
  std::uint64_t icm = 0;
  Page eq;
  Page cq;
  std::uint64_t cq_record = 0;
  int interrupts = 0;

 private:
  std::uint64_t inbox_ = 0;
  std::uint64_t outbox_ = 0;
  std::uint32_t toggle_ = 1;
  std::uint32_t next_mtt_ = 0;
};

}  // namespace hcasim::mlx4::test
