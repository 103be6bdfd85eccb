#include <mutex>

#include "driver_shim/i40iw/driver/driver.h"

// The verbs that concern one kind of object.
namespace hcasim::i40iw::driver {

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
  return stags_.register_region(spec);
}

Result<Key> Driver::register_physical_region(const verbs::PhysicalRegionSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return stags_.register_physical_region(spec);
}

Result<Key> Driver::register_dma_region(Pd pd, Access access) {
  const std::scoped_lock lock{mutex_};
  return stags_.register_dma_region(pd, access);
}

Result<Key> Driver::alloc_fast_region(Pd pd, std::uint32_t max_pages) {
  const std::scoped_lock lock{mutex_};
  return stags_.alloc_fast_region(pd, max_pages);
}

Result<Key> Driver::alloc_window(Pd pd, hca::WindowType type) {
  const std::scoped_lock lock{mutex_};
  return stags_.alloc_window(pd, type);
}

Errno Driver::deregister_region(Key key) {
  const std::scoped_lock lock{mutex_};
  return stags_.deregister_region(key);
}

Errno Driver::dealloc_window(Key key) {
  const std::scoped_lock lock{mutex_};
  return stags_.dealloc_window(key);
}

Result<Cqn> Driver::create_cq(const verbs::CqSpec& spec) {
  const std::scoped_lock lock{mutex_};
  return cqs_.create(spec);
}

Errno Driver::destroy_cq(Cqn cqn) {
  const std::scoped_lock lock{mutex_};
  return cqs_.destroy(cqn);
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

Errno Driver::recycle_qp(Qpn qpn) {
  const std::scoped_lock lock{mutex_};
  return qps_.recycle(qpn);
}

Errno Driver::flush_again(Qpn qpn, hca::WorkQueue queue) {
  const std::scoped_lock lock{mutex_};
  return qps_.flush_again(qpn, queue);
}

}  // namespace hcasim::i40iw::driver
