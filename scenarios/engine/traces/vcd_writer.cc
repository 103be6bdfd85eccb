#include "scenarios/engine/traces/vcd_writer.h"

#include <algorithm>
#include <cctype>

#include "sim/bytes.h"

namespace hcasim::scenarios::traces {
namespace {

// Blanks, dots, brackets and dollars all mean something in a VCD, and it has only ASCII.
std::string as_identifier(std::string_view name) {
  std::string identifier;
  for (const unsigned char letter : name) {
    if (letter > 0x7f) {
      identifier += fmt::format("_x{:02x}", letter);
    } else {
      identifier += std::isalnum(letter) != 0 ? static_cast<char>(letter) : '_';
    }
  }
  if (identifier.empty() || (identifier[0] >= '0' && identifier[0] <= '9')) return '_' + identifier;
  return identifier;
}

// In base 90, from '%'. That leaves out '$', so that no code can spell a keyword.
std::string identifier_code(std::size_t number) {
  constexpr std::size_t base = '~' - '%' + 1;
  std::string code;
  for (++number; number > 0; number = (number - 1) / base) {
    code += static_cast<char>('%' + (number - 1) % base);
  }
  return code;
}

}  // namespace

VcdWriter::VcdWriter(const std::filesystem::path& path, sim::TimeWindow window)
    : file_{path}, window_{window} {}

VcdWriter::Scope VcdWriter::add_scope(Scope parent, std::string_view name) {
  const auto scope = static_cast<Scope>(scopes_.size());
  scopes_.push_back({.name = claim_name(parent, name)});
  scopes_[raw(parent)].children.push_back(scope);
  return scope;
}

VcdWriter::Signal VcdWriter::add_signal(Scope scope, std::string_view name, unsigned bits) {
  const auto signal = static_cast<Signal>(variables_.size());
  variables_.push_back(
      {.name = claim_name(scope, name), .bits = bits, .code = identifier_code(raw(signal))});
  scopes_[raw(scope)].signals.push_back(signal);
  return signal;
}

std::string VcdWriter::claim_name(Scope scope, std::string_view name) {
  const std::string wanted = as_identifier(name);
  std::string given = wanted;
  for (int copy = 2; !scopes_[raw(scope)].names_taken.insert(given).second; ++copy) {
    given = fmt::format("{}_{}", wanted, copy);
  }
  return given;
}

void VcdWriter::start(Time origin, std::string_view comment) {
  advance(origin);
  origin_ = origin;
  file_.print("$version hcasim $end\n$comment\n{}$end\n$timescale 1ps $end\n", comment);
  define(scopes_[raw(Scope::top)]);
  file_.print("$enddefinitions $end\n");
}

void VcdWriter::define(const Module& scope) {
  for (const Signal signal : scope.signals) {
    const Variable& variable = variables_[raw(signal)];
    const std::string range = variable.bits > 1 ? fmt::format(" [{}:0]", variable.bits - 1) : "";
    file_.print("$var wire {} {} {}{} $end\n", variable.bits, variable.code, variable.name, range);
  }
  for (const Scope child : scope.children) {
    file_.print("$scope module {} $end\n", scopes_[raw(child)].name);
    define(scopes_[raw(child)]);
    file_.print("$upscope $end\n");
  }
}

void VcdWriter::set(Signal signal, Time now, std::uint32_t value) {
  advance(now);
  touch(signal).value = value;
}

void VcdWriter::increment(Signal signal, Time now) {
  advance(now);
  ++touch(signal).value;
}

void VcdWriter::raise(Signal signal, Time now, Time begin, Time end) {
  advance(now);
  if (begin >= end) return;
  edges_.push({begin, signal, true});
  edges_.push({end, signal, false});
}

VcdWriter::Variable& VcdWriter::touch(Signal signal) {
  touched_.push_back(signal);
  return variables_[raw(signal)];
}

void VcdWriter::advance(Time now) {
  for (; !edges_.empty() && edges_.top().time <= now; edges_.pop()) {
    const Edge& edge = edges_.top();
    move_to(edge.time);
    std::uint32_t& value = touch(edge.signal).value;
    value = edge.rises ? value + 1 : value - 1;
  }
  move_to(now);
}

// An instant is written once it is over, so a signal has one value at each time.
void VcdWriter::move_to(Time time) {
  if (time <= now_) return;
  if (has_first_values_) {
    write_changes();
  } else if (has_started() && time - origin_ > window_.from) {
    write_first_values();
  }
  touched_.clear();
  now_ = time;
}

void VcdWriter::write_first_values() {
  has_first_values_ = true;
  write_time(window_.from);
  file_.print("$dumpvars\n");
  for (Variable& variable : variables_) write_value(variable);
  file_.print("$end\n");
}

void VcdWriter::write_changes() {
  if (!window_.contains(now_ - origin_)) return;
  for (const Signal signal : touched_) {
    Variable& variable = variables_[raw(signal)];
    if (variable.value == variable.written) continue;
    write_time(now_ - origin_);
    write_value(variable);
  }
}

void VcdWriter::write_time(Time time) {
  if (time <= last_written_) return;
  last_written_ = time;
  file_.print("#{}\n", time.count());
}

void VcdWriter::write_value(Variable& variable) {
  variable.written = variable.value;
  if (variable.bits == 1) return file_.print("{}{}\n", variable.value, variable.code);
  file_.print("b{:b} {}\n", variable.value, variable.code);
}

void VcdWriter::close(Time end) {
  while (!edges_.empty()) advance(edges_.top().time);
  if (has_first_values_) {
    write_changes();
  } else {
    write_first_values();
  }
  write_time(std::min(std::max(end, now_) - origin_, window_.to));
  file_.close();
}

}  // namespace hcasim::scenarios::traces
