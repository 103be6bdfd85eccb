#include "driver_shim/checker/i40iw/fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/checker/i40iw/meaning.h"
#include "driver_shim/checker/i40iw/wqe_format.h"
#include "models/i40iw/layouts/codes.h"
#include "models/i40iw/layouts/registers.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::Role;

std::string text_of(bool flag) { return flag ? "1" : "0"; }

template <typename Number>
std::string text_of(Number number) {
  return fmt::format("{:#x}", static_cast<std::uint64_t>(number));
}

std::string text_of(WqeOpcode code) {
  const std::optional<Operation> operation = operation_of(code);
  if (!operation) return fmt::format("{:#04x} (unknown)", raw(code));
  const bool solicited = operation->solicited || code == WqeOpcode::rdma_write_solicited;
  return fmt::format("{:#04x} ({}{})", raw(code), sim::name_of(operation->opcode),
                     solicited ? ", solicited" : "");
}

class Listing {
 public:
  explicit Listing(ConstBytes bytes) {
    std::ranges::copy(bytes.first(std::min(bytes.size(), bytes_.size())), bytes_.begin());
  }

  template <typename F>
  typename F::Type get(std::uint32_t base = 0) const {
    return F::Owner::from(ConstBytes{bytes_}.subspan(base)).template get<F>();
  }

  template <typename F>
  void add(std::string name, Role role = Role::other) {
    add(std::move(name), F::offset, text_of(get<F>()), role);
  }
  void add(std::string name, std::uint32_t offset, std::string value, Role role,
           std::uint32_t entry = 0) {
    fields_.push_back({std::move(name), offset, std::move(value), role, entry});
  }

  void add_fragments() {
    const std::uint32_t count = std::min(get<WqeHeader::extra_fragments>() + 1, max_fragments);
    for (std::uint32_t n = 0; n < count; ++n) {
      add_of_fragment<Fragment::address>(n, "address", Role::sge_address);
      add_of_fragment<Fragment::length>(n, "length", Role::sge_length);
      add_of_fragment<Fragment::stag>(n, "stag", Role::sge_key);
    }
  }

  void add_inline_data() {
    std::string hex;
    for (const std::uint8_t byte : inline_data_of(bytes_)) hex += fmt::format("{:02x}", byte);
    add("inline.data", 0, hex.empty() ? "(none)" : hex, Role::inline_data);
  }

  checker::Fields in_order() {
    std::ranges::stable_sort(fields_, {}, &checker::Field::offset);
    return std::move(fields_);
  }

 private:
  template <typename F>
  void add_of_fragment(std::uint32_t n, std::string_view name, Role role) {
    const std::uint32_t base = Fragment::offsets.at(n);
    add(fmt::format("fragment[{}].{}", n, name), base + F::offset, text_of(get<F>(base)), role, n);
  }

  WqeBytes bytes_{};
  checker::Fields fields_;
};

void list_bind(Listing& list) {
  list.add<BindWqe::address>("bind.address", Role::range_address);
  list.add<BindWqe::parent>("bind.parent_stag", Role::region_key);
  list.add<BindWqe::window>("bind.window_stag", Role::new_key);
  list.add<BindWqe::length>("bind.length", Role::range_length);
  list.add<BindWqe::rights>("bind.rights", Role::rights);
  list.add<BindWqe::va_based>("bind.va_based");
  list.add<BindWqe::type_1>("bind.type_1", Role::window_type);
}

void list_fast_register(Listing& list) {
  using Wqe = FastRegisterWqe;
  list.add<Wqe::address>("fast_reg.address", Role::range_address);
  list.add<Wqe::pbl_index_high>("fast_reg.pbl_index_high");
  list.add<Wqe::first_frame>("fast_reg.first_frame");
  list.add<Wqe::length>("fast_reg.length", Role::range_length);
  list.add<Wqe::pbl_index_low>("fast_reg.pbl_index_low");
  list.add<Wqe::stag>("fast_reg.stag", Role::new_key);
  list.add<Wqe::level>("fast_reg.pbl_level");
  list.add<Wqe::page_size>("fast_reg.page_size");
  list.add<Wqe::rights>("fast_reg.rights", Role::rights);
  list.add<Wqe::va_based>("fast_reg.va_based");
}

void list_transfer(Listing& list, bool is_send) {
  if (list.get<WqeHeader::is_inline>()) {
    list.add_inline_data();
  } else {
    list.add_fragments();
  }
  list.add<WqeHeader::remote_offset>("remote_offset", Role::remote_address);
  list.add<WqeHeader::remote_stag>("header.remote_stag",
                                   is_send ? Role::invalidate_key : Role::remote_key);
  list.add<WqeHeader::extra_fragments>("header.extra_fragments");
  list.add<WqeHeader::has_immediate>("header.has_immediate", Role::immediate);
  list.add<WqeHeader::inline_length>("header.inline_length");
  list.add<WqeHeader::is_inline>("header.inline");
}

void list_body(Listing& list) {
  const std::optional<Operation> operation = operation_of(list.get<WqeHeader::opcode>());
  switch (operation.value_or(Operation{hca::Opcode::rdma_write}).opcode) {
    using enum hca::Opcode;
    case nop: break;
    case bind_mw: list_bind(list); break;
    case fast_reg: list_fast_register(list); break;
    case local_inv:
      list.add<LocalInvalidateWqe::stag>("invalidate.stag", Role::invalidate_key);
      break;
    case send:
    case send_with_inv: list_transfer(list, true); break;
    default: list_transfer(list, false);
  }
}

void list_reserved(Listing& list, std::uint64_t bits) {
  if (bits != 0) list.add("header.reserved", HeaderWord::whole::offset, text_of(bits), Role::other);
}

}  // namespace

checker::Fields send_fields(ConstBytes bytes) {
  Listing list{bytes};
  list_body(list);
  list.add<WqeHeader::opcode>("header.opcode", Role::opcode);
  list_reserved(list,
                reserved_in_send(list.get<HeaderWord::whole>(), list.get<WqeHeader::opcode>()));
  list.add<WqeHeader::read_fence>("header.read_fence", Role::fence);
  list.add<WqeHeader::local_fence>("header.local_fence");
  list.add<WqeHeader::signaled>("header.signaled", Role::signaled);
  list.add<WqeHeader::valid>("header.valid");
  return list.in_order();
}

checker::Fields receive_fields(ConstBytes bytes) {
  Listing list{bytes};
  list.add_fragments();
  list.add<WqeHeader::extra_fragments>("header.extra_fragments");
  list_reserved(list, reserved_in_receive(list.get<HeaderWord::whole>()));
  list.add<WqeHeader::valid>("header.valid");
  return list.in_order();
}

checker::Fields cqe_fields(ConstBytes bytes) {
  Listing list{bytes};
  list.add<Cqe::byte_count>("byte_count", Role::byte_count);
  list.add<Cqe::tcp_sequence>("tcp_sequence");
  list.add<Cqe::context>("context");
  list.add<Cqe::invalidated_stag>("invalidated_stag", Role::invalidate_key);
  list.add<Cqe::qpn>("qpn", Role::qpn);
  list.add<Cqe::minor_error>("minor_error", Role::status);
  list.add<Cqe::major_error>("major_error", Role::status);
  list.add<Cqe::wqe_index>("wqe_index", Role::wqe_index);
  list.add<Cqe::invalidated>("invalidated", Role::flags);
  list.add<Cqe::solicited>("solicited", Role::solicited);
  list.add<Cqe::error>("error", Role::status);
  list.add<Cqe::opcode>("opcode", Role::opcode);
  list.add<Cqe::is_send>("is_send");
  list.add<Cqe::valid>("valid");
  return list.in_order();
}

checker::Fields cq_shadow_fields(ConstBytes bytes) {
  Listing list{bytes};
  list.add<CqShadow::consumer_index>("shadow.consumer_index");
  list.add<CqShadow::arm_any>("shadow.arm_any");
  list.add<CqShadow::arm_solicited>("shadow.arm_solicited");
  list.add<CqShadow::arm_sequence>("shadow.arm_sequence");
  return list.in_order();
}

}  // namespace hcasim::i40iw::inspection
