#include "driver_shim/checker/card_side/request_log.h"

#include <fmt/format.h>

#include <limits>
#include <vector>

#include "driver_shim/checker/card_side/post_watch.h"
#include "driver_shim/checker/mlx4/meaning.h"

namespace hcasim::checker {
namespace {

using hca::Opcode;

void read_request(mlx4::inspection::SendFormat format, const RawBytes& slot,
                  PostedRequest& request) {
  using namespace mlx4::inspection;
  const SendAnatomy anatomy = dissect_send(format, view(slot));
  request.readable = !anatomy.flaw;
  if (!request.readable) return;
  Wqe wqe{.bytes = slot};
  interpret_send(format, anatomy, wqe);
  request.says = std::move(wqe.says);
  request.inline_bytes = static_cast<std::uint32_t>(wqe.inline_bytes.size());
  request.strongly_ordered =
      mlx4::ControlSegment::from(view(slot)).get<mlx4::ControlSegment::strong_ordering>();
}

std::string_view service_cell(const PostedRequest& request) {
  if (request.raw_headers) return "mlx";
  switch (request.service) {
    case hca::Service::rc: return "rc";
    case hca::Service::uc: return "uc";
    case hca::Service::ud: return "ud";
    case hca::Service::xrc: return "xrc";
  }
  return {};
}

template <typename Items>
std::string list_cell(const Items& items) {
  return fmt::format("{}", fmt::join(items, "+"));
}

std::string key_cell(hca::Key key) { return fmt::format("{:#x}", raw(key)); }

std::string flags_cell(const PostedRequest& request) {
  std::vector<std::string_view> flags;
  if (request.says.signaled) flags.emplace_back("signaled");
  if (request.says.solicited) flags.emplace_back("solicited");
  if (request.says.fence) flags.emplace_back("fence");
  if (request.strongly_ordered) flags.emplace_back("strong_ordering");
  if (request.says.inline_data) flags.emplace_back("inline");
  return list_cell(flags);
}

std::string access_cell(hca::Access access) {
  std::vector<std::string_view> rights;
  for (const sim::Name<hca::Access>& right : names(access)) {
    if (hca::allows(access, right.value)) rights.push_back(right.text);
  }
  return list_cell(rights);
}

// The lengths, and the lkeys.
std::string data_cells(const PostedRequest& request) {
  if (request.says.inline_data) return fmt::format("{},", request.inline_bytes);
  std::vector<std::uint32_t> lengths;
  std::vector<std::string> keys;
  for (const verbs::Sge& sge : request.says.local) {
    lengths.push_back(sge.length);
    keys.push_back(key_cell(sge.lkey));
  }
  return fmt::format("{},{}", list_cell(lengths), list_cell(keys));
}

std::string page_cell(std::uint8_t shift) {
  if (shift >= std::numeric_limits<std::uint64_t>::digits) return {};
  return std::to_string(std::uint64_t{1} << shift);
}

// The key, then the rights, page size and length that it is given.
std::string key_cells(const verbs::SendRequest& says) {
  switch (says.opcode) {
    case Opcode::fast_reg:
      return fmt::format("{},{},{},{}", key_cell(says.fast_reg.key),
                         access_cell(says.fast_reg.access), page_cell(says.fast_reg.log_page_size),
                         says.fast_reg.length);
    case Opcode::bind_mw:
      return fmt::format("{},{},,{}", key_cell(says.bind.rkey), access_cell(says.bind.access),
                         says.bind.length);
    case Opcode::local_inv:
    case Opcode::send_with_inv: return key_cell(says.invalidate) + ",,,";
    case Opcode::nop:
    case Opcode::send:
    case Opcode::send_with_imm: return ",,,";
    default: return key_cell(says.remote.rkey) + ",,,";
  }
}

}  // namespace

RequestLog::RequestLog(std::string node, hca::Engine& engine, Sink sink)
    : posts_{std::make_unique<mlx4::inspection::PostWatch>(engine)} {
  posts_->posted().attach([this, node = std::move(node),
                           sink = std::move(sink)](const mlx4::inspection::SeenPost& post) {
    const std::uint64_t doorbell = doorbells_++;
    for (std::uint32_t counter = post.first; const RawBytes& slot : post.slots) {
      PostedRequest request{node,     post.qpn, post.format.service, post.format.raw_headers,
                            doorbell, counter++};
      read_request(post.format, slot, request);
      sink(request);
    }
  });
}

RequestLog::~RequestLog() = default;

std::string csv_row(const PostedRequest& request) {
  const std::string place = fmt::format("{},{:#x},{},{},{}", request.node, raw(request.qpn),
                                        service_cell(request), request.doorbell, request.counter);
  if (!request.readable) return place + ",malformed,,,,,,,";
  return fmt::format("{},{},{},{},{}", place, sim::name_of(request.says.opcode),
                     flags_cell(request), data_cells(request), key_cells(request.says));
}

}  // namespace hcasim::checker
