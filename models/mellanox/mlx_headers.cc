#include "models/mellanox/mlx_headers.h"

#include <algorithm>
#include <optional>

#include "fabric/ib/layouts.h"
#include "fabric/ib/opcodes.h"

namespace hcasim::mellanox {
namespace {

using fabric::ib::Bth;
using fabric::ib::Deth;
using fabric::ib::Grh;
using fabric::ib::ImmDt;
using fabric::ib::Lrh;
using fabric::ib::NextHeader;

template <typename Header>
std::optional<Header> take(ConstBytes& bytes) {
  if (bytes.size() < Header::size) return std::nullopt;
  const Header header = Header::from(bytes);
  bytes = bytes.subspan(Header::size);
  return header;
}

std::optional<hca::Path> take_route(const Lrh& lrh, ConstBytes& bytes) {
  hca::Path path{.destination = lrh.get<Lrh::dlid>(),
                 .service_level = lrh.get<Lrh::service_level>()};
  if (lrh.get<Lrh::next_header>() == NextHeader::bth) return path;

  const auto grh = take<Grh>(bytes);
  if (!grh || lrh.get<Lrh::next_header>() != NextHeader::grh) return std::nullopt;
  path.global = {.destination = {grh->get<Grh::dgid_prefix>(), grh->get<Grh::dgid_guid>()},
                 .flow_label = grh->get<Grh::flow_label>(),
                 .traffic_class = grh->get<Grh::traffic_class>(),
                 .hop_limit = grh->get<Grh::hop_limit>()};
  return path;
}

}  // namespace

bool take_mlx_headers(hca::SendWqe& wqe) {
  if (!wqe.inline_data) return false;
  ConstBytes rest = wqe.inline_data->bytes().first(wqe.inline_length);
  const auto lrh = take<Lrh>(rest);
  if (!lrh) return false;
  const auto path = take_route(*lrh, rest);
  const auto bth = take<Bth>(rest);
  const auto deth = take<Deth>(rest);
  if (!path || !bth || !deth) return false;
  const auto meaning = fabric::ib::describe(bth->get<Bth::opcode>());
  if (!meaning || !meaning->has_deth()) return false;

  wqe.opcode = hca::Opcode::send;
  if (meaning->has_immdt()) {
    const auto immediate = take<ImmDt>(rest);
    if (!immediate) return false;
    wqe.opcode = hca::Opcode::send_with_imm;
    wqe.immediate = immediate->get<ImmDt::immediate>();
  }
  wqe.solicited = bth->get<Bth::solicited>();
  wqe.details =
      hca::Datagram{.path = *path,
                    .qpn = hca::Qpn{bth->get<Bth::dest_qp>()},
                    .qkey = deth->get<Deth::qkey>(),
                    .raw = hca::RawHeaders{.psn = bth->get<Bth::psn>(),
                                           .pkey = bth->get<Bth::pkey>(),
                                           .source = lrh->get<Lrh::slid>(),
                                           .virtual_lane = lrh->get<Lrh::virtual_lane>()}};

  std::ranges::copy(rest, wqe.inline_data->bytes().begin());
  wqe.inline_length = static_cast<std::uint32_t>(rest.size());
  if (rest.empty()) wqe.inline_data.reset();
  return true;
}

}  // namespace hcasim::mellanox
