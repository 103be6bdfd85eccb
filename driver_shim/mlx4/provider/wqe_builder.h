#pragma once

#include <array>
#include <cstdint>

#include "driver_shim/verbs/qp.h"
#include "models/host/address_space.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4::provider {

// What a QP's send WQEs have in common.
struct WqeFormat {
  hca::Service service = hca::Service::rc;
  bool builds_headers = false;  // the MLX service of QP1
  hca::Pd pd{};
  hca::Lid lid{};

  // The room for data in WQEs of a stride, whatever the operation.
  std::uint32_t max_sges(std::uint32_t stride) const;
  std::uint32_t max_inline_bytes(std::uint32_t stride) const;
  bool supports(hca::Opcode opcode) const;
};

// One send WQE, complete but for its owner bit. The request must fit the format.
class WqeBuilder {
 public:
  WqeBuilder(const WqeFormat& format, const verbs::SendRequest& request, std::uint32_t counter,
             const host::SimulatedAddressSpace& memory);

  std::uint32_t size() const { return size_; }
  // True for the WQEs that libmlx4 pushes by BlueFlame, if they are posted alone and are short.
  bool suits_blueflame() const { return suits_blueflame_; }
  void mark_for_blueflame(hca::Qpn qpn, std::uint32_t counter);
  // Padded with zeros to whole chunks.
  ConstBytes finish(bool owner);

 private:
  template <typename Segment>
  void append(const Segment& segment) {
    segment.store(Bytes{bytes_}.subspan(size_));
    size_ += Segment::size;
  }
  void append_operation(const verbs::SendRequest& request);
  void append_data(const verbs::SendRequest& request);
  void append_inline(ConstBytes data);
  void append_inline(const verbs::SgeList& sges, const host::SimulatedAddressSpace& memory);
  void pad_to(std::uint32_t end);
  void build_mlx(const WqeFormat& format, const verbs::SendRequest& request, std::uint32_t counter);

  ControlSegment control_;
  std::uint32_t size_ = ControlSegment::size;
  bool suits_blueflame_ = false;
  // Clearing all of it would cost more than building a short WQE.
  std::array<std::uint8_t, round_up(max_send_wqe_bytes, wqe_chunk_bytes)> bytes_;
};

}  // namespace hcasim::mlx4::provider
