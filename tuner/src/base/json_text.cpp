#include "base/json_text.hpp"

#include <nlohmann/json.hpp>
#include <vector>

#include "base/errors.hpp"
#include "base/units.hpp"

namespace pooltune {
namespace {

constexpr std::size_t max_depth = 64;  ///< copying and comparing values is recursive
// A parsed value takes up to 40 times the bytes of its text. The largest record, 100,000 trials with their summaries,
// has 13 million values in 1.6 million containers.
constexpr std::size_t max_value_count = 16'000'000;
constexpr std::size_t max_container_count = 2'000'000;
constexpr std::size_t max_array_length = 2'000'000;
constexpr std::size_t max_key_count = 2'000;  ///< of one object, where key lookup is linear

void require_at_most(std::size_t count, std::size_t limit, const char* noun) {
  if (count > limit) throw InputError("more than " + format_number(static_cast<double>(limit)) + " " + noun);
}

/// Scans the text without allocating values, so that a limit is enforced before memory is spent.
void check_json_limits(std::string_view text) {
  struct OpenContainer {
    bool is_object;
    std::size_t length;
  };
  std::vector<OpenContainer> open_containers;
  std::size_t value_count = 0;
  std::size_t container_count = 0;
  bool in_string = false;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char character = text[index];
    if (character == '"') in_string = !in_string;
    if (in_string) {
      index += character == '\\' ? 1 : 0;
    } else if (character == '[' || character == '{') {
      open_containers.push_back({character == '{', 1});
      if (open_containers.size() > max_depth) throw InputError("nested more than 64 deep");
      require_at_most(++container_count, max_container_count, "JSON arrays and objects");
    } else if (open_containers.empty()) {
      continue;
    } else if (character == ']' || character == '}') {
      open_containers.pop_back();
    } else if (character == ',') {
      auto& [is_object, length] = open_containers.back();
      require_at_most(++value_count, max_value_count, "JSON values");
      require_at_most(++length, is_object ? max_key_count : max_array_length,
                      is_object ? "keys in one JSON object" : "elements in one JSON array");
    }
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  check_json_limits(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw InputError("not valid JSON: " + get_json_error_message(error));
  }
}

std::string get_json_error_message(const std::exception& error) {
  const std::string_view message = error.what();  // "[json.exception.parse_error.101] parse error at line 3, ..."
  return std::string(message.substr(message.find("] ") + 2, 200));
}

}  // namespace pooltune
