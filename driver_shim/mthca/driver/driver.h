#pragma once

#include <cstdint>
#include <span>

#include "driver_shim/mthca/driver/event_queue.h"
#include "driver_shim/mthca/driver/keys.h"
#include "driver_shim/mthca/driver/qps.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/mutex.h"

namespace hcasim::mthca::driver {

// The verbs' objects on an InfiniHost. Each kind has a class of its own, and this one holds the
// lock that covers every command.
class Driver final : public verbs::Driver {
 public:
  // Boots the card. Throws verbs::Error.
  Driver(host::Host& host, Card& card);

  Chip chip() const { return core_.chip(); }

  const verbs::DeviceAttributes& attributes() const override { return attributes_; }
  Result<verbs::PortAttributes> query_port(std::uint8_t port) override;
  Result<verbs::Gid> query_gid(std::uint8_t port, std::uint32_t index) override;
  Result<std::uint16_t> query_pkey(std::uint8_t port, std::uint32_t index) override;
  Result<verbs::PortCounters> query_counters(std::uint8_t port) override;

  Result<verbs::ContextInfo> open_context(host::AddressSpace& memory,
                                          verbs::EventSink& events) override;
  Errno close_context(ContextId context) override;
  Result<Pd> alloc_pd(ContextId context) override;
  Errno dealloc_pd(Pd pd) override;

  Result<Key> register_region(const verbs::RegionSpec& spec) override;
  Result<Key> register_physical_region(const verbs::PhysicalRegionSpec& spec) override;
  Result<Key> register_dma_region(Pd pd, Access access) override;
  Errno deregister_region(Key key) override;
  Result<Key> alloc_fmr(const verbs::FmrSpec& spec) override;
  Errno unmap_fmrs(std::span<const Key> keys) override;

  Result<Cqn> create_cq(const verbs::CqSpec& spec) override;
  Errno resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) override;
  Errno destroy_cq(Cqn cqn) override;

  Result<Srqn> create_srq(const verbs::SrqSpec& spec) override;
  Errno modify_srq(Srqn srqn, const verbs::SrqChange& change) override;
  Result<verbs::SrqAttributes> query_srq(Srqn srqn) override;
  Errno destroy_srq(Srqn srqn) override;

  Result<Qpn> create_qp(const verbs::QpSpec& spec) override;
  Errno modify_qp(Qpn qpn, const verbs::QpAttributes& change) override;
  Result<verbs::QpAttributes> query_qp(Qpn qpn) override;
  Errno destroy_qp(Qpn qpn) override;
  Errno attach_multicast(Qpn qpn, const verbs::Gid& group, hca::Lid lid) override;
  Errno detach_multicast(Qpn qpn, const verbs::Gid& group, hca::Lid lid) override;

  // It needs no command, so it does not wait for the lock.
  Result<Key> map_fmr(Key key, std::span<const host::BusAddress> pages,
                      std::uint64_t iova) override {
    return keys_.map_fmr(key, pages, iova);
  }
  Result<Key> alloc_fast_region(Pd /*pd*/, std::uint32_t /*max_pages*/) override {
    return Errno::eopnotsupp;
  }
  Result<Key> alloc_window(Pd /*pd*/, hca::WindowType /*type*/) override {
    return Errno::eopnotsupp;
  }
  Errno dealloc_window(Key /*key*/) override { return Errno::eopnotsupp; }

 private:
  Errno ask_about(std::uint8_t port);
  void on_event(const mellanox::Eqe& eqe);

  verbs::Mutex mutex_;
  Core core_;
  verbs::DeviceAttributes attributes_;
  Keys keys_;
  Cqs cqs_;
  Srqs srqs_;
  Qps qps_;
  EventQueue events_;
};

}  // namespace hcasim::mthca::driver
