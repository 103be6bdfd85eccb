#include "driver_shim/checker/mthca/send_wqes.h"

#include <fmt/ranges.h>

#include "driver_shim/mellanox/paths.h"
#include "driver_shim/mellanox/work_requests.h"
#include "models/mellanox/codes.h"

namespace hcasim::mthca::inspection {
namespace {

using checker::Rule;
using hca::Opcode;
using mellanox::AtomicSegment;
using mellanox::RemoteAddressSegment;

// Goes through the segments once, for their meaning and, if there is a list, for their fields.
class SendWalker {
 public:
  SendWalker(const SendFormat& format, ConstBytes bytes, Fields* fields)
      : format_{format}, bytes_{bytes}, fields_{fields} {}

  SendReading walk(WqeOpcode code) {
    const std::optional<Opcode> opcode = mellanox::opcode_of(code);
    says().opcode = opcode.value_or(Opcode::send);
    if (!read_first()) return std::move(reading_);
    if (!opcode || !has_operation(format_.service, *opcode)) {
      fail({Rule::wqe_opcode_invalid, "link.opcode", fmt::format("has opcode {}", text_of(code)),
            "an opcode that InfiniHost has for this service"});
    } else if (read_headers()) {
      read_data();
    }
    return std::move(reading_);
  }

 private:
  verbs::SendRequest& says() { return reading_.wqe.says; }

  void note(Flaw flaw) {
    if (!reading_.flaw) reading_.flaw = std::move(flaw);
  }
  void fail(Flaw flaw) {
    note(std::move(flaw));
    reading_.wqe.readable = false;
  }

  template <typename L>
  std::optional<L> take(std::string_view name) {
    if (end_ + L::size > bytes_.size()) {
      fail({Rule::wqe_segment_invalid, "link.size", fmt::format("ends before its {} segment", name),
            fmt::format("a size of at least {}", (end_ + L::size) / wqe_unit_bytes)});
      return std::nullopt;
    }
    end_ += L::size;
    return L::from(bytes_.subspan(end_ - L::size));
  }

  // Of the segment that was just taken.
  template <typename L>
  Lister<L> list(const L& segment, std::string prefix) const {
    return {*fields_, segment, std::move(prefix), end_ - L::size};
  }

  bool read_first() {
    using N = NextSegment;
    const auto first = take<N>("first");
    if (!first) return false;
    says().signaled = first->get<N::signalled>();
    says().solicited = first->get<N::solicited>();
    if (mellanox::has_immediate(says().opcode)) says().immediate = first->get<N::immediate>();
    if (fields_ == nullptr) return true;
    list_link(*fields_, *first, true);
    list(*first, "flags")
        .add<N::signalled>("cq_update", Role::signaled)
        .add<N::solicited>("solicit", Role::solicited);
    list(*first, "next").add<N::immediate>("imm", Role::immediate);
    return true;
  }

  bool read_headers() {
    const Opcode opcode = says().opcode;
    if (opcode == Opcode::nop || format_.raw_headers) return true;
    if (format_.service == hca::Service::ud) {
      return format_.chip == Chip::tavor ? read_vector_pointer() : read_vector();
    }
    if (!mellanox::is_write(opcode) && !hca::is_read_or_atomic(opcode)) return true;
    return read_remote_address() && (!hca::is_atomic(opcode) || read_operands());
  }

  bool read_vector_pointer() {
    using S = TavorDatagramSegment;
    const auto segment = take<S>("datagram");
    if (!segment) return false;
    reading_.vector = host::VirtualAddress{segment->get<S::vector>()};
    says().destination = {.qpn = segment->get<S::remote_qpn>(), .qkey = segment->get<S::qkey>()};
    if (fields_ == nullptr) return true;
    list(*segment, "ud")
        .add<S::lkey>("lkey")
        .add<S::vector>("av_addr", Role::destination_path)
        .add<S::remote_qpn>("dqpn", Role::destination_qpn)
        .add<S::qkey>("qkey", Role::destination_qkey);
    return true;
  }

  bool read_vector() {
    using S = DatagramSegment;
    const auto segment = take<S>("datagram");
    if (!segment) return false;
    says().destination = {path_in(*segment), segment->get<S::remote_qpn>(),
                          segment->get<S::qkey>()};
    if (fields_ == nullptr) return true;
    constexpr Role path = Role::destination_path;
    list(*segment, "ud")
        .add<S::port>("port", path)
        .add<S::pd>("pd")
        .add<S::grh>("g", path)
        .add<S::source_path_bits>("path_bits", path)
        .add<S::remote_lid>("dlid", path)
        .add<S::gid_index>("gid_index", path)
        .add<S::static_rate>("msg_sr")
        .add<S::hop_limit>("hop_limit", path)
        .add<S::service_level>("sl", path)
        .add<S::traffic_class>("tclass", path)
        .add<S::flow_label>("flow_label", path)
        .add<S::remote_gid_prefix>("dgid_prefix", path)
        .add<S::remote_guid>("dgid_guid", path)
        .add<S::remote_qpn>("dqpn", Role::destination_qpn)
        .add<S::qkey>("qkey", Role::destination_qkey);
    return true;
  }

  bool read_remote_address() {
    using S = RemoteAddressSegment;
    const auto segment = take<S>("remote address");
    if (!segment) return false;
    says().remote = {segment->get<S::address>(), segment->get<S::rkey>()};
    if (fields_ == nullptr) return true;
    list(*segment, "raddr")
        .add<S::address>("raddr", Role::remote_address)
        .add<S::rkey>("rkey", Role::remote_key);
    return true;
  }

  bool read_operands() {
    using S = AtomicSegment;
    const auto segment = take<S>("atomic");
    if (!segment) return false;
    says().swap_or_add = segment->get<S::swap_or_add>();
    says().compare = segment->get<S::compare>();
    if (fields_ == nullptr) return true;
    list(*segment, "atomic")
        .add<S::swap_or_add>("swap_add", Role::swap_or_add)
        .add<S::compare>("compare", Role::compare);
    return true;
  }

  void read_data() {
    while (reading_.wqe.readable && end_ + DataSegment::size <= bytes_.size()) {
      const auto data = DataSegment::from(bytes_.subspan(end_));
      if (data.get<DataSegment::is_inline>()) {
        read_inline(data.get<DataSegment::byte_count>());
      } else {
        read_pointer(data);
      }
    }
  }

  void read_pointer(const DataSegment& data) {
    const auto entry = static_cast<std::uint32_t>(says().local.size());
    says().local.push_back(sge_in(data));
    if (fields_ != nullptr) list_data(*fields_, data, end_, entry);
    end_ += DataSegment::size;
    if (format_.chip == Chip::tavor && says().local.back().length == 0) note(empty_entry(entry));
  }

  void read_inline(std::uint32_t length) {
    const ConstBytes rest = bytes_.subspan(end_ + InlineSegment::size);
    const ConstBytes data = rest.first(std::min<std::size_t>(length, rest.size()));
    if (fields_ != nullptr) {
      fields_->push_back({"inline.byte_count", end_, fmt::to_string(length), Role::inline_data});
      fields_->push_back({"inline.data", end_ + InlineSegment::size,
                          fmt::format("{:02x}", fmt::join(data, "")), Role::inline_data});
    }
    if (length > rest.size()) {
      return fail({Rule::wqe_size_invalid, "inline.byte_count",
                   fmt::format("has {} bytes of inline data, which run past its end", length),
                   fmt::format("at most {} bytes, or a larger size", rest.size())});
    }
    if (hca::is_read_or_atomic(says().opcode)) {
      return fail({Rule::wqe_segment_invalid, "inline.byte_count",
                   "has inline data in a read or an atomic", "pointer segments only"});
    }
    end_ += round_up(InlineSegment::size + length, wqe_unit_bytes);
    // QP1's inline segments are the packet's headers and the room for its ICRC.
    if (format_.raw_headers) return;
    says().inline_data = true;
    reading_.wqe.inline_bytes.insert(reading_.wqe.inline_bytes.end(), data.begin(), data.end());
  }

  SendFormat format_;
  ConstBytes bytes_;
  Fields* fields_;
  std::uint32_t end_ = 0;  // of what has been read
  SendReading reading_;
};

// A remote address ends in a zero word, where a pointer has the low half of its address.
WqeOpcode guess_opcode(hca::Service service, ConstBytes bytes) {
  if (service == hca::Service::ud || bytes.size() < NextSegment::size + DataSegment::size) {
    return WqeOpcode::send;
  }
  const auto second = DataSegment::from(bytes.subspan(NextSegment::size));
  const bool is_remote = !second.get<DataSegment::is_inline>() &&
                         static_cast<std::uint32_t>(second.get<DataSegment::address>()) == 0;
  return is_remote ? WqeOpcode::rdma_write : WqeOpcode::send;
}

}  // namespace

bool has_operation(hca::Service service, Opcode opcode) {
  if (opcode == Opcode::nop || opcode == Opcode::send || opcode == Opcode::send_with_imm) {
    return true;
  }
  if (mellanox::is_write(opcode)) return service != hca::Service::ud;
  return hca::is_read_or_atomic(opcode) && service == hca::Service::rc;
}

verbs::Sge sge_in(const DataSegment& data) {
  const std::uint32_t top = data.get<DataSegment::is_inline>() ? max_message_bytes : 0;
  return {data.get<DataSegment::address>(), top | data.get<DataSegment::byte_count>(),
          data.get<DataSegment::lkey>()};
}

Flaw empty_entry(std::uint32_t entry) {
  return {Rule::sge_zero_length, fmt::format("data[{}].byte_count", entry),
          "has a data segment of length 0, which Tavor takes for 2 GiB",
          "no segment for an empty SGE"};
}

SendReading read_send(const SendFormat& format, const NextSegment& link, ConstBytes bytes) {
  SendReading reading =
      SendWalker{format, bytes, nullptr}.walk(link.get<NextSegment::next_opcode>());
  checker::Wqe& wqe = reading.wqe;
  wqe.says.fence = link.get<NextSegment::next_fence>();
  wqe.bytes.assign(link.bytes.begin(), link.bytes.begin() + NextSegment::link_bytes);
  wqe.bytes.insert(wqe.bytes.end(), bytes.begin(), bytes.end());
  wqe.unsaid = bit_of(Role::checksum);
  if (format.raw_headers) {
    wqe.unsaid |= bit_of(Role::solicited) | bit_of(Role::immediate) |
                  bit_of(Role::destination_path) | bit_of(Role::destination_qpn) |
                  bit_of(Role::destination_qkey);
  }
  return reading;
}

verbs::Path path_in(const DatagramSegment& vector) {
  verbs::Path path = mellanox::path_of(vector);
  path.port = vector.get<DatagramSegment::port>();
  return path;
}

Fields describe_send(const SendFormat& format, ConstBytes bytes) {
  Fields fields;
  if (bytes.size() % wqe_unit_bytes != NextSegment::link_bytes) {
    const WqeOpcode guess = guess_opcode(format.service, bytes);
    fields.push_back({"link.opcode", 0, "not given; read as " + text_of(guess), Role::opcode});
    SendWalker{format, bytes, &fields}.walk(guess);
    return fields;
  }
  NextSegment link;
  std::ranges::copy(bytes.first(NextSegment::link_bytes), link.bytes.begin());
  list_link(fields, link, true, "link");
  for (checker::Field& field : fields) {
    if (field.name == "link.opcode") field.role = Role::opcode;
    if (field.name == "link.fence") field.role = Role::fence;
  }
  bytes = bytes.subspan(NextSegment::link_bytes);
  const std::size_t size = std::size_t{link.get<NextSegment::next_units>()} * wqe_unit_bytes;
  if (size != 0 && size < bytes.size()) bytes = bytes.first(size);
  SendWalker{format, bytes, &fields}.walk(link.get<NextSegment::next_opcode>());
  return fields;
}

}  // namespace hcasim::mthca::inspection
