#include "base/redaction.hpp"

#include <unistd.h>
#include <algorithm>

#include "base/regex.hpp"
#include "base/secret_scanner.hpp"
#include "base/text.hpp"

namespace pooltune {
namespace {

constexpr std::string_view redaction_marker = "REDACTED";

std::string replace_secrets(std::string_view text, std::vector<std::string_view> secrets) {
  std::ranges::sort(secrets, {}, [&](std::string_view secret) { return get_offset(text, secret); });
  std::string redacted;
  std::size_t copied = 0;
  for (const auto secret : secrets) {
    const auto start = get_offset(text, secret);
    if (start >= copied) redacted.append(text.substr(copied, start - copied)).append(redaction_marker);
    copied = std::max(copied, start + secret.size());
  }
  return redacted.append(text.substr(copied));
}

}  // namespace

std::vector<std::string> redact_arguments(const std::vector<std::string>& arguments) {
  std::vector<std::string> redacted;
  redacted.reserve(arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index)
    redacted.push_back(replace_secrets(arguments[index], find_argument_secrets(arguments, index)));
  return redacted;
}

std::string redact_command_text(std::string_view text) {
  return replace_secrets(text, find_secrets(text, TextKind::command));
}

Redactor::Redactor(const std::vector<std::string>& command_line) {
  const std::string marker(redaction_marker);
  for (std::size_t index = 0; index < command_line.size(); ++index) {
    auto secrets = find_argument_secrets(command_line, index);
    std::ranges::copy(find_secrets(command_line[index], TextKind::command), std::back_inserter(secrets));
    for (const auto secret : secrets) {
      add_secret(secret, marker);
      // The token of `Authorization: Bearer TOKEN`, or the password of `user:password`.
      if (const auto last = secret.find_last_of(" :"); last != secret.npos) add_secret(secret.substr(last + 1), marker);
    }
  }
  const auto all_arguments = join(command_line, " ");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string name(variable.substr(0, variable.find('=')));
    const bool is_referenced =
        all_arguments.find("$" + name) != std::string::npos || all_arguments.find("${" + name) != std::string::npos;
    const bool is_directory = name == "PWD" || name == "OLDPWD";
    if (name.size() < variable.size() && !is_directory && (is_referenced || is_sensitive_name(name)))
      add_secret(variable.substr(name.size() + 1), "$" + name);
  }
  std::ranges::stable_sort(replacements_, std::greater(), [](const auto& entry) { return entry.first.size(); });
}

void Redactor::add_secret(std::string_view secret, std::string replacement) {
  constexpr std::size_t min_length = 4;  // shorter values occur in unrelated text
  if (secret.size() >= min_length) replacements_.emplace_back(secret, std::move(replacement));
}

std::string Redactor::replace_known_secrets(std::string_view text) const {
  std::string redacted(text);
  for (const auto& [secret, replacement] : replacements_) redacted = replace_all(redacted, secret, replacement);
  return redacted;
}

std::string Redactor::redact_output(std::string_view text) const {
  return redact_command_text(replace_known_secrets(text));
}

std::string Redactor::redact_message(std::string_view text) const {
  const auto redacted = replace_known_secrets(text);
  return replace_secrets(redacted, find_secrets(redacted, TextKind::message));
}

}  // namespace pooltune
