#pragma once

#include "driver_shim/i40iw/driver/event_queue.h"
#include "driver_shim/i40iw/driver/qps.h"
#include "driver_shim/i40iw/driver/stags.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/mutex.h"
#include "models/i40iw/layouts/events.h"
#include "sim/probe.h"

namespace hcasim::i40iw::driver {

// The X722's driver. Make it in a sim::Thread: it boots the card.
class Driver final : public verbs::Driver {
 public:
  Driver(host::Host& host, Card& card);

  const verbs::DeviceAttributes& attributes() const override { return core_.attributes; }
  Result<verbs::PortAttributes> query_port(std::uint8_t port) override;
  Result<verbs::Gid> query_gid(std::uint8_t port, std::uint32_t index) override;
  hca::iwarp::Connections* connections() override { return core_.card.engine().connections(); }

  Result<verbs::ContextInfo> open_context(host::AddressSpace& memory,
                                          verbs::EventSink& events) override;
  Errno close_context(ContextId context) override;

  Result<Pd> alloc_pd(ContextId context) override;
  Errno dealloc_pd(Pd pd) override;
  Result<Key> register_region(const verbs::RegionSpec& spec) override;
  Result<Key> register_physical_region(const verbs::PhysicalRegionSpec& spec) override;
  Result<Key> register_dma_region(Pd pd, Access access) override;
  Result<Key> alloc_fast_region(Pd pd, std::uint32_t max_pages) override;
  Result<Key> alloc_window(Pd pd, hca::WindowType type) override;
  Errno deregister_region(Key key) override;
  Errno dealloc_window(Key key) override;
  Result<Cqn> create_cq(const verbs::CqSpec& spec) override;
  Errno destroy_cq(Cqn cqn) override;
  Result<Qpn> create_qp(const verbs::QpSpec& spec) override;
  Errno modify_qp(Qpn qpn, const verbs::QpAttributes& change) override;
  Result<verbs::QpAttributes> query_qp(Qpn qpn) override;
  Errno destroy_qp(Qpn qpn) override;

  // Makes a QP idle again, for a provider that has cleared its rings. libirdma never does.
  Errno recycle_qp(Qpn qpn);
  // For what has been posted to a queue since its flush was polled.
  Errno flush_again(Qpn qpn, hca::WorkQueue queue);
  // Writes pages to the PBL of a fast region, which the card must have finished with. It takes no
  // time and no lock.
  Pbl map_fast_region(Key key, std::span<const host::BusAddress> pages) {
    return stags_.map_fast_region(key, pages);
  }

  // Every entry of the AEQ, as it is read.
  sim::Probe<Aeqe>& async_entries() { return async_entries_; }

 private:
  void on_completion_event(const Ceqe& entry);
  void on_async_event(const Aeqe& entry);

  verbs::Mutex mutex_;
  sim::Probe<Aeqe> async_entries_;
  Core core_;
  Stags stags_{core_};
  Cqs cqs_{core_};
  Qps qps_{core_, cqs_};
  EventQueue<Aeqe> aeq_;
  EventQueue<Ceqe> ceq_;
};

}  // namespace hcasim::i40iw::driver
