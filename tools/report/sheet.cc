#include "tools/report/sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

namespace hcasim::tools {
namespace {

Sheet::Row sheet_row(std::string label, const scenarios::PointResult& point,
                     const std::string& source) {
  Sheet::Row row{.label = std::move(label),
                 .figures = figures_of(point),
                 .failures = portable(point.failures, source),
                 .notes = portable(point.notes, source)};
  for (const checker::Finding& finding : point.findings) {
    const std::string rule{sim::name_of(finding.rule)};
    if (std::ranges::count(row.rules, rule) == 0) row.rules.push_back(rule);
    row.notes.push_back(in_full(finding));
  }
  return row;
}

}  // namespace

Sheet sheet_of(const Outcome& outcome) {
  const scenarios::Study& study = outcome.study;
  Sheet sheet{study.name()};
  for (std::size_t index = 0; index < outcome.points.size(); ++index) {
    Sheet::Row row =
        sheet_row(study.axes().empty() ? std::string{only_point} : study.describe(index),
                  outcome.points[index], study.source());
    for (std::size_t axis = 0; axis < study.axes().size(); ++axis) {
      row.params.push_back({study.axes()[axis].path, to_string(study.value(index, axis))});
    }
    if (outcome.drift) row.drift = outcome.drift->points[index];
    sheet.rows.push_back(std::move(row));
  }
  if (outcome.drift) sheet.missing = outcome.drift->missing;
  return sheet;
}

Sheet program_sheet(const std::string& name, const scenarios::PointResult& point, int exit_status) {
  Sheet::Row row = sheet_row(name, point, name);
  row.figures.push_back({"exit_status", std::to_string(exit_status)});
  return {name, {std::move(row)}};
}

std::vector<NamedText> figures_of(const scenarios::PointResult& point) {
  std::vector<NamedText> figures;
  for (const scenarios::Metric& metric : point.metrics) {
    figures.push_back({metric.name, fmt::to_string(metric.value)});
  }
  for (const scenarios::Metric& stage : point.breakdown_us) {
    figures.push_back({std::string{stage_prefix} + stage.name, fmt::to_string(stage.value)});
  }
  for (const scenarios::Negotiated& agreed : point.negotiated) {
    figures.push_back({std::string{negotiated_prefix} + agreed.setting, agreed.value});
  }
  return figures;
}

std::vector<std::string> portable(std::vector<std::string> messages, const std::string& source) {
  const std::string name = std::filesystem::path{source}.filename().string();
  for (std::string& message : messages) boost::replace_all(message, source, name);
  return messages;
}

}  // namespace hcasim::tools
