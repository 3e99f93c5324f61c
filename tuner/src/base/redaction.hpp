#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pooltune {

/// A command line with each secret replaced by REDACTED. base/secret_scanner.hpp says what counts as one.
std::vector<std::string> redact_arguments(const std::vector<std::string>& arguments);

/// The same for a shell command in one string, or a URL.
std::string redact_command_text(std::string_view text);

/// Redacts text that may repeat a secret of one pooltune invocation in any context: besides the patterns, it replaces
/// the values that its command line holds, and those of the environment variables that are sensitive or referenced.
class Redactor {
 public:
  explicit Redactor(const std::vector<std::string>& command_line);

  /// For what a child process printed.
  std::string redact_output(std::string_view text) const;
  /// For one of our own error messages.
  std::string redact_message(std::string_view text) const;

 private:
  void add_secret(std::string_view secret, std::string replacement);
  std::string replace_known_secrets(std::string_view text) const;

  std::vector<std::pair<std::string, std::string>> replacements_;  ///< longest secret first
};

}  // namespace pooltune
