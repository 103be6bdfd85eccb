#include "tools/validate/case_run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tools/base/status.h"
#include "tools/exec/exec.h"
#include "tools/exec/run_folder.h"
#include "tools/exec/status.h"
#include "tools/installation/layout.h"
#include "tools/pool/point_pool.h"
#include "tools/report/finding_json.h"
#include "tools/validate/protocol.h"

namespace hcasim::tools {
namespace {

namespace fs = std::filesystem;
namespace protocol = validate::protocol;

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  boost::split(fields, line, boost::is_any_of("\t"));
  return fields;
}

// libibverbs adds the "-rdmav34.so" of its own ABI to each.
std::vector<std::string> providers_in(const fs::path& folder) {
  std::vector<std::string> stems;
  for (const fs::path& place : {folder, folder / "libibverbs"}) {
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator{place, missing}) {
      const std::string name = entry.path().filename();
      const std::size_t suffix = name.find("-rdmav");
      if (suffix == std::string::npos || !name.ends_with(".so")) continue;
      stems.push_back(place / name.substr(0, suffix));
    }
  }
  return stems;
}

void print_to(const fs::path& file) {
  const int log = checked(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR),
                          "cannot make a case's log");
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  close(log);
}

// The scenario file that gives a case its faults, if it has any.
std::optional<std::string> scenario_for(const ListedCase& listed, const std::string& device,
                                        const fs::path& folder) {
  if (listed.mode != protocol::lost_writes) return std::nullopt;
  const fs::path file = folder / "faults.yaml";
  std::ofstream{file} << fmt::format(
      "name: Lost writes\n"
      "nodes: {{client: {{device: {0}}}, server: {{device: {0}}}}}\n"
      "faults: [loss: {{packet: write, rate: 1}}]\n",
      device);
  return file;
}

// A descriptor that keeps the card busy for ever must not keep the other cases waiting.
void limit_cpu_time() {
  constexpr rlim_t seconds = 30;
  const rlimit limit{seconds, seconds};
  setrlimit(RLIMIT_CPU, &limit);  // It fails only if the limit is lower already.
}

void add_symptom(CaseOutcome& outcome, const std::string& rule, const std::string& message) {
  for (const checker::Finding& finding : outcome.findings) {
    if (sim::name_of(finding.rule) == rule) return;
  }
  for (Symptom& known : outcome.symptoms) {
    if (known.rule != rule || known.message != message) continue;
    ++known.count;
    return;
  }
  outcome.symptoms.push_back({rule, message});
}

CaseOutcome interpret(const ListedCase& listed, scenarios::PointResult result) {
  CaseOutcome outcome{.listed = listed, .findings = std::move(result.findings)};
  bool has_ended = false;
  for (const std::string& line : result.notes) {
    const std::vector<std::string> fields = fields_of(line);
    if (fields.size() == 3 && fields[0] == protocol::finding) {
      add_symptom(outcome, fields[1], fields[2]);
      has_ended |= fields[1] == protocol::crash || fields[1] == protocol::hang;
    } else if (fields.size() == 3 && fields[0] == protocol::done) {
      outcome.requests = std::stoull(fields[1]);
      outcome.completions = std::stoull(fields[2]);
      has_ended = true;
    } else {
      outcome.output.push_back(line);
    }
  }
  outcome.failures = std::move(result.failures);
  if (!has_ended && outcome.failures.empty()) {
    add_symptom(outcome, std::string{protocol::crash}, "the program ended before its case had");
  }
  return outcome;
}

}  // namespace

CaseRunner::CaseRunner(std::string device, const std::optional<std::string>& libdir,
                       std::uint32_t seed)
    : device_{std::move(device)}, seed_{seed}, program_{helper_file(protocol::program_name)} {
  if (access(program_.c_str(), X_OK) != 0) {
    throw UsageError{
        fmt::format("cannot run {}. It must be there, or beside hcasim", program_.string())};
  }
  if (!libdir) return;
  if (!fs::is_directory(*libdir))
    throw UsageError{fmt::format("--libdir: {} is no folder", *libdir)};
  libdir_ = fs::canonical(*libdir);
  if (libdir_->string().find_first_of(":;") != std::string::npos) {
    throw UsageError{"--libdir: the loader cannot take a path with ':' or ';' in it"};
  }
  providers_ = providers_in(*libdir_);
  if (providers_.empty()) {
    throw UsageError{
        fmt::format("--libdir: {} has no provider, such as libmlx4-rdmav34.so", *libdir)};
  }
}

// The providers that RDMAV_DRIVERS names are loaded first, and so are offered the card first.
void CaseRunner::choose_libraries() const {
  if (!libdir_) return;
  std::string path = *libdir_;
  if (const char* rest = std::getenv("LD_LIBRARY_PATH"); rest != nullptr && *rest != 0) {
    path += fmt::format(":{}", rest);
  }
  setenv("LD_LIBRARY_PATH", path.c_str(), 1);
  setenv("RDMAV_DRIVERS", fmt::format("{}", fmt::join(providers_, ":")).c_str(), 1);
}

// In a process of its own. The result's notes are all that was printed.
scenarios::PointResult CaseRunner::host(const ListedCase& listed) const {
  const RunFolder folder;
  print_to(folder.path() / "log");
  choose_libraries();
  limit_cpu_time();
  const int status =
      exec_command({.program = {program_, listed.name, std::to_string(seed_)},
                    .device = device_,
                    .scenario = scenario_for(listed, device_, folder.path()),
                    .report = {.out = folder.path(), .quiet = true},
                    .timed = listed.mode == protocol::timed || listed.mode == protocol::lost_writes,
                    .store_order = listed.mode == protocol::store_order});
  scenarios::PointResult result;
  std::ifstream log{folder.path() / "log"};
  for (std::string line; std::getline(log, line);) result.notes.push_back(line);
  if (std::ifstream results{folder.path() / "results.json"}) {
    nlohmann::json::parse(results).at("points").at(0).at("findings").get_to(result.findings);
  } else {
    result.failures.push_back(fmt::format("the simulator gave no results (status {})", status));
  }
  return result;
}

std::vector<CaseOutcome> CaseRunner::run(const std::vector<ListedCase>& cases,
                                         unsigned jobs) const {
  std::vector<CaseOutcome> outcomes(cases.size());
  std::fflush(nullptr);
  run_in_children(
      cases.size(), jobs, [&](std::size_t index) { return host(cases[index]); },
      [&](std::size_t index, scenarios::PointResult result) {
        outcomes[index] = interpret(cases[index], std::move(result));
      });
  return outcomes;
}

CaseListing CaseRunner::list() const {
  const CaseOutcome outcome = run({{std::string{protocol::list_option}}}, 1).front();
  CaseListing listing;
  std::vector<std::string> causes = outcome.failures;
  for (const Symptom& symptom : outcome.symptoms) causes.push_back(symptom.message);
  for (const std::string& line : outcome.output) {
    const std::vector<std::string> fields = fields_of(line);
    if (fields.size() == 2 && fields[0] == protocol::provider) {
      listing.provider = fields[1];
    } else if (fields.size() == 2 && fields[0] == protocol::lacking) {
      listing.lacking.push_back(fields[1]);
    } else if (fields.size() == 4 && fields[0] == protocol::listed) {
      listing.cases.push_back({fields[1], fields[2], fields[3]});
    } else {
      causes.push_back(line);
    }
  }
  if (listing.cases.empty()) {
    throw UsageError{fmt::format("cannot open the {}:\n  {}", device_, fmt::join(causes, "\n  "))};
  }
  if (libdir_ && !listing.provider.string().starts_with((*libdir_ / "").string())) {
    causes.insert(causes.begin(), "the card was claimed by " + listing.provider.string());
    throw UsageError{fmt::format("--libdir: {} has no provider that loads for the {}:\n  {}",
                                 libdir_->string(), device_, fmt::join(causes, "\n  "))};
  }
  return listing;
}

}  // namespace hcasim::tools
