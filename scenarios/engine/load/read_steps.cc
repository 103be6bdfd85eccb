#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/script_scope.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

class StepReader {
 public:
  explicit StepReader(ScriptScope& scope) : scope_{scope}, names_{request_names()} {
    for (const Kind& kind : kinds()) names_.push_back(kind.name);
  }

  std::vector<Step> steps(const Field& list) {
    std::vector<Step> steps;
    for (const Field& item : list.items()) {
      const Field step = item.only_entry("step", names_);
      count_runs(step);
      steps.push_back({step.location(), action(step)});
    }
    if (steps.empty()) list.fail("give at least one step");
    return steps;
  }

 private:
  using Action = Step::Action;

  struct Kind {
    std::string_view name;
    Action (StepReader::*read)(const Field&);
  };

  // The steps other than requests.
  static std::span<const Kind> kinds() {
    static constexpr auto table = std::to_array<Kind>({
        {"recv", &StepReader::receive},
        {"chain", &StepReader::chain},
        {"reg", &StepReader::register_again},
        {"dereg", &StepReader::release},
        {"dealloc_mw", &StepReader::release},
        {"expect_send", &StepReader::expect_send},
        {"expect_recv", &StepReader::expect_receive},
        {"expect_event", &StepReader::expect_event},
        {"expect_memory", &StepReader::expect_memory},
        {"repeat", &StepReader::repeat},
        {"measure", &StepReader::measure},
        {"wait", &StepReader::wait},
    });
    return table;
  }

  Action action(const Field& step) {
    for (const Kind& kind : kinds()) {
      if (kind.name != step.key()) continue;
      const grammar::Form& form = grammar::find(grammar::other_steps(), kind.name);
      if (!form.value) step.allow(form.key_names());
      return (this->*kind.read)(step);
    }
    return read_post(step, scope_);
  }

  Action receive(const Field& step) {
    if (const Field name = step["srq"]) {
      if (step["qp"]) name.fail_at_key("a receive goes to a 'qp' or an 'srq', not both");
      const SrqIndex srq = scope_.srq_names.find(name);
      return Receive{srq, scope_.payload(scope_.srq(srq).node, step)};
    }
    const QpIndex qp = scope_.qp_names.find(step["qp"]);
    if (const std::optional<SrqIndex> srq = scope_.qp(qp).srq) {
      step["qp"].fail(fmt::format("{} takes its receives from the SRQ {}: post to that, with 'srq'",
                                  quote(scope_.qp(qp).name), quote(scope_.srq(*srq).name)));
    }
    return Receive{qp, scope_.payload(scope_.qp(qp).node, step)};
  }

  Action chain(const Field& step) {
    const Words requests = request_names();
    Post chain;
    for (const Field& item : step["steps"].items()) {
      const Field link = item.only_entry("step", names_);
      if (std::ranges::count(requests, link.key()) == 0) {
        link.fail_at_key("a chain holds only posts to a send queue, not " + quote(link.key()));
      }
      Post post = read_post(link, scope_);
      if (!chain.requests.empty() && post.qp != chain.qp) {
        link["qp"].fail("a chain posts to one queue pair, here " + quote(scope_.qp(chain.qp).name));
      }
      chain.qp = post.qp;
      chain.requests.push_back(std::move(post.requests.front()));
    }
    if (chain.requests.empty()) step["steps"].fail("give at least one step");
    return chain;
  }

  Action register_again(const Field& step) {
    const Field name = step["key"];
    return Register{scope_.as<RegionIndex>(scope_.key_names.find(name), "a region", name)};
  }

  Action release(const Field& step) {
    Release release{scope_.key_names.find(step["key"])};
    const bool wants_window = step.key() == "dealloc_mw";
    if (std::holds_alternative<WindowIndex>(release.owner) != wants_window) {
      scope_.refuse_kind(release.owner,
                         wants_window ? "a window: use dereg" : "a region: use dealloc_mw",
                         step["key"]);
    }
    if (const Field error = step["error"]) release.must_be_busy = error.choose({"ebusy"}) == 0;
    return release;
  }

  ExpectCompletion completion(const Field& step, WorkQueue queue) const {
    ExpectCompletion expected{scope_.qp_names.find(step["qp"]), queue, {hca::Status::success}};
    if (const Field status = step["status"]) {
      expected.statuses.clear();
      for (const Field& one : status.one_or_more()) {
        expected.statuses.push_back(one.choice<hca::Status>("ibv_wc_"));
      }
      if (expected.statuses.empty()) status.fail("give at least one");
    }
    if (const Field opcode = step["opcode"]) {
      expected.opcode = opcode.choice<hca::CompletionOpcode>("ibv_wc_");
    }
    return expected;
  }

  Action expect_send(const Field& step) { return completion(step, WorkQueue::send); }

  Action expect_receive(const Field& step) {
    ExpectCompletion expected = completion(step, WorkQueue::receive);
    if (const Field length = step["length"]) expected.length = length.size<std::uint32_t>();
    if (const Field data = step["immediate"]) expected.immediate = data.count<std::uint32_t>();
    if (const Field key = step["invalidated"]) {
      expected.invalidated = ExpectedInvalidation{};
      if (!key.is(Value::Kind::scalar) || key.text() != "none") {
        expected.invalidated->key = scope_.key_on(scope_.qp(expected.qp).node, key);
      }
    }
    return expected;
  }

  Action expect_event(const Field& step) {
    return ExpectEvent{scope_.nodes.names.find(step["node"]),
                       step["type"].choice<hca::EventType>("ibv_event_")};
  }

  Action expect_memory(const Field& step) {
    const Field name = step["region"];
    const auto region = scope_.as<RegionIndex>(scope_.key_names.find(name), "a region", name);
    ExpectMemory expected{scope_.slice(region, step)};
    scope_.require_inside(expected.memory, step);
    if (const Field fill = step["fill"]) expected.fill = fill.count<std::uint8_t>();
    return expected;
  }

  Action repeat(const Field& step) {
    const auto count = step["count"].count<std::uint64_t>(0, limits::operations);
    const std::uint64_t outer = std::exchange(repetitions_, repetitions_ * count);
    Repeat repeat{count, steps(step["steps"])};
    repetitions_ = outer;
    return repeat;
  }

  Action measure(const Field& step) {
    if (repetitions_ == 0) step.fail_at_key("a 'measure' that is repeated 0 times has no value");
    return Measure{step["name"].word(), steps(step["steps"])};
  }

  Action wait(const Field& step) {
    const Time duration = step.time();
    const auto times = static_cast<std::int64_t>(repetitions_);
    if (times > 0 && duration > (limits::waiting - waited_) / times) {
      step.fail("the script waits for longer than the limit of " +
                sim::format_time(limits::waiting));
    }
    waited_ += duration * times;
    return Wait{duration};
  }

  void count_runs(const Field& step) {
    runs_ += repetitions_;
    if (runs_ <= limits::operations) return;
    step.fail_at_key(
        fmt::format("the script runs more steps than the limit of {}", limits::operations));
  }

  ScriptScope& scope_;
  Words names_;
  std::uint64_t repetitions_ = 1;  // of the steps now being read
  std::uint64_t runs_ = 0;
  Time waited_{};
};

}  // namespace

Script read_script(const Field& root, const Nodes& nodes) {
  ScriptScope scope{nodes};
  read_objects(root, scope);
  scope.script.steps = StepReader{scope}.steps(root["script"]);
  return std::move(scope.script);
}

}  // namespace hcasim::scenarios
