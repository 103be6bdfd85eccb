#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "driver_shim/mthca/provider/receive_queue.h"
#include "driver_shim/verbs/mutex.h"

namespace hcasim::mthca::provider {

// Its free WQEs are a list, whose links the card follows. The last is never posted, so each posted
// WQE already names the one that will be posted after it.
class Srq final : public verbs::Srq {
 public:
  Srq(Context& context, verbs::Srqn srqn, const verbs::SrqSpec& spec);

  // The whole list, or none of it.
  Errno post_receives(Receives list);
  Errno write_receive(const verbs::ReceiveRequest& request) override {
    return write_receives({&request, 1});
  }
  std::uint32_t room() const override { return room_; }
  std::uint32_t max_sges() const override {
    return (slots_.stride() - NextSegment::size) / DataSegment::size;
  }

  // Frees the WQE, and gives its request's ID. Nothing if it is not posted.
  std::optional<std::uint64_t> retire(std::uint32_t address);

 private:
  struct Entry {
    std::optional<std::uint64_t> id;
    std::uint32_t next_free = 0;
  };

  Errno write_receives(Receives list);
  void release_memory() override;
  void append_free(std::uint32_t index);
  void chain(std::uint32_t address);

  Context& context_;
  verbs::SrqSpec spec_;
  Slots slots_;
  std::vector<Entry> entries_;
  verbs::Mutex posting_;  // the threads of several QPs may post
  std::uint32_t first_free_ = 0;
  std::uint32_t last_free_ = 0;
  std::uint32_t room_ = 0;
  std::optional<std::uint32_t> last_posted_;  // its address
  std::uint16_t posted_ = 0;
};

}  // namespace hcasim::mthca::provider
