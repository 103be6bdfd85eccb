#pragma once

#include <optional>

#include "models/hca/formats.h"
#include "models/i40iw/host_tables.h"

namespace hcasim::i40iw {

// The X722's tables and descriptors, as the engine asks about them.
class Formats final : public hca::Formats {
 public:
  Formats();

  void use(const HostTables& tables) { tables_ = tables; }

  std::uint32_t key_index(hca::Key key) const override { return HostTables::stag_slot(key); }
  std::optional<hca::Extent> locate_qp_context(hca::Qpn qpn) const override;
  std::optional<hca::Extent> locate_key(std::uint32_t index) const override;
  std::optional<host::BusAddress> locate_translation(std::uint64_t index) const override;
  std::optional<host::BusAddress> decode_translation(ConstBytes bytes) const override;

  hca::SlotState decode_send(const hca::QpContext& qp, const hca::SendPlace& place,
                             ConstBytes bytes, sim::BufferPool& buffers,
                             hca::SendWqe& wqe) const override;
  void encode_send_tail(const hca::QpContext& qp, std::uint32_t position,
                        Bytes record) const override;
  hca::ReceiveWqe decode_receive(const hca::ReceiveQueueContext& queue,
                                 const hca::ReceivePlace& place, ConstBytes bytes) const override;

  std::uint32_t completions_unread(const hca::CqContext& cq, ConstBytes record,
                                   std::uint32_t produced) const override;
  std::optional<hca::ArmRequest> decode_arm_request(ConstBytes record) const override;

  void encode_completion(const hca::CqContext& cq, std::uint32_t counter,
                         const hca::Completion& completion, Bytes slot) const override;
  void encode_event(const hca::EqContext& eq, std::uint32_t counter, const hca::Event& event,
                    Bytes slot) const override;

 private:
  std::optional<HostTables> tables_;
};

}  // namespace hcasim::i40iw
