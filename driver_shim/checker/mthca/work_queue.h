#pragma once

#include <optional>
#include <vector>

#include "driver_shim/checker/mthca/queue.h"
#include "driver_shim/checker/mthca/send_wqes.h"
#include "driver_shim/checker/mthca/store_order.h"

namespace hcasim::mthca::inspection {

// Where a ring of WQEs is. Links, doorbells and CQEs give offsets into the buffer.
struct WqeRing {
  std::uint32_t address_of(std::uint32_t slot) const { return offset + slot * stride; }
  std::optional<std::uint32_t> slot_at(std::uint32_t address) const;
  std::uint32_t after(std::uint32_t slot) const { return (slot + 1) % slots; }
  std::uint32_t before(std::uint32_t slot) const { return (slot + slots - 1) % slots; }
  host::VirtualAddress in_memory(std::uint32_t slot) const { return buffer + address_of(slot); }

  host::VirtualAddress buffer{};
  std::uint32_t offset = 0;
  std::uint32_t slots = 0;
  std::uint32_t stride = 0;
};

// The part of watching a queue of WQEs that send queues, receive queues and SRQs share.
class WorkQueue : public Queue {
 public:
  using Wqes = std::vector<checker::Wqe>;

  WorkQueue(const Setting& setting, QueueId id, const WqeRing& ring, RecordType type,
            std::optional<host::VirtualAddress> record);
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  virtual ~WorkQueue() = default;

  const WqeRing& ring() const { return ring_; }
  bool is_posting() const { return posts_ != 0; }
  checker::Records records() const;

  void post_began() { ++posts_; }
  void rung(ConstBytes doorbell);
  void post_ended(const verbs::Post& post, Wqes& added);
  // The provider has taken the QP to RESET.
  virtual void reset();

 protected:
  using Doorbell = std::array<std::uint8_t, doorbell_bytes>;
  using Posted = std::span<const checker::Wqe>;

  // Reads the accepted requests' WQEs, of which there are some, and checks links and doorbells.
  virtual void read_post(const verbs::Post& post, Wqes& added) = 0;
  virtual void check_link_order(const StoreOrder& /*order*/, const verbs::Post& /*post*/,
                                Posted /*wqes*/) const {}

  NextSegment link_in(std::uint32_t slot) const { return read<NextSegment>(ring_.in_memory(slot)); }
  checker::RawBytes bytes_in(std::uint32_t slot, std::uint32_t length) const;
  // The most that a WQE may take, in units.
  std::uint32_t max_units() const;

  const std::vector<Doorbell>& doorbells() const { return doorbells_; }
  // Notes that the next doorbell covers the post's WQEs up to this one.
  void end_batch(std::size_t wqes) { batch_ends_.push_back(wqes); }
  std::uint16_t counter() const { return counter_; }
  // For a doorbell that starts elsewhere than where the queue left off.
  Rule rule_for_position() const;

  // A post that fills the ring writes over the link that leads to its first WQE.
  bool keeps_first_link(const verbs::Post& post) const;
  // The link that leads to `slot`: returns false, having reported it, if that field is wrong.
  bool expect_link(bool is_right, std::uint32_t slot, std::string_view field,
                   std::uint32_t expected) const;
  // For rings that are filled in order, once the post's WQEs are in `first` to `last`.
  void check_chain_end(std::uint32_t first, std::uint32_t last, const verbs::Post& post);
  // Remembers the last WQE's link, which no post after a reset may write.
  void note_reset(std::uint32_t next_slot);

 private:
  struct OldLink {
    std::uint32_t slot;
    NextSegment link;
  };

  bool is_send() const { return id().kind == verbs::QueueKind::send; }
  void check_record(const verbs::Post& post);
  void check_order(const verbs::Post& post, Posted wqes, std::uint16_t counter_before) const;

  WqeRing ring_;
  RecordType type_;
  std::optional<host::VirtualAddress> record_;
  std::uint32_t posts_ = 0;  // in progress
  std::vector<Doorbell> doorbells_;
  std::vector<std::size_t> batch_ends_;
  std::uint16_t counter_ = 0;  // of WQEs posted
  bool just_reset_ = false;
  std::optional<OldLink> old_link_;
};

}  // namespace hcasim::mthca::inspection
