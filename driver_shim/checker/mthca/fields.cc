#include "driver_shim/checker/mthca/fields.h"

#include "models/mellanox/codes.h"

namespace hcasim::mthca::inspection {

std::string text_of(WqeOpcode opcode) {
  const std::optional<hca::Opcode> known = mellanox::opcode_of(opcode);
  return fmt::format("{:#x} ({})", raw(opcode), known ? sim::name_of(*known) : "unknown");
}

void list_link(Fields& fields, const NextSegment& link, bool is_send, std::string prefix) {
  using N = NextSegment;
  const Lister<N> list{fields, link, std::move(prefix)};
  list.say<N::next_block>("nda", fmt::format("{:#x}", link.next_address()));
  if (is_send) {
    list.say<N::next_opcode>("opcode", text_of(link.get<N::next_opcode>()));
  } else {
    list.add<N::linked>("valid");
  }
  list.add<N::next_has_doorbell>("dbd");
  if (is_send) list.add<N::next_fence>("fence");
  list.add<N::next_units>("size");
}

void list_data(Fields& fields, const DataSegment& data, std::uint32_t offset, std::uint32_t entry) {
  Lister<DataSegment>{fields, data, fmt::format("data[{}]", entry), offset, entry}
      .add<DataSegment::byte_count>("byte_count", Role::sge_length)
      .add<DataSegment::lkey>("lkey", Role::sge_key)
      .add<DataSegment::address>("addr", Role::sge_address);
}

Fields describe_link(const NextSegment& link, bool is_send) {
  Fields fields;
  list_link(fields, link, is_send);
  return fields;
}

Fields describe_receive(ConstBytes bytes) {
  if (bytes.size() < NextSegment::size) return {};
  Fields fields = describe_link(NextSegment::from(bytes), false);
  for (std::uint32_t entry = 0;; ++entry) {
    const std::uint32_t offset = NextSegment::size + entry * DataSegment::size;
    if (offset + DataSegment::size > bytes.size()) return fields;
    const auto data = DataSegment::from(bytes.subspan(offset));
    list_data(fields, data, offset, entry);
    if (data.get<DataSegment::lkey>() == DataSegment::end_of_list) return fields;
  }
}

Fields describe(Chip chip, const SendDoorbell& doorbell) {
  using D = SendDoorbell;
  Fields fields;
  const Lister<D> list{fields, doorbell, "doorbell"};
  if (chip == Chip::tavor) {
    list.say<D::tavor_block>("nda",
                             fmt::format("{:#x}", doorbell.get<D::tavor_block>() * wqe_alignment));
  } else {
    list.add<D::arbel_count>("count").add<D::arbel_counter>("counter");
  }
  list.add<D::fence>("fence")
      .say<D::opcode>("opcode", text_of(doorbell.get<D::opcode>()))
      .add<D::qpn>("number")
      .add<D::units>("size");
  return fields;
}

Fields describe(const ReceiveDoorbell& doorbell) {
  using D = ReceiveDoorbell;
  Fields fields;
  Lister<D>{fields, doorbell, "doorbell"}
      .say<D::block>("nda", fmt::format("{:#x}", doorbell.address()))
      .add<D::units>("size")
      .add<D::number>("number")
      .say<D::count>(
          "count", doorbell.get<D::count>() == 0 ? "0 (256)" : fmt::to_string(doorbell.credits()));
  return fields;
}

Fields describe(Chip chip, const CqDoorbell& doorbell) {
  using D = CqDoorbell;
  Fields fields;
  const Lister<D> list{fields, doorbell, "doorbell"};
  if (chip == Chip::tavor) {
    list.add<D::tavor_command>("command");
  } else {
    list.add<D::arbel_sequence>("sn").add<D::arbel_command>("command");
  }
  list.add<D::cqn>("number").add<D::parameter>("parameter");
  return fields;
}

Fields describe(const DoorbellRecord& record) {
  using R = DoorbellRecord;
  Fields fields;
  Lister<R>{fields, record, "record"}
      .add<R::counter>("counter")
      .add<R::number>("number")
      .add<R::type>("type")
      .add<R::arm_sequence>("sn")
      .add<R::arm_command>("command");
  return fields;
}

}  // namespace hcasim::mthca::inspection
