#include "driver_shim/checker/mlx4/segments.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::inspection {
namespace {

// Whether a segment has a bit outside these fields.
template <typename... Known, typename Layout>
bool has_other_bits(Layout segment) {
  (segment.template set<Known>({}), ...);
  return segment.bytes != Layout{}.bytes;
}

class Dissector {
 public:
  Dissector(SendFormat format, ConstBytes slot) : format_{format}, wqe_{slot} {}

  SendAnatomy run() && {
    const auto control = ControlSegment::from(wqe_);
    take_size(control.get<ControlSegment::units>() * wqe_unit_bytes);
    if (!format_.raw_headers) judge_control(control);
    const WqeOpcode code = control.get<ControlSegment::opcode>();
    const std::optional<hca::Opcode> opcode = opcode_of(code);
    if (!opcode || !carries(format_.service, *opcode)) {
      fail({Rule::wqe_opcode_invalid,
            fmt::format("opcode {:#04x} is not one that this QP can carry out", raw(code)),
            "an opcode of the QP's transport", "ctrl.opcode"});
    } else if (take_operation(*opcode)) {
      take_data(*opcode);
    }
    return std::move(anatomy_);
  }

 private:
  using Kind = Segment::Kind;

  void fail(Flaw flaw) {
    if (!anatomy_.flaw) anatomy_.flaw = std::move(flaw);
  }

  void fail_size(std::string message, std::string expected) {
    fail({Rule::wqe_size_invalid, std::move(message), std::move(expected), "ctrl.size"});
  }

  // A counter or a QP's number that is too wide for its field spills into these bits.
  void judge_control(const ControlSegment& control) {
    using S = ControlSegment;
    if (!has_other_bits<S::owner, S::blueflame_counter, S::opcode, S::blueflame_qpn, S::fence,
                        S::units, S::xrc_srqn, S::strong_ordering, Checksums, S::completion,
                        S::solicited, S::force_loopback, S::immediate>(control)) {
      return;
    }
    fail({Rule::wqe_segment_invalid, "the control segment has a reserved bit set",
          "zero in every reserved field", "ctrl.raw"});
  }

  void take_size(std::size_t size) {
    if (size == 0 || size > wqe_.size()) {
      fail_size(fmt::format("the WQE declares {} bytes, in a slot of {}", size, wqe_.size()),
                fmt::format("{} to {} bytes", ControlSegment::size,
                            std::min<std::size_t>(wqe_.size(), max_send_wqe_bytes)));
    }
    wqe_ = wqe_.first(std::clamp<std::size_t>(size, ControlSegment::size, wqe_.size()));
  }

  template <typename Layout, typename... Known>
  bool take(Kind kind, std::string_view name) {
    if (wqe_.size() - offset_ < Layout::size) {
      fail({Rule::wqe_segment_invalid, fmt::format("the WQE ends without its {} segment", name),
            fmt::format("at least {} bytes", offset_ + Layout::size), "ctrl.size"});
      return false;
    }
    if (sizeof...(Known) != 0 && has_other_bits<Known...>(Layout::from(wqe_.subspan(offset_)))) {
      fail({Rule::wqe_segment_invalid, fmt::format("the {} segment has a reserved bit set", name),
            "zero in every reserved field", fmt::format("{}.raw", name)});
    }
    anatomy_.segments.push_back({kind, offset_, Layout::size});
    offset_ += Layout::size;
    return true;
  }

  bool take_remote_address() {
    using S = RemoteAddressSegment;
    return take<S, S::address, S::rkey>(Kind::remote_address, "raddr");
  }

  bool take_bind() {
    using S = BindSegment;
    return take<S, S::remote_atomic, S::remote_write, S::remote_read, S::type_2, S::zero_based,
                S::new_rkey, S::region_lkey, S::address, S::length>(Kind::bind, "bind");
  }

  bool take_fast_register() {
    using S = FastRegisterSegment;
    return take<S, S::remote_atomic, S::remote_write, S::remote_read, S::local_write, S::local_read,
                S::key, S::page_list, S::address, S::length, S::first_byte_offset,
                S::log_page_bytes>(Kind::fast_register, "fmr");
  }

  bool take_operation(hca::Opcode opcode) {
    using hca::Opcode;
    if (format_.raw_headers || opcode == Opcode::nop) return true;
    if (format_.service == hca::Service::ud) return take<DatagramSegment>(Kind::datagram, "av");
    switch (opcode) {
      case Opcode::rdma_write:
      case Opcode::rdma_write_with_imm:
      case Opcode::rdma_read: return take_remote_address();
      case Opcode::compare_swap:
      case Opcode::fetch_add:
        return take_remote_address() && take<AtomicSegment>(Kind::atomic, "atomic");
      case Opcode::bind_mw: return take_bind();
      case Opcode::fast_reg: return take_fast_register();
      case Opcode::local_inv:
        return take<LocalInvalidateSegment, LocalInvalidateSegment::key>(Kind::local_invalidate,
                                                                         "inval");
      default: return true;
    }
  }

  void take_data(hca::Opcode opcode) {
    if (hca::is_key_operation(opcode) && offset_ != wqe_.size()) {
      fail_size("the WQE goes on past its last segment", fmt::format("{} bytes", offset_));
    }
    if (!verbs::has_data(opcode)) return;
    while (wqe_.size() - offset_ >= DataSegment::size) {
      const auto segment = DataSegment::from(wqe_.subspan(offset_));
      const std::uint32_t count = segment.get<DataSegment::byte_count>();
      const bool is_inline = segment.get<DataSegment::is_inline>();
      if (ChunkHead::from(segment.bytes).get<ChunkHead::value>() == ChunkHead::stamp) {
        fail_size(fmt::format("the WQE takes in a chunk that is still stamped, at {}", offset_),
                  "a size that ends with the last segment written");
        return;
      }
      if (is_inline && hca::is_read_or_atomic(opcode)) {
        fail({Rule::wqe_segment_invalid,
              fmt::format("the scatter list of {} has an inline segment", sim::name_of(opcode)),
              "only pointer segments, with empty entries left out",
              count == 0 ? pointer_field() : inline_field()});
      }
      if (is_inline && count != 0) {
        take_inline(count);
      } else {
        take_pointer(count == 0 && !is_inline);
      }
    }
    if (inlines_ != 0 && pointers_ != 0 && !format_.raw_headers) {
      fail_size("the WQE has both inline data and pointers", "a size that ends with its data");
    }
  }

  void take_pointer(bool zero_count) {
    if (zero_count) {
      fail({Rule::sge_zero_length,
            "a byte count of 0 may tell a real card to move 2 GiB, though the model moves nothing",
            "no segment, or in a gather list the count 0x80000000", pointer_field()});
    }
    anatomy_.segments.push_back({Kind::pointer, offset_, DataSegment::size, pointers_++});
    offset_ += DataSegment::size;
  }

  void take_inline(std::uint32_t count) {
    const std::uint32_t begin = offset_ + InlineSegment::size;
    const std::uint32_t in_chunk = round_up(begin, wqe_chunk_bytes) - begin;
    const auto in_wqe = static_cast<std::uint32_t>(wqe_.size()) - begin;
    if (count > in_chunk) {
      fail({Rule::inline_crosses_chunk,
            fmt::format("{} inline bytes at offset {} run over a 64-byte boundary", count, begin),
            fmt::format("at most {}, then a new inline segment", in_chunk), inline_field()});
    } else if (count > in_wqe) {
      fail_size("the WQE ends inside its inline data",
                fmt::format("{} bytes", round_up(begin + count, wqe_unit_bytes)));
    }
    const std::uint32_t length = std::min(count, in_wqe);
    anatomy_.segments.push_back({Kind::inline_data, offset_, length, inlines_++});
    offset_ = std::min(round_up(begin + length, wqe_unit_bytes), begin + in_wqe);
  }

  std::string pointer_field() const { return fmt::format("data[{}].byte_count", pointers_); }
  std::string inline_field() const { return fmt::format("inline[{}].byte_count", inlines_); }

  SendFormat format_;
  ConstBytes wqe_;
  std::uint32_t offset_ = ControlSegment::size;
  std::uint32_t pointers_ = 0;
  std::uint32_t inlines_ = 0;
  SendAnatomy anatomy_;
};

}  // namespace

SendAnatomy dissect_send(SendFormat format, ConstBytes slot) {
  return Dissector{format, slot}.run();
}

bool carries(hca::Service service, hca::Opcode opcode) {
  using hca::Opcode;
  if (service == hca::Service::ud) {
    return opcode == Opcode::nop || opcode == Opcode::send || opcode == Opcode::send_with_imm;
  }
  if (service == hca::Service::uc && hca::is_read_or_atomic(opcode)) return false;
  return opcode != Opcode::rdma_read_with_inv;
}

}  // namespace hcasim::mlx4::inspection
