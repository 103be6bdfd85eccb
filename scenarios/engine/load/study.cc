#include "scenarios/engine/load/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/field.h"
#include "scenarios/engine/load/read.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml.h"

namespace hcasim::scenarios {
namespace {

bool is_within(std::string_view path, std::string_view outer) {
  return path == outer || is_beneath(path, outer);
}

Axis read_axis(const Field& entry, const Place& place) {
  for (const std::string_view fixed : grammar::unswept_sections()) {
    if (is_within(entry.key(), fixed)) entry.fail_at_key(quote(fixed) + " cannot be swept");
  }
  if (entry.is(Value::Kind::map)) {
    entry.fail("expected a list of values; write a swept key as a path, such as workload.io_size");
  }
  if (entry.items().empty()) entry.fail("a swept key needs at least one value");
  return {entry.declared_name(), place, entry.value().items};
}

}  // namespace

Study::Study(ValuePtr document, const std::vector<Override>& overrides)
    : document_{std::move(document)} {
  if (document_->kind != Value::Kind::map) {
    throw LoadError{document_->place.location(),
                    document_->kind == Value::Kind::nothing
                        ? "the file is empty: a scenario has 'nodes', and a 'workload' or 'script'"
                        : "this is not a scenario, which is a map with keys such as 'nodes'"};
  }
  read_sweep(overrides);
  apply_overrides(overrides);
  check_sections(Field{"scenario", *document_});
  count_points();
  read_heading();
  check_points();
}

void Study::read_sweep(const std::vector<Override>& overrides) {
  for (const Override& change : overrides) {
    if (is_within(change.path, "sweep")) document_ = overridden(*document_, change);
  }
  const Field sweep = Field{"scenario", *document_}["sweep"];
  for (const Field& entry : sweep.entries()) {
    if (axes_.size() == limits::swept_keys) {
      entry.fail_at_key(fmt::format("more swept keys than the limit of {}", limits::swept_keys));
    }
    axes_.push_back(read_axis(entry, sweep.value().find(entry.key())->place));
  }
}

void Study::apply_overrides(const std::vector<Override>& overrides) {
  for (const Override& change : overrides) {
    const auto holds_it = [&](const Axis& axis) { return is_beneath(change.path, axis.path); };
    const auto pinned = std::ranges::find(axes_, change.path, &Axis::path);
    if (pinned != axes_.end()) {
      *pinned = {change.path, change.place, {change.value}};
    } else if (std::ranges::any_of(axes_, holds_it)) {
      inner_overrides_.push_back(change);
    } else if (!is_within(change.path, "sweep")) {
      document_ = overridden(*document_, change);
    }
  }
}

void Study::count_points() {
  for (const Axis& axis : axes_) {
    size_ *= axis.values.size();
    if (size_ > limits::points) {
      throw LoadError{
          axis.place.location(),
          fmt::format("the sweep has more points than the limit of {}", limits::points)};
    }
  }
}

void Study::read_heading() {
  const Field root{"scenario", *document_};
  name_ = root["name"] ? root["name"].word() : std::filesystem::path{source()}.stem().string();
  if (const Field text = root["description"]; text && !text.is(Value::Kind::nothing)) {
    description_ = text.text();
  }
  const Field compare = root["compare"];
  if (!compare || compare.is(Value::Kind::nothing)) return;
  Words paths;
  for (const Axis& axis : axes_) paths.push_back(axis.path);
  const auto found = std::ranges::find(paths, compare.word());
  if (found == paths.end()) {
    compare.fail(quote(compare.word()) + " is not a swept key" + suggest(compare.word(), paths));
  }
  compared_axis_ = found - paths.begin();
}

void Study::check_points() const {
  point(0);
  for (std::size_t index = 1; index < size_; ++index) {
    try {
      point(index);
    } catch (const LoadError& error) {  // The first point was good, so the sweep is the cause.
      throw LoadError{error.location(),
                      fmt::format("{}\n  in point {}: {}", error.cause(), index, describe(index))};
    }
  }
}

ValuePtr Study::document(std::size_t index) const {
  std::vector<Override> changes = inner_overrides_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Axis& swept = axes_[axis];
    changes.push_back({swept.path, swept.place, swept.values[position(index, axis)]});
  }
  // Outer keys first, so that they do not undo what is set inside them.
  std::ranges::stable_sort(changes, {}, [](const Override& change) { return change.path.size(); });
  ValuePtr changed = document_;
  for (const Override& change : changes) changed = overridden(*changed, change);
  return changed;
}

Scenario Study::point(std::size_t index) const {
  const ValuePtr root = document(index);
  Scenario scenario = read_scenario(Field{"scenario", *root});
  scenario.name = name_;
  return scenario;
}

std::size_t Study::stride(std::size_t axis) const {
  std::size_t stride = 1;
  for (std::size_t later = axis + 1; later < axes_.size(); ++later) {
    stride *= axes_[later].values.size();
  }
  return stride;
}

std::size_t Study::position(std::size_t index, std::size_t axis) const {
  return index / stride(axis) % axes_[axis].values.size();
}

const Value& Study::value(std::size_t index, std::size_t axis) const {
  return *axes_[axis].values[position(index, axis)];
}

std::string Study::describe(std::size_t index) const {
  std::vector<std::string> settings;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    settings.push_back(axes_[axis].path + "=" + to_string(value(index, axis)));
  }
  return fmt::format("{}", fmt::join(settings, ", "));
}

Study parse_study(std::string_view bytes, const std::string& source,
                  const std::vector<Override>& overrides) {
  return Study{parse_yaml(decode_text(bytes, source), source), overrides};
}

Study load_study(const std::filesystem::path& file, const std::vector<Override>& overrides) {
  return parse_study(read_bytes(file), file.string(), overrides);
}

}  // namespace hcasim::scenarios
