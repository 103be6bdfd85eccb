#include "driver_shim/i40iw/abi.h"

#include <rdma/irdma-abi.h>

#include <bit>
#include <map>

#include "driver_shim/i40iw/driver/driver.h"
#include "driver_shim/i40iw/geometry.h"
#include "models/host/pages.h"

namespace hcasim::i40iw {
namespace {

using host::VirtualAddress;
using hosting::uverbs::ProviderData;
using verbs::Errno;
using verbs::Result;

constexpr std::uint8_t generation = 1;

class Abi final : public hosting::uverbs::ProviderAbi {
 public:
  explicit Abi(driver::Driver& driver) : driver_{driver} {}

  void describe(const verbs::ContextInfo& /*context*/, ProviderData& data) override {
    data.answer(irdma_alloc_ucontext_resp{.kernel_ver = IRDMA_ABI_VER,
                                          .max_hw_wq_frags = max_fragments,
                                          .max_hw_read_sges = driver_.attributes().max_sge_rd,
                                          .max_hw_inline = max_inline_bytes,
                                          .max_hw_rq_quanta = max_receive_ring_quanta,
                                          .max_hw_wq_quanta = max_send_ring_quanta,
                                          .min_hw_cq_size = 1,
                                          .max_hw_cq_size = max_cq_entries,
                                          .max_hw_sq_chunk = max_send_quanta,
                                          .hw_rev = generation});
  }
  void describe(const verbs::DeviceAttributes& /*device*/, ProviderData& /*data*/) override {}
  void describe(verbs::Pd pd, ProviderData& data) override {
    data.answer(irdma_alloc_pd_resp{raw(pd)});
  }
  void describe(verbs::Cqn cqn, const verbs::CqSpec& spec, ProviderData& data) override {
    data.answer(irdma_create_cq_resp{raw(cqn), spec.entries});
  }
  void describe(verbs::Srqn /*srqn*/, ProviderData& /*data*/) override {}

  // `lsmm` tells the provider to leave the first quantum alone.
  void describe_qp(verbs::Qpn qpn, const verbs::QpSpec& spec, ProviderData& data) override {
    data.answer(irdma_create_qp_resp{.qp_id = raw(qpn),
                                     .actual_sq_size = spec.send.entries() / quanta_per_send_,
                                     .actual_rq_size = spec.receive.entries(),
                                     .lsmm = 1});
  }

  Result<bool> announces_queue(const verbs::RegionSpec& spec, const ProviderData& data) override {
    const auto request = data.read<irdma_mem_reg_req>();
    if (!request || request->reg_type > IRDMA_MEMREG_TYPE_CQ) return Errno::einval;
    if (request->reg_type == IRDMA_MEMREG_TYPE_MEM) return false;
    announced_[spec.address] = {request->reg_type, spec.length};
    return true;
  }
  void withdraw_queue(VirtualAddress address) override { announced_.erase(address); }

  // The provider asks for the size of its ring, and not for what its caller wanted.
  Errno shape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) override {
    const auto request = data.read<irdma_create_cq_req>();
    if (!request) return request.error();
    spec.entries = capacity;
    spec.buffer = VirtualAddress{request->user_cq_buf};
    return claim(spec, IRDMA_MEMREG_TYPE_CQ);
  }
  Errno reshape(verbs::CqSpec& /*spec*/, std::uint32_t /*capacity*/,
                const ProviderData& /*data*/) override {
    return Errno::eopnotsupp;
  }
  Errno shape(verbs::SrqSpec& /*spec*/, verbs::SrqAttributes& /*capacity*/,
              const ProviderData& /*data*/) override {
    return Errno::eopnotsupp;
  }

  // Here too it states its rings, in WQEs of the largest size.
  Errno shape(verbs::QpSpec& spec, hosting::uverbs::QpCapacity& capacity,
              const ProviderData& data) override {
    const auto request = data.read<irdma_create_qp_req>();
    if (!request) return request.error();
    if (capacity.send_sges > max_fragments || capacity.receive_sges > max_fragments ||
        capacity.inline_bytes > max_inline_bytes || !std::has_single_bit(capacity.send_requests) ||
        !std::has_single_bit(capacity.receive_requests) ||
        capacity.send_requests > max_send_ring_quanta) {
      return Errno::einval;
    }
    quanta_per_send_ = quanta_for(capacity.send_sges, capacity.inline_bytes);
    spec.send = send_ring_of(capacity.send_requests * quanta_per_send_);
    spec.receive = receive_ring_of(capacity.receive_requests);
    spec.buffer = VirtualAddress{request->user_wqe_bufs};
    spec.completion_context = request->user_compl_ctx;
    if (spec.send.entries() <= reserved_send_quanta) return Errno::einval;
    capacity.send_requests = (spec.send.entries() - reserved_send_quanta) / quanta_per_send_;
    capacity.receive_requests = spec.receive.entries() - 1;
    return claim(spec, IRDMA_MEMREG_TYPE_QP);
  }

  std::uint64_t extent(const verbs::CqSpec& spec) const override { return buffer_bytes(spec); }
  std::uint64_t extent(const verbs::QpSpec& spec) const override { return buffer_bytes(spec); }

  Errno finish_modify(verbs::Qpn qpn, const ProviderData& data) override {
    const auto request = data.read<irdma_modify_qp_req>();
    Errno outcome = Errno::ok;
    if (request && request->sq_flush != 0) outcome = driver_.flush_again(qpn, hca::WorkQueue::send);
    if (request && request->rq_flush != 0 && outcome == Errno::ok) {
      outcome = driver_.flush_again(qpn, hca::WorkQueue::receive);
    }
    return outcome;
  }

  verbs::CqModeration max_moderation() const override { return {}; }

  Result<hosting::BarWindow> map(const verbs::ContextInfo& context, std::uint64_t offset,
                                 std::uint64_t length, int /*protection*/) override {
    if (offset != 0 || length != host::page_size) return Errno::einval;
    return hosting::BarWindow{.bar = register_bar, .offset = context.uar_page};
  }

 private:
  struct Announcement {
    std::uint16_t type = 0;
    std::uint64_t length = 0;
  };

  // A queue must lie in memory that was announced for its kind, and that no other has taken.
  template <typename Spec>
  Errno claim(const Spec& queue, irdma_memreg_type type) {
    const auto found = announced_.find(queue.buffer);
    if (found == announced_.end() || found->second.type != type ||
        found->second.length < buffer_bytes(queue)) {
      return Errno::einval;
    }
    announced_.erase(found);
    return Errno::ok;
  }

  driver::Driver& driver_;
  std::map<VirtualAddress, Announcement> announced_;
  std::uint32_t quanta_per_send_ = 1;  // of the QP that is being made
};

std::unique_ptr<hosting::uverbs::ProviderAbi> make_abi(verbs::Driver& driver) {
  return std::make_unique<Abi>(dynamic_cast<driver::Driver&>(driver));
}

}  // namespace

const hosting::uverbs::Family& hosted_family() {
  static constexpr hosting::uverbs::Family family{.name = "irdma",
                                                  .abi_version = IRDMA_ABI_VER,
                                                  .pci_vendor = pci_vendor,
                                                  .pci_class = 0x020000,
                                                  .make_abi = make_abi};
  return family;
}

}  // namespace hcasim::i40iw
