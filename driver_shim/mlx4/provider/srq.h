#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "driver_shim/verbs/srq.h"

namespace hcasim::mlx4::provider {

class Context;

// Receives complete in any order, so the free slots are a linked list, which the card follows.
class Srq final : public verbs::Srq {
 public:
  // The ring that gives the capacity asked for. EINVAL if that is more than the card can do.
  static verbs::Result<verbs::RingShape> shape_for(const verbs::SrqConfig& config,
                                                   const verbs::DeviceAttributes& card);

  // For an SRQ that the driver has made from `spec`.
  Srq(Context& context, verbs::Srqn srqn, const verbs::SrqSpec& spec);

  verbs::Errno write_receive(const verbs::ReceiveRequest& request) override;
  std::uint32_t room() const override { return room_; }
  std::uint32_t max_sges() const override;

  // Frees the slot that a CQE names, and gives its request's ID. Empty if it is not in use.
  std::optional<std::uint64_t> retire(std::uint16_t index);

 private:
  struct Slot {
    std::uint16_t next = 0;
    std::optional<std::uint64_t> id;
  };

  void release_memory() override;
  host::VirtualAddress address_of(std::uint32_t index) const;
  void link(std::uint32_t from, std::uint32_t to);

  Context& context_;
  verbs::SrqSpec spec_;
  std::vector<Slot> slots_;
  std::uint32_t head_ = 0;
  std::uint32_t tail_;  // never posted, so that the list is never empty
  std::uint32_t room_;
  std::uint16_t posted_ = 0;
};

}  // namespace hcasim::mlx4::provider
