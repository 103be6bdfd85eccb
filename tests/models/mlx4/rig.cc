#include "tests/models/mlx4/rig.h"

#include <catch2/catch.hpp>

namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t hcr = 0x80680;
constexpr std::uint32_t go = 1U << 23;

}  // namespace

Rig::Rig(const presets::NodeConfig& config, sim::Scheduler::Mode mode,
         const fabric::Config& cabling)
    : simulation{mode},
      network{simulation, cabling, 2, 1},
      host{simulation, config.pcie, config.cpu},
      card{simulation, config.card, host.pcie(), network.port(0)},
      remote{simulation.scheduler, network.port(1)},
      inbox_{allocate(4096)},
      outbox_{allocate(4096)} {
  host.pcie().set_interrupt_handler(3, [this] { ++interrupts; });
}

void Rig::run(Time interval) { simulation.scheduler.run_until(simulation.now() + interval); }

std::uint64_t Rig::allocate(std::uint64_t length) {
  return raw(host.memory().allocate(length, length));
}

Page Rig::map_page() {
  const Page page{allocate(4096), next_mtt_};
  next_mtt_ += 8;
  poke(icm + mtt_base + page.mtt, {high(page.address), low(page.address) | 1});
  return page;
}

void Rig::poke(std::uint64_t address, const Words& words) {
  host.memory().write(host::BusAddress{address}, bytes_of(words));
}

Words Rig::peek(std::uint64_t address, std::size_t length) {
  std::vector<std::uint8_t> bytes(length);
  host.memory().read(host::BusAddress{address}, bytes);
  return words_of(bytes);
}

void Rig::store(std::uint32_t bar, std::uint64_t offset, const Words& words) {
  host.pcie().mmio_write(bar, offset, bytes_of(words));
}

Words Rig::load(std::uint64_t offset, std::size_t length) {
  std::vector<std::uint8_t> bytes(length);
  card.on_read(0, offset, bytes);
  return words_of(bytes);
}

Outcome Rig::command(std::uint32_t control, std::uint32_t modifier, std::uint64_t parameter) {
  const Words words{high(parameter),
                    low(parameter),
                    modifier,
                    high(outbox_),
                    low(outbox_),
                    0xbeef0000,
                    go | toggle_ << 21 | control};
  for (std::size_t i = 0; i < words.size(); ++i) store(0, hcr + 4 * i, {words[i]});

  const Time deadline = simulation.now() + 1s;
  std::uint32_t status = 0;
  do {
    if (simulation.now() > deadline) FAIL("the command never finished");
    run(2us);
    status = load(hcr + 0x18, 4)[0];
  } while ((status & go) != 0 || (status >> 21 & 1) != toggle_);
  toggle_ ^= 1;
  return Outcome{status >> 24};
}

Outcome Rig::command(std::uint32_t control, std::uint32_t modifier, const Words& mailbox) {
  poke(inbox_, mailbox);
  return command(control, modifier, inbox_);
}

Words Rig::query(Op opcode, std::uint32_t modifier, std::size_t length) {
  REQUIRE(command(opcode, modifier) == ok);
  return output(length);
}

void Rig::start_firmware() {
  const std::uint64_t area = allocate(0x10000);
  REQUIRE(command(map_fa, 1, Words{0, 0, high(area), low(area) | 4}) == ok);
  REQUIRE(command(run_fw) == ok);
}

void Rig::give_icm() {
  const std::uint64_t auxiliary = allocate(4096);
  icm = allocate(0x80000);
  next_mtt_ = 0x80;
  REQUIRE(command(set_icm_size, 0, MiB) == ok);
  REQUIRE(command(map_icm_aux, 1, Words{0, 0, high(auxiliary), low(auxiliary)}) == ok);
  REQUIRE(command(map_icm, 1, Words{0, 0, high(icm), low(icm) | 7}) == ok);
}

void Rig::boot(const Words& settings) {
  start_firmware();
  give_icm();
  eq = map_page();
  cq = map_page();
  cq_record = allocate(4096);
  REQUIRE(command(init_hca, 0, settings) == ok);
  REQUIRE(command(sw2hw_eq, eqn, eq_context(eq)) == ok);
  REQUIRE(command(map_eq, eqn, 0x001f'47be) == ok);
  REQUIRE(command(sw2hw_cq, cqn, cq_context(cq)) == ok);
  REQUIRE(command(sw2hw_mpt, 0x100, dma_region()) == ok);
  REQUIRE(command(conf_special_qp, 0x40) == ok);
  REQUIRE(command(init_port, 1) == ok);
}

void Rig::reset_chip() {
  store(0, 0xf0010, {1});
  run();
  toggle_ = 1;
}

// 256 QPs, 256 CQs, 16 EQs, 128 SRQs, 1,024 keys with windows enabled, and 8 multicast entries of
// 128 bytes that make one chain.
Words Rig::hca_settings() {
  return sparse(0x200, {{0x000, 0x02000000},
                        {0x034, 0x00000008},
                        {0x04c, 0x0001a007},
                        {0x054, 0x00010008},
                        {0x084, 0x00018004},
                        {0x0c4, 0x00030000},
                        {0x0d0, 7},
                        {0x0d8, 3},
                        {0x0f4, mpt_base},
                        {0x0f8, 0x8000000a},
                        {0x104, mtt_base},
                        {0x128, 0x00000a00}});
}

// 64 entries, armed, on vector 3.
Words Rig::eq_context(const Page& page) {
  return sparse(64, {{0x00, 0x900}, {0x0c, 0x06000000}, {0x14, 3}, {0x1c, page.mtt}});
}

Words Rig::cq_context(const Page& page) const {
  return sparse(64, {{0x0c, 0x06000080},
                     {0x14, eqn},
                     {0x1c, page.mtt},
                     {0x38, high(cq_record)},
                     {0x3c, low(cq_record)}});
}

Words Rig::qp_mailbox(const Qp& qp) {
  const std::uint64_t record = qp.page.address + Qp::record_offset;
  return sparse(256, {{0x08, 0x00001800 | qp.service << 16},
                      {0x0c, pd},
                      {0x10, 0x7e212310},
                      {0x14, 0x00000080},
                      {0x18, qp.number},
                      {0x1c, qp.peer},
                      {0x24, qp.peer_lid},
                      {0x28, 0x10000000},
                      {0x40, 0x83000000},
                      {0x78, 0x80412800},
                      {0x80, 0x00000010},
                      {0x84, cqn},
                      {0x98, 0x0040e000},
                      {0x9c, 0x01000010},
                      {0xa0, qp.xrcd},
                      {0xa4, cqn},
                      {0xa8, high(record)},
                      {0xac, low(record)},
                      {0xb0, qkey},
                      {0xb4, qp.srq == 0 ? 0 : 1 << 24 | qp.srq},
                      {0xd4, qp.page.mtt}});
}

Words Rig::srq_context(const Srq& srq) {
  const std::uint64_t record = srq.page.address + Srq::record_offset;
  return {0x03000000 | srq.number,
          0x01000000,
          0,
          0,
          0,
          srq.page.mtt,
          pd,
          0,
          0,
          0,
          high(record),
          low(record)};
}

Words Rig::dma_region() {
  return sparse(64, {{0, 0xf002ff00}, {8, 0x100}, {12, 0x03000000 | pd}, {24, ~0U}, {28, ~0U}});
}

Qp Rig::open_qp(std::uint32_t number, ServiceType service, std::uint32_t peer,
                std::uint32_t peer_lid) {
  Qp qp{number, service, peer_lid, peer, map_page()};
  REQUIRE(restart(qp));
  return qp;
}

bool Rig::restart(Qp& qp) {
  if (command(to_rst_qp | 2 << 12, qp.number) != ok) return false;
  qp.sends = 0;
  qp.receives = 0;
  poke(qp.page.address + Qp::record_offset, {0});
  for (std::uint64_t slot = 0; slot < 16; ++slot) {
    poke(qp.page.address + 128 * slot, sparse(128, {{0, 0x80000000}, {64, 0xffffffff}}));
  }
  const Words mailbox = qp_mailbox(qp);
  return command(rst2init_qp, qp.number, mailbox) == ok &&
         command(init2rtr_qp, qp.number, mailbox) == ok &&
         command(rtr2rts_qp, qp.number, mailbox) == ok;
}

void Rig::write_send(Qp& qp, Words wqe) {
  wqe[0] = (wqe[0] & 0x7fffffff) | (qp.sends & 16) << 27;
  poke(qp.page.address + 128ULL * (qp.sends++ % 16), wqe);
}

void Rig::post_receive(Qp& qp, const Words& wqe) {
  poke(qp.page.address + 0x800 + 32ULL * (qp.receives++ % 16), wqe);
  poke(qp.page.address + Qp::record_offset, {qp.receives & 0xffff});
}

void Rig::post_receive(Srq& srq, std::uint32_t slot, std::uint32_t next, const Words& segment) {
  poke(srq.page.address + 32ULL * slot, {next});
  poke(srq.page.address + 32ULL * slot + 16, segment);
  poke(srq.page.address + Srq::record_offset, {++srq.posted & 0xffff});
}

std::uint32_t Rig::diagnostic(std::uint32_t offset) {
  REQUIRE(command(diag_rprt | 2 << 12, 1) == ok);
  return output(0x200).at(offset / 4);
}

}  // namespace hcasim::mlx4::test
