#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pooltune {

/// What a text is. It decides which patterns apply, and where an unquoted value ends.
enum class TextKind {
  argument,  ///< one element of argv: a value runs to the end, whitespace included
  command,   ///< a shell command line, a URL or a program's output: a value ends at whitespace or a closing quote
  message,   ///< our own prose, where `name: text` and `--option text` are not assignments
};

/// A password, token, key or the like, by the words in the name of an option, variable or property.
bool is_sensitive_name(std::string_view name);

/// The parts of `text` that are secrets: a URL's credentials and query values, request headers and bodies, and the
/// values of sensitive names. They point into `text`, and may overlap.
std::vector<std::string_view> find_secrets(std::string_view text, TextKind kind);

/// The same for `arguments[index]`, which may be the value of the option before it.
std::vector<std::string_view> find_argument_secrets(std::span<const std::string> arguments, std::size_t index);

}  // namespace pooltune
