// What `hcasim validate` has found, and its reports.
#pragma once

#include "tools/report/sheet.h"
#include "tools/validate/case_run.h"

namespace hcasim::tools {

// RULE, or RULE:CASE. A CASE that ends in '*' stands for all that begin so.
struct Allowance {
  std::string rule;
  std::string case_name = "*";
};
bool matches_case(std::string_view pattern, std::string_view name);

struct Validation {
  bool allows(std::string_view rule, const CaseOutcome& outcome) const;
  bool passed(const CaseOutcome& outcome) const;
  bool passed() const;

  std::string device;
  std::string command;  // that replays a case, less its --case
  CaseListing listing;
  std::vector<Allowance> allowances;
  std::vector<CaseOutcome> outcomes;
  bool is_replay = false;              // of chosen cases
  std::vector<std::string> unchecked;  // what this run could not see, and why
};

std::string validation_text(const Validation& validation);
std::string validation_json(const Validation& validation);
Sheet validation_sheet(const Validation& validation);

}  // namespace hcasim::tools
