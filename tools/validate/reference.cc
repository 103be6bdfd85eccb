#include "tools/validate/reference.h"

#include <fmt/format.h>

#include <iostream>
#include <iterator>

#include "driver_shim/checker/inspector.h"
#include "scenarios/engine/load/error.h"
#include "tools/report/wrap.h"
#include "tools/validate/hex.h"
#include "tools/validate/rule_names.h"

namespace hcasim::tools {
namespace {

template <typename Value>
Value choose_word(const char* what, std::string_view word,
                  std::initializer_list<std::pair<std::string_view, Value>> choices) {
  scenarios::Words known;
  for (const auto& [name, value] : choices) {
    if (name == word) return value;
    known.push_back(name);
  }
  throw UsageError{fmt::format("unknown {} {}; it is one of {}", what, scenarios::quote(word),
                               fmt::join(known, ", "))};
}

std::string text_to_decode(const DecodeArguments& arguments) {
  if (arguments.hex.empty() || arguments.hex == std::vector<std::string>{"-"}) {
    return {std::istreambuf_iterator<char>{std::cin}, {}};
  }
  return fmt::format("{}", fmt::join(arguments.hex, " "));
}

}  // namespace

ExitStatus explain_command(const std::optional<std::string>& rule) {
  for (const RuleText& each : rule ? std::vector{find_rule(*rule)} : all_rules()) {
    fmt::print("{}\n{}", each.name, wrap(fmt::format("  {}", each.meaning)));
  }
  return ExitStatus::passed;
}

ExitStatus decode_command(const DecodeArguments& arguments) {
  using checker::QueueKind;
  using hca::Service;
  const presets::Preset* preset = presets::find_preset(arguments.device);
  if (preset == nullptr) throw UsageError{scenarios::no_such_device(arguments.device)};
  const auto kind = choose_word<QueueKind>("kind", arguments.kind,
                                           {{"wqe", QueueKind::send},
                                            {"send", QueueKind::send},
                                            {"recv", QueueKind::receive},
                                            {"srq", QueueKind::shared_receive},
                                            {"cqe", QueueKind::completion}});
  const auto service =
      choose_word<Service>("service", arguments.service,
                           {{"rc", Service::rc}, {"uc", Service::uc}, {"ud", Service::ud}});
  const auto order = choose_word<WordOrder>(
      "order of words", arguments.words,
      {{"guess", WordOrder::guess}, {"be", WordOrder::memory}, {"le", WordOrder::little_endian}});

  const std::vector<std::uint8_t> bytes = parse_hex_dump(text_to_decode(arguments), order);
  const checker::Fields fields = checker::describe(preset->family, kind, service, bytes);
  if (fields.empty()) {
    throw UsageError{fmt::format("{} bytes make no {} of the {}", bytes.size(), arguments.kind,
                                 arguments.device)};
  }
  fmt::print("{}", to_string(fields));
  return ExitStatus::passed;
}

}  // namespace hcasim::tools
