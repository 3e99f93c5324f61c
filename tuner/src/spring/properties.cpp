#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "spring/property.hpp"

namespace pooltune::spring {
namespace {

std::string_view trim_leading_whitespace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

bool has_line_continuation(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

bool is_document_separator(const std::vector<std::string_view>& lines, std::size_t index) {
  const auto line = lines[index];
  if ((!line.starts_with("#---") && !line.starts_with("!---")) || trim(line).size() != 4) return false;
  const auto has_same_comment_prefix = [&](std::size_t other_index) {
    return other_index < lines.size() && trim_leading_whitespace(lines[other_index]).starts_with(line[0]);
  };
  return !has_same_comment_prefix(index - 1) && !has_same_comment_prefix(index + 1);
}

/// Only ASCII matters to a pool's settings, so any other escaped character becomes a question mark.
std::string unescape_text(std::string_view text, int line) {
  std::string unescaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      unescaped += text[i];
    } else if (text[++i] == 'u') {
      const auto digits = text.substr(i + 1, 4);
      unsigned code = 0;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr - digits.data() != 4) {
        throw InputError(fmt::format("line {}: \\u needs four hexadecimal digits; write a backslash as \\\\", line));
      }
      unescaped += code < 128 ? static_cast<char>(code) : '?';
      i += 4;
    } else {
      unescaped += std::string_view("tnrf").find(text[i]) != std::string_view::npos ? ' ' : text[i];
    }
  }
  return unescaped;
}

Property parse_property(std::string_view text, int line) {
  std::size_t end = 0;
  while (end < text.size() && std::string_view("=: \t\f").find(text[end]) == std::string_view::npos)
    end += text[end] == '\\' ? 2 : 1;
  auto value = trim_leading_whitespace(text.substr(std::min(end, text.size())));
  if (value.starts_with('=') || value.starts_with(':')) value.remove_prefix(1);
  return {unescape_text(text.substr(0, end), line), unescape_text(trim(value), line), line};
}

}  // namespace

std::vector<Document> parse_properties(std::string_view text) {
  const auto lines = split_lines(text);
  std::vector<Document> documents(1);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string logical_line(trim_leading_whitespace(lines[i]));
    if (is_document_separator(lines, i)) documents.emplace_back();
    if (logical_line.empty() || logical_line[0] == '#' || logical_line[0] == '!') continue;
    const int first_line = static_cast<int>(i) + 1;
    while (i < lines.size() && has_line_continuation(lines[i])) {
      logical_line.pop_back();
      if (++i < lines.size()) logical_line += trim_leading_whitespace(lines[i]);
    }
    documents.back().push_back(parse_property(logical_line, first_line));
  }
  return documents;
}

}  // namespace pooltune::spring
