#include "models/i40iw/wqe_decoder.h"

#include <algorithm>

#include "models/i40iw/layouts/codes.h"

namespace hcasim::i40iw {
namespace {

using hca::Opcode;
using hca::SlotState;

hca::Bind decode_bind(const BindWqe& wqe) {
  return {.window = wqe.get<BindWqe::window>(),
          .region = wqe.get<BindWqe::parent>(),
          .address = wqe.get<BindWqe::address>(),
          .length = wqe.get<BindWqe::length>(),
          .access = access_of(wqe.get<BindWqe::rights>()),
          .type = wqe.get<BindWqe::type_1>() ? hca::WindowType::one : hca::WindowType::two,
          .zero_based = !wqe.get<BindWqe::va_based>()};
}

std::optional<hca::FastRegister> decode_fast_register(const FastRegisterWqe& wqe) {
  const PblLevel level = wqe.get<FastRegisterWqe::level>();
  const PageSize size = wqe.get<FastRegisterWqe::page_size>();
  if (level != PblLevel::none && level != PblLevel::flat && level != PblLevel::two_level) {
    return std::nullopt;
  }
  if (size != PageSize::small && size != PageSize::large) return std::nullopt;

  const std::uint8_t page_shift = size == PageSize::large ? log_large_page : log_small_page;
  const std::uint64_t address = wqe.get<FastRegisterWqe::address>();
  const bool va_based = wqe.get<FastRegisterWqe::va_based>();
  return hca::FastRegister{
      .key = wqe.get<FastRegisterWqe::stag>(),
      .start = va_based ? address : 0,
      .length = wqe.get<FastRegisterWqe::length>(),
      .first_byte_offset = static_cast<std::uint32_t>(address % (1U << page_shift)),
      .page_shift = page_shift,
      .access = access_of(wqe.get<FastRegisterWqe::rights>()),
      .zero_based = !va_based,
      .source = level == PblLevel::none ? hca::PageSource::contiguous : hca::PageSource::table,
      .first_translation = wqe.pbl_index(),
      .first_page = wqe.first_page(),
      .two_level = level == PblLevel::two_level};
}

SlotState decode_key_operation(ConstBytes bytes, hca::SendWqe& wqe) {
  if (wqe.opcode == Opcode::bind_mw) {
    wqe.details = decode_bind(BindWqe::from(bytes));
  } else if (wqe.opcode == Opcode::local_inv) {
    wqe.invalidate = LocalInvalidateWqe::from(bytes).get<LocalInvalidateWqe::stag>();
  } else if (const auto request = decode_fast_register(FastRegisterWqe::from(bytes))) {
    wqe.details = *request;
  } else {
    return SlotState::malformed;
  }
  return SlotState::ready;
}

void take_inline_data(ConstBytes bytes, std::uint32_t length, sim::BufferPool& buffers,
                      hca::SendWqe& wqe) {
  wqe.inline_data = buffers.take();
  wqe.inline_length = length;
  const Bytes data = wqe.inline_data->bytes();
  std::ranges::copy(bytes.first(first_inline_bytes), data.begin());
  if (length <= first_inline_bytes) return;
  std::ranges::copy(bytes.subspan(quantum_bytes, quantum_bytes), data.begin() + first_inline_bytes);
}

SlotState decode_transfer(std::uint32_t position, ConstBytes bytes, sim::BufferPool& buffers,
                          hca::SendWqe& wqe) {
  const auto header = WqeHeader::from(bytes);
  const bool is_inline = header.get<WqeHeader::is_inline>();
  const std::uint32_t inline_bytes = is_inline ? header.get<WqeHeader::inline_length>() : 0;
  const std::uint32_t fragments = is_inline ? 0 : header.get<WqeHeader::extra_fragments>() + 1;
  if (fragments > max_fragments || inline_bytes > max_inline_bytes ||
      (hca::is_read_or_atomic(wqe.opcode) && fragments != 1) ||
      header.get<WqeHeader::has_immediate>() || header.get<WqeHeader::streaming>()) {
    return SlotState::malformed;
  }
  const std::uint32_t quanta = quanta_for(fragments, inline_bytes);
  if (position % quanta != 0) return SlotState::malformed;
  if (bytes.size() < std::size_t{quanta} * quantum_bytes) return SlotState::truncated;
  wqe.slots = quanta;

  if (is_inline) {
    take_inline_data(bytes, inline_bytes, buffers, wqe);
  } else {
    wqe.sges = decode_fragments(bytes);
  }
  if (wqe.opcode == Opcode::send_with_inv) {
    wqe.invalidate = header.get<WqeHeader::remote_stag>();
  } else if (wqe.opcode != Opcode::send) {
    wqe.remote_address = header.get<WqeHeader::remote_offset>();
    wqe.remote_key = header.get<WqeHeader::remote_stag>();
  }
  if (wqe.opcode == Opcode::rdma_read_with_inv) {
    wqe.invalidate = Fragment::from(bytes).get<Fragment::stag>();
  }
  return SlotState::ready;
}

}  // namespace

SlotState decode_send_wqe(std::uint32_t position, ConstBytes bytes, sim::BufferPool& buffers,
                          hca::SendWqe& wqe) {
  const auto header = WqeHeader::from(bytes);
  const std::optional<Operation> operation = operation_of(header.get<WqeHeader::opcode>());
  if (!operation) return SlotState::malformed;

  wqe.opcode = operation->opcode;
  wqe.solicited = operation->solicited;
  wqe.signaled = header.get<WqeHeader::signaled>();
  wqe.fence = header.get<WqeHeader::read_fence>();
  wqe.local_fence = header.get<WqeHeader::local_fence>();
  if (wqe.opcode == Opcode::nop) return SlotState::ready;
  if (hca::is_key_operation(wqe.opcode)) return decode_key_operation(bytes, wqe);
  return decode_transfer(position, bytes, buffers, wqe);
}

hca::SgeList decode_fragments(ConstBytes bytes) {
  const std::uint32_t count = WqeHeader::from(bytes).get<WqeHeader::extra_fragments>() + 1;
  hca::SgeList sges;
  for (std::uint32_t n = 0; n < std::min(count, max_fragments); ++n) {
    const auto fragment = Fragment::from(bytes.subspan(Fragment::offsets.at(n)));
    if (fragment.get<Fragment::length>() == 0) continue;
    sges.push_back({fragment.get<Fragment::address>(), fragment.get<Fragment::length>(),
                    fragment.get<Fragment::stag>()});
  }
  return sges;
}

}  // namespace hcasim::i40iw
