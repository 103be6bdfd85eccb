#include "tests/tools/schema/sites.h"

#include <fmt/format.h>

#include "scenarios/engine/load/read.h"
#include "scenarios/engine/load/study.h"
#include "scenarios/engine/load/yaml.h"
#include "tools/schema/parameters.h"

namespace hcasim::test {
namespace {

using Entries = std::map<std::string, std::string>;

constexpr std::string_view sample_nodes =
    "nodes: {a: {device: connectx3}, b: {device: connectx3}}\n";
constexpr std::string_view sample_objects =
    "queue_pairs: {p: {node: a, peer: q}, q: {node: b, peer: p}}\n"
    "regions: {near: {node: a, size: 64}, far: {node: b, size: 64}}\n"
    "fast_regions: {fast: {node: a}}\n"
    "windows: {win: {node: a}}\n";

// The value of each needed key, by its own name or by that of its form too.
std::string sample_value(const grammar::Form& form, const std::string& key) {
  static const Entries values{{"node", "a"},
                              {"by", "1us"},
                              {"rate", "0.5"},
                              {"qp", "p"},
                              {"peer", "it"},
                              {"size", "64"},
                              {"region", "near"},
                              {"remote", "far"},
                              {"add", "1"},
                              {"compare", "1"},
                              {"swap", "2"},
                              {"window", "win"},
                              {"fast_region", "fast"},
                              {"key", "near"},
                              {"dealloc_mw.key", "win"},
                              {"steps", "[send: {qp: p}]"},
                              {"type", "port_err"},
                              {"count", "2"},
                              {"name", "near"},
                              {"initiator", "a"},
                              {"target", "b"},
                              {"test", "send_bw"},
                              {"client", "a"},
                              {"server", "b"},
                              {"from", "[a, b]"},
                              {"device", "connectx3"},
                              {"nodes", "{a: {device: connectx3}}"}};
  if (key == "kind") return std::string{form.name};
  const auto own = values.find(fmt::format("{}.{}", form.name, key));
  return own != values.end() ? own->second : values.at(key);
}

Site site_of(const grammar::Form& form, const std::string& before, const std::string& after,
             Entries entries = {}) {
  for (const grammar::Key& key : form.keys) {
    if (key.needed) entries[key.name] = sample_value(form, key.name);
  }
  return {form, before, entries, after};
}

std::vector<Site> make_sites() {
  const std::string nodes{sample_nodes};
  const std::string script = nodes + std::string{sample_objects} + "script:\n  - ";
  std::vector<Site> sites{
      site_of(grammar::scenario(), "", "", {{"script", "[wait: 0]"}}),
      site_of(tools::schema::whole_node(), "nodes:\n  a: ", ""),
      site_of(tools::schema::whole_fabric(), nodes + "fabric: ", ""),
      site_of(grammar::bounds(), script + "wait: 0\nexpect:\n  packets: ", "", {{"min", "0"}}),
      site_of(grammar::key_reference(), script + "local_inv: {qp: p, key: ", "}")};
  for (const grammar::Form& form : grammar::faults()) {
    sites.push_back(site_of(form, fmt::format("{}faults:\n  - {}: ", nodes, form.name), ""));
  }
  for (const grammar::Form& form : grammar::workloads()) {
    // No region may be smaller than a message.
    const Entries entries = form.name == "traffic" ? Entries{{"size", "1"}} : Entries{};
    sites.push_back(site_of(form, nodes + "workload: ", "", entries));
  }
  for (const grammar::Form& form : grammar::objects()) {
    sites.push_back(
        site_of(form, fmt::format("{}script: [wait: 0]\n{}:\n  it: ", nodes, form.name), ""));
  }
  for (const grammar::Forms steps : {grammar::posts(), grammar::other_steps()}) {
    for (const grammar::Form& form : steps) {
      if (form.value) continue;
      Entries entries;
      if (form.name == "recv") entries = {{"qp", "p"}, {"region", "near"}};
      sites.push_back(site_of(form, fmt::format("{}{}: ", script, form.name), "", entries));
    }
  }
  return sites;
}

}  // namespace

std::string Site::text() const {
  std::vector<std::string> pairs;
  pairs.reserve(entries.size());
  for (const auto& [key, value] : entries) pairs.push_back(fmt::format("{}: {}", key, value));
  return fmt::format("{}{{{}}}{}\n", before, fmt::join(pairs, ", "), after);
}

std::string Site::with(const std::string& key, const std::string& value) const {
  Site changed{{}, before, entries, after};
  changed.entries[key] = value;
  if (key == "srq" && form.name == "recv") changed.entries.erase("qp");
  // A place in a buffer needs the buffer.
  const bool is_place = key == "offset" || key == "length";
  if (is_place && form.name != "expect_recv") changed.entries.emplace("region", "near");
  return changed.text();
}

std::string Site::without(const std::string& key) const {
  Site changed{{}, before, entries, after};
  changed.entries.erase(key);
  return changed.text();
}

const std::vector<Site>& all_sites() {
  static const std::vector<Site> sites = make_sites();
  return sites;
}

std::string verdict_on(const std::string& text) {
  try {
    const scenarios::ValuePtr document = scenarios::parse_yaml(text, "s.yaml");
    const scenarios::Field root{"scenario", *document};
    if (root["workload"] || root["script"] || root["sweep"]) {
      const scenarios::Study study{document, {}};
    } else {
      scenarios::check_sections(root);
      scenarios::read_system(root);
    }
    return "accepted";
  } catch (const scenarios::LoadError& error) {
    return error.what();
  }
}

}  // namespace hcasim::test
