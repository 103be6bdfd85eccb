#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/load/override.h"
#include "scenarios/engine/load/value.h"
#include "scenarios/engine/scenario.h"

namespace hcasim::scenarios {

// A swept key.
struct Axis {
  std::string path;
  Place place;
  std::vector<ValuePtr> values;  // never empty; just one if an override has pinned the key
};

// A scenario file: the points of its sweep, each of which has been checked. Points are built on
// demand, since there may be very many.
class Study {
 public:
  // Throws LoadError if any point is bad.
  Study(ValuePtr document, const std::vector<Override>& overrides);

  const std::string& source() const { return *document_->place.source; }
  const std::string& name() const { return name_; }
  const std::string& description() const { return description_; }
  const std::vector<Axis>& axes() const { return axes_; }
  // The axis whose first value is the reference for its others.
  std::optional<std::size_t> compared_axis() const { return compared_axis_; }

  std::size_t size() const { return size_; }
  Scenario point(std::size_t index) const;
  // What the point is read from: the file, with the overrides and the swept values in place.
  ValuePtr document(std::size_t index) const;

  // Points are numbered with the last axis varying fastest. This is the distance between two that
  // differ by one step along `axis`.
  std::size_t stride(std::size_t axis) const;
  // Which of the axis's values a point has.
  std::size_t position(std::size_t index, std::size_t axis) const;
  const Value& value(std::size_t index, std::size_t axis) const;
  // "workload.io_size=4KiB, workload.queue_depth=1"
  std::string describe(std::size_t index) const;

 private:
  void read_sweep(const std::vector<Override>& overrides);
  void apply_overrides(const std::vector<Override>& overrides);
  void count_points();
  void read_heading();
  void check_points() const;

  ValuePtr document_;
  std::string name_;
  std::string description_;
  std::vector<Axis> axes_;
  std::vector<Override> inner_overrides_;  // of keys inside a swept value
  std::optional<std::size_t> compared_axis_;
  std::size_t size_ = 1;
};

// Both throw LoadError. `bytes` are those of a file, which messages call `source`.
Study parse_study(std::string_view bytes, const std::string& source,
                  const std::vector<Override>& overrides = {});
Study load_study(const std::filesystem::path& file, const std::vector<Override>& overrides = {});

}  // namespace hcasim::scenarios
