#include "driver_shim/subnet/tables.h"

#include <algorithm>
#include <utility>

namespace hcasim::subnet {
namespace {

constexpr std::uint8_t no_response_time = 0x1f;
// Every segment repeats the administrator's header, which RMPP counts as payload.
constexpr std::uint32_t repeated_bytes = SaMad::data_offset - SaMad::rmpp_payload_offset;

}  // namespace

std::vector<Mad> TableSender::start(Lid to, const SaMad& header, std::vector<std::uint8_t> table) {
  std::erase_if(transfers_, [&](const Transfer& transfer) { return transfer.is(to, header); });
  if (transfers_.size() == max_transfers) transfers_.pop_front();
  transfers_.push_back({to, header, std::move(table)});
  return {transfers_.back().segment(1)};
}

std::vector<Mad> TableSender::on_control(Lid from, const SaMad& control) {
  const auto transfer = std::ranges::find_if(
      transfers_, [&](const Transfer& candidate) { return candidate.is(from, control); });
  if (transfer == transfers_.end()) return {};
  if (control.get<SaMad::rmpp_type>() != RmppType::ack ||
      control.get<SaMad::segment>() >= transfer->segments()) {
    transfers_.erase(transfer);
    return {};
  }
  std::vector<Mad> segments;
  const std::uint32_t last = std::min(control.get<SaMad::window_last>(), transfer->segments());
  while (transfer->sent < last) segments.push_back(transfer->segment(++transfer->sent));
  return segments;
}

bool TableSender::Transfer::is(Lid peer, const SaMad& mad) const {
  return peer == to &&
         mad.common().get<Mad::transaction>() == header.common().get<Mad::transaction>();
}

std::uint32_t TableSender::Transfer::segments() const {
  return std::max(1U, divide_up(static_cast<std::uint32_t>(table.size()), SaMad::data_bytes));
}

// The first segment gives the length of all, and the last its own.
Mad TableSender::Transfer::segment(std::uint32_t number) const {
  const ConstBytes rest = ConstBytes{table}.subspan(std::size_t{number - 1} * SaMad::data_bytes);
  const bool first = number == 1;
  const bool last = number == segments();
  const auto payload_left =
      static_cast<std::uint32_t>(rest.size()) + (segments() - number + 1) * repeated_bytes;

  SaMad mad = header;
  mad.set<SaMad::rmpp_version>(1);
  mad.set<SaMad::rmpp_type>(RmppType::data);
  mad.set<SaMad::rmpp_response_time>(no_response_time);
  mad.set<SaMad::rmpp_active>(true);
  mad.set<SaMad::first_segment>(first);
  mad.set<SaMad::last_segment>(last);
  mad.set<SaMad::segment>(number);
  mad.set<SaMad::payload_length>(first || last ? payload_left : 0);
  std::ranges::copy(last ? rest : rest.first(SaMad::data_bytes), mad.data().begin());
  return mad.common();
}

}  // namespace hcasim::subnet
