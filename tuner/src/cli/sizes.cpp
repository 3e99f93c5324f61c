#include "cli/sizes.hpp"

#include <fmt/format.h>

#include <limits>
#include <set>
#include <utility>

#include "application/search_options.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "system/resource_limits.hpp"

namespace pooltune::cli {

int parse_size(std::string_view text, int max_size) {
  if (to_number(trim(text)).value_or(0) > max_size) {
    throw InputError(fmt::format("{} is beyond the limit of {} threads", trim(text), format_number(max_size)));
  }
  return parse_integer(trim(text), 1, max_size);
}

std::vector<Range<int>> parse_pool_sizes(std::string_view text, int max_size) {
  std::set<std::pair<int, int>> by_maximum;
  for (const auto item : split(text, ',')) {
    if (const auto dots = item.find(".."); dots != std::string_view::npos) {
      const int first = parse_size(item.substr(0, dots), max_size);
      const int last = parse_size(item.substr(dots + 2), max_size);
      if (first > last) throw InputError(fmt::format("the range is backward; write {}..{}", last, first));
      for (int size = first; size <= last; ++size) by_maximum.emplace(size, size);
    } else if (const auto colon = item.find(':'); colon != std::string_view::npos) {
      const int core = parse_integer(trim(item.substr(0, colon)), 0, max_size);
      const int max = parse_size(item.substr(colon + 1), max_size);
      if (core > max) throw InputError("a pair is core:max, and max cannot be below core");
      by_maximum.emplace(max, core);
    } else if (item.find('-', 1) != std::string_view::npos) {
      throw InputError("write a range with two dots, such as 1..64");
    } else {
      by_maximum.emplace(parse_size(item, max_size), parse_size(item, max_size));
    }
  }
  std::vector<Range<int>> pools;
  pools.reserve(by_maximum.size());
  for (const auto& [max, core] : by_maximum) pools.push_back({core, max});
  return pools;
}

std::vector<int> parse_sizes(std::string_view text) {
  std::vector<int> sizes;
  for (const auto pool : parse_pool_sizes(text, application::SearchOptions::max_measured_size)) {
    if (pool.low != pool.high) throw InputError("only sweep takes core:max pairs");
    sizes.push_back(pool.high);
  }
  return sizes;
}

void require_thread_capacity(int threads) {
  if (const auto limit = system::read_thread_limit(); limit && threads >= *limit) {
    throw InputError(fmt::format("--sizes: {} is beyond this process's thread limit of {} (ulimit -u, pids.max)",
                                 threads, format_number(*limit)));
  }
}

int parse_seed(std::string_view text) { return parse_integer(text, 0, std::numeric_limits<int>::max()); }

}  // namespace pooltune::cli
