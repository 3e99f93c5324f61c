#include "spring/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "spring/profiles.hpp"
#include "spring/property.hpp"

namespace pooltune::spring {
namespace {

std::vector<Document> read_documents(const Path& file) {
  const auto extension = to_lower_case(file.extension().string());
  if (extension != ".properties" && extension != ".yml" && extension != ".yaml") {
    read_file(file, 8 * mebibyte);  // an unreadable file is reported before its extension
    throw InputError(file.string() +
                     ": expected a name that ends in .properties, .yml or .yaml. For a server other than Spring Boot, "
                     "use tune with --current and --check");
  }
  auto documents = parse_file(file, 8 * mebibyte, extension == ".properties" ? parse_properties : parse_yaml);
  for (auto& document : documents) {
    for (auto& property : document) property.file = file.string();
  }
  return documents;
}

const Property* find_activation_condition(const Document& document) {
  const auto found = std::ranges::find_if(document, [](const Property& property) {
    const auto key = to_canonical_key(property.key);
    return !property.value.empty() && (key.starts_with("spring.config.activate.on") || key == "spring.profiles");
  });
  return found != document.end() ? &*found : nullptr;
}

[[noreturn]] void throw_property_error(const Property& property, std::string_view cause) {
  throw InputError(fmt::format("{}: line {}: {}: {}", property.file, property.line, property.key, cause));
}

/// The index of the first `character` outside any braces that open at or after `index`.
std::size_t find_outside_braces(std::string_view text, char character, std::size_t index) {
  for (int depth = 0; index < text.size(); ++index) {
    if (depth == 0 && text[index] == character) return index;
    depth += text[index] == '{' ? 1 : text[index] == '}' ? -1 : 0;
  }
  return std::string_view::npos;
}

}  // namespace

std::string to_canonical_key(std::string_view key) {
  auto canonical_key = to_lower_case(key);
  std::erase_if(canonical_key, [](char character) { return character == '-' || character == '_'; });
  return canonical_key;
}

Environment::Environment(std::vector<Document> documents, std::vector<std::string> profiles,
                         VariableLookup find_variable)
    : find_variable_(std::move(find_variable)), profiles_(std::move(profiles)) {
  for (const auto& document : documents) {
    if (find_activation_condition(document) == nullptr) apply_documents({document});
  }
  if (profiles_.empty()) add_profiles("spring.profiles.active");
  add_profiles("spring.profiles.include");
  if (profiles_.empty()) add_profiles("spring.profiles.default");
  if (profiles_.empty()) profiles_ = {"default"};
  for (std::size_t index = 0; index < profiles_.size();) add_profiles("spring.profiles.group." + profiles_[index++]);
  if (std::ranges::any_of(documents, find_activation_condition)) apply_documents(documents);
}

Environment Environment::load(const Path& file, std::vector<std::string> profiles) {
  Environment environment(read_documents(file), std::move(profiles), [](const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  });
  for (const auto& profile : environment.profiles_) {
    for (const auto* extension : {".yaml", ".yml", ".properties"}) {
      const auto profile_file = file.parent_path() / (file.stem().string() + "-" + profile + extension);
      if (std::error_code error;
          profile.find('/') != std::string::npos || !std::filesystem::exists(profile_file, error))
        continue;
      environment.apply_documents(read_documents(profile_file));
      environment.is_profile_used_ = true;
    }
  }
  return environment;
}

void Environment::apply_documents(const std::vector<Document>& documents) {
  for (const auto& document : documents) {
    if (const auto* condition = find_activation_condition(document)) {
      try {
        if (to_canonical_key(condition->key).ends_with("platform") || !matches_profiles(condition->value, profiles_)) {
          skipped_lines_.push_back(condition->line);
          continue;
        }
      } catch (const InputError& error) {
        throw_property_error(*condition, error.what());
      }
      is_profile_used_ = true;
    }
    for (const auto& property : document) properties_.insert_or_assign(to_canonical_key(property.key), property);
  }
}

void Environment::add_profiles(std::string_view key) {
  const auto property = find_property(key);
  const auto value = property ? resolve_value(*property).value_or("") : "";
  for (const auto name : split(value, ',')) {
    if (!trim(name).empty() && std::ranges::count(profiles_, trim(name)) == 0) profiles_.emplace_back(trim(name));
    if (profiles_.size() > 256) throw_property_error(*property, "more than 256 profiles");
  }
}

std::optional<Property> Environment::find_property(std::string_view key) const {
  const auto variable_name = to_upper_case(replace_all(key, ".", "_"));
  for (const auto& name :
       {std::string(key), replace_all(variable_name, "-", ""), replace_all(variable_name, "-", "_")}) {
    if (const auto value = find_variable_(name)) return Property{name, *value};
  }
  const auto found = properties_.find(to_canonical_key(key));
  return found != properties_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::string> Environment::resolve_value(const Property& property) const {
  int lookup_count = 0;
  const auto value = expand_placeholders(property.value, property, 0, lookup_count);
  // An expression, or a token that the build substitutes.
  if (!value || value->find("#{") != std::string::npos || value->starts_with('@')) return std::nullopt;
  return std::string(trim(*value));
}

std::optional<std::string> Environment::expand_placeholders(std::string_view text, const Property& origin, int depth,
                                                            int& lookup_count) const {
  if (depth > 32 || ++lookup_count > 1000 || text.size() > 65536)
    throw_property_error(origin,
                         "its placeholders form a cycle, or exceed the limit of 32 levels, 1,000 lookups or 64 KiB");
  std::string result;
  for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const auto end = find_outside_braces(text, '}', start + 2);
    if (end == std::string_view::npos) return std::nullopt;
    const auto placeholder = text.substr(start + 2, end - start - 2);
    const auto colon = find_outside_braces(placeholder, ':', 0);
    const auto name = expand_placeholders(placeholder.substr(0, colon), origin, depth + 1, lookup_count);
    const auto source = name ? find_property(*name) : std::nullopt;
    if (!source && colon == std::string_view::npos) return std::nullopt;
    const auto value = expand_placeholders(source ? std::string_view(source->value) : placeholder.substr(colon + 1),
                                           origin, depth + 1, lookup_count);
    if (!value) return std::nullopt;
    result.append(text.substr(0, start)).append(*value);
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

}  // namespace pooltune::spring
