#include "scenarios/engine/traces/vocabulary.h"

#include "sim/invariant.h"

namespace hcasim::scenarios::traces {

StepName describe(sim::Step step) {
  switch (step) {
    case sim::Step::doorbell_write: return {"doorbell write", Track::pcie_mmio};
    case sim::Step::wqe_read: return {"WQE read", Track::pcie_read};
    case sim::Step::table_read: return {"cache miss", Track::pcie_read};
    case sim::Step::payload_read: return {"payload read", Track::pcie_read};
    case sim::Step::receive_wqe_read: return {"receive WQE read", Track::pcie_read};
    case sim::Step::payload_write: return {"payload write", Track::pcie_write};
    case sim::Step::cq_record_read: return {"CQ record read", Track::pcie_read};
    case sim::Step::cqe_write: return {"CQE write", Track::pcie_write};
    case sim::Step::interrupt: return {"interrupt", Track::pcie_write};
    case sim::Step::doorbell_decode: return {"decode doorbell", Track::doorbell};
    case sim::Step::wqe_decode: return {"decode WQE", Track::wqe_fetch};
    case sim::Step::cache_fill: return {"fill cache", Track::caches};
    case sim::Step::key_handover: return {"start key operation", Track::requester};
    case sim::Step::request_build: return {"build request", Track::requester};
    case sim::Step::reply_build: return {"build reply", Track::reply};
    case sim::Step::transmit: return {"transmit", Track::transmit};
    case sim::Step::receive: return {"receive", Track::receive};
    case sim::Step::retire: return {"retire", Track::retire};
    case sim::Step::cqe_build: return {"build CQE", Track::completion};
    case sim::Step::hop_to_switch: return {"hop to switch", Track::wire};
    case sim::Step::hop_to_card: return {"hop to card", Track::wire};
    case sim::Step::page_list_read: return {"page list read", Track::pcie_read};
    case sim::Step::bind: return {"bind", Track::keys};
    case sim::Step::fast_register: return {"fast register", Track::keys};
    case sim::Step::invalidate: return {"invalidate", Track::keys};
    case sim::Step::ordering_stall: return {"ordering stall", Track::ordering};
  }
  broken_invariant("every step has a name");
}

Track track_of(hca::Block stage) {
  switch (stage) {
    case hca::Block::doorbell: return Track::doorbell;
    case hca::Block::wqe_fetch: return Track::wqe_fetch;
    case hca::Block::keys: return Track::keys;
    case hca::Block::requester: return Track::requester;
    case hca::Block::reply: return Track::reply;
    case hca::Block::transmit: return Track::transmit;
    case hca::Block::receive: return Track::receive;
    case hca::Block::retire: return Track::retire;
    case hca::Block::flush: return Track::flush;
    case hca::Block::completion: return Track::completion;
    case hca::Block::events: return Track::events;
    case hca::Block::timers: break;
  }
  broken_invariant("the timers are never occupied");
}

std::string_view label_of(Track track) {
  switch (track) {
    case Track::cpu: return "cpu";
    case Track::pcie_mmio: return "pcie_mmio";
    case Track::pcie_read: return "pcie_read";
    case Track::pcie_write: return "pcie_write";
    case Track::doorbell: return "doorbell";
    case Track::wqe_fetch: return "wqe_fetch";
    case Track::ordering: return "ordering";
    case Track::keys: return "keys";
    case Track::requester: return "requester";
    case Track::reply: return "reply";
    case Track::transmit: return "transmit";
    case Track::port: return "port";
    case Track::wire: return "wire";
    case Track::receive: return "receive";
    case Track::caches: return "caches";
    case Track::retire: return "retire";
    case Track::flush: return "flush";
    case Track::completion: return "completion";
    case Track::events: return "events";
    case Track::key_changes: return "key_changes";
    case Track::qp_states: return "qp_states";
  }
  broken_invariant("every track has a name");
}

std::string_view label_of(sim::Activity activity) {
  switch (activity) {
    case sim::Activity::pcie: return "pcie";
    case sim::Activity::card: return "card";
    case sim::Activity::wire: return "wire";
    case sim::Activity::registration: return "registration";
    case sim::Activity::invalidation: return "invalidation";
    case sim::Activity::ordering_stall: return "ordering_stall";
  }
  broken_invariant("every activity has a name");
}

std::string_view label_of(host::CpuTask task) {
  switch (task) {
    case host::CpuTask::post_send: return "post send";
    case host::CpuTask::doorbell: return "ring doorbell";
    case host::CpuTask::post_receive: return "post receive";
    case host::CpuTask::poll: return "poll";
    case host::CpuTask::interrupt: return "take interrupt";
    case host::CpuTask::map_pages: return "map pages";
    case host::CpuTask::protocol: return "protocol";
  }
  broken_invariant("every task has a name");
}

std::string_view label_of(hca::KeyChange change) {
  switch (change) {
    case hca::KeyChange::installed: return "installed";
    case hca::KeyChange::removed: return "removed";
    case hca::KeyChange::bound: return "bound";
    case hca::KeyChange::unbound: return "unbound";
    case hca::KeyChange::fast_registered: return "fast registered";
    case hca::KeyChange::invalidated_locally: return "invalidated locally";
    case hca::KeyChange::invalidated_remotely: return "invalidated remotely";
    case hca::KeyChange::mapped: return "mapped";
    case hca::KeyChange::unmapped: return "unmapped";
  }
  broken_invariant("every change has a name");
}

}  // namespace hcasim::scenarios::traces
