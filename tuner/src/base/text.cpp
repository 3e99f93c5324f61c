#include "base/text.hpp"

#include <algorithm>
#include <cctype>

namespace pooltune {
namespace {
constexpr std::string_view whitespace = " \t\r\n\f\v";
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(whitespace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(whitespace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> found;
  for (auto start = text.find_first_not_of(whitespace); start != std::string_view::npos;) {
    const auto end = std::min(text.find_first_of(whitespace, start), text.size());
    found.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(whitespace, end);
  }
  return found;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const auto& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return lower;
}

std::string to_upper_case(std::string_view text) {
  std::string upper(text);
  for (char& character : upper) character = static_cast<char>(std::toupper(static_cast<unsigned char>(character)));
  return upper;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto index = text.find(from); index != std::string_view::npos; index = text.find(from)) {
    result.append(text.substr(0, index)).append(to);
    text.remove_prefix(index + from.size());
  }
  return result.append(text);
}

std::string replace_control_characters(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return safe;
}

std::string quote_command(const std::vector<std::string>& command) {
  const auto needs_no_quoting = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  std::vector<std::string> quoted;
  quoted.reserve(command.size());
  for (const auto& word : command) {
    quoted.push_back(!word.empty() && std::ranges::all_of(word, needs_no_quoting)
                         ? word
                         : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

}  // namespace pooltune
