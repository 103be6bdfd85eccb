#pragma once

#include <array>
#include <bitset>

#include "driver_shim/checker/mlx4/ring.h"
#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4::inspection {

// The stores that fill one buffer of a BlueFlame register.
class Push {
 public:
  Push(std::uint32_t buffer, bool repeats_buffer) : buffer_{buffer}, repeats_{repeats_buffer} {}

  void add(std::uint32_t position, ConstBytes bytes);

  std::uint32_t buffer() const { return buffer_; }
  // The push before it went to the same buffer.
  bool repeats_buffer() const { return repeats_; }
  ControlSegment control() const { return ControlSegment::from(bytes_); }
  ConstBytes bytes() const { return ConstBytes{bytes_}.first(end_); }
  bool is_complete() const;

  std::optional<Flaw> judge_order() const;
  // `wqe` is the one that the post accepted, as it is in the ring.
  std::optional<Flaw> judge_contents(hca::Qpn qpn, std::uint32_t counter, ConstBytes wqe) const;

 private:
  std::uint32_t buffer_;
  bool repeats_;
  std::array<std::uint8_t, blueflame_buffer_bytes> bytes_{};
  std::bitset<blueflame_buffer_bytes> written_;
  std::uint32_t end_ = 0;
  std::optional<Flaw> disorder_;
};

// A context's BlueFlame page, which all its QPs share.
class BlueFlamePage {
 public:
  void store(std::uint32_t offset, ConstBytes bytes);
  // The pushes that name this QP, or all of them.
  std::vector<Push> take(std::optional<hca::Qpn> qpn);
  // Whether the buffer could be used again. Each push comes here once, with its post's trace.
  std::optional<Flaw> judge_reuse(const Push& push, const verbs::Trace& trace);

 private:
  std::vector<Push> pushes_;
  std::optional<std::uint32_t> last_buffer_;
  std::bitset<uar_page_bytes / blueflame_buffer_bytes> unflushed_;
};

// Doorbells may be reported with their stores merged. A trace has each one.
std::optional<Flaw> judge_traced_push(const verbs::Trace& trace);

}  // namespace hcasim::mlx4::inspection
