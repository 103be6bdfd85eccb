#include "driver_shim/checker/mlx4/fields.h"

#include <fmt/format.h>

#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::inspection {
namespace {

using checker::Role;

// Appends the fields of one structure.
template <typename L>
class Lister {
 public:
  Lister(Fields& fields, std::string prefix, ConstBytes bytes, std::uint32_t offset = 0,
         std::uint32_t entry = 0)
      : fields_{fields},
        prefix_{std::move(prefix)},
        layout_{L::from(bytes.subspan(offset))},
        offset_{offset},
        entry_{entry} {}

  const L& layout() const { return layout_; }

  template <typename F>
  Lister& number(std::string_view name, Role role = Role::other) {
    return add(name, F::offset, fmt::format("{}", value<F>()), role);
  }
  template <typename F>
  Lister& hex(std::string_view name, Role role = Role::other) {
    return add(name, F::offset, fmt::format("{:#x}", value<F>()), role);
  }
  template <typename F>
  Lister& code(std::string_view name, std::string_view meaning, Role role = Role::other) {
    return add(name, F::offset, fmt::format("{:#04x} ({})", value<F>(), meaning), role);
  }
  // Shows the reserved bits too.
  Lister& whole() { return add("raw", 0, fmt::format("{:02x}", fmt::join(layout_.bytes, ""))); }

  Lister& add(std::string_view name, std::uint32_t offset, std::string text,
              Role role = Role::other) {
    fields_.push_back({.name = fmt::format("{}.{}", prefix_, name),
                       .offset = offset_ + offset,
                       .value = std::move(text),
                       .role = role,
                       .entry = entry_});
    return *this;
  }

 private:
  template <typename F>
  std::uint64_t value() const {
    return static_cast<std::uint64_t>(layout_.template get<F>());
  }

  Fields& fields_;
  std::string prefix_;
  L layout_;
  std::uint32_t offset_;
  std::uint32_t entry_;
};

std::string_view send_opcode_name(WqeOpcode code) {
  const std::optional<hca::Opcode> opcode = opcode_of(code);
  return opcode ? sim::name_of(*opcode) : "unknown";
}

std::string_view cqe_opcode_name(const Cqe& cqe) {
  if (cqe.get<Cqe::opcode>() == Cqe::error_opcode) return "error";
  if (cqe.get<Cqe::opcode>() == Cqe::resize_opcode) return "resize";
  if (cqe.get<Cqe::is_send>()) return send_opcode_name(cqe.get<Cqe::send_opcode>());
  switch (cqe.get<Cqe::receive_opcode>()) {
    case ReceiveOpcode::rdma_write_with_imm: return "received rdma_write_with_imm";
    case ReceiveOpcode::send: return "received send";
    case ReceiveOpcode::send_with_imm: return "received send_with_imm";
    case ReceiveOpcode::send_with_inv: return "received send_with_inv";
  }
  return "unknown";
}

void list_control(Fields& fields, hca::Service service, ConstBytes bytes) {
  using S = ControlSegment;
  Lister<S> list{fields, "ctrl", bytes};
  const WqeOpcode opcode = list.layout().get<S::opcode>();
  const std::uint32_t units = list.layout().get<S::units>();
  list.whole()
      .number<S::owner>("owner")
      .number<S::blueflame_counter>("blueflame_index")
      .code<S::opcode>("opcode", send_opcode_name(opcode), Role::opcode)
      .hex<S::blueflame_qpn>("blueflame_qpn")
      .number<S::fence>("fence", Role::fence)
      .add("size", S::units::offset, fmt::format("{} ({} bytes)", units, units * wqe_unit_bytes));
  if (service == hca::Service::xrc) list.hex<S::xrc_srqn>("remote_srqn", Role::remote_srq);
  list.number<S::strong_ordering>("strong_ordering")
      .number<Checksums>("checksums", Role::checksum)
      .number<S::completion>("completion", Role::signaled)
      .number<S::solicited>("solicited", Role::solicited)
      .number<S::force_loopback>("force_loopback");
  if (opcode == WqeOpcode::send_with_inv) {
    list.hex<S::invalidate_key>("invalidate_key", Role::invalidate_key);
  } else {
    list.hex<S::immediate>("immediate", Role::immediate);
  }
}

void list_datagram(Lister<DatagramSegment> list) {
  using S = DatagramSegment;
  constexpr Role path = Role::destination_path;
  list.number<S::port>("port", path)
      .hex<S::pd>("pd")
      .number<S::grh>("grh", path)
      .number<S::source_path_bits>("source_path_bits", path)
      .number<S::remote_lid>("dlid", path)
      .number<S::gid_index>("gid_index", path)
      .number<S::static_rate>("static_rate", path)
      .number<S::hop_limit>("hop_limit", path)
      .number<S::service_level>("sl", path)
      .number<S::traffic_class>("traffic_class", path)
      .hex<S::flow_label>("flow_label", path)
      .hex<S::remote_gid_prefix>("dgid_prefix", path)
      .hex<S::remote_guid>("dgid_guid", path)
      .hex<S::remote_qpn>("dest_qpn", Role::destination_qpn)
      .hex<S::qkey>("qkey", Role::destination_qkey);
}

template <typename S>
void list_remote_rights(Lister<S>& list) {
  list.template number<typename S::remote_atomic>("remote_atomic", Role::rights);
  list.template number<typename S::remote_write>("remote_write", Role::rights);
  list.template number<typename S::remote_read>("remote_read", Role::rights);
}

void list_bind(Lister<BindSegment> list) {
  using S = BindSegment;
  list_remote_rights(list.whole());
  list.number<S::type_2>("type_2", Role::window_type)
      .number<S::zero_based>("zero_based", Role::rights)
      .hex<S::new_rkey>("new_rkey", Role::new_key)
      .hex<S::region_lkey>("lkey", Role::region_key)
      .hex<S::address>("address", Role::range_address)
      .number<S::length>("length", Role::range_length);
}

void list_fast_register(Lister<FastRegisterSegment> list) {
  using S = FastRegisterSegment;
  list_remote_rights(list.whole());
  list.number<S::local_write>("local_write", Role::rights)
      .number<S::local_read>("local_read", Role::rights)
      .hex<S::key>("key", Role::new_key)
      .hex<S::page_list>("page_list")
      .hex<S::address>("address", Role::range_address)
      .number<S::length>("length", Role::range_length)
      .number<S::first_byte_offset>("first_byte_offset")
      .number<S::log_page_bytes>("log_page_size");
}

void list_pointer(Fields& fields, ConstBytes bytes, std::uint32_t offset, std::uint32_t entry) {
  using S = DataSegment;
  Lister<S> list{fields, fmt::format("data[{}]", entry), bytes, offset, entry};
  const bool is_inline = list.layout().get<S::is_inline>();
  list.add("byte_count", 0,
           fmt::format("{}{}", list.layout().get<S::byte_count>(), is_inline ? " (inline)" : ""),
           Role::sge_length)
      .hex<S::lkey>("lkey", Role::sge_key)
      .hex<S::address>("address", Role::sge_address);
}

void list_inline(Fields& fields, ConstBytes bytes, const Segment& segment) {
  const ConstBytes data = bytes.subspan(segment.offset + InlineSegment::size, segment.length);
  Lister<InlineSegment>{fields, fmt::format("inline[{}]", segment.entry), bytes, segment.offset}
      .number<InlineSegment::byte_count>("byte_count", Role::inline_data)
      .add("data", InlineSegment::size, fmt::format("{:02x}", fmt::join(data, "")),
           Role::inline_data);
}

void list_segment(Fields& fields, ConstBytes bytes, const Segment& segment) {
  using Kind = Segment::Kind;
  const std::uint32_t at = segment.offset;
  switch (segment.kind) {
    case Kind::datagram: list_datagram({fields, "av", bytes, at}); break;
    case Kind::bind: list_bind({fields, "bind", bytes, at}); break;
    case Kind::fast_register: list_fast_register({fields, "fmr", bytes, at}); break;
    case Kind::pointer: list_pointer(fields, bytes, at, segment.entry); break;
    case Kind::inline_data: list_inline(fields, bytes, segment); break;
    case Kind::remote_address:
      Lister<RemoteAddressSegment>{fields, "raddr", bytes, at}
          .whole()
          .hex<RemoteAddressSegment::address>("address", Role::remote_address)
          .hex<RemoteAddressSegment::rkey>("rkey", Role::remote_key);
      break;
    case Kind::atomic:
      Lister<AtomicSegment>{fields, "atomic", bytes, at}
          .hex<AtomicSegment::swap_or_add>("swap_or_add", Role::swap_or_add)
          .hex<AtomicSegment::compare>("compare", Role::compare);
      break;
    case Kind::local_invalidate:
      Lister<LocalInvalidateSegment>{fields, "inval", bytes, at}
          .whole()
          .hex<LocalInvalidateSegment::key>("key", Role::invalidate_key);
      break;
  }
}

void list_scatter(Fields& fields, ConstBytes bytes, std::uint32_t offset) {
  for (std::uint32_t entry = 0; offset + DataSegment::size <= bytes.size(); ++entry) {
    list_pointer(fields, bytes, offset, entry);
    const hca::Key key = DataSegment::from(bytes.subspan(offset)).get<DataSegment::lkey>();
    if (key == DataSegment::end_of_list) return;
    offset += DataSegment::size;
  }
}

void list_success(Lister<Cqe>& list) {
  const Cqe& cqe = list.layout();
  if (!cqe.get<Cqe::is_send>() && cqe.get<Cqe::receive_opcode>() == ReceiveOpcode::send_with_inv) {
    list.hex<Cqe::invalidated_key>("invalidated_key", Role::invalidate_key);
  } else {
    list.hex<Cqe::immediate>("immediate", Role::immediate);
  }
  list.number<Cqe::grh>("grh", Role::flags)
      .number<Cqe::path_bits>("path_bits", Role::source)
      .hex<Cqe::source_qpn>("source_qpn", Role::source)
      .number<Cqe::service_level>("sl", Role::source)
      .number<Cqe::source_lid>("slid", Role::source)
      .number<Cqe::byte_count>("byte_count", Role::byte_count);
}

}  // namespace

Fields describe_send(SendFormat format, ConstBytes bytes) {
  Fields fields;
  if (bytes.size() < ControlSegment::size) return fields;
  list_control(fields, format.service, bytes);
  for (const Segment& segment : dissect_send(format, bytes).segments) {
    list_segment(fields, bytes, segment);
  }
  return fields;
}

Fields describe_receive(ConstBytes bytes) {
  Fields fields;
  list_scatter(fields, bytes, 0);
  return fields;
}

Fields describe_shared_receive(ConstBytes bytes) {
  Fields fields;
  if (bytes.size() < SrqLinkSegment::size) return fields;
  Lister<SrqLinkSegment>{fields, "link", bytes}.number<SrqLinkSegment::next_index>("next_index");
  list_scatter(fields, bytes, SrqLinkSegment::size);
  return fields;
}

Fields describe_cqe(ConstBytes bytes) {
  Fields fields;
  if (bytes.size() < Cqe::size) return fields;
  const std::uint32_t at = bytes.size() == large_entry_bytes ? large_entry_bytes - Cqe::size : 0;
  Lister<Cqe> list{fields, "cqe", bytes, at};
  const bool failed = list.layout().get<Cqe::opcode>() == Cqe::error_opcode;
  list.hex<Cqe::qpn>("qpn", Role::qpn);
  if (!failed) list_success(list);
  list.number<Cqe::wqe_counter>("wqe_index", Role::wqe_index);
  if (failed) {
    Lister<ErrorCqe> error{fields, "cqe", bytes, at};
    const hca::Status status = status_of(error.layout().get<ErrorCqe::syndrome>());
    error.hex<ErrorCqe::vendor_syndrome>("vendor_syndrome", Role::status)
        .code<ErrorCqe::syndrome>("syndrome", sim::name_of(status), Role::status);
  }
  list.number<Cqe::owner>("owner").number<Cqe::is_send>("is_send").code<Cqe::opcode>(
      "opcode", cqe_opcode_name(list.layout()), Role::opcode);
  return fields;
}

Fields describe_arm(const CqDoorbell& doorbell, const CqDoorbellRecord& record) {
  Fields fields;
  Lister<CqDoorbell>{fields, "doorbell", doorbell.bytes}
      .number<CqDoorbell::sequence>("sequence")
      .number<CqDoorbell::command>("command")
      .hex<CqDoorbell::cqn>("cqn")
      .number<CqDoorbell::consumer_index>("index");
  Lister<CqDoorbellRecord>{fields, "record", record.bytes}
      .number<CqDoorbellRecord::arm_sequence>("sequence")
      .number<CqDoorbellRecord::arm_command>("command")
      .number<CqDoorbellRecord::arm_index>("index");
  return fields;
}

}  // namespace hcasim::mlx4::inspection
