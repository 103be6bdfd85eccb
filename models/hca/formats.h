#pragma once

#include <cstdint>
#include <optional>

#include "models/hca/contexts.h"
#include "models/hca/descriptors.h"
#include "models/hca/key_entry.h"
#include "models/hca/traits.h"

namespace hcasim::hca {

// What the card finds in a slot of a send queue.
enum class SlotState {
  ready,
  empty,      // software still owns it
  truncated,  // the WQE is longer than what was fetched
  stale,      // part of it was fetched before software wrote it
  malformed,
};

// A stretch of the memory that holds the tables.
struct Extent {
  host::BusAddress address{};
  std::uint32_t length = 0;
};

// Which send WQE the card is looking at.
struct SendPlace {
  std::uint32_t position = 0;  // how many slots came before it; in a chain, its slot
  WqeLink link;                // that led to it, in a chain
};

// Which receive WQE.
struct ReceivePlace {
  std::uint32_t counter = 0;  // how many came before it
  std::uint32_t slot = 0;
  std::uint32_t bytes = 0;  // as its predecessor or its doorbell said, or 0
};

// What software asks for in a CQ's record.
struct ArmRequest {
  bool solicited_only = false;
};

// All that the engine needs to know about one family of cards: where its tables lie, and what
// its bytes mean. None of these takes simulated time, and none may trust its input. Those that
// have a body are needed only by a family with the feature.
class Formats {
 public:
  static constexpr std::uint32_t translation_bytes = 8;
  static constexpr std::uint32_t record_bytes = 4;
  static constexpr std::uint32_t send_tail_bytes = 8;
  static constexpr std::uint32_t arm_record_bytes = 64;

  explicit Formats(const Traits& traits = {}) : traits_{traits} {}
  virtual ~Formats() = default;

  const Traits& traits() const { return traits_; }

  // The slot of the key table that a key selects.
  virtual std::uint32_t key_index(Key key) const = 0;

  // Nothing where the index is out of range, or the driver has given the table no memory.
  virtual std::optional<Extent> locate_qp_context(Qpn qpn) const = 0;
  virtual std::optional<Extent> locate_key(std::uint32_t index) const = 0;
  // Translations are contiguous within each aligned group of 8.
  virtual std::optional<host::BusAddress> locate_translation(std::uint64_t index) const = 0;

  // The QPs that are attached to a multicast group.
  virtual GroupMembers members_of(const Gid& /*group*/) const { return {}; }

  // Not for Traits::private_keys.
  virtual KeyEntry decode_key(ConstBytes /*bytes*/) const { return {}; }
  virtual void encode_key(const KeyEntry& /*entry*/, Bytes /*bytes*/) const {}
  // Nothing for a page that is not present. In the root of a two-level list, a leaf's index.
  virtual std::optional<host::BusAddress> decode_translation(ConstBytes bytes) const = 0;

  // `bytes` is the start of the slot, or all of it; for SendLayout::quanta, all that was fetched
  // from the slot on. `wqe` arrives empty. Inline data goes into a buffer taken from `buffers`.
  virtual SlotState decode_send(const QpContext& qp, const SendPlace& place, ConstBytes bytes,
                                sim::BufferPool& buffers, SendWqe& wqe) const = 0;
  // Nothing if the QP may not use it.
  virtual std::optional<Path> decode_address_vector(const QpContext& /*qp*/,
                                                    ConstBytes /*bytes*/) const {
    return std::nullopt;
  }
  // `position` is that of the first WQE that the card has not fetched.
  virtual void encode_send_tail(const QpContext& /*qp*/, std::uint32_t /*position*/,
                                Bytes /*record*/) const {}
  virtual ReceiveWqe decode_receive(const ReceiveQueueContext& queue, const ReceivePlace& place,
                                    ConstBytes bytes) const = 0;

  // How many receives the record shows beyond the `fetched` that the card has.
  virtual std::uint32_t receives_available(ConstBytes /*record*/, std::uint32_t /*fetched*/) const {
    return 0;
  }
  // How many of the `produced` CQEs the record shows as still unread.
  virtual std::uint32_t completions_unread(const CqContext& /*cq*/, ConstBytes /*record*/,
                                           std::uint32_t /*produced*/) const {
    return 0;
  }
  // See Engine::arm_cq_from_record().
  virtual std::optional<ArmRequest> decode_arm_request(ConstBytes /*record*/) const {
    return std::nullopt;
  }

  // Each fills a whole slot. `counter` is Ring::counter_for() the entries before this one.
  virtual void encode_completion(const CqContext& cq, std::uint32_t counter,
                                 const Completion& completion, Bytes slot) const = 0;
  // The last entry of a ring that a CQ is leaving.
  virtual void encode_resize_marker(const CqContext& /*cq*/, std::uint32_t /*counter*/,
                                    Bytes /*slot*/) const {}
  virtual void encode_event(const EqContext& eq, std::uint32_t counter, const Event& event,
                            Bytes slot) const = 0;

 private:
  Traits traits_;
};

}  // namespace hcasim::hca
