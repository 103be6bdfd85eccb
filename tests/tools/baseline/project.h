#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <vector>

#include "tests/tools/workspace.h"

namespace hcasim::test {

inline const std::string two_cards = "nodes: {a: {device: connectx3}, b: {device: connectx3}}\n";

inline const std::string small_reads = two_cards + R"(
workload: {kind: iser, initiator: a, target: b, io_size: 4KiB, ios: 4}
)";

inline const std::string swept_reads = "name: reads\n" + small_reads + R"(
sweep:
  workload.queue_depth: [1, 2]
  workload.invalidation: [remote]
)";

// A user's folder: two scenarios in s/, and their baseline in base.yaml once it has been updated.
class Project : public Workspace {
 public:
  using Arguments = std::vector<std::string>;

  Project() {
    write("s/reads.yaml", swept_reads);
    write("s/more/single.yaml", "name: single\n" + small_reads);
  }

  Finished compare(Arguments arguments = {"s"}, const std::string& file = "base.yaml") const {
    arguments.insert(arguments.begin(), "run");
    arguments.insert(arguments.end(), {"--baseline", file});
    Finished finished = hcasim(std::move(arguments));
    UNSCOPED_INFO(finished.out << finished.err);
    return finished;
  }

  Finished update(Arguments arguments = {"s"}, const std::string& file = "base.yaml") const {
    arguments.emplace_back("--update-baseline");
    return compare(std::move(arguments), file);
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    REQUIRE_THAT(read(name), Catch::Contains(from));
    write(name, boost::replace_first_copy(read(name), from, to));
  }

  void tolerate(const std::string& line) const {
    edit("base.yaml", "tolerances:\n", "tolerances:\n  " + line + "\n");
  }

  // What a real parser finds in a file.
  std::string xpath(const std::string& file, const std::string& expression) const {
    const Finished found = finish(start({"xmllint", "--xpath", expression, file}));
    INFO(found.err);
    REQUIRE(found.status == 0);
    return found.out.substr(0, found.out.size() - 1);
  }
};

}  // namespace hcasim::test
