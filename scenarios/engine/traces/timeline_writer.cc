#include "scenarios/engine/traces/timeline_writer.h"

#include <algorithm>

#include "fabric/network.h"

namespace hcasim::scenarios::traces {
namespace {

using Tick = TimelineWriter::Tick;

// Viewers that ignore a sort index go by the thread's number, so a track's first lanes have
// theirs set aside, in order. No thread has the number of a process.
constexpr std::uint32_t ordered_lanes = 100;
constexpr std::uint32_t first_thread = 10'000;
constexpr std::uint32_t first_extra_thread =
    first_thread + fabric::Network::max_nodes * track_count * ordered_lanes;

std::string in_microseconds(Tick time) {
  return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

}  // namespace

std::string json_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      escaped += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      if (letter == '"' || letter == '\\') escaped += '\\';
      escaped += letter;
    }
  }
  return escaped;
}

TimelineWriter::TimelineWriter(const std::filesystem::path& path, sim::TimeWindow window)
    : file_{path}, window_{window} {
  file_.print(R"({{"displayTimeUnit":"ns","traceEvents":[)");
}

// The first node's name is the first event, so every other one follows a comma.
void TimelineWriter::add_node(std::string_view name) {
  file_.print("{}\n", nodes_.empty() ? "" : ",");
  nodes_.emplace_back();
  file_.print(R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"{1}"}}}},)"
              "\n"
              R"({{"ph":"M","name":"process_sort_index","pid":{0},"args":{{"sort_index":{0}}}}})",
              nodes_.size(), json_escaped(name));
}

TimelineWriter::Lane& TimelineWriter::free_lane(const Event& event, Tick from) {
  Lanes& lanes = nodes_[event.node][raw(event.track)];
  for (Lane& lane : lanes) {
    if (lane.free_at <= from) return lane;
  }

  const auto number = static_cast<std::uint32_t>(lanes.size());
  const std::uint32_t place = (event.node * track_count + raw(event.track)) * ordered_lanes;
  const std::uint32_t thread =
      number < ordered_lanes ? first_thread + place + number : first_extra_thread + extra_lanes_++;
  const std::string suffix = number == 0 ? "" : fmt::format(" ({})", number + 1);
  file_.print(
      ",\n"
      R"({{"ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":"{2}{3}"}}}},)"
      "\n"
      R"({{"ph":"M","name":"thread_sort_index","pid":{0},"tid":{1},"args":{{"sort_index":{4}}}}})",
      event.node + 1, thread, label_of(event.track), suffix,
      place + std::min(number, ordered_lanes - 1));
  lanes.push_back({.thread = thread, .free_at = Tick{0}});
  return lanes.back();
}

std::optional<TimelineWriter::Slice> TimelineWriter::slice(const Event& event, Time begin,
                                                           Time end) {
  if (!window_.overlaps(begin, end)) return std::nullopt;
  const Tick from = std::chrono::round<Tick>(std::max(begin, window_.from));
  const Tick to = std::chrono::round<Tick>(std::min(end, window_.to));
  if (from >= to) return std::nullopt;

  Lane& lane = free_lane(event, from);
  lane.free_at = to;
  file_.print(
      ",\n"
      R"({{"ph":"X","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
      event.name, event.category, event.node + 1, lane.thread, in_microseconds(from),
      in_microseconds(to - from), event.arguments);
  return Slice{.process = event.node + 1, .thread = lane.thread, .begin = from, .end = to};
}

void TimelineWriter::instant(const Event& event, Time time) {
  if (!window_.contains(time)) return;
  const Tick at = std::chrono::round<Tick>(time);
  const Lane& lane = free_lane(event, at);
  file_.print(
      ",\n"
      R"({{"ph":"i","s":"t","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{},"args":{{{}}}}})",
      event.name, event.category, event.node + 1, lane.thread, in_microseconds(at),
      event.arguments);
}

// Each end binds to the slice that encloses its time, so it keeps off the edges where it can.
void TimelineWriter::arrow(const Slice& from, const Slice& to) {
  const Tick leaves = std::min(from.end - Tick{1}, to.begin);
  const Tick arrives = std::min(to.begin + Tick{1}, to.end - Tick{1});
  file_.print(
      ",\n"
      R"({{"ph":"s","name":"request","cat":"flow","id":{0},"pid":{1},"tid":{2},"ts":{3}}},)"
      "\n"
      R"({{"ph":"f","bp":"e","name":"request","cat":"flow","id":{0},"pid":{4},"tid":{5},"ts":{6}}})",
      ++arrows_, from.process, from.thread, in_microseconds(leaves), to.process, to.thread,
      in_microseconds(arrives));
}

void TimelineWriter::close() {
  file_.print("\n]}}\n");
  file_.close();
}

}  // namespace hcasim::scenarios::traces
