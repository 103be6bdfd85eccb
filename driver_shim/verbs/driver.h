#pragma once

#include <cstdint>
#include <span>

#include "driver_shim/verbs/attributes.h"
#include "driver_shim/verbs/qp_attributes.h"
#include "driver_shim/verbs/result.h"
#include "driver_shim/verbs/specs.h"
#include "models/host/address_space.h"

namespace hcasim::hca::iwarp {
class Connections;
}

namespace hcasim::verbs {

class Observer;

// Where a context's events go. The calls come from the interrupt handler, and must not block.
class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void on_completion_event(Cqn cqn) = 0;
  virtual void on_async_event(const AsyncEvent& event) = 0;
};

// The kernel's half of the verbs, for one card. It owns the card's objects, and knows nothing of
// work requests. Calls block the simulated thread that makes them, and any number may overlap.
//
// What is not pure virtual is optional, and gives EOPNOTSUPP on a card that lacks it.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual const DeviceAttributes& attributes() const = 0;
  virtual Result<PortAttributes> query_port(std::uint8_t port);
  // An empty entry is all zeros.
  virtual Result<Gid> query_gid(std::uint8_t port, std::uint32_t index);
  virtual Result<std::uint16_t> query_pkey(std::uint8_t port, std::uint32_t index);
  virtual Result<PortCounters> query_counters(std::uint8_t port);
  // What the clock page shows now. It does not block, so it may be called outside a thread.
  virtual Result<std::uint64_t> read_clock();
  // For the connection manager of an iWARP card. Null on InfiniBand.
  virtual hca::iwarp::Connections* connections() { return nullptr; }

  // `memory` and `events` must last until the context is closed, or the simulation stops.
  virtual Result<ContextInfo> open_context(host::AddressSpace& memory, EventSink& events) = 0;
  // Destroys whatever the context still holds, as when a program exits. The context is gone, and
  // its memory unpinned, even if the card has failed.
  virtual Errno close_context(ContextId context) = 0;

  virtual Result<Pd> alloc_pd(ContextId context) = 0;
  virtual Errno dealloc_pd(Pd pd) = 0;

  // Each gives one key, which is both lkey and rkey.
  virtual Result<Key> register_region(const RegionSpec& spec) = 0;
  virtual Result<Key> register_physical_region(const PhysicalRegionSpec& spec) = 0;
  // All of memory, by bus address.
  virtual Result<Key> register_dma_region(Pd pd, Access access) = 0;
  virtual Result<Key> alloc_fast_region(Pd pd, std::uint32_t max_pages) = 0;
  virtual Result<Key> alloc_window(Pd pd, WindowType type) = 0;
  // These three go by the key's index, so any tag will do.
  virtual Errno reregister_region(Key key, const RegionChange& change);
  virtual Errno deregister_region(Key key) = 0;
  virtual Errno dealloc_window(Key key) = 0;

  // An FMR is named by any key that it has had, and freed by deregister_region() once unmapped.
  virtual Result<Key> alloc_fmr(const FmrSpec& spec);
  // Maps whole pages at `iova`, which starts a page, under a new key. It takes the CPU's time. The
  // card may honour earlier keys until the FMR is unmapped. EINVAL after `max_fmr_maps` mappings.
  virtual Result<Key> map_fmr(Key key, std::span<const host::BusAddress> pages, std::uint64_t iova);
  // Returns once the card has dropped every key that these FMRs have had.
  virtual Errno unmap_fmrs(std::span<const Key> keys);

  virtual Result<Cqn> create_cq(const CqSpec& spec) = 0;
  // `entries` is a power of two. On return the old buffer ends with the card's mark of a resize,
  // and is no longer pinned.
  virtual Errno resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer);
  virtual Errno moderate_cq(Cqn cqn, CqModeration moderation);
  virtual Errno destroy_cq(Cqn cqn) = 0;

  virtual Result<Srqn> create_srq(const SrqSpec& spec);
  virtual Errno modify_srq(Srqn srqn, const SrqChange& change);
  virtual Result<SrqAttributes> query_srq(Srqn srqn);
  virtual Errno destroy_srq(Srqn srqn);

  virtual Result<Qpn> create_qp(const QpSpec& spec) = 0;
  virtual Errno modify_qp(Qpn qpn, const QpAttributes& change) = 0;
  virtual Result<QpAttributes> query_qp(Qpn qpn) = 0;
  // EBUSY while it is attached to a multicast group.
  virtual Errno destroy_qp(Qpn qpn) = 0;

  virtual Errno attach_multicast(Qpn qpn, const Gid& group, Lid lid);
  virtual Errno detach_multicast(Qpn qpn, const Gid& group, Lid lid);

  // XRC domains, and the receiving QPs in them, are shared between contexts. Each call that makes
  // or opens one takes a reference, and the object goes with its last. Every context that holds a
  // QP gets its events, once. It is changed and queried like any other.
  virtual Result<Xrcd> alloc_xrcd(ContextId context);
  virtual Errno open_xrcd(ContextId context, Xrcd domain);
  virtual Errno close_xrcd(ContextId context, Xrcd domain);
  virtual Result<Qpn> create_xrc_receive_qp(ContextId context, Xrcd domain);
  virtual Errno open_xrc_receive_qp(ContextId context, Xrcd domain, Qpn qpn);
  virtual Errno close_xrc_receive_qp(ContextId context, Qpn qpn);

  // Whom this card's providers report to, if anyone. Set it before the first context is opened.
  Observer* observer() const { return observer_; }
  void set_observer(Observer* observer) { observer_ = observer; }

 private:
  Observer* observer_ = nullptr;
};

}  // namespace hcasim::verbs
