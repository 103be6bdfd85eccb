#include "driver_shim/checker/i40iw/wqe_format.h"

#include <fmt/format.h>

#include "driver_shim/verbs/work.h"
#include "models/i40iw/layouts/codes.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::Rule;
using hca::Opcode;

template <typename... F>
constexpr std::uint64_t mask_of = ((F::max << F::shift) | ...);

std::uint64_t word_of(const WqeHeader& header) {
  return HeaderWord::from(header.bytes).get<HeaderWord::whole>();
}

std::uint64_t bits_used_by(Opcode opcode) {
  using H = WqeHeader;
  using F = FastRegisterWqe;
  switch (opcode) {
    case Opcode::nop:
    case Opcode::local_inv: return 0;
    case Opcode::bind_mw: return mask_of<BindWqe::rights, BindWqe::va_based, BindWqe::type_1>;
    case Opcode::fast_reg: return mask_of<F::stag, F::level, F::page_size, F::rights, F::va_based>;
    default:
      return mask_of<H::remote_stag, H::extra_fragments, H::has_immediate, H::inline_length,
                     H::is_inline>;
  }
}

std::optional<Flaw> flaw_in_reserved(std::uint64_t bits) {
  if (bits == 0) return std::nullopt;
  return Flaw{Rule::wqe_segment_invalid, "header.reserved",
              fmt::format("the header has the reserved bits {:#x} set", bits), "zeros"};
}

std::optional<Flaw> flaw_in_count(const WqeHeader& header, std::uint32_t most) {
  const std::uint32_t count = header.get<WqeHeader::extra_fragments>() + 1;
  if (count <= most) return std::nullopt;
  return Flaw{Rule::wqe_size_invalid, "header.extra_fragments",
              fmt::format("the WQE declares {} fragments", count), fmt::format("at most {}", most)};
}

std::optional<Flaw> flaw_in_data(const WqeHeader& header, Opcode opcode) {
  const std::uint32_t length = header.get<WqeHeader::inline_length>();
  if (!header.get<WqeHeader::is_inline>()) {
    if (length == 0) return flaw_in_count(header, hca::is_read(opcode) ? 1 : max_fragments);
    return Flaw{Rule::wqe_segment_invalid, "header.inline_length",
                "a WQE of fragments has an inline length", "0"};
  }
  if (hca::is_read(opcode)) {
    return Flaw{Rule::wqe_segment_invalid, "header.inline", "a Read has inline data",
                "one fragment, for its sink"};
  }
  if (header.get<WqeHeader::extra_fragments>() != 0) {
    return Flaw{Rule::wqe_segment_invalid, "header.extra_fragments",
                "an inline WQE declares fragments", "0"};
  }
  if (length <= max_inline_bytes) return std::nullopt;
  return Flaw{Rule::wqe_size_invalid, "header.inline_length",
              fmt::format("the WQE declares {} inline bytes", length),
              fmt::format("at most {}", max_inline_bytes)};
}

std::optional<Flaw> flaw_in_target(const WqeHeader& header, Opcode opcode) {
  if (header.get<WqeHeader::has_immediate>()) {
    return Flaw{Rule::wqe_opcode_invalid, "header.has_immediate",
                "the WQE has immediate data, which generation 1 cannot send", "0"};
  }
  if (opcode == Opcode::send && header.get<WqeHeader::remote_stag>() != hca::Key{}) {
    return Flaw{Rule::wqe_segment_invalid, "header.remote_stag", "a plain Send names an STag", "0"};
  }
  const bool is_send = opcode == Opcode::send || opcode == Opcode::send_with_inv;
  if (is_send && header.get<WqeHeader::remote_offset>() != 0) {
    return Flaw{Rule::wqe_segment_invalid, "remote_offset", "a Send has a remote offset", "0"};
  }
  return std::nullopt;
}

std::optional<Flaw> flaw_in_place(const WqeHeader& header, std::uint32_t quantum) {
  if (quantum % quanta_of_send(header) == 0) return std::nullopt;
  const bool is_inline = header.get<WqeHeader::is_inline>();
  return Flaw{is_inline ? Rule::inline_crosses_chunk : Rule::wqe_size_invalid,
              is_inline ? "header.inline_length" : "header.extra_fragments",
              "a WQE of two quanta starts on an odd one, and so crosses a 64-byte boundary",
              "a NOP here, and the WQE after it"};
}

}  // namespace

std::uint64_t reserved_in_send(std::uint64_t header, WqeOpcode opcode) {
  using H = WqeHeader;
  const Operation operation = operation_of(opcode).value_or(Operation{Opcode::rdma_write});
  return header & ~bits_used_by(operation.opcode) &
         ~mask_of<H::opcode, H::read_fence, H::local_fence, H::signaled, H::valid>;
}

std::uint64_t reserved_in_receive(std::uint64_t header) {
  return header & ~mask_of<WqeHeader::extra_fragments, WqeHeader::valid>;
}

std::uint32_t quanta_of_send(const WqeHeader& header) {
  const std::optional<Operation> operation = operation_of(header.get<WqeHeader::opcode>());
  if (operation && !verbs::has_data(operation->opcode)) return 1;
  return header.get<WqeHeader::is_inline>()
             ? quanta_for(0, header.get<WqeHeader::inline_length>())
             : quanta_for(header.get<WqeHeader::extra_fragments>() + 1, 0);
}

std::optional<Flaw> flaw_in_send(const WqeHeader& header, std::uint32_t quantum) {
  const WqeOpcode code = header.get<WqeHeader::opcode>();
  const std::optional<Operation> operation = operation_of(code);
  if (!operation) {
    return Flaw{Rule::wqe_opcode_invalid, "header.opcode",
                fmt::format("the card has no opcode {:#04x}", raw(code)),
                "a Send, Write, Read, bind, fast registration, invalidation or NOP"};
  }
  if (auto flaw = flaw_in_reserved(reserved_in_send(word_of(header), code))) return flaw;
  if (!verbs::has_data(operation->opcode)) return std::nullopt;
  if (auto flaw = flaw_in_target(header, operation->opcode)) return flaw;
  if (auto flaw = flaw_in_data(header, operation->opcode)) return flaw;
  return flaw_in_place(header, quantum);
}

std::optional<Flaw> flaw_in_receive(const WqeHeader& header) {
  if (auto flaw = flaw_in_reserved(reserved_in_receive(word_of(header)))) return flaw;
  return flaw_in_count(header, max_fragments);
}

}  // namespace hcasim::i40iw::inspection
