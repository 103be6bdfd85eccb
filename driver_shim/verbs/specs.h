#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "driver_shim/verbs/work.h"
#include "models/host/address_space.h"

// What a driver is told of the objects that it is to make.
namespace hcasim::verbs {

enum class ContextId : std::uint32_t {};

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

// A region that the CPU maps by writing the card's tables, with no command or work request.
struct FmrSpec {
  Pd pd{};
  Access access = Access::none;
  std::uint32_t max_pages = 0;  // of the host's size
};

// A re-registration changes what is present, and keeps the key.
struct RegionChange {
  struct Range {
    host::VirtualAddress address{};
    std::uint64_t length = 0;
    std::uint64_t iova = 0;
  };

  std::optional<Pd> pd;
  std::optional<Access> access;
  std::optional<Range> range;
};

// Queues and doorbell records are the provider's memory, in the address space of its context.
// The driver pins them until the queue is destroyed.
struct CqSpec {
  ContextId context{};
  std::uint32_t entries = 0;  // a power of two
  host::VirtualAddress buffer{};
  host::VirtualAddress doorbell_record{};
  bool timestamps = false;
};

// The card waits for this many completions, or this long, before it raises an event.
struct CqModeration {
  std::uint16_t count = 0;
  std::uint16_t microseconds = 0;
};

struct RingShape {
  std::uint8_t log_entries = 0;
  std::uint8_t log_stride = 0;
  std::optional<std::uint32_t> slots;  // for a card whose rings need not be a power of two

  std::uint32_t entries() const { return slots.value_or(1U << log_entries); }
  std::uint32_t stride() const { return 1U << log_stride; }
  std::uint64_t bytes() const { return std::uint64_t{entries()} << log_stride; }
  bool fits(std::uint8_t log_max_entries, std::uint32_t min_stride,
            std::uint32_t max_wqe_bytes) const {
    return log_entries <= log_max_entries && log_stride < 32 && stride() >= min_stride &&
           stride() <= std::bit_ceil(max_wqe_bytes);
  }
};

struct SrqSpec {
  // An XRC SRQ is named by senders, so it has a domain to guard it and a CQ of its own.
  struct Xrc {
    Xrcd domain{};
    Cqn cq{};
  };

  Pd pd{};
  RingShape ring;
  host::VirtualAddress buffer{};
  host::VirtualAddress doorbell_record{};
  std::optional<Xrc> xrc;
};

// Setting a limit asks for one srq_limit_reached, once fewer receives than that are left.
struct SrqChange {
  std::optional<std::uint32_t> max_wr;
  std::optional<std::uint32_t> limit;
};

struct SrqAttributes {
  std::uint32_t max_wr = 0;
  std::uint32_t max_sge = 0;
  std::uint32_t limit = 0;  // 0 once it has been reached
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
  Service service = Service::rc;  // with XRC, this is the sending end
  QpRole role = QpRole::user;
  Cqn send_cq{};
  Cqn receive_cq{};
  RingShape send;
  RingShape receive;
  host::VirtualAddress buffer{};
  host::VirtualAddress doorbell_record{};
  std::optional<Srqn> srq;
  bool signal_all = false;  // for a card that keeps this in the QP, and not in each WQE
  bool no_send_prefetch = false;
  bool block_multicast_loopback = false;
  std::uint64_t completion_context = 0;  // for a card that repeats it in every CQE

  // If not, `receive` and `doorbell_record` are ignored. XRC ignores `receive_cq` too.
  bool has_receive_queue() const { return !srq && service != Service::xrc; }
  bool is_privileged() const { return role != QpRole::user; }
};

}  // namespace hcasim::verbs
