#pragma once

#include <cstdint>

#include "driver_shim/mlx4/driver/keys.h"
#include "driver_shim/mlx4/driver/qps.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/mutex.h"

namespace hcasim::mlx4::driver {

// The verbs' objects on a ConnectX-3: the part of the driver that Linux calls mlx4_ib. Each kind
// has a class of its own, and this one holds the lock that covers every call to them.
class Driver final : public verbs::Driver {
 public:
  // Boots the card. Throws verbs::Error.
  Driver(host::Host& host, hca::Lid lid);

  const verbs::DeviceAttributes& attributes() const override { return core_.attributes; }
  Result<verbs::PortAttributes> query_port(std::uint8_t port) override;
  Result<verbs::Gid> query_gid(std::uint8_t port, std::uint32_t index) override;
  Result<std::uint16_t> query_pkey(std::uint8_t port, std::uint32_t index) override;
  Result<verbs::PortCounters> query_counters(std::uint8_t port) override;
  Result<std::uint64_t> read_clock() override;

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
  Errno reregister_region(Key key, const verbs::RegionChange& change) override;
  Errno deregister_region(Key key) override;
  Errno dealloc_window(Key key) override;

  Result<Cqn> create_cq(const verbs::CqSpec& spec) override;
  Errno resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) override;
  Errno moderate_cq(Cqn cqn, verbs::CqModeration moderation) override;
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

  Result<Xrcd> alloc_xrcd(ContextId context) override;
  Errno open_xrcd(ContextId context, Xrcd domain) override;
  Errno close_xrcd(ContextId context, Xrcd domain) override;
  Result<Qpn> create_xrc_receive_qp(ContextId context, Xrcd domain) override;
  Errno open_xrc_receive_qp(ContextId context, Xrcd domain, Qpn qpn) override;
  Errno close_xrc_receive_qp(ContextId context, Qpn qpn) override;

 private:
  void on_event(const Eqe& eqe);

  host::Host& host_;
  verbs::Mutex mutex_;
  Core core_;
  verbs::Owners owners_;
  Port port_;
  Groups groups_;
  Keys keys_;
  Cqs cqs_;
  XrcDomains xrc_domains_;
  Srqs srqs_;
  Qps qps_;
};

}  // namespace hcasim::mlx4::driver
