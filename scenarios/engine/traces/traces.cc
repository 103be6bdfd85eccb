#include "scenarios/engine/traces/traces.h"

#include "scenarios/engine/traces/signals.h"
#include "scenarios/engine/traces/timeline.h"

namespace hcasim::scenarios {

Traces::Traces(const RunOptions& options, sim::Simulation& simulation, fabric::Network& network,
               const checker::KeyHistorian& names)
    : names_{names} {
  const sim::TimeWindow window = options.trace_window;
  if (options.vcd) {
    signals_ = std::make_unique<traces::Signals>(*options.vcd, window, simulation, network);
  }
  if (options.timeline) {
    timeline_ = std::make_unique<traces::Timeline>(*options.timeline, window, simulation, network);
  }
}

Traces::~Traces() = default;

void Traces::watch(Node& node) {
  if (signals_) signals_->watch(node);
  if (timeline_) timeline_->watch(node);
}

void Traces::start() {
  has_started_ = true;
  if (signals_) signals_->start(names_);
  if (timeline_) timeline_->start(names_);
}

void Traces::check() const {
  if (signals_) signals_->check();
  if (timeline_) timeline_->check();
}

void Traces::close(Time end) {
  if (!has_started_) start();  // The set-up failed, and the files are valid but empty.
  if (signals_) signals_->close(end);
  if (timeline_) timeline_->close();
}

}  // namespace hcasim::scenarios
