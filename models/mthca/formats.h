#pragma once

#include "models/hca/formats.h"
#include "models/mthca/tables.h"

namespace hcasim::mthca {

// InfiniHost's tables and descriptors, as the engine asks about them.
class Formats final : public hca::Formats {
 public:
  // Only Tavor uses `own_memory`.
  Formats(Chip chip, const Tables& tables, host::Memory& own_memory);

  std::uint32_t key_index(hca::Key key) const override;
  std::optional<hca::Extent> locate_qp_context(hca::Qpn qpn) const override;
  std::optional<hca::Extent> locate_key(std::uint32_t index) const override;
  std::optional<host::BusAddress> locate_translation(std::uint64_t index) const override;
  hca::GroupMembers members_of(const hca::Gid& group) const override;

  hca::KeyEntry decode_key(ConstBytes bytes) const override;
  void encode_key(const hca::KeyEntry& entry, Bytes bytes) const override;
  std::optional<host::BusAddress> decode_translation(ConstBytes bytes) const override;

  hca::SlotState decode_send(const hca::QpContext& qp, const hca::SendPlace& place,
                             ConstBytes bytes, sim::BufferPool& buffers,
                             hca::SendWqe& wqe) const override;
  std::optional<hca::Path> decode_address_vector(const hca::QpContext& qp,
                                                 ConstBytes bytes) const override;
  hca::ReceiveWqe decode_receive(const hca::ReceiveQueueContext& queue,
                                 const hca::ReceivePlace& place, ConstBytes bytes) const override;

  std::uint32_t receives_available(ConstBytes record, std::uint32_t fetched) const override;
  std::uint32_t completions_unread(const hca::CqContext& cq, ConstBytes record,
                                   std::uint32_t produced) const override;

  void encode_completion(const hca::CqContext& cq, std::uint32_t counter,
                         const hca::Completion& completion, Bytes slot) const override;
  void encode_event(const hca::EqContext& eq, std::uint32_t counter, const hca::Event& event,
                    Bytes slot) const override;

 private:
  Chip chip_;
  const Tables& tables_;
};

}  // namespace hcasim::mthca
