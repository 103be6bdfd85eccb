#include <mutex>

#include "driver_shim/mlx4/driver/driver.h"

// The verbs that concern one kind of object.
namespace hcasim::mlx4::driver {

Result<verbs::PortAttributes> Driver::query_port(std::uint8_t port) {
  const std::scoped_lock lock{mutex_};
  return port_.attributes(port);
}

Result<verbs::Gid> Driver::query_gid(std::uint8_t port, std::uint32_t index) {
  const std::scoped_lock lock{mutex_};
  return port_.gid(port, index);
}

Result<std::uint16_t> Driver::query_pkey(std::uint8_t port, std::uint32_t index) {
  const std::scoped_lock lock{mutex_};
  return port_.pkey(port, index);
}

Result<verbs::PortCounters> Driver::query_counters(std::uint8_t port) {
  const std::scoped_lock lock{mutex_};
  return port_.counters(port);
}

Result<Pd> Driver::alloc_pd(ContextId context) {
  const std::scoped_lock lock{mutex_};
  return owners_.alloc_pd(context);
}

Errno Driver::dealloc_pd(Pd pd) {
  const std::scoped_lock lock{mutex_};
  return owners_.dealloc_pd(pd);
}

Result<Key> Driver::register_region(const verbs::RegionSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return keys_.register_region(spec);
}

Result<Key> Driver::register_physical_region(const verbs::PhysicalRegionSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return keys_.register_physical_region(spec);
}

Result<Key> Driver::register_dma_region(Pd pd, Access access) {
  const std::scoped_lock lock{mutex_};
  return keys_.register_dma_region(pd, access);
}

Result<Key> Driver::alloc_fast_region(Pd pd, std::uint32_t max_pages) {
  const std::scoped_lock lock{mutex_};
  return keys_.alloc_fast_region(pd, max_pages);
}

Result<Key> Driver::alloc_window(Pd pd, hca::WindowType type) {
  const std::scoped_lock lock{mutex_};
  return keys_.alloc_window(pd, type);
}

Errno Driver::reregister_region(Key key, const verbs::RegionChange& change) {
  const std::scoped_lock lock{mutex_};
  return keys_.reregister_region(key, change);
}

Errno Driver::deregister_region(Key key) {
  const std::scoped_lock lock{mutex_};
  return keys_.deregister_region(key);
}

Errno Driver::dealloc_window(Key key) {
  const std::scoped_lock lock{mutex_};
  return keys_.dealloc_window(key);
}

Result<Cqn> Driver::create_cq(const verbs::CqSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return cqs_.create(spec);
}

Errno Driver::resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  const std::scoped_lock lock{mutex_};
  return cqs_.resize(cqn, entries, buffer);
}

Errno Driver::moderate_cq(Cqn cqn, verbs::CqModeration moderation) {
  const std::scoped_lock lock{mutex_};
  return cqs_.moderate(cqn, moderation);
}

Errno Driver::destroy_cq(Cqn cqn) {
  const std::scoped_lock lock{mutex_};
  return cqs_.destroy(cqn);
}

Result<Srqn> Driver::create_srq(const verbs::SrqSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return srqs_.create(spec);
}

Errno Driver::modify_srq(Srqn srqn, const verbs::SrqChange& change) {
  const std::scoped_lock lock{mutex_};
  return srqs_.modify(srqn, change);
}

Result<verbs::SrqAttributes> Driver::query_srq(Srqn srqn) {
  const std::scoped_lock lock{mutex_};
  return srqs_.query(srqn);
}

Errno Driver::destroy_srq(Srqn srqn) {
  const std::scoped_lock lock{mutex_};
  return srqs_.destroy(srqn);
}

Result<Qpn> Driver::create_qp(const verbs::QpSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return qps_.create(spec);
}

Errno Driver::modify_qp(Qpn qpn, const verbs::QpAttributes& change) {
  const std::scoped_lock lock{mutex_};
  return qps_.modify(qpn, change);
}

Result<verbs::QpAttributes> Driver::query_qp(Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  return qps_.query(qpn);
}

Errno Driver::destroy_qp(Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  return qps_.destroy(qpn);
}

Errno Driver::attach_multicast(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  const std::scoped_lock lock{mutex_};
  return qps_.attach(qpn, group, lid);
}

Errno Driver::detach_multicast(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  const std::scoped_lock lock{mutex_};
  return qps_.detach(qpn, group, lid);
}

Result<Xrcd> Driver::alloc_xrcd(ContextId context) {
  const std::scoped_lock lock{mutex_};
  return xrc_domains_.alloc(context);
}

Errno Driver::open_xrcd(ContextId context, Xrcd domain) {
  const std::scoped_lock lock{mutex_};
  return xrc_domains_.open(context, domain);
}

Errno Driver::close_xrcd(ContextId context, Xrcd domain) {
  const std::scoped_lock lock{mutex_};
  return xrc_domains_.close(context, domain);
}

Result<Qpn> Driver::create_xrc_receive_qp(ContextId context, Xrcd domain) {
  const std::scoped_lock lock{mutex_};
  return qps_.create_xrc_receiver(context, domain);
}

Errno Driver::open_xrc_receive_qp(ContextId context, Xrcd domain, Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  return qps_.open_xrc_receiver(context, domain, qpn);
}

Errno Driver::close_xrc_receive_qp(ContextId context, Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  return qps_.close_xrc_receiver(context, qpn);
}

}  // namespace hcasim::mlx4::driver
