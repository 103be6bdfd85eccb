#pragma once

#include <cstdint>
#include <span>

#include "driver_shim/verbs/qp_attributes.h"
#include "driver_shim/verbs/result.h"
#include "driver_shim/verbs/work.h"
#include "models/host/address_space.h"

namespace hcasim::verbs {

enum class ContextId : std::uint32_t {};

// There is no subnet administrator to ask for a path, so a port's GUID follows from its LID.
constexpr std::uint64_t guid_of(Lid lid) { return 0x0002'c903'0000'0000 | raw(lid); }

struct DeviceAttributes {
  Lid lid{};
  std::uint32_t max_mtu = 0;
  std::uint32_t max_qp = 0;
  std::uint32_t max_qp_wr = 0;
  std::uint32_t max_sge = 0;
  std::uint32_t max_sge_rd = 0;  // of an RDMA Read
  std::uint32_t max_cq = 0;
  std::uint32_t max_cqe = 0;
  std::uint32_t max_mr = 0;
  std::uint32_t max_pd = 0;
  std::uint32_t max_fast_reg_pages = 0;
  std::uint8_t max_qp_rd_atom = 0;       // as a responder
  std::uint8_t max_qp_init_rd_atom = 0;  // as a requester
  bool memory_extensions = false;        // fast registration, local and remote invalidation
  bool type_1_windows = false;
  bool type_2_windows = false;
  Key local_dma_lkey{};  // lets a privileged QP use bus addresses
};

// Where a context's events go. The calls come from the interrupt handler, and must not block.
class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void on_completion_event(Cqn cqn) = 0;
  virtual void on_async_event(const AsyncEvent& event) = 0;
};

// What a provider needs to know of its context. The pages are offsets in the card's doorbell BAR.
struct ContextInfo {
  ContextId id{};
  std::uint64_t uar_page = 0;
  std::uint64_t blueflame_page = 0;
  std::uint32_t blueflame_register_bytes = 0;  // 0 if there is no BlueFlame
  std::uint32_t cqe_bytes = 0;
};

struct RegionSpec {
  Pd pd{};
  host::VirtualAddress address{};
  std::uint64_t length = 0;
  std::uint64_t iova = 0;  // what work requests call the first byte
  Access access = Access::none;
};

// The first byte lies as far into the first page as `iova` does into its own.
struct PhysicalRegionSpec {
  Pd pd{};
  std::span<const host::BusAddress> pages;
  std::uint8_t log_page_size = 12;
  std::uint64_t length = 0;
  std::uint64_t iova = 0;
  Access access = Access::none;
};

// Queues and doorbell records are the provider's memory, in the address space of its context.
// The driver pins them until the queue is destroyed.
struct CqSpec {
  ContextId context{};
  std::uint32_t entries = 0;  // a power of two
  host::VirtualAddress buffer{};
  host::VirtualAddress doorbell_record{};
};

struct RingShape {
  std::uint8_t log_entries = 0;
  std::uint8_t log_stride = 0;

  std::uint32_t entries() const { return 1U << log_entries; }
  std::uint32_t stride() const { return 1U << log_stride; }
  std::uint64_t bytes() const { return std::uint64_t{entries()} << log_stride; }
};

inline constexpr Qpn general_services_qpn{1};
inline constexpr std::uint32_t general_services_qkey = 0x8001'0000;

enum class QpRole : std::uint8_t {
  user,
  privileged,       // may fast-register and use the local DMA lkey, as the kernel's QPs may
  general_services  // QP1, which is privileged too
};

struct QpSpec {
  Pd pd{};
  Service service = Service::rc;
  QpRole role = QpRole::user;
  Cqn send_cq{};
  Cqn receive_cq{};
  RingShape send;
  RingShape receive;
  host::VirtualAddress buffer{};
  host::VirtualAddress doorbell_record{};
};

// The kernel's half of the verbs, for one card. It owns the card's objects, and knows nothing of
// work requests. Calls block the simulated thread that makes them, and any number may overlap.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual const DeviceAttributes& attributes() const = 0;

  // `memory` and `events` must last until the context is closed, or the simulation stops.
  virtual Result<ContextInfo> open_context(host::AddressSpace& memory, EventSink& events) = 0;
  // Destroys whatever the context still holds, as when a program exits.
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
  // These two go by the key's index, so any tag will do.
  virtual Errno deregister_region(Key key) = 0;
  virtual Errno dealloc_window(Key key) = 0;

  virtual Result<Cqn> create_cq(const CqSpec& spec) = 0;
  virtual Errno destroy_cq(Cqn cqn) = 0;

  virtual Result<Qpn> create_qp(const QpSpec& spec) = 0;
  virtual Errno modify_qp(Qpn qpn, const QpAttributes& change) = 0;
  virtual Result<QpAttributes> query_qp(Qpn qpn) = 0;
  virtual Errno destroy_qp(Qpn qpn) = 0;
};

}  // namespace hcasim::verbs
