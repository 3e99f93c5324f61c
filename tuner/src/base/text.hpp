#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pooltune {

std::string_view trim(std::string_view text);
/// The parts between separators, empty ones included. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The tokens between whitespace.
std::vector<std::string_view> split_words(std::string_view text);
/// The lines of a file, with any line terminator, and without a byte-order mark.
std::vector<std::string_view> split_lines(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string to_lower_case(std::string_view text);
std::string to_upper_case(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// The text with each control character replaced by a space, so that it cannot control a terminal or break a line.
std::string replace_control_characters(std::string_view text);
/// The arguments as one line, quoted for a POSIX shell.
std::string quote_command(const std::vector<std::string>& command);

}  // namespace pooltune
