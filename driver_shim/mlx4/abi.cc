#include "driver_shim/mlx4/abi.h"

#include <rdma/mlx4-abi.h>
#include <sys/mman.h>

#include <bit>
#include <boost/endian/conversion.hpp>

#include "models/host/pages.h"
#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4 {
namespace {

using host::VirtualAddress;
using hosting::BarWindow;
using hosting::uverbs::ProviderData;
using hosting::uverbs::QpCapacity;
using verbs::Errno;
using verbs::Result;

// The pages of the device file.
enum class Page : std::uint64_t { uar = 0, blueflame = 1, clock = 3 };

std::uint8_t log_ceil(std::uint32_t count) {
  return static_cast<std::uint8_t>(std::countr_zero(std::bit_ceil(count)));
}

class Abi final : public hosting::uverbs::ProviderAbi {
 public:
  explicit Abi(verbs::Driver& driver) : driver_{driver}, device_{driver.attributes()} {}

  void describe(const verbs::ContextInfo& context, ProviderData& data) override {
    const std::uint32_t register_bytes = context.blueflame_register_bytes;
    data.answer(mlx4_ib_alloc_ucontext_resp{
        .dev_caps = context.cqe_bytes > 32 ? std::uint32_t{MLX4_USER_DEV_CAP_LARGE_CQE} : 0,
        .qp_tab_size = device_.qp_table_entries,
        .bf_reg_size = static_cast<std::uint16_t>(register_bytes),
        .bf_regs_per_page =
            static_cast<std::uint16_t>(register_bytes == 0 ? 0 : host::page_size / register_bytes),
        .cqe_size = context.cqe_bytes});
  }

  void describe(const verbs::DeviceAttributes& device, ProviderData& data) override {
    mlx4_uverbs_ex_query_device_resp reply{};
    reply.response_length = static_cast<std::uint32_t>(std::min(sizeof reply, data.reply_room));
    reply.max_inl_recv_sz = max_inline_receive();
    if (device.clock) {
      reply.comp_mask = MLX4_IB_QUERY_DEV_RESP_MASK_CORE_CLOCK_OFFSET;
      reply.hca_core_clock_offset = device.clock->offset_in_page;
    }
    data.answer(reply);
  }

  void describe(verbs::Pd pd, ProviderData& data) override {
    data.answer(mlx4_ib_alloc_pd_resp{raw(pd)});
  }
  void describe(verbs::Cqn cqn, const verbs::CqSpec& /*spec*/, ProviderData& data) override {
    data.answer(mlx4_ib_create_cq_resp{raw(cqn)});
  }
  void describe(verbs::Srqn srqn, ProviderData& data) override {
    data.answer(mlx4_ib_create_srq_resp{raw(srqn)});
  }

  Errno shape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) override {
    const auto request = data.read<mlx4_ib_create_cq>();
    if (!request) return request.error();
    spec.doorbell_record = VirtualAddress{request->db_addr};
    return reshape(spec, capacity, data);
  }

  // Both requests begin with the buffer's address.
  Errno reshape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) override {
    if (capacity == 0 || capacity > device_.max_cqe) return Errno::einval;
    const auto request = data.read<mlx4_ib_resize_cq>();
    if (!request) return request.error();
    spec.entries = std::bit_ceil(capacity + 1);
    spec.buffer = VirtualAddress{request->buf_addr};
    return Errno::ok;
  }

  // One WQE is never posted, and each begins with a link to the next.
  Errno shape(verbs::SrqSpec& spec, verbs::SrqAttributes& capacity,
              const ProviderData& data) override {
    if (capacity.max_wr > device_.max_srq_wr || capacity.max_sge > device_.max_srq_sge)
      return Errno::einval;
    const auto request = data.read<mlx4_ib_create_srq>();
    if (!request) return request.error();
    spec.ring = {log_ceil(capacity.max_wr + 1),
                 log_ceil((1 + std::max(capacity.max_sge, 1U)) * wqe_unit_bytes)};
    spec.buffer = VirtualAddress{request->buf_addr};
    spec.doorbell_record = VirtualAddress{request->db_addr};
    capacity.max_wr = spec.ring.entries() - 1;
    return Errno::ok;
  }

  // The provider states the send queue's shape, and leaves the receive queue's to be worked out.
  Errno shape(verbs::QpSpec& spec, QpCapacity& capacity, const ProviderData& data) override {
    const auto request = data.read<mlx4_ib_create_qp>();
    if (!request) return request.error();
    spec.send = {request->log_sq_bb_count, request->log_sq_stride};
    spec.no_send_prefetch = request->sq_no_prefetch != 0;
    spec.buffer = VirtualAddress{request->buf_addr};
    spec.doorbell_record = VirtualAddress{request->db_addr};
    if (!spec.has_receive_queue()) {
      capacity.receive_sges = 0;
      return capacity.receive_requests == 0 && request->inl_recv_sz == 0 ? Errno::ok
                                                                         : Errno::einval;
    }
    if (capacity.receive_requests == 0 || capacity.receive_requests > device_.max_qp_wr ||
        capacity.receive_sges == 0 || capacity.receive_sges > device_.max_sge ||
        request->inl_recv_sz > max_inline_receive()) {
      return Errno::einval;
    }
    capacity.receive_requests = std::bit_ceil(capacity.receive_requests);
    capacity.receive_sges = std::bit_ceil(capacity.receive_sges);
    spec.receive = {
        log_ceil(capacity.receive_requests),
        log_ceil(std::max(capacity.receive_sges * wqe_unit_bytes, request->inl_recv_sz))};
    return Errno::ok;
  }

  verbs::CqModeration max_moderation() const override { return {UINT16_MAX, UINT16_MAX}; }

  Result<BarWindow> map(const verbs::ContextInfo& context, std::uint64_t offset,
                        std::uint64_t length, int protection) override {
    if (length != host::page_size || offset % host::page_size != 0) return Errno::einval;
    switch (Page{offset / host::page_size}) {
      case Page::uar: return BarWindow{.bar = uar_bar, .offset = context.uar_page};
      case Page::blueflame:
        if (context.blueflame_register_bytes == 0) return Errno::einval;
        return BarWindow{.bar = uar_bar, .offset = context.blueflame_page, .write_combining = true};
      case Page::clock: return map_clock(protection);
    }
    return Errno::einval;
  }

 private:
  std::uint32_t max_inline_receive() const { return device_.max_sge * wqe_unit_bytes; }

  Result<BarWindow> map_clock(int protection) const {
    if ((protection & (PROT_WRITE | PROT_EXEC)) != 0) return Errno::eperm;
    if (!device_.clock) return Errno::eopnotsupp;
    const auto show = [driver = &driver_, offset = device_.clock->offset_in_page](Bytes page) {
      if (const auto ticks = driver->read_clock())
        boost::endian::store_big_u64(&page[offset], *ticks);
    };
    return BarWindow{.bar = control_bar, .show_clock = show};
  }

  verbs::Driver& driver_;
  const verbs::DeviceAttributes& device_;
};

std::unique_ptr<hosting::uverbs::ProviderAbi> make_abi(verbs::Driver& driver) {
  return std::make_unique<Abi>(driver);
}

}  // namespace

const hosting::uverbs::Family& hosted_family() {
  static constexpr hosting::uverbs::Family family{.name = "mlx4",
                                                  .abi_version = MLX4_IB_UVERBS_ABI_VERSION,
                                                  .pci_vendor = 0x15b3,
                                                  .pci_class = 0x028000,
                                                  .make_abi = make_abi};
  return family;
}

}  // namespace hcasim::mlx4
