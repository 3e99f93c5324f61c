#include "system/process_tree.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace pooltune::system {

std::vector<pid_t> list_numeric_entries(const Path& directory) {
  std::vector<pid_t> ids;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(directory.c_str()), closedir);
  while (const auto* entry = listing ? readdir(listing.get()) : nullptr) {
    if (const auto id = to_number(entry->d_name)) ids.push_back(static_cast<pid_t>(*id));
  }
  return ids;
}

std::optional<Process> find_process(pid_t pid) {
  const auto text = try_read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  // The name may hold spaces and brackets. Field 3 of proc(5) comes first after it.
  const auto fields = split_words(std::string_view(text).substr(text.rfind(')') + 1));
  if (fields.size() < 22) return std::nullopt;
  const auto read_field = [&](std::size_t number) { return to_number(fields[number - 3]).value_or(0); };
  const Seconds tick(1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));
  return Process{pid,
                 static_cast<pid_t>(read_field(4)),
                 fields[0] == "Z" && read_field(20) <= 1,
                 tick * (read_field(14) + read_field(15)),
                 tick * (read_field(16) + read_field(17)),
                 static_cast<std::uint64_t>(read_field(24)) * sysconf(_SC_PAGESIZE),
                 static_cast<int>(read_field(20))};
}

std::optional<std::uint64_t> read_proportional_bytes(pid_t pid) {
  const auto kibibytes =
      find_keyed_number(try_read_file(fmt::format("/proc/{}/smaps_rollup", pid)).value_or(""), "Pss:");
  return kibibytes ? std::optional(static_cast<std::uint64_t>(1024 * *kibibytes)) : std::nullopt;
}

std::vector<Process> list_descendants(pid_t root, const std::vector<pid_t>& excluded_pids) {
  std::multimap<pid_t, Process> by_parent;
  for (const pid_t pid : list_numeric_entries("/proc")) {
    if (const auto process = find_process(pid); process && std::ranges::count(excluded_pids, pid) == 0)
      by_parent.emplace(process->parent_pid, *process);
  }
  std::vector<Process> found;
  for (std::size_t next = 0; next <= found.size(); ++next) {
    while (auto child = by_parent.extract(next == 0 ? root : found[next - 1].pid)) found.push_back(child.mapped());
  }
  return found;
}

}  // namespace pooltune::system
