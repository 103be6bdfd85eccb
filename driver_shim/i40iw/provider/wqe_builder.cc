#include "driver_shim/i40iw/provider/wqe_builder.h"

#include <algorithm>

#include "models/i40iw/layouts/codes.h"

namespace hcasim::i40iw::provider {
namespace {

using hca::Opcode;
using verbs::SendRequest;

Wqe with_fragments(const verbs::SgeList& sges) {
  Wqe wqe{.quanta = quanta_for(sges.size(), 0)};
  for (std::size_t n = 0; n < sges.size(); ++n) {
    Fragment fragment;
    fragment.set<Fragment::address>(sges[n].address);
    fragment.set<Fragment::length>(sges[n].length);
    fragment.set<Fragment::stag>(sges[n].lkey);
    fragment.store(Bytes{wqe.bytes}.subspan(Fragment::offsets.at(n)));
  }
  WqeHeader header = wqe.header();
  header.set<WqeHeader::extra_fragments>(
      sges.empty() ? 0 : static_cast<std::uint32_t>(sges.size() - 1));
  header.store(wqe.bytes);
  return wqe;
}

Wqe with_inline_data(const verbs::SgeList& sges, const host::SimulatedAddressSpace& memory) {
  std::array<std::uint8_t, max_inline_bytes> data{};
  std::uint32_t length = 0;
  for (const verbs::Sge& sge : sges) {
    memory.read(host::VirtualAddress{sge.address}, Bytes{data}.subspan(length, sge.length));
    length += sge.length;
  }
  WqeHeader header;
  header.set<WqeHeader::is_inline>(true);
  header.set<WqeHeader::inline_length>(length);

  Wqe wqe{.quanta = quanta_for(0, length)};
  const Bytes second_quantum = header.store(wqe.bytes);
  std::ranges::copy(ConstBytes{data}.first(first_inline_bytes), wqe.bytes.begin());
  std::ranges::copy(ConstBytes{data}.subspan(first_inline_bytes), second_quantum.begin());
  return wqe;
}

template <typename Quantum>
Wqe alone(const Quantum& quantum) {
  Wqe wqe;
  quantum.store(wqe.bytes);
  return wqe;
}

Wqe bind_wqe(const verbs::Bind& bind) {
  BindWqe wqe;
  wqe.set<BindWqe::address>(bind.address);
  wqe.set<BindWqe::window>(bind.rkey);
  wqe.set<BindWqe::parent>(bind.region);
  wqe.set<BindWqe::length>(bind.length);
  wqe.set<BindWqe::rights>(rights_of(bind.access & hca::remote_rights));
  wqe.set<BindWqe::va_based>(!bind.zero_based);
  wqe.set<BindWqe::type_1>(bind.type == hca::WindowType::one);
  return alone(wqe);
}

Wqe fast_register_wqe(const verbs::FastRegistration& request, const driver::Pbl& pages) {
  const std::uint64_t first_byte = request.iova % (std::uint64_t{1} << request.log_page_size);
  FastRegisterWqe wqe;
  wqe.set<FastRegisterWqe::address>(request.zero_based ? first_byte : request.iova);
  wqe.set_first_page(pages.first_page);
  wqe.set_pbl_index(pages.index);
  wqe.set<FastRegisterWqe::length>(request.length);
  wqe.set<FastRegisterWqe::stag>(request.key);
  wqe.set<FastRegisterWqe::level>(pages.level);
  wqe.set<FastRegisterWqe::page_size>(
      page_size_of(request.log_page_size).value_or(PageSize::small));
  wqe.set<FastRegisterWqe::rights>(with_local_read(rights_of(request.access)));
  wqe.set<FastRegisterWqe::va_based>(!request.zero_based);
  return alone(wqe);
}

Wqe local_invalidate_wqe(hca::Key stag) {
  LocalInvalidateWqe wqe;
  wqe.set<LocalInvalidateWqe::stag>(stag);
  return alone(wqe);
}

Wqe body_of(const SendRequest& request, const driver::Pbl& pages,
            const host::SimulatedAddressSpace& memory) {
  switch (request.opcode) {
    case Opcode::nop: return {};
    case Opcode::bind_mw: return bind_wqe(request.bind);
    case Opcode::fast_reg: return fast_register_wqe(request.fast_reg, pages);
    case Opcode::local_inv: return local_invalidate_wqe(request.invalidate);
    default: break;
  }
  return request.inline_data ? with_inline_data(request.local, memory)
                             : with_fragments(request.local);
}

}  // namespace

Wqe build_send(const SendRequest& request, const driver::Pbl& pages,
               const host::SimulatedAddressSpace& memory) {
  Wqe wqe = body_of(request, pages, memory);
  WqeHeader header = wqe.header();
  if (request.opcode == Opcode::rdma_write || request.opcode == Opcode::rdma_read) {
    header.set<WqeHeader::remote_offset>(request.remote.address);
    header.set<WqeHeader::remote_stag>(request.remote.rkey);
  } else if (request.opcode == Opcode::send_with_inv) {
    header.set<WqeHeader::remote_stag>(request.invalidate);
  }
  header.set<WqeHeader::opcode>(wqe_opcode_of(
      request.invalidate_sink ? Opcode::rdma_read_with_inv : request.opcode, request.solicited));
  header.set<WqeHeader::read_fence>(request.fence);
  header.set<WqeHeader::local_fence>(request.local_fence.value_or(
      request.opcode == Opcode::fast_reg || request.opcode == Opcode::local_inv));
  header.set<WqeHeader::signaled>(request.signaled);
  header.store(wqe.bytes);
  return wqe;
}

Wqe build_receive(const verbs::ReceiveRequest& request) { return with_fragments(request.local); }

Wqe build_padding() {
  WqeHeader header;
  header.set<WqeHeader::opcode>(WqeOpcode::nop);
  return alone(header);
}

}  // namespace hcasim::i40iw::provider
