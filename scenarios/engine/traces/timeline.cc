#include "scenarios/engine/traces/timeline.h"

#include <map>

#include "fabric/framing.h"
#include "models/hca/engine.h"

namespace hcasim::scenarios::traces {
namespace {

template <typename Id>
std::string and_its_name(std::string number, const std::map<Id, std::string>& names, Id id) {
  const auto name = names.find(id);
  if (name == names.end()) return number;
  return fmt::format("{} ({})", number, json_escaped(name->second));
}

}  // namespace

Timeline::Timeline(const std::filesystem::path& path, sim::TimeWindow window,
                   sim::Simulation& simulation, fabric::Network& network)
    : writer_{path, window},
      simulation_{simulation},
      link_rate_{fabric::data_rate(network.config().link)} {
  const auto recorder = [this](const auto& event) {
    if (this->is_recording()) this->record(event);
  };
  simulation.spans.attach(recorder);
  network.sent().attach(recorder);
}

void Timeline::watch(Node& node) {
  const auto index = static_cast<std::uint32_t>(node_names_.size());
  node_names_.push_back(json_escaped(node.name()));
  writer_.add_node(node.name());

  const auto recorder = [this, index](const auto& event) {
    if (this->is_recording()) this->record(index, event);
  };
  node.host().cpu_busy().attach(recorder);
  hca::Probes& probes = node.engine().probes();
  probes.stage_occupied.attach(recorder);
  probes.key_changed.attach(recorder);
  probes.key_refused.attach(recorder);
  probes.qp_state_changed.attach(recorder);
}

void Timeline::start(const checker::KeyHistorian& names) {
  names_ = &names;
  origin_ = simulation_.now();
}

void Timeline::close() {
  names_ = nullptr;
  writer_.close();
}

void Timeline::record(const sim::Span& span) {
  const Time begin = span.begin - origin_;
  const Time end = span.end - origin_;
  const std::uint32_t node = span.lid - 1U;
  if (!writer_.window().overlaps(begin, end) || node >= node_names_.size()) return;
  const StepName step = describe(span.step);
  const std::string arguments = fmt::format(R"("request":"{}")", describe_request(span.work));
  const auto slice =
      writer_.slice({node, step.track, step.label, label_of(span.activity), arguments}, begin, end);
  if (!slice) return;
  const auto [before, after] = arrows_.add(span, *slice);
  if (before) writer_.arrow(*before, *slice);
  if (after) writer_.arrow(*slice, *after);
}

void Timeline::record(const fabric::PacketSent& sent) {
  const std::uint32_t bytes = fabric::framing::wire_size(sent.packet);
  const Time end = elapsed() + link_rate_.time_for(bytes);
  if (!writer_.window().overlaps(elapsed(), end)) return;

  const std::optional<fabric::PacketKind> kind = fabric::framing::kind_of(sent.packet);
  std::string name{kind ? sim::name_of(*kind) : "packet"};
  if (sent.mishap) name += fmt::format(" (fault: {})", sim::name_of(*sent.mishap));
  std::string arguments =
      fmt::format(R"("to":"{}","wire_bytes":{})",
                  describe_node(fabric::framing::destination_of(sent.packet)), bytes);
  if (sent.packet.work != sim::WorkId::none) {
    arguments += fmt::format(R"(,"request":"{}")", describe_request(sent.packet.work));
  }
  writer_.slice({raw(sent.from) - 1U, Track::port, name, "packet", arguments}, elapsed(), end);
}

void Timeline::record(std::uint32_t node, const host::CpuBusy& busy) {
  writer_.slice({node, Track::cpu, label_of(busy.task), "cpu", ""}, elapsed(), busy.end - origin_);
}

// The other stages' work shows as the steps of requests.
void Timeline::record(std::uint32_t node, const hca::StageOccupied& event) {
  if (!event.stalled && event.stage != hca::Block::flush && event.stage != hca::Block::events)
    return;
  writer_.slice({node, track_of(event.stage), event.stalled ? "stalled" : "busy", "stage", ""},
                event.begin - origin_, event.end - origin_);
}

void Timeline::record(std::uint32_t node, const hca::KeyChanged& event) {
  const std::string arguments =
      fmt::format(R"("key":"{}")", describe_key(node, event.index, event.entry.key));
  writer_.instant({node, Track::key_changes, label_of(event.change), "key", arguments}, elapsed());
}

void Timeline::record(std::uint32_t node, const hca::KeyRefused& event) {
  const std::string arguments = fmt::format(
      R"("key":"{}","use":"{}","reason":"{}")", describe_key(node, event.index, event.key),
      json_escaped(hca::describe(event.use)), json_escaped(hca::describe(event.fault)));
  writer_.instant({node, Track::key_changes, "refused", "key", arguments}, elapsed());
}

void Timeline::record(std::uint32_t node, const hca::QpStateChanged& event) {
  const std::string arguments =
      fmt::format(R"("qp":"{}","from":"{}")", describe_qp(fabric::lid_of_node(node), event.qpn),
                  sim::name_of(event.from));
  writer_.instant({node, Track::qp_states, sim::name_of(event.to), "qp", arguments}, elapsed());
}

std::string Timeline::describe_node(fabric::Lid lid) const {
  const std::uint32_t node = raw(lid) - 1U;
  return node < node_names_.size() ? node_names_[node] : fmt::format("LID {:#x}", raw(lid));
}

std::string Timeline::describe_qp(fabric::Lid lid, hca::Qpn qpn) const {
  return and_its_name(fmt::format("{:#x}", raw(qpn)), names_->qp_names(lid), qpn);
}

std::string Timeline::describe_key(std::uint32_t node, std::uint32_t index, hca::Key key) const {
  return and_its_name(fmt::format("{:#010x}", raw(key)),
                      names_->key_names(fabric::lid_of_node(node)), index);
}

// See hca::work_id().
std::string Timeline::describe_request(sim::WorkId work) const {
  constexpr std::uint64_t low_24_bits = 0xff'ffff;
  const auto lid = static_cast<fabric::Lid>(raw(work) >> 48);
  const auto qpn = static_cast<hca::Qpn>(raw(work) >> 24 & low_24_bits);
  return fmt::format("{} QP {} WQE {}", describe_node(lid), describe_qp(lid, qpn),
                     raw(work) & low_24_bits);
}

}  // namespace hcasim::scenarios::traces
