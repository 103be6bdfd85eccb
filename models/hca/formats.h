#pragma once

#include <cstdint>
#include <optional>

#include "models/hca/contexts.h"
#include "models/hca/descriptors.h"
#include "models/hca/key_entry.h"

namespace hcasim::hca {

// What the card finds in a slot of a send queue.
enum class SlotState {
  ready,
  empty,      // software still owns it
  truncated,  // the WQE is longer than what was fetched
  stale,      // part of it was fetched before software wrote it
  malformed,
};

// A stretch of host memory.
struct Extent {
  host::BusAddress address{};
  std::uint32_t length = 0;
};

// All that the engine needs to know about one family of cards: where its tables lie, and what
// its bytes mean. None of these takes simulated time, and none may trust its input.
class Formats {
 public:
  static constexpr std::uint32_t translation_bytes = 8;
  static constexpr std::uint32_t record_bytes = 4;

  virtual ~Formats() = default;

  // The slot of the key table that a key selects.
  virtual std::uint32_t key_index(Key key) const = 0;

  // Nothing where the index is out of range, or the driver has given the table no memory.
  virtual std::optional<Extent> locate_qp_context(Qpn qpn) const = 0;
  virtual std::optional<Extent> locate_key(std::uint32_t index) const = 0;
  // Translations are contiguous within each aligned group of 8.
  virtual std::optional<host::BusAddress> locate_translation(std::uint64_t index) const = 0;

  // The QPs that are attached to a multicast group.
  virtual GroupMembers members_of(const Gid& group) const = 0;

  virtual KeyEntry decode_key(ConstBytes bytes) const = 0;
  virtual void encode_key(const KeyEntry& entry, Bytes bytes) const = 0;
  // Nothing for a page that is not present.
  virtual std::optional<host::BusAddress> decode_translation(ConstBytes bytes) const = 0;

  // `bytes` is the start of the slot, or all of it. `wqe` arrives empty. Inline data goes into a
  // buffer taken from `buffers`.
  virtual SlotState decode_send(const QpContext& qp, std::uint32_t counter, ConstBytes bytes,
                                sim::BufferPool& buffers, SendWqe& wqe) const = 0;
  virtual ReceiveWqe decode_receive(const ReceiveQueueContext& queue, std::uint32_t slot,
                                    ConstBytes bytes) const = 0;

  // How many receives the record shows beyond the `fetched` that the card has.
  virtual std::uint32_t receives_available(ConstBytes record, std::uint32_t fetched) const = 0;
  // How many of the `produced` CQEs the record shows as still unread.
  virtual std::uint32_t completions_unread(ConstBytes record, std::uint32_t produced) const = 0;

  // Each fills a whole slot. `counter` is the number of entries before this one.
  virtual void encode_completion(const CqContext& cq, std::uint32_t counter,
                                 const Completion& completion, Bytes slot) const = 0;
  // The last entry of a ring that a CQ is leaving.
  virtual void encode_resize_marker(const CqContext& cq, std::uint32_t counter,
                                    Bytes slot) const = 0;
  virtual void encode_event(const EqContext& eq, std::uint32_t counter, const Event& event,
                            Bytes slot) const = 0;
};

}  // namespace hcasim::hca
