#include "spring/pool_keys.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/audit.hpp"
#include "spring/environment.hpp"

namespace pooltune::spring {
namespace {

struct BuiltInPool {
  PoolKeys pool;
  std::string root_prefix;    ///< keys with this prefix belong to the pool
  std::string strict_prefix;  ///< only the pool's keys and `other_keys` are valid with this prefix
  std::vector<std::string> other_keys;
};

std::vector<BuiltInPool> list_built_in_pools() {
  const std::string execution = "spring.task.execution.pool";
  const std::string jetty = "server.jetty.threads";
  const std::string hikari = "spring.datasource.hikari";
  return {{{execution,
            PoolKind::task_execution,
            {{Field::core, {execution + ".core-size", "8"}},
             {Field::max, {execution + ".max-size"}},
             {Field::queue, {execution + ".queue-capacity"}},
             {Field::keep_alive, {execution + ".keep-alive", "60s"}},
             {Field::core_timeout, {execution + ".allow-core-thread-timeout", "true"}}}},
           "spring.task.execution.",
           execution + ".",
           {"shutdown."}},
          {{"spring.task.scheduling.pool",
            PoolKind::task_scheduling,
            {{Field::core, {"spring.task.scheduling.pool.size", "1"}}}},
           "spring.task.scheduling.",
           "spring.task.scheduling.pool.",
           {}},
          {{"server.tomcat",
            PoolKind::tomcat,
            {{Field::core, {"server.tomcat.threads.min-spare", "10"}},
             {Field::max, {"server.tomcat.threads.max", "200"}},
             {Field::queue, {"server.tomcat.threads.max-queue-capacity"}},
             {Field::keep_alive, {"", "60s"}}}},
           "server.tomcat.",
           "server.tomcat.threads.",
           {}},
          {{jetty,
            PoolKind::jetty,
            {{Field::core, {jetty + ".min", "8"}},
             {Field::max, {jetty + ".max", "200"}},
             {Field::queue, {jetty + ".max-queue-capacity"}},
             {Field::keep_alive, {jetty + ".idle-timeout", "60s"}}}},
           "server.jetty.",
           jetty + ".",
           {"acceptors", "selectors"}},
          {{hikari,
            PoolKind::hikari,
            {{Field::core, {hikari + ".minimum-idle"}},
             {Field::max, {hikari + ".maximum-pool-size", "10"}},
             {Field::keep_alive, {hikari + ".idle-timeout", "600000", TimeUnit::milliseconds}}}},
           hikari + ".",
           "",
           {}}};
}

struct Suffix {
  std::string_view text;
  Field field;
  TimeUnit unit = TimeUnit::unknown;
};

constexpr std::array<Suffix, 27> suffixes{{{"corethreadpoolsize", Field::core},
                                           {"maxthreadpoolsize", Field::max},
                                           {"corepoolsize", Field::core},
                                           {"coresize", Field::core},
                                           {"corethreads", Field::core},
                                           {"corethreadsize", Field::core},
                                           {"corethreadcount", Field::core},
                                           {"minsparethreads", Field::core},
                                           {"minthreads", Field::core},
                                           {"minidle", Field::core},
                                           {"maxpoolsize", Field::max},
                                           {"maximumpoolsize", Field::max},
                                           {"maxsize", Field::max},
                                           {"maximumsize", Field::max},
                                           {"maxthreads", Field::max},
                                           {"maxthreadsize", Field::max},
                                           {"maxthreadcount", Field::max},
                                           {"maxactive", Field::max},
                                           {"queuecapacity", Field::queue},
                                           {"queuesize", Field::queue},
                                           {"keepaliveseconds", Field::keep_alive, TimeUnit::seconds},
                                           {"keepalivemillis", Field::keep_alive, TimeUnit::milliseconds},
                                           {"keepalivems", Field::keep_alive, TimeUnit::milliseconds},
                                           {"keepalivetime", Field::keep_alive},
                                           {"keepalive", Field::keep_alive},
                                           {"threadidletimeout", Field::keep_alive},
                                           {"allowcorethreadtimeout", Field::core_timeout}}};

bool is_word_separator(char character) { return character == '.' || character == '-' || character == '_'; }

/// `key` without the suffix `text`, ignoring case and separators. Absent unless the suffix starts at a word boundary.
std::optional<std::string_view> strip_suffix(std::string_view key, std::string_view text) {
  auto index = key.size();
  for (auto expected = text.rbegin(); expected != text.rend(); ++expected) {
    while (index > 0 && is_word_separator(key[index - 1])) --index;
    if (index == 0 || std::tolower(static_cast<unsigned char>(key[--index])) != *expected) return std::nullopt;
  }
  if (index > 0 && !is_word_separator(key[index - 1]) && std::isupper(static_cast<unsigned char>(key[index])) == 0)
    return std::nullopt;
  return key.substr(0, index);
}

/// `app.events.thread-pool-` gives `app.events`, and `app.mail-` gives `app.mail`.
std::string extract_pool_prefix(std::string_view stem) {
  const auto segment = stem.rfind('.') + 1;
  const auto word = to_canonical_key(stem.substr(segment));
  if (segment > 0 && (word == "threadpool" || word == "pool" || word == "thread" || word == "work" || word == "max"))
    stem = stem.substr(0, segment);
  return std::string(stem.substr(0, stem.find_last_not_of(".-_") + 1));
}

const Suffix* find_suffix(std::string_view key) {
  const auto* found =
      std::ranges::find_if(suffixes, [&](const Suffix& suffix) { return strip_suffix(key, suffix.text).has_value(); });
  return found != suffixes.end() ? found : nullptr;
}

}  // namespace

std::vector<PoolKeys> find_pool_keys(const Environment& environment) {
  const auto built_in = list_built_in_pools();
  std::map<std::string, PoolKeys> custom;
  std::map<std::string, int> core_lines;
  for (const auto& entry : environment.get_properties()) {
    const auto& property = entry.second;
    const auto* suffix = find_suffix(property.key);
    if (suffix == nullptr || std::ranges::any_of(built_in, [&](const BuiltInPool& pool) {
          return entry.first.starts_with(pool.root_prefix);
        }))
      continue;
    // These two suffixes belong to connection pools.
    if (suffix->text == "minidle" || suffix->text == "maxactive") continue;
    const auto prefix = extract_pool_prefix(*strip_suffix(property.key, suffix->text));
    auto& pool = custom.try_emplace(to_canonical_key(prefix), PoolKeys{prefix, PoolKind::custom, {}}).first->second;
    // The earlier entry of `suffixes` takes precedence: next to max-pool-size, max-size configures something else.
    auto& key = pool.keys[suffix->field];
    if (key.name.empty() || suffix < find_suffix(key.name)) key = {property.key, "", suffix->unit};
    if (suffix->text.starts_with("core") || suffix->text == "queuecapacity")
      core_lines.try_emplace(to_canonical_key(prefix), property.line);
  }
  std::vector<PoolKeys> pools(built_in.size());
  std::ranges::transform(built_in, pools.begin(), &BuiltInPool::pool);
  std::multimap<int, const PoolKeys*> pools_by_line;
  for (const auto& [name, line] : core_lines) {
    const auto& pool = custom.at(name);
    if (pool.keys.contains(Field::core) || pool.keys.contains(Field::max)) pools_by_line.emplace(line, &pool);
  }
  for (const auto& [line, pool] : pools_by_line) pools.push_back(*pool);
  return pools;
}

std::vector<IgnoredKey> find_ignored_keys(const Environment& environment) {
  std::vector<IgnoredKey> ignored;
  for (const auto& built_in : list_built_in_pools()) {
    const auto& properties = environment.get_properties();
    for (auto entry = properties.lower_bound(built_in.root_prefix);
         entry != properties.end() && entry->first.starts_with(built_in.root_prefix); ++entry) {
      const auto& key = entry->first;
      const auto is_pool_key = [&](const auto& field) { return to_canonical_key(field.second.name) == key; };
      const auto is_other_key = [&](const std::string& other) {
        return key.starts_with(built_in.strict_prefix + other);
      };
      if (std::ranges::any_of(built_in.pool.keys, is_pool_key) ||
          std::ranges::any_of(built_in.other_keys, is_other_key) || entry->second.value.empty())
        continue;
      const auto relative_key = key.substr(built_in.root_prefix.size());
      const auto* suffix = find_suffix(entry->second.key);
      const bool is_misplaced =
          relative_key.find('.') == std::string::npos &&
          ((suffix != nullptr && !relative_key.starts_with("keepalivetime") &&
            (suffix->text == relative_key || relative_key == "maxqueuecapacity")) ||
           relative_key == "poolsize" || relative_key == "acceptors" || relative_key == "selectors");
      if (!is_misplaced && (built_in.strict_prefix.empty() || !key.starts_with(built_in.strict_prefix))) continue;
      const auto& keys = built_in.pool.keys;
      const auto similar_key = keys.size() == 1    ? keys.begin()
                               : suffix != nullptr ? keys.find(suffix->field)
                                                   : keys.end();
      ignored.push_back(
          {built_in.pool.prefix, entry->second, similar_key != keys.end() ? similar_key->second.name : ""});
    }
  }
  return ignored;
}

}  // namespace pooltune::spring
