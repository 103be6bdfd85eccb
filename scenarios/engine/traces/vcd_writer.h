#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/traces/trace_file.h"
#include "sim/time_window.h"

namespace hcasim::scenarios::traces {

// A value change dump (IEEE 1364). It follows every signal from the start, so that the window
// opens with the true values. It keeps only those values, and the changes that lie ahead.
// `now` never goes back from one call to the next.
class VcdWriter {
 public:
  enum class Scope : std::uint32_t { top };
  enum class Signal : std::uint32_t {};

  VcdWriter(const std::filesystem::path& path, sim::TimeWindow window);

  // Names may be any text. Both come before start(), and a signal begins as 0.
  Scope add_scope(Scope parent, std::string_view name);
  Signal add_signal(Scope scope, std::string_view name, unsigned bits);

  // Writes the definitions. The file's times, and the window, count from `origin`.
  void start(Time origin, std::string_view comment);
  bool has_started() const { return origin_ != never; }

  void set(Signal signal, Time now, std::uint32_t value);
  void increment(Signal signal, Time now);
  // Adds one to the signal from `begin`, which is now or later, until `end`.
  void raise(Signal signal, Time now, Time begin, Time end);

  void check() const { file_.check(); }
  // After start(). The dump lasts until `end`, or its last change if that is later.
  void close(Time end);

 private:
  struct Variable {
    std::string name;
    unsigned bits;
    std::string code;
    std::uint32_t value = 0;
    std::uint32_t written = 0;
  };
  struct Module {
    std::string name;
    std::vector<Scope> children;
    std::vector<Signal> signals;
    std::set<std::string> names_taken;
  };
  struct Edge {
    Time time;
    Signal signal;
    bool rises;
    bool operator>(const Edge& other) const { return time > other.time; }
  };

  std::string claim_name(Scope scope, std::string_view name);
  void define(const Module& scope);
  Variable& touch(Signal signal);
  void advance(Time now);
  void move_to(Time time);
  void write_first_values();
  void write_changes();
  void write_time(Time time);
  void write_value(Variable& variable);

  TraceFile file_;
  sim::TimeWindow window_;
  std::vector<Module> scopes_{1};
  std::vector<Variable> variables_;
  std::priority_queue<Edge, std::vector<Edge>, std::greater<>> edges_;
  std::vector<Signal> touched_;  // at `now_`
  Time origin_ = never;
  Time now_{};
  bool has_first_values_ = false;
  Time last_written_{-1};
};

}  // namespace hcasim::scenarios::traces
