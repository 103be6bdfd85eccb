#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tools/html/markup.h"
#include "tools/html/quantity.h"
#include "tools/html/swept_key.h"
#include "tools/report/outcome.h"

namespace hcasim::tools::html {

// One value of the row key, which has the same colour in every chart.
struct Row {
  std::size_t position = 0;
  std::size_t offset = 0;  // from the first point of a group to this row's
  std::string label;
  std::string_view colour;
  std::string_view marker;
};

// How the report arranges a sweep. It has a row for each value of one key (the compared key if
// there is one), in a group for each combination of the others. A group is known by its first
// point.
class SweepView {
 public:
  explicit SweepView(const Outcome& outcome);
  SweepView(const SweepView&) = delete;
  SweepView& operator=(const SweepView&) = delete;

  const Outcome& outcome() const { return outcome_; }
  const scenarios::PointResult& point(std::size_t index) const { return outcome_.points[index]; }
  std::optional<double> value(std::size_t index, const Quantity& quantity) const;
  const std::vector<Quantity>& headlines() const { return headlines_; }
  // The keys of the breakdown that take time at any point.
  std::vector<std::string> parts() const;

  const std::vector<SweptKey>& keys() const { return keys_; }
  const SweptKey* row_key() const { return row_key_; }  // null if nothing is swept
  bool compares() const;

  // As many as there are colours for. A run with no sweep has one.
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<std::size_t>& groups() const { return groups_; }
  // At most `limit`, evenly spread.
  std::vector<std::size_t> some_groups(std::size_t limit) const;
  // Says what is left out by showing rows() of some_groups(limit), if anything is.
  Html omissions(std::size_t limit) const;

  std::size_t position(std::size_t point, const SweptKey& key) const;
  // The point's values of the swept keys, less those given: "io_size 4KiB, queue_depth 1".
  std::string settings(std::size_t point, const std::vector<const SweptKey*>& except = {}) const;
  std::string group_name(std::size_t point) const { return settings(point, {row_key_}); }
  // The row's label, which says so if its point in that group failed.
  std::string row_name(std::size_t group, const Row& row) const;

 private:
  const SweptKey* choose_row_key() const;

  const Outcome& outcome_;
  std::vector<Quantity> headlines_;
  std::vector<SweptKey> keys_;
  const SweptKey* row_key_ = nullptr;
  std::vector<Row> rows_;
  std::vector<std::size_t> groups_;
};

}  // namespace hcasim::tools::html
