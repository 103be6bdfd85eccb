#pragma once

#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/registers.h"
#include "tests/driver_shim/checker/faulty_provider.h"
#include "tests/support/card_test.h"

namespace hcasim::test::connectx3 {

using namespace mlx4;
using hca::Opcode;
using host::VirtualAddress;
using verbs::Errno;
using verbs::SendRequest;

// A connection whose end on node a has the faults. Its send slots are 256 bytes.
struct Rig {
  static constexpr verbs::QpCapacity capacity{
      .send_requests = 7, .receive_requests = 8, .send_sges = 8, .receive_sges = 4};

  explicit Rig(CheckedBench& its)
      : bench{its},
        provider{its.provider_a},
        ends{its.connect({.capacity = capacity})},
        local{its.a.patterned(4 * KiB)},
        remote{its.b.patterned(4 * KiB)} {}

  const verbs::QpSpec& qp() const { return provider.qps.at(ends.a.qp.number()).spec; }
  const verbs::CqSpec& cq() const { return provider.cqs.at(ends.a.cq.number()).spec; }
  VirtualAddress send_slot(std::uint64_t slot) const {
    return qp().buffer + slot * qp().send.stride();
  }
  VirtualAddress receive_slot(std::uint64_t slot) const {
    return qp().buffer + qp().send.bytes() + slot * qp().receive.stride();
  }
  VirtualAddress cqe(std::uint64_t slot) const {
    return cq().buffer + ((slot + 1) * bench.a.context->info().cqe_bytes - Cqe::size);
  }

  template <typename F>
  void set(VirtualAddress structure, typename F::Type value) const {
    auto layout = F::Owner::from(bench.a.read(structure, F::Owner::size));
    layout.template set<F>(value);
    bench.a.context->memory().write(structure, layout.bytes);
  }
  // The provider's next posts leave this value behind.
  template <typename F>
  void posts_set(VirtualAddress structure, typename F::Type value) {
    provider.on_post = [this, structure, value](verbs::Post&) { set<F>(structure, value); };
  }

  SendRequest write(std::uint32_t sges = 1) const {
    SendRequest request{.opcode = Opcode::rdma_write, .remote = remote.remote()};
    request.local.assign(sges, local.sge(0, 8));
    return request;
  }
  SendRequest inline_write(std::uint32_t bytes) const {
    return {.opcode = Opcode::rdma_write,
            .local = {local.sge(0, bytes)},
            .remote = remote.remote(),
            .inline_data = true};
  }
  void post(const SendRequest& request) const { ends.a.post(request); }
  void complete_writes(int count) const {
    for (int i = 0; i < count; ++i) ends.a.complete(write());
  }
  // Their CQEs stay in the CQ.
  void leave_unpolled(int count) const {
    for (int i = 0; i < count; ++i) post(write());
    sim::sleep_for(std::chrono::microseconds{100});
  }
  void move_to(hca::QpState state) const {
    verbs::QpAttributes change{.state = state};
    if (state == hca::QpState::init) {
      change.pkey_index = 0;
      change.port = verbs::first_port;
      change.access = hca::remote_rights;
    }
    REQUIRE(ends.a.qp.modify(change) == Errno::ok);
  }

  CheckedBench& bench;
  FaultyProvider& provider;
  Ends ends;
  verbs::Region local;
  verbs::Region remote;
};

// The rules that a script breaks, each followed by the fields that it marks.
inline Rules verdict(const std::function<void(Rig&)>& script) {
  CheckedBench bench{presets::connectx3()};
  std::optional<Rig> rig;
  bench.run([&] { script(rig.emplace(bench)); });
  Rules rules = bench.broken();
  for (std::string& rule : rules) {
    for (const std::string& field : marked_in(bench.finding(rule))) rule += " " + field;
  }
  return rules;
}

// Posts one request, after which a field of its WQE has this value.
template <typename F>
Rules with_field(std::uint32_t offset, typename F::Type value,
                 const std::function<SendRequest(Rig&)>& request) {
  return verdict([&](Rig& rig) {
    rig.posts_set<F>(rig.send_slot(0) + offset, value);
    rig.provider.on_doorbell = [&](FaultyProvider::Doorbell& rung) {
      if (rung.page != verbs::DoorbellPage::blueflame) return;
      const Bytes segment = Bytes{rung.bytes}.subspan(offset);
      auto layout = F::Owner::from(segment);
      layout.template set<F>(value);
      layout.store(segment);
    };
    rig.post(request(rig));
  });
}

}  // namespace hcasim::test::connectx3
