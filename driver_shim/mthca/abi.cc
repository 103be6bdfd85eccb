#include "driver_shim/mthca/abi.h"

#include <rdma/mthca-abi.h>

#include <bit>

#include "driver_shim/mthca/geometry.h"
#include "models/mthca/layouts/cqe.h"
#include "models/mthca/layouts/doorbells.h"

namespace hcasim::mthca {
namespace {

using hosting::uverbs::ProviderData;
using verbs::Errno;
using verbs::Result;

// How many bytes of doorbell records an Arbel context may have.
constexpr std::uint32_t arbel_record_bytes = 256 * KiB;

host::VirtualAddress record_at(std::uint64_t page, std::uint32_t index) {
  return host::VirtualAddress{page + std::uint64_t{DoorbellRecord::size} *
                                         (index % DoorbellRecord::per_page)};
}

// libmthca registers each queue's buffer as address 0, and names it by its key.
Errno find_buffer(const ProviderData& data, std::uint32_t lkey, std::uint64_t bytes,
                  host::VirtualAddress& buffer) {
  const Result<verbs::RegionSpec> region = data.region(hca::Key{lkey});
  if (!region || region->iova != 0 || region->length < bytes) return Errno::einval;
  buffer = region->address;
  return Errno::ok;
}

class Abi final : public hosting::uverbs::ProviderAbi {
 public:
  explicit Abi(Chip chip) : chip_{chip} {}

  void describe(const verbs::ContextInfo& /*context*/, ProviderData& data) override {
    data.answer(
        mthca_alloc_ucontext_resp{.qp_tab_size = qp_table.entries,
                                  .uarc_size = chip_ == Chip::arbel ? arbel_record_bytes : 0});
  }
  void describe(const verbs::DeviceAttributes& /*device*/, ProviderData& /*data*/) override {}
  void describe(verbs::Pd pd, ProviderData& data) override {
    data.answer(mthca_alloc_pd_resp{raw(pd)});
  }
  void describe(verbs::Cqn cqn, const verbs::CqSpec& /*spec*/, ProviderData& data) override {
    data.answer(mthca_create_cq_resp{raw(cqn)});
  }
  void describe(verbs::Srqn srqn, ProviderData& data) override {
    data.answer(mthca_create_srq_resp{raw(srqn)});
  }

  Errno shape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) override {
    const auto request = data.read<mthca_create_cq>();
    if (!request) return request.error();
    spec.doorbell_record = record_at(request->set_db_page, request->set_db_index);
    return reshape(spec, capacity, data);
  }

  // Both requests begin with the key.
  Errno reshape(verbs::CqSpec& spec, std::uint32_t capacity, const ProviderData& data) override {
    if (capacity == 0 || capacity > max_cqes) return Errno::einval;
    const auto request = data.read<mthca_resize_cq>();
    if (!request) return request.error();
    spec.entries = std::bit_ceil(capacity + 1);
    return find_buffer(data, request->lkey, std::uint64_t{spec.entries} * Cqe::size, spec.buffer);
  }

  Errno shape(verbs::SrqSpec& spec, verbs::SrqAttributes& capacity,
              const ProviderData& data) override {
    const auto request = data.read<mthca_create_srq>();
    if (!request) return request.error();
    const Result<verbs::RingShape> ring = srq_shape(chip_, capacity.max_wr, capacity.max_sge);
    if (!ring) return ring.error();
    spec.ring = *ring;
    spec.doorbell_record = record_at(request->db_page, request->db_index);
    capacity.max_wr = ring->entries() - 1;
    return find_buffer(data, request->lkey, ring->bytes(), spec.buffer);
  }

  // libmthca takes the depths in the reply for the sizes of the rings that it has laid out.
  Errno shape(verbs::QpSpec& spec, hosting::uverbs::QpCapacity& capacity,
              const ProviderData& data) override {
    const auto request = data.read<mthca_create_qp>();
    if (!request) return request.error();
    const Result<QpGeometry> geometry =
        QpGeometry::of(chip_, spec.service, spec.role,
                       {capacity.send_requests, capacity.receive_requests, capacity.send_sges,
                        capacity.receive_sges, capacity.inline_bytes});
    if (!geometry) return geometry.error();
    const verbs::QpCapacity& held = geometry->capacity;
    capacity = {held.send_requests, held.receive_requests, held.send_sges, held.receive_sges,
                held.inline_bytes};
    spec.send = geometry->send;
    spec.receive = geometry->receive;
    spec.doorbell_record = record_at(request->rq_db_page, request->rq_db_index);
    return find_buffer(data, request->lkey, buffer_bytes(spec), spec.buffer);
  }

  std::optional<host::VirtualAddress> arm_record(const ProviderData& data) const override {
    const auto request = data.read<mthca_create_cq>();
    if (!request || chip_ != Chip::arbel) return std::nullopt;
    return record_at(request->arm_db_page, request->arm_db_index);
  }

  std::optional<host::VirtualAddress> send_record(const ProviderData& data) const override {
    const auto request = data.read<mthca_create_qp>();
    if (!request || chip_ != Chip::arbel) return std::nullopt;
    return record_at(request->sq_db_page, request->sq_db_index);
  }

  verbs::CqModeration max_moderation() const override { return {}; }

  Result<hosting::BarWindow> map(const verbs::ContextInfo& context, std::uint64_t /*offset*/,
                                 std::uint64_t length, int /*protection*/) override {
    if (length != uar_page_bytes) return Errno::einval;
    return hosting::BarWindow{.bar = uar_bar, .offset = context.uar_page};
  }

 private:
  Chip chip_;
};

std::unique_ptr<hosting::uverbs::ProviderAbi> make_abi(verbs::Driver& driver) {
  const bool is_tavor = driver.attributes().vendor_part_id == limits_of(Chip::tavor).pci_device;
  return std::make_unique<Abi>(is_tavor ? Chip::tavor : Chip::arbel);
}

}  // namespace

const hosting::uverbs::Family& hosted_family() {
  static constexpr hosting::uverbs::Family family{.name = "mthca",
                                                  .abi_version = MTHCA_UVERBS_ABI_VERSION,
                                                  .pci_vendor = 0x15b3,
                                                  .pci_class = 0x0c0600,
                                                  .make_abi = make_abi};
  return family;
}

}  // namespace hcasim::mthca
