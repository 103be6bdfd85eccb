#include "tests/driver_shim/scene.h"

#include <memory>

#include "tests/support/printing.h"

namespace hcasim::test {

using namespace verbs;

void Scene::play(const BenchOptions& options, const std::function<void(Scene&)>& body) {
  std::vector<hca::KeyFault> refused;
  Bench stage{options};
  stage.record_packets();
  stage.b.card.engine().probes().key_refused.attach(
      [&](const hca::KeyRefused& refusal) { refused.push_back(refusal.fault); });
  stage.run([&] {
    Scene scene{stage, refused};
    body(scene);
  });
}

Scene::Scene(Bench& stage, const std::vector<hca::KeyFault>& refused)
    : bench{stage},
      faults{refused},
      context{*stage.b.context},
      ends{stage.connect({.role = QpRole::privileged}, impatient)},
      memory{stage.b.patterned(size, all_rights, 1)},
      buffer{stage.a.patterned(size, all_rights, 2)} {}

void Scene::reconnect(Ends& pair, const ConnectionSettings& settings) {
  for (Qp* qp : {&pair.a.qp, &pair.b.qp}) {
    require(qp->modify({.state = QpState::reset}), "reset a QP");
  }
  if (has(bench.card, iwarp)) {
    std::construct_at(&pair, bench.connect({.role = QpRole::privileged}, settings));
    return;
  }
  for (Qp* qp : {&pair.a.qp, &pair.b.qp}) {
    require(qp->modify(initial(qp->service(), hca::remote_rights)), "initialise a QP");
  }
  bench.join(pair.a.qp, pair.b.qp, settings);
}

bool Scene::fails_with(Status status, Status expected) const {
  UNSCOPED_INFO("the status is " << sim::name_of(status));
  return has(bench.card, infiniband) ? status == expected : status != Status::success;
}

SendRequest Scene::bind(Window window, Access rights) const {
  return {.opcode = Opcode::bind_mw,
          .bind = {hca::with_next_tag(window.rkey), window.type, memory.key, raw(memory.address),
                   size, rights}};
}

SendRequest Scene::fast_register(Key key, Access rights) const {
  const PageList list = context.alloc_page_list(size / host::page_size);
  return {.opcode = Opcode::fast_reg,
          .fast_reg = require(context.map_pages(list, memory.address, size, key, rights), "map")};
}

SendRequest Scene::invalidate(Key key) { return {.opcode = Opcode::local_inv, .invalidate = key}; }

SendRequest Scene::access(Opcode opcode, Key key, std::uint32_t offset,
                          std::uint32_t length) const {
  return {.opcode = opcode,
          .local = {buffer.sge(0, length)},
          .remote = {raw(memory.address) + offset, key},
          .swap_or_add = 1};
}

SendRequest Scene::send_with_invalidate(Key key) {
  return {.opcode = Opcode::send_with_inv, .invalidate = key};
}

Key Scene::region(Access rights, std::optional<Pd> pd) const {
  return context.register_region(memory.address, size, rights, pd).key;
}

Key Scene::physical_region(std::optional<Pd> pd) const {
  return context.register_physical_region(memory.address, size, all_rights, pd).key;
}

Key Scene::fast_region() const {
  const Key key = hca::with_next_tag(context.alloc_fast_region(size / host::page_size));
  by_owner(fast_register(key));
  return key;
}

Key Scene::window(WindowType type, Access rights) const {
  const SendRequest request = bind(context.alloc_window(type), rights);
  by_owner(request);
  return request.bind.rkey;
}

void Scene::by_owner(const SendRequest& request) const {
  REQUIRE(owner.complete(request).status == Status::success);
}

void Scene::by_peer(const SendRequest& request) const {
  REQUIRE(peer.complete(request).status == Status::success);
}

bool Scene::reaches(Key key) {
  if (owner.state() != QpState::rts || peer.state() != QpState::rts) reconnect(ends);
  const Status status = peer.complete(access(Opcode::rdma_read, key)).status;
  REQUIRE((status == Status::success || fails_with(status, Status::rem_access_err)));
  if (status != Status::success) reconnect(ends);
  return status == Status::success;
}

void Scene::strike(fabric::PacketKind kind, fabric::Mishap mishap, Time delay) const {
  const fabric::Fault fault =
      fabric::NthPacketFault{.mishap = mishap, .filter = {.kind = kind}, .delay = delay};
  bench.network.arm_faults({&fault, 1});
}

std::vector<int> Scene::naks() const {
  std::vector<int> syndromes;
  for (const SeenPacket& packet : bench.packets) {
    if (packet.headers.syndrome >= 0x20) syndromes.push_back(packet.headers.syndrome);
  }
  return syndromes;
}

std::optional<EventType> Scene::owner_event() const {
  const auto event = context.wait_for_async_event(sim::now() + std::chrono::microseconds{100});
  if (!event) return std::nullopt;
  CHECK(event->qpn == owner.qp.number());
  return event->type;
}

}  // namespace hcasim::test
