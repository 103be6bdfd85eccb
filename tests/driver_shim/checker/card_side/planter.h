#pragma once

#include "driver_shim/checker/card_side/card_rules.h"
#include "models/host/pcie.h"
#include "tests/driver_shim/checker/mlx4/rig.h"

namespace hcasim::test::connectx3 {

// Node a as a guest's card: only CardRules judges it, and the script writes its WQEs by hand.
struct Planter : Rig {
  using Rig::Rig;

  hca::Qpn qpn() const { return ends.a.qp.number(); }

  // A control segment and what follows it, for the first lap.
  template <typename... Segments>
  static ByteVector wqe(WqeOpcode opcode, const Segments&... segments) {
    ControlSegment control;
    control.set<ControlSegment::opcode>(opcode);
    control.set<ControlSegment::units>((ControlSegment::size + ... + Segments::size) /
                                       wqe_unit_bytes);
    control.set<ControlSegment::strong_ordering>(true);
    ByteVector bytes{control.bytes.begin(), control.bytes.end()};
    (bytes.insert(bytes.end(), segments.bytes.begin(), segments.bytes.end()), ...);
    return bytes;
  }

  ByteVector write_wqe() const {
    RemoteAddressSegment target;
    target.set<RemoteAddressSegment::address>(remote.remote().address);
    target.set<RemoteAddressSegment::rkey>(remote.remote().rkey);
    DataSegment data;
    data.set<DataSegment::byte_count>(8);
    data.set<DataSegment::lkey>(local.whole().lkey);
    data.set<DataSegment::address>(local.whole().address);
    return wqe(WqeOpcode::rdma_write, target, data);
  }

  void plant(std::uint32_t slot, const ByteVector& bytes) const {
    bench.a.context->memory().write(send_slot(slot), bytes);
  }

  void ring(std::uint32_t pages_off = 0) const {
    SendDoorbell doorbell;
    doorbell.set<SendDoorbell::qpn>(qpn());
    const std::uint64_t page = bench.a.context->info().uar_page + uar_offset(pages_off);
    bench.a.host.pcie().mmio_write(uar_bar, page + SendDoorbell::offset, doorbell.bytes);
  }

  // Eight bytes at a time, as a guest's stores come.
  void push(ByteVector bytes, const std::vector<std::uint32_t>& starts,
            std::uint32_t buffer = 0) const {
    bytes.resize(wqe_chunk_bytes);
    auto control = ControlSegment::from(bytes);
    control.set<ControlSegment::blueflame_qpn>(qpn());
    control.store(bytes);
    const std::uint64_t base =
        bench.a.context->info().blueflame_page + std::uint64_t{buffer} * blueflame_buffer_bytes;
    for (const std::uint32_t start : starts) {
      bench.a.host.pcie().mmio_write(uar_bar, base + start, ConstBytes{bytes}.subspan(start, 8));
    }
  }

  static void settle() { sim::sleep_for(std::chrono::microseconds{100}); }
};

// The rules that a script breaks, each followed by the fields that it marks.
inline Rules card_verdict(const std::function<void(Planter&)>& script) {
  CheckedBench bench{presets::connectx3()};
  checker::Checker own;
  const checker::CardRules card_rules{own, bench.simulation, "a", bench.a.card.engine()};
  std::optional<Planter> planter;
  bench.run([&] {
    script(planter.emplace(bench));
    Planter::settle();
  });
  Rules rules;
  for (const checker::Finding& finding : own.findings()) {
    std::string& rule = rules.emplace_back(sim::name_of(finding.rule));
    for (const std::string& field : marked_in(finding)) rule += " " + field;
  }
  return rules;
}

}  // namespace hcasim::test::connectx3
