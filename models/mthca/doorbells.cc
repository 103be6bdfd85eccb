#include "models/mthca/doorbells.h"

namespace hcasim::mthca {

void Doorbells::on_write(const host::MmioWrite& write) {
  if (write.size != doorbell_bytes || write.offset / uar_page_bytes >= uar_table.entries) return;
  const hca::DoorbellPage page{static_cast<std::uint32_t>(write.offset / uar_page_bytes)};
  const ConstBytes bytes = write.data();
  switch (write.offset % uar_page_bytes) {
    case SendDoorbell::offset: return on_send(page, SendDoorbell::from(bytes), write.sent);
    case ReceiveDoorbell::offset: return on_receive(page, ReceiveDoorbell::from(bytes));
    case EqDoorbell::offset: return on_eq(page, EqDoorbell::from(bytes));
    case CqDoorbell::offset:
      return chip_ == Chip::tavor ? on_tavor_cq(page, CqDoorbell::from(bytes))
                                  : on_arbel_cq(page, CqDoorbell::from(bytes));
    default: return;
  }
}

// Tavor says where a chain starts, and Arbel how many WQEs came before it and are in it.
void Doorbells::on_send(hca::DoorbellPage page, const SendDoorbell& doorbell, Time sent) {
  hca::SendDoorbell chain{.page = page,
                          .qpn = doorbell.get<SendDoorbell::qpn>(),
                          .sent = sent,
                          .first = {.bytes = doorbell.get<SendDoorbell::units>() * wqe_unit_bytes,
                                    .opcode = raw(doorbell.get<SendDoorbell::opcode>()),
                                    .fence = doorbell.get<SendDoorbell::fence>()}};
  if (chip_ == Chip::tavor) {
    chain.first_address = doorbell.get<SendDoorbell::tavor_block>() * wqe_alignment;
  } else {
    chain.first.slot = doorbell.get<SendDoorbell::arbel_counter>();
    chain.count = doorbell.get<SendDoorbell::arbel_count>();
  }
  engine_.ring(chain);
}

// QPs and SRQs are numbered apart, and only the missing size tells an SRQ's doorbell.
void Doorbells::on_receive(hca::DoorbellPage page, const ReceiveDoorbell& doorbell) {
  if (chip_ != Chip::tavor) return;
  const std::uint32_t number = doorbell.get<ReceiveDoorbell::number>();
  const std::uint32_t bytes = doorbell.get<ReceiveDoorbell::units>() * wqe_unit_bytes;
  hca::ReceiveQueueId queue = hca::Qpn{number};
  if (bytes == 0) queue = hca::Srqn{number};
  engine_.ring(hca::ReceiveDoorbell{page, queue, doorbell.address(), bytes, doorbell.credits()});
}

void Doorbells::on_tavor_cq(hca::DoorbellPage page, const CqDoorbell& doorbell) {
  const hca::Cqn cqn = doorbell.get<CqDoorbell::cqn>();
  switch (doorbell.get<CqDoorbell::tavor_command>()) {
    using enum TavorCqCommand;
    case advance: return engine_.advance_cq(page, cqn, doorbell.get<CqDoorbell::parameter>() + 1);
    case arm: return engine_.arm_cq(page, cqn, false, std::nullopt);
    case arm_solicited: return engine_.arm_cq(page, cqn, true, std::nullopt);
  }
}

void Doorbells::on_arbel_cq(hca::DoorbellPage page, const CqDoorbell& doorbell) {
  constexpr std::uint32_t index_mask = 0xff'ffff;
  const ArbelCqCommand command = doorbell.get<CqDoorbell::arbel_command>();
  if (command != ArbelCqCommand::arm && command != ArbelCqCommand::arm_solicited) return;
  engine_.arm_cq(page, doorbell.get<CqDoorbell::cqn>(), command == ArbelCqCommand::arm_solicited,
                 doorbell.get<CqDoorbell::parameter>() & index_mask);
}

void Doorbells::on_eq(hca::DoorbellPage page, const EqDoorbell& doorbell) {
  const std::uint8_t command = doorbell.get<EqDoorbell::command>();
  if (raw(page) != driver_uar) return;
  if (command == EqDoorbell::set_index) events_read_ = doorbell.get<EqDoorbell::consumer_index>();
  engine_.update_eq(doorbell.get<EqDoorbell::eqn>(), events_read_, command == EqDoorbell::arm);
}

}  // namespace hcasim::mthca
