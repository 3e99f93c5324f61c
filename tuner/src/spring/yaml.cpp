#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "spring/property.hpp"

namespace pooltune::spring {
namespace {

constexpr std::size_t max_yaml_depth = 64;

[[noreturn]] void throw_yaml_error(int line, std::string_view cause) {
  throw InputError(fmt::format("line {}: {}", line, cause));
}

/// An alias is one more pointer to its node, so a file of aliases stays small until it is flattened.
struct YamlNode {
  enum class Kind { scalar, list, map };

  Kind kind;
  int line;
  std::string text{};
  std::vector<const YamlNode*> children{};  ///< for a map, each key and then its value
};

/// Builds one document from the parser's events. yaml-cpp's own tree would hide duplicate keys, and is slower.
class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& value) override {
    add_node(&nodes_.emplace_back(YamlNode{YamlNode::Kind::scalar, mark.line + 1, value}), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw_yaml_error(mark.line + 1, "an alias refers to a node that contains it");
    add_node(anchors_[anchor], YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    begin_collection(YamlNode::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    begin_collection(YamlNode::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { OnMapEnd(); }
  void OnMapEnd() override {
    const auto [node, anchor] = open_nodes_.back();
    open_nodes_.pop_back();
    add_node(node, anchor);
  }

  const YamlNode* root = nullptr;

 private:
  void begin_collection(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_nodes_.size() >= max_yaml_depth) throw_yaml_error(mark.line + 1, "nesting exceeds the limit of 64 levels");
    open_nodes_.emplace_back(&nodes_.emplace_back(YamlNode{kind, mark.line + 1}), anchor);
  }

  void add_node(const YamlNode* node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_nodes_.empty()) root = node;
    if (!open_nodes_.empty()) open_nodes_.back().first->children.push_back(node);
  }

  std::deque<YamlNode> nodes_;
  std::vector<std::pair<YamlNode*, YAML::anchor_t>> open_nodes_;
  std::map<YAML::anchor_t, const YamlNode*> anchors_;
};

class YamlFlattener {
 public:
  void flatten_node(const YamlNode& node, const std::string& key, int line, std::size_t depth, Document& output) {
    count_expanded_bytes(key.size() + node.text.size(), line, depth);
    if (node.kind == YamlNode::Kind::scalar) return output.push_back({key, node.text, line});
    if (node.kind == YamlNode::Kind::map) {
      std::set<std::string_view> emitted_keys;
      return flatten_map(node, key, depth, emitted_keys, output);
    }
    std::vector<std::string> scalars;
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const auto& item = *node.children[i];
      if (item.kind != YamlNode::Kind::scalar)
        flatten_node(item, fmt::format("{}[{}]", key, i), item.line, depth + 1, output);
      if (item.kind == YamlNode::Kind::scalar)
        count_expanded_bytes(scalars.emplace_back(item.text).size(), line, depth);
    }
    if (!scalars.empty()) output.push_back({key, join(scalars, ","), line});
  }

 private:
  /// A map's own keys override those that `<<` merges. They are appended last, so they override other spellings too.
  void flatten_map(const YamlNode& map, const std::string& key, std::size_t depth,
                   std::set<std::string_view>& emitted_keys, Document& output) {
    std::set<std::string_view> own_keys;
    std::vector<const YamlNode*> merged_maps;
    Document own_properties;
    for (std::size_t i = 0; i + 1 < map.children.size(); i += 2) {
      const auto& name = *map.children[i];
      const auto& value = *map.children[i + 1];
      count_expanded_bytes(0, name.line, depth);
      if (name.text == "<<") {
        if (value.kind == YamlNode::Kind::list)
          merged_maps.insert(merged_maps.end(), value.children.begin(), value.children.end());
        if (value.kind == YamlNode::Kind::map) merged_maps.push_back(&value);
      } else if (name.kind == YamlNode::Kind::scalar) {
        if (!own_keys.insert(name.text).second)
          throw_yaml_error(name.line, "duplicate key in a map, which Spring Boot rejects");
        if (emitted_keys.insert(name.text).second)
          flatten_node(value, key.empty() ? name.text : key + "." + name.text, name.line, depth + 1, own_properties);
      }
    }
    for (const auto* source : merged_maps) {
      count_expanded_bytes(0, map.line, depth);
      if (source->kind == YamlNode::Kind::map) flatten_map(*source, key, depth + 1, emitted_keys, output);
    }
    output.insert(output.end(), std::make_move_iterator(own_properties.begin()),
                  std::make_move_iterator(own_properties.end()));
  }

  void count_expanded_bytes(std::size_t bytes, int line, std::size_t depth) {
    expanded_bytes_ += bytes + 64;
    if (expanded_bytes_ > 64 * mebibyte || depth > max_yaml_depth)
      throw_yaml_error(line, "aliases expand the file beyond the limit of 64 MiB or 64 levels");
  }

  std::size_t expanded_bytes_ = 0;
};

/// Normalizes line terminators, and replaces Maven's `@name@` tokens, which are invalid as plain YAML scalars.
std::string preprocess_yaml(std::string_view text) {
  std::string preprocessed;
  int line_number = 0;
  for (const auto line : split_lines(text)) {
    ++line_number;
    const auto content = trim(line);
    const bool is_blank = content.empty() || content.starts_with('#');
    if (line.starts_with('\t') && !is_blank) throw_yaml_error(line_number, "YAML is indented with spaces, not tabs");
    const auto token_index = line.find(": @");
    if (token_index != std::string_view::npos && line.find('@', token_index + 3) != std::string_view::npos &&
        line.find_first_of("'\"") > token_index) {
      preprocessed.append(line.substr(0, token_index)).append(": ${substituted-by-the-build}");
    } else {
      preprocessed.append(is_blank && line.find('\t') != std::string_view::npos
                              ? ""
                              : line.substr(0, line.find_last_not_of(" \t") + 1));
    }
    preprocessed += '\n';
  }
  // yaml-cpp reports an unterminated quote only if the text does not end with a line break.
  return preprocessed + "#";
}

}  // namespace

std::vector<Document> parse_yaml(std::string_view text) {
  const auto preprocessed = preprocess_yaml(text);
  const auto line_count = static_cast<int>(std::ranges::count(preprocessed, '\n'));
  std::istringstream stream(preprocessed);
  std::vector<Document> documents;
  YamlFlattener flattener;
  try {
    for (YAML::Parser parser(stream);;) {
      YamlTreeBuilder builder;
      if (!parser.HandleNextDocument(builder)) return documents;
      // The parser returns empty documents indefinitely at an unexpected comma.
      if (std::ssize(documents) > line_count) throw_yaml_error(builder.root->line, "not valid YAML");
      documents.emplace_back();
      if (builder.root->kind == YamlNode::Kind::map) {
        flattener.flatten_node(*builder.root, "", builder.root->line, 0, documents.back());
      } else if (builder.root->kind == YamlNode::Kind::list || !builder.root->text.empty()) {
        throw_yaml_error(builder.root->line, "expected keys and values, such as `core-size: 8`");
      }
    }
  } catch (const YAML::Exception& error) {
    throw_yaml_error(std::clamp(error.mark.line + 1, 1, std::max(line_count, 1)),
                     "not valid YAML: " + error.msg.substr(0, error.msg.find(':')));
  }
}

}  // namespace pooltune::spring
