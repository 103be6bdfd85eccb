#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "scenarios/engine/load/script_scope.h"

namespace hcasim::scenarios {
namespace {

constexpr std::uint32_t atomic_bytes = 8;

template <typename T>
std::optional<T> optional_count(const Field& field) {
  return field ? std::optional{field.count<T>()} : std::nullopt;
}

// Reads one step that posts to a send queue.
class RequestReader {
 public:
  using Operation = Request::Operation;

  RequestReader(const Field& step, QpIndex qp, ScriptScope& scope)
      : step_{step},
        scope_{scope},
        qp_{scope.script.queue_pairs[raw(qp)]},
        peer_node_{scope.peer_node(qp)} {}

  Operation send() const {
    Send send{.local = payload(),
              .solicited = step_["solicited"].flag_or(false),
              .immediate = immediate()};
    send.inline_data = goes_inline(send.local);
    if (const Field key = step_["invalidate"]) {
      if (send.immediate) key.fail_at_key("a send carries 'immediate' or 'invalidate', not both");
      scope_.nodes.require_memory_extensions(qp_.node, "send-with-invalidate", key);
      scope_.nodes.require(scope_.nodes.abilities(peer_node_).memory_extensions, peer_node_,
                           "send-with-invalidate", key);
      send.invalidate = scope_.key_on(peer_node_, key);
    }
    return send;
  }

  Operation rdma_write() const {
    RdmaWrite write{.local = payload(),
                    .remote = remote(),
                    .solicited = step_["solicited"].flag_or(false),
                    .immediate = immediate()};
    write.inline_data = goes_inline(write.local);
    return write;
  }

  Operation rdma_read() const {
    const Field invalidate = step_["invalidate_sink"];
    const RdmaRead read{payload(), remote(), invalidate.flag_or(false)};
    if (!read.invalidate_sink) return read;
    scope_.nodes.require(card().read_with_invalidate, qp_.node, "read-with-invalidate", invalidate);
    scope_.nodes.require_memory_extensions(qp_.node, "read-with-invalidate", invalidate);
    if (!read.local || read.local->length == 0) invalidate.fail("an empty read has no sink");
    return read;
  }

  Operation fetch_add() const {
    return FetchAdd{result(), remote(), step_["add"].count<std::uint64_t>()};
  }

  Operation compare_swap() const {
    return CompareSwap{result(), remote(), step_["compare"].count<std::uint64_t>(),
                       step_["swap"].count<std::uint64_t>()};
  }

  Operation bind_mw() const {
    scope_.nodes.require(card().windows, qp_.node, "windows", step_);
    return BindWindow{.window = own<WindowIndex>("window", "a window"),
                      .memory = memory(),
                      .access = access_or(hca::Access::remote_read | hca::Access::remote_write),
                      .zero_based = step_["zero_based"].flag_or(false),
                      .tag = optional_count<std::uint8_t>(step_["tag"])};
  }

  Operation fast_reg() const {
    scope_.nodes.require_memory_extensions(qp_.node, "fast registration", step_);
    const FastRegister registration{
        .fast_region = own<FastRegionIndex>("fast_region", "a fast region"),
        .memory = memory(),
        .access = access_or(hca::Access::local_write),
        .tag = optional_count<std::uint8_t>(step_["tag"])};
    scope_.require_inside(registration.memory, step_);
    return registration;
  }

  Operation local_inv() const {
    scope_.nodes.require_memory_extensions(qp_.node, "local invalidation", step_);
    return LocalInvalidate{scope_.key_on(qp_.node, step_["key"])};
  }

 private:
  const presets::Abilities& card() const { return scope_.nodes.abilities(qp_.node); }

  template <typename Index>
  Index own(std::string_view key, std::string_view noun) const {
    return scope_.as<Index>(scope_.owner_on(qp_.node, step_[key]), noun, step_[key]);
  }

  RegionSlice memory() const { return scope_.slice(own<RegionIndex>("region", "a region"), step_); }
  std::optional<LocalBuffer> payload() const { return scope_.payload(qp_.node, step_); }

  LocalBuffer result() const {
    scope_.nodes.require(card().atomics, qp_.node, "atomics", step_);
    return scope_.local_buffer(qp_.node, step_, atomic_bytes);
  }

  std::optional<std::uint32_t> immediate() const {
    const Field field = step_["immediate"];
    scope_.nodes.require(!field || card().immediates, qp_.node, "immediate data", field);
    return optional_count<std::uint32_t>(field);
  }

  RemoteBuffer remote() const {
    const Field offset = step_["remote_offset"];
    return {scope_.key_on(peer_node_, step_["remote"]), offset ? offset.size<std::uint64_t>() : 0};
  }

  hca::Access access_or(hca::Access otherwise) const {
    return step_["access"] ? read_access(step_["access"]) : otherwise;
  }

  // The CPU copies inline data, so the card is not there to refuse a bad range.
  bool goes_inline(const std::optional<LocalBuffer>& local) const {
    const Field field = step_["inline"];
    if (!field.flag_or(false)) return false;
    if (!local) return true;
    if (!local->length) field.fail("inline data from a fast region needs a 'length'");
    if (*local->length > card().max_inline_bytes) {
      field.fail(fmt::format("{} bytes are more than the card's limit of {}", *local->length,
                             card().max_inline_bytes));
    }
    if (const auto* region = std::get_if<RegionIndex>(&local->key.owner)) {
      scope_.require_inside({*region, local->offset, *local->length}, step_);
    }
    qp_.max_inline = std::max(qp_.max_inline, *local->length);
    return true;
  }

  const Field& step_;
  const ScriptScope& scope_;
  QpSpec& qp_;
  NodeIndex peer_node_;
};

struct RequestKind {
  std::string_view name;
  Request::Operation (RequestReader::*read)() const;
};

constexpr auto request_kinds = std::to_array<RequestKind>({
    {"send", &RequestReader::send},
    {"rdma_write", &RequestReader::rdma_write},
    {"rdma_read", &RequestReader::rdma_read},
    {"fetch_add", &RequestReader::fetch_add},
    {"compare_swap", &RequestReader::compare_swap},
    {"bind_mw", &RequestReader::bind_mw},
    {"fast_reg", &RequestReader::fast_reg},
    {"local_inv", &RequestReader::local_inv},
});

}  // namespace

Words request_names() {
  Words names;
  for (const RequestKind& kind : request_kinds) names.push_back(kind.name);
  return names;
}

Post read_post(const Field& step, ScriptScope& scope) {
  const RequestKind& kind = *std::ranges::find(request_kinds, step.key(), &RequestKind::name);
  step.allow(grammar::find(grammar::posts(), kind.name).key_names());

  const QpIndex qp = scope.qp_names.find(step["qp"]);
  const RequestReader reader{step, qp, scope};
  const Request request{.location = step.location(),
                        .operation = (reader.*kind.read)(),
                        .signaled = step["signaled"].flag_or(true),
                        .fence = step["fence"].flag_or(false)};
  return {qp, {request}};
}

}  // namespace hcasim::scenarios
