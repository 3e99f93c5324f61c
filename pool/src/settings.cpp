#include <cctype>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "pool/settings.hpp"

namespace pool {
namespace {

template <class Value>
Value parse_choice(std::string_view text, std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  throw std::invalid_argument("expected one of " + names);
}

bool parse_bool(std::string_view text) { return parse_choice<bool>(text, {{"true", true}, {"false", false}}); }

std::string trim_whitespace(const std::string& text) {
  const auto first_index = text.find_first_not_of(" \t\r");
  return first_index == std::string::npos ? ""
                                          : text.substr(first_index, text.find_last_not_of(" \t\r") - first_index + 1);
}

std::string to_lowercase(std::string text) {
  for (char& character : text) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return text;
}

}  // namespace

std::size_t parse_count(std::string_view text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc::result_out_of_range) throw std::invalid_argument("the integer is out of range");
  if (error != std::errc() || end != text.data() + text.size())
    throw std::invalid_argument("expected a non-negative integer");
  return count;
}

std::chrono::nanoseconds parse_duration(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) throw std::invalid_argument("expected a duration, such as 1.5ms");
  if (number < 0) throw std::invalid_argument("a duration cannot be negative");
  auto unit = text.substr(static_cast<std::size_t>(end - text.data()));
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  if (unit.starts_with(',')) throw std::invalid_argument("the decimal separator must be a point, as in 1.5ms");
  if (unit.empty()) {
    if (number == 0) return {};
    throw std::invalid_argument("a duration needs a unit, such as " + std::string(text) + "ms");
  }
  try {
    number *= parse_choice<double>(
        unit, {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}});
  } catch (const std::invalid_argument& unit_error) {
    throw std::invalid_argument(std::string("unknown unit: ") + unit_error.what());
  }
  if (number > 1e18) throw std::invalid_argument("the duration exceeds the limit of 1e9 s");
  return std::chrono::nanoseconds(std::llround(number));
}

Queue parse_queue(std::string_view text) {
  if (text == "unbounded") return Queue::unbounded();
  if (text == "synchronous") return Queue::synchronous();
  if (text == "priority") return Queue::priority();
  const auto parse_capacity = [&] { return parse_count(text.substr(text.find(':') + 1)); };
  if (text.starts_with("bounded:")) return Queue::bounded(parse_capacity());
  if (text.starts_with("priority:")) return Queue::priority(parse_capacity());
  throw std::invalid_argument("expected one of bounded:N, unbounded, synchronous, priority, priority:N");
}

Rejection parse_rejection(std::string_view text) {
  return parse_choice<Rejection>(text, {{"abort", Rejection::abort},
                                        {"caller-runs", Rejection::caller_runs},
                                        {"discard", Rejection::discard},
                                        {"discard-oldest", Rejection::discard_oldest},
                                        {"block", Rejection::block}});
}

Growth parse_growth(std::string_view text) {
  return parse_choice<Growth>(text, {{"queue-first", Growth::queue_first}, {"threads-first", Growth::threads_first}});
}

void apply_setting(Options& options, std::string_view key, std::string_view value) {
  using Setter = void (*)(Options&, std::string_view);
  parse_choice<Setter>(
      key, {
               {"core", [](Options& target, std::string_view text) { target.core = parse_count(text); }},
               {"max", [](Options& target, std::string_view text) { target.max = parse_count(text); }},
               {"queue", [](Options& target, std::string_view text) { target.queue = parse_queue(text); }},
               {"policy", [](Options& target, std::string_view text) { target.rejection = parse_rejection(text); }},
               {"keep-alive", [](Options& target, std::string_view text) { target.keep_alive = parse_duration(text); }},
               {"growth", [](Options& target, std::string_view text) { target.growth = parse_growth(text); }},
               {"core-timeout", [](Options& target, std::string_view text) { target.core_timeout = parse_bool(text); }},
               {"prestart", [](Options& target, std::string_view text) { target.prestart = parse_bool(text); }},
               {"stack-bytes",
                [](Options& target, std::string_view text) { target.threads.stack_bytes = parse_count(text); }},
           })(options, value);
}

std::vector<Options> parse_pools(std::string_view settings) {
  if (settings.starts_with("\xEF\xBB\xBF")) settings.remove_prefix(3);
  std::vector<Options> pools;
  std::map<std::string, std::size_t> pool_indices;
  std::set<std::pair<std::string, std::string>> seen_keys;
  std::istringstream lines{std::string(settings)};
  int line_number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++line_number;
    line = trim_whitespace(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    try {
      const auto separator_index = line.find_first_of("=:");
      const auto dot_index = line.rfind('.', separator_index);
      if (separator_index == std::string::npos || dot_index == std::string::npos || dot_index == 0) {
        throw std::invalid_argument("expected name.key = value");
      }
      const auto name = line.substr(0, dot_index);
      const auto key = to_lowercase(trim_whitespace(line.substr(dot_index + 1, separator_index - dot_index - 1)));
      if (!seen_keys.emplace(name, key).second) throw std::invalid_argument("duplicate key");
      const auto [index_entry, is_new] = pool_indices.try_emplace(name, pools.size());
      if (is_new) pools.push_back({.name = name});
      apply_setting(pools[index_entry->second], key, to_lowercase(trim_whitespace(line.substr(separator_index + 1))));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("line " + std::to_string(line_number) + ": " + line + ": " + error.what());
    }
  }
  return pools;
}

}  // namespace pool
