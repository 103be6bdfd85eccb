#include "tools/report/junit.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "tools/report/valid_text.h"

namespace hcasim::tools {
namespace {

std::string xml_text(std::string_view bytes) {
  std::string text = valid_text(bytes);
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  boost::replace_all(text, ">", "&gt;");
  return text;
}

// A parser would turn a bare tab or line feed into a space.
std::string xml_attribute(std::string_view bytes) {
  std::string text = xml_text(bytes);
  boost::replace_all(text, "\"", "&quot;");
  boost::replace_all(text, "\t", "&#9;");
  boost::replace_all(text, "\n", "&#10;");
  return '"' + text + '"';
}

std::string xml_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += xml_text(line) + (line.ends_with('\n') ? "" : "\n");
  return text;
}

bool fails_as_test(const Sheet::Row& row) { return !row.failures.empty() || !row.drift.empty(); }

// Most readers show only a test's first failure, so one element holds them all.
std::string junit_failure(const Sheet::Row& row) {
  const bool is_drift = row.failures.empty();
  const std::string& first = is_drift ? row.drift.front() : row.failures.front();
  std::string body = xml_lines(row.failures);
  if (!row.drift.empty()) body += "Against the baseline:\n" + xml_lines(row.drift);
  return fmt::format("      <failure type=\"{}\" message={}>{}</failure>\n",
                     is_drift ? "baseline" : "check",
                     xml_attribute(first.substr(0, first.find('\n'))), body);
}

std::string junit_case(const std::string& suite, const Sheet::Row& row) {
  std::string text = fmt::format("    <testcase classname={} name={}>\n", xml_attribute(suite),
                                 xml_attribute(row.label));
  if (fails_as_test(row)) text += junit_failure(row);
  std::vector<std::string> output;
  for (const NamedText& figure : row.figures) output.push_back(figure.name + ": " + figure.text);
  output.insert(output.end(), row.notes.begin(), row.notes.end());
  if (!output.empty()) text += "      <system-out>" + xml_lines(output) + "</system-out>\n";
  return text + "    </testcase>\n";
}

}  // namespace

std::string junit_xml(const Sheet& sheet) {
  std::string cases;
  for (const Sheet::Row& row : sheet.rows) cases += junit_case(sheet.name, row);
  for (const Drift::MissingPoint& point : sheet.missing) {
    cases += junit_case(point.scenario,
                        {.label = point.label, .drift = {"missing: the run lacks this point"}});
  }
  const std::string counts =
      fmt::format(R"(name={} tests="{}" failures="{}" errors="0")", xml_attribute(sheet.name),
                  sheet.rows.size() + sheet.missing.size(),
                  std::ranges::count_if(sheet.rows, fails_as_test) + std::ssize(sheet.missing));
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="0">
{1}  </testsuite>
</testsuites>
)",
                     counts, cases);
}

}  // namespace hcasim::tools
