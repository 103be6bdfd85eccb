#include "driver_shim/verbs/driver.h"

namespace hcasim::verbs {

Result<PortAttributes> Driver::query_port(std::uint8_t /*port*/) { return Errno::eopnotsupp; }

Result<Gid> Driver::query_gid(std::uint8_t /*port*/, std::uint32_t /*index*/) {
  return Errno::eopnotsupp;
}

Result<std::uint16_t> Driver::query_pkey(std::uint8_t /*port*/, std::uint32_t /*index*/) {
  return Errno::eopnotsupp;
}

Result<PortCounters> Driver::query_counters(std::uint8_t /*port*/) { return Errno::eopnotsupp; }

Result<std::uint64_t> Driver::read_clock() { return Errno::eopnotsupp; }

Errno Driver::reregister_region(Key /*key*/, const RegionChange& /*change*/) {
  return Errno::eopnotsupp;
}

Result<Key> Driver::alloc_fmr(const FmrSpec& /*spec*/) { return Errno::eopnotsupp; }

Result<Key> Driver::map_fmr(Key /*key*/, std::span<const host::BusAddress> /*pages*/,
                            std::uint64_t /*iova*/) {
  return Errno::eopnotsupp;
}

Errno Driver::unmap_fmrs(std::span<const Key> /*keys*/) { return Errno::eopnotsupp; }

Errno Driver::resize_cq(Cqn /*cqn*/, std::uint32_t /*entries*/, host::VirtualAddress /*buffer*/) {
  return Errno::eopnotsupp;
}

Errno Driver::moderate_cq(Cqn /*cqn*/, CqModeration /*moderation*/) { return Errno::eopnotsupp; }

Result<Srqn> Driver::create_srq(const SrqSpec& /*spec*/) { return Errno::eopnotsupp; }

Errno Driver::modify_srq(Srqn /*srqn*/, const SrqChange& /*change*/) { return Errno::eopnotsupp; }

Result<SrqAttributes> Driver::query_srq(Srqn /*srqn*/) { return Errno::eopnotsupp; }

Errno Driver::destroy_srq(Srqn /*srqn*/) { return Errno::eopnotsupp; }

Errno Driver::attach_multicast(Qpn /*qpn*/, const Gid& /*group*/, Lid /*lid*/) {
  return Errno::eopnotsupp;
}

Errno Driver::detach_multicast(Qpn /*qpn*/, const Gid& /*group*/, Lid /*lid*/) {
  return Errno::eopnotsupp;
}

Result<Xrcd> Driver::alloc_xrcd(ContextId /*context*/) { return Errno::eopnotsupp; }

Errno Driver::open_xrcd(ContextId /*context*/, Xrcd /*domain*/) { return Errno::eopnotsupp; }

Errno Driver::close_xrcd(ContextId /*context*/, Xrcd /*domain*/) { return Errno::eopnotsupp; }

Result<Qpn> Driver::create_xrc_receive_qp(ContextId /*context*/, Xrcd /*domain*/) {
  return Errno::eopnotsupp;
}

Errno Driver::open_xrc_receive_qp(ContextId /*context*/, Xrcd /*domain*/, Qpn /*qpn*/) {
  return Errno::eopnotsupp;
}

Errno Driver::close_xrc_receive_qp(ContextId /*context*/, Qpn /*qpn*/) { return Errno::eopnotsupp; }

}  // namespace hcasim::verbs
