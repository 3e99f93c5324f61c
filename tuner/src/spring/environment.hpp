#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "spring/property.hpp"

namespace pooltune::spring {

/// The spelling that Spring's relaxed binding sees: lower case, without dashes and underscores.
std::string to_canonical_key(std::string_view key);

/// A Spring Boot application's settings, after profiles. Environment variables resolve placeholders and override keys.
class Environment {
 public:
  using VariableLookup = std::function<std::optional<std::string>(const std::string& name)>;

  /// Without `profiles`, those that the settings name are active.
  Environment(std::vector<Document> documents, std::vector<std::string> profiles, VariableLookup find_variable);
  /// Also reads the files of the active profiles, such as application-prod.yml, from the same directory.
  static Environment load(const Path& file, std::vector<std::string> profiles);

  /// The last property that sets `key`. One from an environment variable has line 0 and the variable's name as its key.
  std::optional<Property> find_property(std::string_view key) const;
  /// The value with its placeholders substituted; absent if one is unknown. Throws InputError for a cycle.
  std::optional<std::string> resolve_value(const Property& property) const;

  /// Indexed by canonical key.
  const std::map<std::string, Property>& get_properties() const noexcept { return properties_; }
  const std::vector<std::string>& get_profiles() const noexcept { return profiles_; }
  /// At least one document or file applies to one of the active profiles.
  bool is_profile_used() const noexcept { return is_profile_used_; }
  /// The line numbers of the activation conditions that did not match.
  const std::vector<int>& get_skipped_lines() const noexcept { return skipped_lines_; }

 private:
  void apply_documents(const std::vector<Document>& documents);
  void add_profiles(std::string_view key);
  std::optional<std::string> expand_placeholders(std::string_view text, const Property& origin, int depth,
                                                 int& lookup_count) const;

  VariableLookup find_variable_;
  std::vector<std::string> profiles_;
  bool is_profile_used_ = false;
  std::vector<int> skipped_lines_;
  std::map<std::string, Property> properties_;
};

}  // namespace pooltune::spring
