#include "tools/validate/validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tools/report/finding_json.h"
#include "tools/report/results_json.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace {

// Each once, in the order in which they were found.
std::vector<std::string_view> rules_broken(const CaseOutcome& outcome) {
  std::vector<std::string_view> rules;
  const auto add = [&](std::string_view rule) {
    if (std::ranges::count(rules, rule) == 0) rules.push_back(rule);
  };
  for (const checker::Finding& finding : outcome.findings) add(sim::name_of(finding.rule));
  for (const Symptom& symptom : outcome.symptoms) add(symptom.rule);
  return rules;
}

std::string case_line(const Validation& validation, const CaseOutcome& outcome) {
  const bool is_clean = rules_broken(outcome).empty() && outcome.failures.empty();
  const char* verdict = is_clean ? "ok" : validation.passed(outcome) ? "allowed" : "FAILED";
  return fmt::format("  {:8}{:22}{}\n", verdict, outcome.listed.name, outcome.listed.summary);
}

// Findings that differ only in their numbers are one fault, seen on several queues.
std::string gist_of(const std::string& text) {
  std::string gist;
  bool is_in_number = false;
  for (const char character : text.substr(0, text.find_first_of("(\n"))) {
    const auto code = static_cast<unsigned char>(character);
    is_in_number = std::isdigit(code) != 0 || (is_in_number && std::isalnum(code) != 0);
    if (!is_in_number) gist += character;
  }
  return gist;
}

std::vector<std::string> findings_in_full(const CaseOutcome& outcome, std::string_view rule) {
  std::vector<std::string> texts;
  for (const checker::Finding& finding : outcome.findings) {
    if (sim::name_of(finding.rule) == rule) texts.push_back(in_full(finding));
  }
  for (const Symptom& symptom : outcome.symptoms) {
    if (symptom.rule == rule) texts.push_back(fmt::format("{}: {}\n", rule, symptom.message));
  }
  return texts;
}

// `told` has the faults that earlier cases have shown in full, for which one line will do.
std::string case_findings(const Validation& validation, const CaseOutcome& outcome,
                          std::set<std::string>& told) {
  std::string text;
  std::set<std::string> seen;
  for (const std::string_view rule : rules_broken(outcome)) {
    for (const std::string& finding : findings_in_full(outcome, rule)) {
      if (!seen.insert(gist_of(finding)).second) continue;
      const std::string line = finding.substr(0, finding.find('\n'));
      if (validation.allows(rule, outcome)) {
        text += line + " (allowed)\n";
      } else {
        text +=
            validation.is_replay || told.insert(gist_of(finding)).second ? finding : line + '\n';
      }
    }
  }
  for (const std::string& failure : outcome.failures) text += failure + '\n';
  if (!outcome.failures.empty()) text += fmt::format("{}\n", fmt::join(outcome.output, "\n"));
  return text;
}

std::string findings_text(const Validation& validation) {
  std::string text;
  std::set<std::string> told;
  for (const CaseOutcome& outcome : validation.outcomes) {
    const std::string part = case_findings(validation, outcome, told);
    if (!part.empty()) text += fmt::format("\n--case {}\n{}", outcome.listed.name, part);
  }
  return text;
}

std::string summary_text(const Validation& validation) {
  std::uint64_t requests = 0;
  std::uint64_t completions = 0;
  std::vector<std::string_view> failed;
  for (const CaseOutcome& outcome : validation.outcomes) {
    requests += outcome.requests;
    completions += outcome.completions;
    if (!validation.passed(outcome)) failed.push_back(outcome.listed.name);
  }
  const std::size_t count = validation.outcomes.size();
  const std::string example =
      failed.empty() ? validation.outcomes.front().listed.name : std::string{failed.front()};
  return fmt::format(
      "\n{} of {} cases passed, with {} requests and {} completions.\n"
      "To replay one: {} --case {}\n{}",
      count - failed.size(), count, requests, completions, validation.command, example,
      failed.empty() ? "" : "To read about a rule: hcasim explain RULE\n");
}

nlohmann::ordered_json case_json(const Validation& validation, const CaseOutcome& outcome) {
  nlohmann::ordered_json findings = outcome.findings;
  for (const Symptom& symptom : outcome.symptoms) {
    findings.push_back(
        {{"rule", symptom.rule}, {"message", symptom.message}, {"count", symptom.count}});
  }
  for (auto& finding : findings) {
    finding["allowed"] = validation.allows(finding.at("rule").get<std::string>(), outcome);
  }
  return {{"params", {{"case", outcome.listed.name}}},
          {"passed", validation.passed(outcome)},
          {"metrics", {{"requests", outcome.requests}, {"completions", outcome.completions}}},
          {"breakdown_us", nlohmann::ordered_json::object()},
          {"notes", outcome.output},
          {"failures", outcome.failures},
          {"findings", findings}};
}

Sheet::Row case_row(const Validation& validation, const CaseOutcome& outcome) {
  Sheet::Row row{.label = outcome.listed.name,
                 .params = {{"case", outcome.listed.name}},
                 .figures = {{"requests", std::to_string(outcome.requests)},
                             {"completions", std::to_string(outcome.completions)}},
                 .failures = outcome.failures,
                 .notes = outcome.output};
  for (const std::string_view rule : rules_broken(outcome)) {
    row.rules.emplace_back(rule);
    std::vector<std::string>& list = validation.allows(rule, outcome) ? row.notes : row.failures;
    std::set<std::string> seen;
    for (const std::string& finding : findings_in_full(outcome, rule)) {
      if (seen.insert(gist_of(finding)).second) list.push_back(finding);
    }
  }
  return row;
}

}  // namespace

bool matches_case(std::string_view pattern, std::string_view name) {
  if (!pattern.ends_with('*')) return name == pattern;
  return name.starts_with(pattern.substr(0, pattern.size() - 1));
}

bool Validation::allows(std::string_view rule, const CaseOutcome& outcome) const {
  return std::ranges::any_of(allowances, [&](const Allowance& allowance) {
    return allowance.rule == rule && matches_case(allowance.case_name, outcome.listed.name);
  });
}

bool Validation::passed(const CaseOutcome& outcome) const {
  return outcome.failures.empty() &&
         std::ranges::all_of(rules_broken(outcome),
                             [&](std::string_view rule) { return allows(rule, outcome); });
}

bool Validation::passed() const {
  return std::ranges::all_of(outcomes, [&](const CaseOutcome& each) { return passed(each); });
}

std::string validation_text(const Validation& validation) {
  const CaseListing& listing = validation.listing;
  std::string text = fmt::format("{}, with {}\n", validation.device, listing.provider.string());
  for (const CaseOutcome& outcome : validation.outcomes) text += case_line(validation, outcome);
  if (!listing.lacking.empty() && !validation.is_replay) {
    text += wrap(fmt::format("Not for this card: {}", fmt::join(listing.lacking, ", ")), 2);
  }
  for (const std::string& gap : validation.unchecked) text += wrap("Not checked: " + gap, 2);
  return text + findings_text(validation) + summary_text(validation);
}

std::string validation_json(const Validation& validation) {
  nlohmann::ordered_json json{{"format", results_format},
                              {"name", "validate " + validation.device},
                              {"provider", validation.listing.provider.string()},
                              {"not_checked", validation.unchecked},
                              {"passed", validation.passed()}};
  for (const CaseOutcome& outcome : validation.outcomes) {
    json["points"].push_back(case_json(validation, outcome));
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

Sheet validation_sheet(const Validation& validation) {
  Sheet sheet{"validate " + validation.device};
  for (const CaseOutcome& outcome : validation.outcomes) {
    sheet.rows.push_back(case_row(validation, outcome));
  }
  return sheet;
}

}  // namespace hcasim::tools
