#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/load/field.h"
#include "scenarios/engine/scenario.h"

// From the values of one point to a Scenario, section by section. All throw LoadError. The keys
// that each section allows are in the grammar.
namespace hcasim::scenarios {

// The names of one kind of thing, for the fields that refer to them.
template <typename Index>
class Directory {
 public:
  explicit Directory(std::string_view noun) : noun_{noun} {}

  // False if the name is taken.
  bool add(const std::string& name, Index index) { return indices_.emplace(name, index).second; }

  Index find(const Field& reference) const {
    const std::string& name = reference.word();
    if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
    Words known;
    for (const auto& entry : indices_) known.push_back(entry.first);
    reference.fail("no " + std::string{noun_} + " is named " + quote(name) + suggest(name, known));
  }

 private:
  std::string_view noun_;
  std::map<std::string, Index> indices_;
};

// The names of nodes, and of groups of them.
class NodeNames {
 public:
  // False if the name is taken. A group's members are consecutive, and a node is a group of one.
  bool add(const std::string& name, NodeIndex first, std::uint32_t count = 1) {
    return spans_.add(name, {first, count});
  }

  NodeIndex find(const Field& reference) const;
  // Those of a node, a group or a list of them: at least one, and none twice.
  std::vector<NodeIndex> members(const Field& references) const;

 private:
  struct Span {
    NodeIndex first;
    std::uint32_t count;
  };

  Directory<Span> spans_{"node"};
};

struct Nodes {
  const NodeSpec& operator[](NodeIndex node) const { return specs[raw(node)]; }
  const presets::Abilities& abilities(NodeIndex node) const {
    return (*this)[node].preset->abilities;
  }
  std::vector<NodeIndex> members(const Field& references) const {
    return names.members(references);
  }
  // Fails at `asker` unless the node's card is `able` to do `feature`.
  void require(bool able, NodeIndex node, std::string_view feature, const Field& asker) const;
  void require_memory_extensions(NodeIndex node, std::string_view feature,
                                 const Field& asker) const;

  std::vector<NodeSpec> specs;
  NodeNames names;
};

enum class Driven { by_workload, by_programs };

// Sets the parameters that `section` names, and refuses keys that are neither those nor `others`.
void read_parameters(const Field& section, const std::vector<presets::Parameter>& parameters,
                     Words others);

Nodes read_nodes(const Field& section);
fabric::Config read_fabric(const Field& section, const Nodes& nodes);
// Gives the fabric's faults, and leaves the others with their nodes.
std::vector<fabric::Fault> read_faults(const Field& section, Nodes& nodes, Driven driven);
// The `surroundings` are the fabric and its faults.
Workload read_workload(const Field& section, const Nodes& nodes, const Scenario& surroundings);
TrafficSettings read_traffic(const Field& section, const Nodes& nodes,
                             const Scenario& surroundings);
Script read_script(const Field& root, const Nodes& nodes);

// Refuses unknown keys at the top of a file.
void check_sections(const Field& root);
Scenario read_scenario(const Field& root);
// The same without the workload or script, and what is expected of it.
Scenario read_system(const Field& root);

}  // namespace hcasim::scenarios
