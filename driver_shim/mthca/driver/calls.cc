#include <mutex>

#include "driver_shim/mthca/driver/driver.h"

// The verbs that concern one kind of object.
namespace hcasim::mthca::driver {

Result<Pd> Driver::alloc_pd(ContextId context) {
  const std::scoped_lock lock{mutex_};
  return core_.owners.alloc_pd(context);
}

Errno Driver::dealloc_pd(Pd pd) {
  const std::scoped_lock lock{mutex_};
  return core_.owners.dealloc_pd(pd);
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

Errno Driver::deregister_region(Key key) {
  const std::scoped_lock lock{mutex_};
  return keys_.deregister(key);
}

Result<Key> Driver::alloc_fmr(const verbs::FmrSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return keys_.alloc_fmr(spec);
}

Errno Driver::unmap_fmrs(std::span<const Key> keys) {
  const std::scoped_lock lock{mutex_};
  return keys_.unmap_fmrs(keys);
}

Result<Cqn> Driver::create_cq(const verbs::CqSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return cqs_.create(spec);
}

Errno Driver::resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  const std::scoped_lock lock{mutex_};
  return cqs_.resize(cqn, entries, buffer);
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

}  // namespace hcasim::mthca::driver
