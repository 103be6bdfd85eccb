#include "scenarios/engine/load/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/error.h"
#include "scenarios/engine/load/text.h"
#include "scenarios/engine/load/yaml_limits.h"

namespace hcasim::scenarios {
namespace {

using Kind = Value::Kind;

constexpr std::string_view merge_key = "<<";

// A finished value, and what it amounts to with its aliases expanded.
struct Subtree {
  ValuePtr value;
  std::size_t values = 1;
  std::size_t depth = 0;
};

// A list or a map whose end has not been reached.
struct OpenCollection {
  void add(const ValuePtr& child, const Place& place);
  void merge(const Value& other);

  Value value;
  YAML::anchor_t anchor = YAML::NullAnchor;
  std::size_t values = 1;
  std::size_t depth = 1;
  std::optional<Entry> key;  // waiting for its value
  std::map<std::string, std::uint32_t> key_lines;
  ValuePtr to_merge;
};

void OpenCollection::add(const ValuePtr& child, const Place& place) {
  if (value.kind == Kind::list) {
    value.items.push_back(child);
  } else if (key) {
    key->value = child;
    if (key->key == merge_key) {
      to_merge = child;
    } else {
      value.entries.push_back(std::move(*key));
    }
    key.reset();
  } else {
    if (child->kind != Kind::scalar) throw LoadError{place.location(), "a key must be a name"};
    const auto [first, is_new] = key_lines.emplace(child->text, place.line);
    if (!is_new) {
      const std::string hint = fmt::format("; it is already on line {}", first->second);
      throw LoadError{place.location(),
                      "duplicate key " + quote(child->text) + (place.line > 0 ? hint : "")};
    }
    key = Entry{child->text, place};
  }
}

// A map's own keys win over merged ones, and earlier merged ones over later.
void OpenCollection::merge(const Value& other) {
  if (other.kind != Kind::map && other.kind != Kind::list) {
    throw LoadError{other.place.location(), "'<<' merges a map, or a list of maps"};
  }
  for (const ValuePtr& item : other.items) merge(*item);
  for (const Entry& entry : other.entries) {
    if (key_lines.emplace(entry.key, entry.place.line).second) value.entries.push_back(entry);
  }
}

// Builds values from the parser's events. YAML::Node would hide duplicate keys, and has no way to
// stop at a limit.
class Builder : public YAML::EventHandler {
 public:
  Builder(std::string_view text, const std::string& source, Positions positions)
      : text_{text}, source_{std::make_shared<const std::string>(source)}, positions_{positions} {}

  ValuePtr root() {
    return root_ ? root_ : std::make_shared<const Value>(Value{.place = place_of(YAML::Mark{})});
  }

  // yaml-cpp counts columns in bytes. Counting on from the last mark keeps long lines cheap.
  Place place_of(const YAML::Mark& mark) {
    if (positions_ == Positions::dropped || mark.is_null()) return {source_};
    if (mark.line != last_.line || mark.pos < last_.pos) {
      last_.pos = mark.pos - mark.column;
      characters_ = 0;
    }
    const std::string_view passed =
        text_.substr(std::min<std::size_t>(last_.pos, text_.size()), mark.pos - last_.pos);
    characters_ += static_cast<std::uint32_t>(std::ranges::count_if(passed, starts_character));
    last_ = mark;
    return {source_, static_cast<std::uint32_t>(mark.line + 1), characters_ + 1};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // One empty document may follow, as after a closing "---".
    if (++documents_ > 2) throw LoadError{place_of(mark).location(), "unexpected text"};
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ > 1) return;
    // The mark of a value that was left out is that of whatever comes next.
    const bool has_key = !open_.empty() && open_.back().key;
    add_leaf({.place = has_key ? open_.back().key->place : place_of(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add_leaf({.kind = Kind::scalar, .place = place_of(mark), .text = text}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Place place = place_of(mark);
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw LoadError{place.location(), "this alias stands inside the value that it names"};
    }
    admit(target->second.values, target->second.depth, place);
    attach(target->second, YAML::NullAnchor, place);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::list, place_of(mark), anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::map, place_of(mark), anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  bool expects_key() const {
    return !open_.empty() && open_.back().value.kind == Kind::map && !open_.back().key;
  }

  void admit(std::size_t values, std::size_t depth, const Place& place) {
    if (documents_ > 1) {
      throw LoadError{place.location(), "a second YAML document: a file holds one scenario"};
    }
    if (!expects_key()) values_ += values;
    if (values_ > limits::values) throw too_many_values(place.location());
    if (open_.size() + depth > limits::nesting) throw nested_too_deep(place.location());
  }

  void add_leaf(Value leaf, YAML::anchor_t anchor) {
    admit(1, 0, leaf.place);
    const auto value = std::make_shared<const Value>(std::move(leaf));
    attach({value}, anchor, value->place);
  }

  void open(Kind kind, const Place& place, YAML::anchor_t anchor) {
    admit(1, 1, place);
    open_.push_back({.value = {.kind = kind, .place = place}, .anchor = anchor});
  }

  void close() {
    OpenCollection closed = std::move(open_.back());
    open_.pop_back();
    if (closed.to_merge) closed.merge(*closed.to_merge);
    const auto value = std::make_shared<const Value>(std::move(closed.value));
    attach({value, closed.values, closed.depth}, closed.anchor, value->place);
  }

  void attach(const Subtree& child, YAML::anchor_t anchor, const Place& place) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = child;
    if (open_.empty()) {
      root_ = child.value;
      return;
    }
    OpenCollection& parent = open_.back();
    if (!expects_key()) parent.values += child.values;
    parent.depth = std::max(parent.depth, child.depth + 1);
    parent.add(child.value, place);
  }

  std::string_view text_;
  std::shared_ptr<const std::string> source_;
  Positions positions_;
  YAML::Mark last_;
  std::uint32_t characters_ = 0;  // on the last mark's line, before it

  ValuePtr root_;
  std::vector<OpenCollection> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::size_t values_ = 0;
  int documents_ = 0;
};

// The offset of the first `blank` that stands in the indentation of a line with content.
std::optional<std::size_t> find_indentation(std::string_view text, std::string_view blank) {
  for (std::size_t line = 0; line < text.size();) {
    const std::size_t end = std::min(text.find('\n', line), text.size());
    const std::size_t indent = std::min(text.find_first_not_of(' ', line), end);
    const std::size_t content = std::min(text.find_first_not_of(" \t", indent), end);
    if (text.substr(indent).starts_with(blank) && content < end && text[content] != '#') {
      return indent;
    }
    line = end + 1;
  }
  return std::nullopt;
}

// Each is legal inside a quoted text, so it is blamed only once the parser has failed.
void refuse_usual_slips(const std::string& text, const std::string& source) {
  const auto refuse = [&](std::size_t at, const char* cause) {
    throw LoadError{locate(text, at, source), cause};
  };
  if (const auto at = find_indentation(text, "\t")) {
    refuse(*at, "a tab indents this line: YAML needs spaces");
  }
  if (const auto at = find_indentation(text, "```")) {
    refuse(*at, "this is a Markdown code fence, not YAML: delete the line");
  }
  if (const std::size_t colon = text.find(":" + std::string{no_break_space});
      colon != std::string::npos) {
    refuse(colon + 1, "a no-break space follows this colon: use a space");
  }
}

// yaml-cpp's words for the usual slips name its own state, not the slip.
std::string explain(const std::string& message) {
  namespace said = YAML::ErrorMsg;
  if (message == said::MAP_VALUE) {
    return "unexpected ':'; check the indentation, and put quotes around text that has ': ' in it";
  }
  if (message == said::END_OF_MAP || message == said::END_OF_SEQ || message == said::BLOCK_ENTRY) {
    return "this does not line up with the entries before it; check the indentation";
  }
  if (message == said::END_OF_MAP_FLOW) return "a ',' or a closing '}' is missing before here";
  if (message == said::END_OF_SEQ_FLOW) return "a ',' or a closing ']' is missing before here";
  if (message == said::FLOW_END) return "this bracket does not match the one that is open";
  return message;
}

}  // namespace

ValuePtr parse_yaml(const std::string& text, const std::string& source, Positions positions) {
  check_flow_limits(text, source);
  if (const auto at = find_indentation(text, no_break_space)) {
    throw LoadError{locate(text, *at, source), "a no-break space indents this line: use spaces"};
  }
  Builder builder{text, source, positions};
  try {
    std::istringstream stream{text};
    YAML::Parser parser{stream};
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_usual_slips(text, source);
    throw LoadError{builder.place_of(error.mark).location(), "bad YAML: " + explain(error.msg)};
  }
  return builder.root();
}

}  // namespace hcasim::scenarios
