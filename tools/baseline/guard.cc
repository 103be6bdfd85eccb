#include "tools/baseline/guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/text.h"
#include "tools/base/status.h"
#include "tools/baseline/baseline_file.h"
#include "tools/baseline/comparison_text.h"
#include "tools/baseline/pairing.h"
#include "tools/report/valid_text.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace baseline {
namespace {

namespace fs = std::filesystem;

fs::path file_of(const scenarios::Study& study) {
  return fs::absolute(study.source()).lexically_normal();
}

bool is_pinned(const scenarios::Study& study) {
  return std::ranges::any_of(study.axes(), [&](const scenarios::Axis& axis) {
    return axis.values.size() == 1 && *axis.place.source != study.source();
  });
}

void say(const std::string& text) { fmt::print("{}", valid_text(text)); }

// One comparison for each scenario of the run, and then one for each stored one that is missing.
std::vector<Comparison> compare_all(const Baseline& stored, const Run& run,
                                    const std::set<std::string>& not_run = {}) {
  const std::map<fs::path, std::string> pairs = pair_up(run, stored.scenarios);
  Records unpaired = stored.scenarios;
  std::vector<Comparison> comparisons;
  for (const auto& [file, entrant] : run) {
    const auto pair = pairs.find(file);
    const Record before = pair == pairs.end() ? Record{} : unpaired.extract(pair->second).mapped();
    comparisons.push_back(compare(before, entrant.record, stored.tolerances));
  }
  for (const auto& [key, record] : unpaired) {
    if (!not_run.contains(key)) comparisons.push_back(compare(record, {}, {}));
  }
  return comparisons;
}

std::string not_run_text(const std::set<std::string>& keys) {
  if (keys.empty()) return "";
  const std::string others = keys.size() == 1 ? "" : fmt::format(" and {} more", keys.size() - 1);
  return wrap(fmt::format("Note: The baseline also has {}{}, which this run left out",
                          *keys.begin(), others),
              6);
}

void add_missing(const Comparison& comparison, Drift& drift) {
  for (const PointComparison& point : comparison.points) {
    if (point.verdict != Verdict::missing) continue;
    drift.missing.push_back({comparison.scenario, point.label});
  }
}

Drift drift_of(const scenarios::Study& study, const Comparison& comparison) {
  std::map<std::string, std::vector<std::string>> lines;
  for (const PointComparison& point : comparison.points) lines[point.label] = drift_lines(point);
  Drift drift;
  for (std::size_t point = 0; point < study.size(); ++point) {
    drift.points.push_back(lines[label_of(study, point)]);
  }
  add_missing(comparison, drift);
  return drift;
}

// A misspelt tolerance only makes the comparison stricter, so it is no error.
std::string idle_tolerances(const Baseline& stored) {
  std::set<std::string> names;
  for (const auto& [key, record] : stored.scenarios) {
    for (const auto& [label, figures] : record.points) {
      for (const NamedText& figure : figures) names.insert(figure.name);
    }
  }
  std::string text;
  for (const Tolerance& tolerance : stored.tolerances) {
    if (std::ranges::any_of(names, [&](const auto& name) { return tolerance.covers(name); })) {
      continue;
    }
    text += wrap(fmt::format("Note: The tolerance {} covers no figure{}",
                             scenarios::quote(tolerance.pattern),
                             scenarios::suggest(tolerance.pattern, {names.begin(), names.end()})),
                 6);
  }
  return text;
}

bool report_comparison(const std::string& file, const Baseline& stored, const Run& run,
                       const std::set<std::string>& not_run) {
  const std::vector<Comparison> comparisons = compare_all(stored, run, not_run);
  const std::string differences = differences_text(comparisons);
  const bool passed = differences.empty();
  if (!passed) say("\n" + wrap("What differs from " + file) + differences);
  say("\n" + idle_tolerances(stored) + not_run_text(not_run) +
      wrap(fmt::format("{} the baseline {}: {}", passed ? "MATCHES" : "DIFFERS from", file,
                       tally_text(comparisons))));
  if (!passed) say("If that is meant, run again with --update-baseline.\n");
  return passed;
}

// What a reader of the file's diff would see, with no regard to tolerances.
std::string update_text(const std::string& file, const Records& before, const Records& after) {
  Run as_run;
  for (const auto& [key, record] : after) as_run[fs::path{"/"} / key] = {record};
  const std::vector<Comparison> comparisons = compare_all({.scenarios = before}, as_run);
  return (before.empty() ? "" : differences_text(comparisons)) + "\n" +
         wrap(fmt::format("UPDATED the baseline {}: {}", file, tally_text(comparisons)));
}

std::string kept_text(const Records& after, const Run& run) {
  std::size_t kept = 0;
  for (const auto& [key, record] : after) kept += record.points.size();
  for (const auto& [path, entrant] : run) kept -= entrant.record.points.size();
  if (kept == 0) return "";
  return fmt::format("It keeps {} {} that this run left out.\n", kept,
                     kept == 1 ? "point" : "points");
}

// The file is read afresh, since a tolerance may have been edited during a long run.
void update_file(const std::string& file, const Run& run) {
  const BaselineFile target{file, Purpose::update};
  const Records& before = target.contents().scenarios;
  const Records after = updated(before, run);
  say(target.store(after) ? update_text(file, before, after)
                          : "\n" + wrap("The baseline " + file + " is up to date."));
  say(kept_text(after, run));
}

}  // namespace
}  // namespace baseline

class BaselineGuard::Judge {
 public:
  Judge(const std::string& file, baseline::Purpose purpose,
        const std::vector<const scenarios::Study*>& studies)
      : file_{file}, purpose_{purpose}, stored_{baseline::BaselineFile{file, purpose}.contents()} {
    for (const scenarios::Study* study : studies) {
      run_[baseline::file_of(*study)] = {{valid_text(study->name())}, baseline::is_pinned(*study)};
    }
    pairs_ = pair_up(run_, stored_.scenarios);
    not_run_ = left_out(run_, stored_.scenarios);
    absent_ = stored_.scenarios;
    for (const auto& [path, key] : pairs_) {
      absent_.erase(key);
      not_run_.erase(key);
    }
    for (const std::string& key : not_run_) absent_.erase(key);
  }

  void judge(Outcome& outcome) {
    using namespace baseline;
    const fs::path file = file_of(outcome.study);
    const Record& now = run_.at(file).record = record_of(outcome);
    have_all_passed_ &= outcome.passed();
    if (purpose_ == Purpose::update) return;

    const auto pair = pairs_.find(file);
    const Record before = pair == pairs_.end() ? Record{} : stored_.scenarios.at(pair->second);
    outcome.drift = drift_of(outcome.study, compare(before, now, stored_.tolerances));
    if (file != run_.begin()->first) return;
    for (const auto& [key, record] : absent_) add_missing(compare(record, {}, {}), *outcome.drift);
  }

  bool conclude() const {
    using namespace baseline;
    if (purpose_ == Purpose::compare) return report_comparison(file_, stored_, run_, not_run_);
    if (have_all_passed_) {
      update_file(file_, run_);
    } else {
      say("\n" + wrap("The baseline " + file_ + " was not updated, since a point failed."));
    }
    return have_all_passed_;
  }

 private:
  std::string file_;
  baseline::Purpose purpose_;
  baseline::Baseline stored_;
  baseline::Run run_;
  std::map<std::filesystem::path, std::string> pairs_;
  std::set<std::string> not_run_;
  baseline::Records absent_;  // from the run, and their files too
  bool have_all_passed_ = true;
};

BaselineGuard::BaselineGuard(const std::optional<std::string>& file, bool update,
                             const std::vector<const scenarios::Study*>& studies) {
  if (!file) return;
  if (file->empty()) throw UsageError{"--baseline needs a file's name"};
  using baseline::Purpose;
  judge_ = std::make_unique<Judge>(*file, update ? Purpose::update : Purpose::compare, studies);
}

BaselineGuard::~BaselineGuard() = default;

void BaselineGuard::judge(Outcome& outcome) {
  if (judge_) judge_->judge(outcome);
}

bool BaselineGuard::conclude() { return !judge_ || judge_->conclude(); }

// By its text, since a large one is slow to parse and a damaged one cannot be.
bool is_baseline_file(const std::filesystem::path& file) {
  std::error_code left_to_the_loader;
  if (!is_regular_file(file, left_to_the_loader)) return false;  // To read a pipe would empty it.
  try {
    std::string text = '\n' + scenarios::decode_text(scenarios::read_bytes(file), file.string());
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '\''; });
    return text.find("\nhcasim: baseline") != std::string::npos;
  } catch (const scenarios::LoadError&) {
    return false;
  }
}

}  // namespace hcasim::tools
