#include "tools/calibrate/perftest_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "sim/names.h"
#include "tools/calibrate/paste.h"

namespace hcasim::tools::calibrate {
namespace {

using scenarios::PerftestKind;

struct Unmodelled {
  std::string_view sign;
  std::string_view what;
};

constexpr auto unmodelled_titles = std::to_array<Unmodelled>({
    {"bidirectional", "a bidirectional test"},
    {"multicast", "a multicast test"},
    {"forwarding", "a forwarding test"},
    {"_imm", "a test with immediate data"},
});

constexpr auto unmodelled_lines = std::to_array<Unmodelled>({
    {"test with events", "a test that sleeps on events"},
    {"initializing cuda", "a test of GPU memory"},
    {"raw ethernet header", "a raw Ethernet test"},
});

constexpr auto unmodelled_switches = std::to_array<Unmodelled>({
    {"dual-port", "a test on two ports"},
    {"using srq", "a test with an SRQ"},
    {"use rocm memory", "a test of GPU memory"},
});

// Options of which the output shows no sign.
constexpr auto unmodelled_options = std::to_array<Unmodelled>({
    {"--rate_limit", "a test with a rate limit"},
    {"--use_cuda", "a test of GPU memory"},
    {"--odp", "a test with on-demand paging"},
    {"--latency_gap", "a test with gaps between messages"},
    {"--inline_recv", "a test with inline receives"},
});

// How each setting has been labelled, by one version or another.
struct CountLabel {
  std::string_view text;
  std::optional<std::uint32_t> Trial::*field;
};

constexpr auto count_labels = std::to_array<CountLabel>({
    {"mtu", &Trial::mtu},
    {"max inline data", &Trial::inline_size},
    {"inline data is used up to", &Trial::inline_size},
    {"tx depth", &Trial::tx_depth},
    {"each qp will post up to", &Trial::tx_depth},
    {"rx depth", &Trial::rx_depth},
    {"cq moderation", &Trial::cq_moderation},
    {"post list", &Trial::post_list},
});

bool object_to_any(std::span<const Unmodelled> kinds, std::string_view line, std::uint32_t number,
                   RunHeader& header) {
  for (const Unmodelled& kind : kinds) {
    if (!mentions(line, kind.sign)) continue;
    header.object(number, fmt::format("it is {}", kind.what));
    return true;
  }
  return false;
}

// The word after a label. Labels are followed by a colon, unless they are part of a sentence.
std::string_view word_after(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == std::string_view::npos || (at > 0 && line[at - 1] != ' ')) return {};
  std::string_view rest = line.substr(at + label.size());
  const bool is_sentence =
      words_of(label).size() > 3 || label.ends_with(" is") || label.ends_with("lid");
  if (!is_sentence && !rest.starts_with(':') && !rest.starts_with(" :")) return {};
  rest.remove_prefix(std::min(rest.find_first_not_of(" :"), rest.size()));
  return rest.substr(0, rest.find_first_of(" ,."));
}

std::optional<PerftestKind> test_named(std::string_view verb, std::string_view metric) {
  return sim::named<PerftestKind>(fmt::format("{}_{}", verb, metric));
}

constexpr auto perftest_verbs =
    std::to_array<std::string_view>({"write", "send", "read", "atomic"});

bool read_counts(std::string_view line, Trial& trial) {
  if (mentions(line, "recv post list")) return true;
  bool found = false;
  for (const CountLabel& label : count_labels) {
    if (const auto count = leading_count(word_after(line, label.text))) {
      trial.*label.field = count;
      found = true;
    }
  }
  return found;
}

// A card that talks to itself uses no link. RoCE and iWARP print a LID of zero.
void check_addresses(std::string_view line, std::uint32_t number, RunHeader& header) {
  const std::string_view lid = word_after(line, "address: lid");
  if (lid.find_first_not_of("0x") == std::string_view::npos) return;
  if (mentions(line, "local address")) {
    header.local_lid = lid;
  } else if (lid == header.local_lid) {
    header.object(number, "both ends are on one port");
  }
}

}  // namespace

std::optional<RunHeader> read_command(std::string_view line, std::uint32_t number) {
  if (!mentions(line, "ib_")) return std::nullopt;
  RunHeader header;
  int programs = 0;
  for (const std::string_view verb : perftest_verbs) {
    for (const std::string_view metric : {"lat", "bw"}) {
      if (!mentions(line, fmt::format("ib_{}_{}", verb, metric))) continue;
      header.test = test_named(verb, metric);
      ++programs;
    }
  }
  if (programs == 0) return std::nullopt;
  if (programs > 1) return RunHeader{};
  object_to_any(unmodelled_options, line, number, header);
  return header;
}

std::optional<RunHeader> read_title(std::string_view line, std::uint32_t number) {
  const std::vector<std::string_view> words = words_of(line);
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (!line.ends_with(" test") || !(has("bw") || has("latency"))) return std::nullopt;
  for (const std::string_view verb : perftest_verbs) {
    if (!mentions(line, verb)) continue;
    RunHeader header{.test = test_named(verb, has("bw") ? "bw" : "lat"), .has_title = true};
    object_to_any(unmodelled_titles, line, number, header);
    if (mentions(line, "post list")) header.trial.post_list = 0;  // until a line gives its length
    return header;
  }
  return std::nullopt;
}

bool read_settings(std::string_view line, std::uint32_t number, RunHeader& header) {
  bool found = read_counts(line, header.trial);
  const auto after = [&](std::string_view label, std::string_view older_label = {}) {
    std::string_view word = word_after(line, label);
    if (word.empty() && !older_label.empty()) word = word_after(line, older_label);
    found = found || !word.empty();
    return word;
  };
  if (const auto word = after("device"); mentions(line, "dual-port")) header.device = word;
  if (const auto word = after("link type", "link type is"); !word.empty()) header.link_type = word;
  if (const auto reads = leading_count(after("outstand reads"))) header.outstanding_reads = reads;
  if (const auto qps = leading_count(after("number of qps", "number of qp's running")); qps > 1U) {
    header.object(number, fmt::format("it uses {} QPs, and only tests of one are read", *qps));
  }
  if (const auto type = after("connection type"); !type.empty() && type != "rc") {
    header.object(number, "its connection type is not RC");
  }
  for (const Unmodelled& option : unmodelled_switches) {
    if (after(option.sign) == "on") header.object(number, fmt::format("it is {}", option.what));
  }
  check_addresses(line, number, header);
  if (mentions(line, "waiting for client")) found = header.awaited_client = true;
  return object_to_any(unmodelled_lines, line, number, header) || found;
}

}  // namespace hcasim::tools::calibrate
