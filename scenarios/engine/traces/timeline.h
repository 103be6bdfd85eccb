#pragma once

#include <string>
#include <vector>

#include "driver_shim/checker/key_historian.h"
#include "fabric/network.h"
#include "scenarios/engine/node.h"
#include "scenarios/engine/traces/arrows.h"
#include "scenarios/engine/traces/timeline_writer.h"

namespace hcasim::scenarios::traces {

// Turns what the models state into the slices, arrows and marks of a timeline.
class Timeline {
 public:
  Timeline(const std::filesystem::path& path, sim::TimeWindow window, sim::Simulation& simulation,
           fabric::Network& network);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  // In the order of their LIDs.
  void watch(Node& node);
  // Now is time 0. It keeps a reference to `names`, for those of keys and QPs.
  void start(const checker::KeyHistorian& names);
  void check() const { writer_.check(); }
  void close();

 private:
  void record(const sim::Span& span);
  void record(const fabric::PacketSent& sent);
  void record(std::uint32_t node, const host::CpuBusy& busy);
  void record(std::uint32_t node, const hca::StageOccupied& event);
  void record(std::uint32_t node, const hca::KeyChanged& event);
  void record(std::uint32_t node, const hca::KeyRefused& event);
  void record(std::uint32_t node, const hca::QpStateChanged& event);

  bool is_recording() const { return names_ != nullptr; }
  Time elapsed() const { return simulation_.now() - origin_; }
  // These give text that is fit for a JSON string.
  std::string describe_node(fabric::Lid lid) const;
  std::string describe_qp(fabric::Lid lid, hca::Qpn qpn) const;
  std::string describe_key(std::uint32_t node, std::uint32_t index, hca::Key key) const;
  std::string describe_request(sim::WorkId work) const;

  TimelineWriter writer_;
  Arrows arrows_;
  const sim::Simulation& simulation_;
  Rate link_rate_;
  std::vector<std::string> node_names_;
  const checker::KeyHistorian* names_ = nullptr;  // from start() until close()
  Time origin_{};
};

}  // namespace hcasim::scenarios::traces
