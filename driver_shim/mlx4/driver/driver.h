#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/mlx4/driver/core.h"
#include "driver_shim/mlx4/driver/qp_mailbox.h"
#include "driver_shim/verbs/allocators.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/mutex.h"
#include "models/mlx4/layouts/mpt.h"

namespace hcasim::mlx4::driver {

using hca::Access;
using hca::Cqn;
using hca::Key;
using hca::Pd;
using hca::Qpn;
using verbs::ContextId;

// The verbs' objects on a ConnectX-3: the part of the driver that Linux calls mlx4_ib. One lock
// covers every call. Keys are in keys.cc, and CQs and QPs in queues.cc.
class Driver final : public verbs::Driver {
 public:
  // Boots the card. Throws verbs::Error.
  Driver(host::Host& host, hca::Lid lid);

  const verbs::DeviceAttributes& attributes() const override { return attributes_; }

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

 private:
  struct Context {
    host::AddressSpace* memory;
    verbs::EventSink* events;
    std::uint32_t uar;
  };

  struct Domain {
    ContextId context;
    std::uint32_t users = 0;
  };

  // Memory that an object holds: any pinned range of its context's, and any MTT entries.
  struct Mapping {
    host::VirtualAddress address{};
    std::uint64_t pinned_bytes = 0;
    std::optional<MttRun> mtts;
    std::uint8_t log_page_size = 0;
  };

  struct QueueMemory {
    Mapping buffer;
    Mapping record;
    host::BusAddress record_address{};
  };

  struct KeyRecord {
    ContextId context;
    Pd pd;
    bool is_window;
    Mapping mapping;
  };

  struct CqRecord {
    ContextId context;
    QueueMemory memory;
    std::uint32_t users = 0;
  };

  struct QpRecord {
    ContextId context;
    QueueMemory memory;
    QpFacts facts;
  };

  Result<Mapping> map(ContextId context, host::VirtualAddress address, std::uint64_t length,
                      std::uint64_t iova);
  Result<QueueMemory> map_queue(ContextId context, host::VirtualAddress buffer, std::uint64_t bytes,
                                host::VirtualAddress record, std::uint32_t record_bytes);
  void unmap(ContextId context, const Mapping& mapping);
  void unmap(ContextId context, const QueueMemory& memory);
  // A free number whose entry in `table` is backed by memory.
  Result<std::uint32_t> claim(verbs::NumberAllocator& numbers, const IcmTable& table);

  // Takes over the mapping, even if it fails.
  Result<Key> install(Pd pd, MptEntry entry, const Mapping& mapping);
  Errno remove_key(Key key, bool is_window);

  Errno start_cq(Cqn cqn, const verbs::CqSpec& spec, const QueueMemory& memory);
  bool is_valid(const verbs::QpSpec& spec) const;
  Result<Qpn> claim_qpn(verbs::QpRole role);
  Errno move(QpFacts& qp, const verbs::QpAttributes& change);

  void on_event(const Eqe& eqe);

  verbs::Mutex mutex_;
  std::map<ContextId, Context> contexts_;
  std::map<Pd, Domain> domains_;
  std::map<Key, KeyRecord> keys_;  // by the key with a tag of 0
  std::map<Cqn, CqRecord> cqs_;
  std::map<Qpn, QpRecord> qps_;

  Core core_;
  verbs::DeviceAttributes attributes_;
  verbs::NumberAllocator uars_;
  verbs::NumberAllocator pds_;
  verbs::NumberAllocator mpt_slots_;
  verbs::NumberAllocator cqns_;
  verbs::NumberAllocator qpns_;
  std::uint32_t contexts_opened_ = 0;
  std::uint32_t key_generation_ = 0;  // the bits of a new key's index above the table's size
};

}  // namespace hcasim::mlx4::driver
