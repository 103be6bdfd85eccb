#include "tools/command/reference.h"

#include <fmt/format.h>

#include <functional>
#include <iostream>
#include <iterator>

#include "driver_shim/checker/inspector.h"
#include "scenarios/engine/load/error.h"
#include "tools/command/hex.h"
#include "tools/report/rule_names.h"
#include "tools/report/wrap.h"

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

using Decoder = std::function<checker::Fields(ConstBytes)>;

// Every descriptor is a whole number of these.
constexpr std::size_t segment_bytes = 16;

std::size_t bytes_needed(const Decoder& decode) {
  constexpr std::size_t largest_wqe = 1024;
  std::vector<std::uint8_t> zeros(segment_bytes);
  while (zeros.size() < largest_wqe && decode(zeros).empty())
    zeros.resize(zeros.size() + segment_bytes);
  return zeros.size();
}

// The shortest start of the dump that says as much as the whole.
std::size_t bytes_used(const Decoder& decode, ConstBytes bytes) {
  const checker::Fields all = decode(bytes);
  std::size_t used = segment_bytes;
  while (used < bytes.size() && decode(bytes.first(used)) != all) used += segment_bytes;
  return used;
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
  const Decoder decode = [&](ConstBytes some) {
    return checker::describe(preset->family, kind, service, some);
  };
  const checker::Fields fields = decode(bytes);
  if (fields.empty()) {
    throw UsageError{fmt::format("a {} of the {} needs at least {} bytes, and this is {}",
                                 arguments.kind, arguments.device, bytes_needed(decode),
                                 bytes.size())};
  }
  fmt::print("{}", to_string(fields));
  if (const std::size_t used = bytes_used(decode, bytes); used < bytes.size()) {
    fmt::print("The {} bytes from +{:#04x} on were not decoded: give one entry at a time.\n",
               bytes.size() - used, used);
  }
  return ExitStatus::passed;
}

}  // namespace hcasim::tools
