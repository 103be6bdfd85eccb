#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "scenarios/engine/scenario_script.h"
#include "scenarios/engine/script/page_lists.h"

namespace hcasim::scenarios {

class System;

// The key that an object was last given, whether or not it still holds, and what it covers.
struct Grant {
  verbs::Key key{};
  std::uint64_t address = 0;  // by which the key knows its first byte
  std::uint64_t length = 0;
};

struct ScriptQp {
  const QpSpec& spec;
  verbs::Context& context;
  verbs::Cq& send_cq;
  verbs::Cq& receive_cq;
  verbs::Qp& qp;
  PageLists page_lists;
  std::uint64_t requests_posted = 0;  // which numbers them, as their ids
};

// What a script's names stand for while it runs.
class ScriptObjects {
 public:
  ScriptObjects(System& system, const Script& script) : system_{system}, script_{script} {}

  // Makes every object and connects the QPs. `at` follows it, for the sake of a failure.
  void create(const Location*& at);

  void register_again(RegionIndex index);

  System& system() const { return system_; }
  const Script& script() const { return script_; }
  // A script is one program on each node.
  verbs::Context& context(NodeIndex node);
  const std::map<NodeIndex, verbs::Context*>& contexts() const { return contexts_; }
  const std::vector<ScriptQp>& qps() const { return qps_; }
  ScriptQp& qp(QpIndex index) { return qps_.at(raw(index)); }
  verbs::Srq& srq(SrqIndex index) { return *srqs_.at(raw(index)); }
  Grant& grant(const KeyOwner& owner) { return grants_.at(owner); }
  verbs::Key key(const KeyRef& reference) const;
  host::VirtualAddress address(const RegionSlice& slice) const;
  // The key's number and, if it is one of an object on `node`, that object's name.
  std::string describe(verbs::Key key, NodeIndex node) const;

 private:
  void create(const SrqSpec& spec);
  void create(const QpSpec& spec);
  void register_region(RegionIndex index, host::VirtualAddress address);
  void add(const KeyOwner& owner, const Grant& grant);
  void connect(ScriptQp& active, ScriptQp& passive);
  verbs::Pd pd(const ObjectSpec& object) const { return pds_.at(raw(object.pd)); }

  System& system_;
  const Script& script_;
  std::map<NodeIndex, verbs::Context*> contexts_;
  std::vector<verbs::Pd> pds_;
  std::vector<verbs::Srq*> srqs_;
  std::vector<ScriptQp> qps_;
  std::map<KeyOwner, Grant> grants_;
};

}  // namespace hcasim::scenarios
