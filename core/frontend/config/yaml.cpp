#include "frontend/config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "frontend/config/diagnostics.hpp"
#include "frontend/config/limits.hpp"
#include "frontend/config/text.hpp"

namespace wavefuse::core {
namespace {

using Kind = Yaml::Kind;

[[noreturn]] void reject_nesting(const Location& location) {
  reject_at(location, fmt::format("the nesting is over the limit of {} levels", limit::nesting));
}

void reject_tabs(std::string_view text, const std::string& file) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = line_of(text, 1);
    const std::size_t content = line.find_first_not_of(" \t");
    const std::size_t tab = line.find('\t');
    if (content != std::string_view::npos && tab < content && line[content] != '#') {
      reject_at({file, number, static_cast<int>(tab) + 1}, "this line is indented with a tab", "indent with spaces");
    }
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

// yaml-cpp reads far ahead of the tree, at 200 bytes for each open bracket. The bound leaves room for those in text.
void reject_runaway_brackets(std::string_view text, const std::string& file) {
  std::size_t open = 0;
  for (const char letter : text) {
    if (letter == '[' || letter == '{') ++open;
    if ((letter == ']' || letter == '}') && open > 0) --open;
    if (open > 100 * limit::nesting) reject_nesting({file});
  }
}

// Whether text that starts with a quotation mark never closes it.
bool is_unclosed(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return false;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool escape = text[0] == '"' ? text[i] == '\\' : text.substr(i).starts_with("''");
    if (escape) {
      ++i;
    } else if (text[i] == text[0]) {
      return false;
    }
  }
  return true;
}

void check_key(const Yaml& key, const Yaml& value) {
  if (!key.is(Kind::scalar)) reject_at(key.location(), "a key must be a word");
  const std::size_t colon = key.text.find(':');
  if (!key.quoted && !value && colon != std::string::npos) {
    reject_at(key.location(), fmt::format("'{}' needs a space after its colon", key.text),
              fmt::format("write '{}: {}'", key.text.substr(0, colon), key.text.substr(colon + 1)));
  }
}

// Turns a list of alternating keys and values into a map.
void pair_up(Yaml& map) {
  std::vector<Yaml> entries = std::move(map.items);
  map.items.clear();
  std::map<std::string, int> lines;
  std::vector<Yaml> merged;
  for (std::size_t i = 0; i + 1 < entries.size(); i += 2) {
    Yaml& key = entries[i];
    Yaml& value = entries[i + 1];
    check_key(key, value);
    if (const auto [first, fresh] = lines.emplace(key.text, key.line); !fresh) {
      reject_at(key.location(),
                fmt::format("duplicate key '{}', on lines {} and {}", key.text, first->second, key.line),
                "remove or rename one of them");
    }
    if (!value) std::tie(value.line, value.column) = std::tie(key.line, key.column);
    if (key.text != "<<" || key.quoted) {
      map.keys.push_back(std::move(key));
      map.items.push_back(std::move(value));
    } else if (value.is(Kind::list)) {
      merged = std::move(value.items);
    } else {
      merged.push_back(std::move(value));
    }
  }
  for (Yaml& other : merged) {
    if (!other.is(Kind::map)) reject_at(other.location(), "'<<' merges a mapping, or a list of mappings");
    for (std::size_t i = 0; i < other.keys.size(); ++i) {
      if (!lines.emplace(other.keys[i].text, 0).second) continue;
      map.keys.push_back(std::move(other.keys[i]));
      map.items.push_back(std::move(other.items[i]));
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, const std::string& file) : text_(text), file_(new std::string(file)) {}

  Yaml take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) {
      reject_at(node(Kind::absent, mark).location(), "a second YAML document starts here",
                "a config holds one pipeline; check the indentation, or move this part to a file of its own");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(counted(node(Kind::absent, mark)), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Yaml where = node(Kind::absent, mark);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) reject_at(where.location(), "this alias is inside the value that it names");
    budget_.spend(found->second, open_.size(), where);
    add(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Yaml scalar = node(Kind::scalar, mark);
    scalar.text = value;
    scalar.quoted = tag == "!";
    if (scalar.quoted && is_unclosed(text_.substr(std::min<std::size_t>(mark.pos, text_.size())))) {
      reject_at(scalar.location(), "this quotation mark is never closed");
    }
    if (!scalar.quoted && !open_.empty() && open_.back().flow &&
        std::count(value.begin(), value.end(), '(') > std::count(value.begin(), value.end(), ')')) {
      reject_at(scalar.location(), fmt::format("the formula is cut short after '{}'", value),
                "inside {} or [], YAML splits text at its commas: quote the whole formula");
    }
    add(counted(std::move(scalar)), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open_.push_back({counted(node(Kind::list, mark)), anchor, style == YAML::EmitterStyle::Flow});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open_.push_back({counted(node(Kind::map, mark)), anchor, style == YAML::EmitterStyle::Flow});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    pair_up(open_.back().tree);
    close();
  }

 private:
  struct Open {
    Yaml tree;
    YAML::anchor_t anchor;
    bool flow;
  };

  Yaml node(Kind kind, const YAML::Mark& mark) const {
    return {.kind = kind, .line = mark.line + 1, .column = mark.column + 1, .file = file_};
  }
  Yaml counted(Yaml tree) {
    budget_.spend(tree, open_.size(), tree);
    return tree;
  }
  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    add(std::move(done.tree), done.anchor);
  }
  void add(Yaml tree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = counted(tree);
    (open_.empty() ? root_ : open_.back().tree.items.emplace_back()) = std::move(tree);
  }

  std::string_view text_;
  std::shared_ptr<const std::string> file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  NodeBudget budget_;
  Yaml root_;
  bool started_ = false;
};

// yaml-cpp's messages say what its parser met, and not what the author did.
[[noreturn]] void reject_syntax(const YAML::Exception& error, std::string_view text, const std::string& file) {
  const int last = std::max(error.mark.line, 0) + 1;
  std::string_view rest = text;
  for (int number = 1; number <= last && !rest.empty(); ++number) {
    const std::string_view line = line_of(rest, 1);
    const std::size_t quote = line.find_first_of("\"'#");
    if (quote != std::string_view::npos && (quote == 0 || line[quote - 1] == ' ') && is_unclosed(line.substr(quote))) {
      reject_at({file, number, static_cast<int>(quote) + 1}, "this quotation mark is never closed");
    }
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  reject_at({file, last, std::max(error.mark.column, 0) + 1}, "this is not valid YAML: " + error.msg,
            "check the indentation and the brackets, and that each colon has a space after it");
}

}  // namespace

const Yaml& Yaml::operator[](std::string_view key) const {
  static const Yaml absent;
  const auto found = std::find_if(keys.begin(), keys.end(), [&](const Yaml& each) { return each.text == key; });
  return found == keys.end() ? absent : items[found - keys.begin()];
}

void NodeBudget::spend(const Yaml& tree, std::size_t depth, const Yaml& where) {
  spent_ += 1 + tree.text.size() / sizeof(Yaml);
  if (spent_ > limit::nodes) {
    reject_at(where.location(),
              fmt::format("with its aliases and parameters written out, the config is over the limit of {} values",
                          limit::nodes));
  }
  if (depth > limit::nesting) reject_nesting(where.location());
  for (const Yaml& key : tree.keys) spend(key, depth + 1, where);
  for (const Yaml& item : tree.items) spend(item, depth + 1, where);
}

Yaml parse_yaml(std::string_view bytes, const std::string& file) {
  const std::string text = normalized_text(bytes, file);
  reject_tabs(text, file);
  reject_runaway_brackets(text, file);
  std::istringstream stream(text);
  TreeBuilder builder(text, file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    reject_syntax(error, text, file);
  }
  return builder.take_root();
}

}  // namespace wavefuse::core
