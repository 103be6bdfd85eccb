#include "tools/validate/validate.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <sstream>

#include "driver_shim/hosting/protocol.h"
#include "models/presets/preset.h"
#include "scenarios/engine/load/error.h"
#include "tools/output/out_folder.h"
#include "tools/output/write_reports.h"
#include "tools/pool/point_pool.h"
#include "tools/report/rule_names.h"
#include "tools/validate/validation.h"

namespace hcasim::tools {
namespace {

Allowance parse_allowance(const std::string& text) {
  const std::size_t colon = text.find(':');
  Allowance allowance{std::string{find_rule(text.substr(0, colon)).name}};
  if (colon != std::string::npos) allowance.case_name = text.substr(colon + 1);
  return allowance;
}

// A case that this card lacks is known too, so that one list of allowances serves every card.
void check_case_name(const CaseListing& listing, const std::string& pattern) {
  scenarios::Words known{listing.lacking.begin(), listing.lacking.end()};
  for (const ListedCase& listed : listing.cases) known.push_back(listed.name);
  if (std::ranges::any_of(known,
                          [&](std::string_view name) { return matches_case(pattern, name); })) {
    return;
  }
  throw UsageError{fmt::format("unknown case {}{}", scenarios::quote(pattern),
                               scenarios::suggest(pattern, known))};
}

std::vector<ListedCase> choose_cases(const CaseListing& listing,
                                     const ValidateArguments& arguments) {
  std::vector<ListedCase> chosen = listing.cases;
  if (arguments.cases.empty()) return chosen;
  for (const std::string& pattern : arguments.cases) check_case_name(listing, pattern);
  std::erase_if(chosen, [&](const ListedCase& listed) {
    return std::ranges::none_of(arguments.cases, [&](const std::string& pattern) {
      return matches_case(pattern, listed.name);
    });
  });
  if (chosen.empty()) {
    throw UsageError{fmt::format("the {} lacks what {} needs", arguments.device,
                                 scenarios::quote(arguments.cases.front()))};
  }
  return chosen;
}

bool has_barrier_hooks(const std::filesystem::path& provider) {
  std::ostringstream contents;
  contents << std::ifstream{provider, std::ios::binary}.rdbuf();
  return contents.str().find("hcasim_on_barrier") != std::string::npos;
}

std::vector<std::string> blind_spots(const CaseListing& listing) {
  const char* const capture = std::getenv(hosting::protocol::capture_variable);
  if (capture != nullptr && std::string_view{capture} == "wrap") {
    return {"the order of stores and barriers, since HCASIM_CAPTURE is wrap"};
  }
  if (has_barrier_hooks(listing.provider)) return {};
  return {"barrier-missing, since the provider was not built with barrier_hooks.h"};
}

std::string replay_command(const ValidateArguments& arguments) {
  std::string command = "hcasim validate --device " + arguments.device;
  if (arguments.libdir) {
    command +=
        fmt::format(" --libdir '{}'", boost::replace_all_copy(*arguments.libdir, "'", R"('\'')"));
  }
  if (arguments.seed != 0) command += fmt::format(" --seed {}", arguments.seed);
  return command;
}

}  // namespace

ExitStatus validate_command(const ValidateArguments& arguments) {
  if (presets::find_preset(arguments.device) == nullptr) {
    throw UsageError{scenarios::no_such_device(arguments.device)};
  }
  Validation validation{arguments.device, replay_command(arguments)};
  for (const std::string& text : arguments.allow) {
    validation.allowances.push_back(parse_allowance(text));
  }
  const CaseRunner runner{arguments.device, arguments.libdir, arguments.seed};
  validation.listing = runner.list();
  for (const Allowance& allowance : validation.allowances) {
    check_case_name(validation.listing, allowance.case_name);
  }
  const std::vector<ListedCase> cases = choose_cases(validation.listing, arguments);
  if (arguments.out) prepare_out_folder(*arguments.out);

  validation.is_replay = !arguments.cases.empty();
  validation.unchecked = blind_spots(validation.listing);
  validation.outcomes = runner.run(cases, arguments.jobs.value_or(available_cores()));
  fmt::print("{}", validation_text(validation));
  if (arguments.out) {
    write_reports(*arguments.out, validation_json(validation), validation_sheet(validation));
  }
  return validation.passed() ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace hcasim::tools
