#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/traces/trace_file.h"
#include "scenarios/engine/traces/vocabulary.h"
#include "sim/time_window.h"

namespace hcasim::scenarios::traces {

// For the inside of a JSON string.
std::string json_escaped(std::string_view text);

// Chrome's trace events, in JSON. A node is a process, and a track is as many threads as it needs
// for no two slices to overlap on one: Perfetto drops a slice that overlaps another in part.
// Events may come in any order. Times count from the start of the trace.
class TimelineWriter {
 public:
  // Perfetto keeps nothing finer, and slices must still be apart once they have been rounded.
  using Tick = std::chrono::nanoseconds;

  struct Event {
    std::uint32_t node;  // from 0, in the order of add_node()
    Track track;
    std::string_view name;  // these two need no escaping
    std::string_view category;
    std::string_view arguments;  // the members of a JSON object
  };

  // Where a slice has been drawn.
  struct Slice {
    std::uint32_t process;
    std::uint32_t thread;
    Tick begin;
    Tick end;
  };

  TimelineWriter(const std::filesystem::path& path, sim::TimeWindow window);

  const sim::TimeWindow& window() const { return window_; }

  void add_node(std::string_view name);
  // Cut to the window. Empty if nothing is left.
  std::optional<Slice> slice(const Event& event, Time begin, Time end);
  void instant(const Event& event, Time time);
  // `from` must begin before `to`.
  void arrow(const Slice& from, const Slice& to);

  void check() const { file_.check(); }
  void close();

 private:
  struct Lane {
    std::uint32_t thread;
    Tick free_at;
  };
  using Lanes = std::vector<Lane>;

  Lane& free_lane(const Event& event, Tick from);

  TraceFile file_;
  sim::TimeWindow window_;
  std::vector<std::array<Lanes, track_count>> nodes_;
  std::uint32_t extra_lanes_ = 0;
  std::uint64_t arrows_ = 0;
};

}  // namespace hcasim::scenarios::traces
