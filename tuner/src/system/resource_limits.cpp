#include "system/resource_limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.hpp"
#include "system/cgroup.hpp"

namespace pooltune::system {
namespace {

std::optional<double> read_number(const Path& file) { return to_number(trim(try_read_file(file).value_or(""))); }

/// The absolute path of `file` on the machine whose root directory is `root`.
std::string to_sysroot_path(const Path& root, const Path& file) {
  return ("/" / file.lexically_relative(root)).string();
}

/// Returns why the quota is unknown, or an empty string. The lowest quota of any ancestor applies.
std::string read_quota(const Path& root, const Cgroup& cgroup, Topology& topology) {
  for (const auto& directory : cgroup.directories) {
    const auto file = directory / (cgroup.version == 2 ? "cpu.max" : "cpu.cfs_quota_us");
    std::error_code error;
    if (!std::filesystem::exists(file, error) && !error) continue;
    auto text = try_read_file(file).value_or("");
    if (cgroup.version == 1) text += " " + try_read_file(directory / "cpu.cfs_period_us").value_or("");
    const auto fields = split_words(text);
    if (!fields.empty() && (fields[0] == "max" || fields[0] == "-1")) continue;
    const auto quota = fields.size() == 2 ? to_number(fields[0]) : std::nullopt;
    const auto period = fields.size() == 2 ? to_number(fields[1]) : std::nullopt;
    if (!quota || !period || *quota < 1 || *period < 1) {
      topology.cpu_quota.reset();
      return fmt::format("{} cannot be read as a quota and a period", to_sysroot_path(root, file));
    }
    if (topology.cpu_quota && *topology.cpu_quota <= *quota / *period) continue;
    topology.cpu_quota = *quota / *period;
    topology.cpu_quota_period = Seconds(*period * 1e-6);
    topology.cpu_quota_file = to_sysroot_path(root, file);
  }
  return cgroup.error_message;
}

void read_cpu_limits(const Path& root, std::string_view process, Topology& topology) {
  const auto cgroup = find_cgroup(root, process, "cpu");
  topology.cgroup_version = cgroup.version;
  if (const auto error_message = read_quota(root, cgroup, topology); !error_message.empty()) {
    topology.cpu_quota_state = QuotaState::unknown;
    topology.notes.push_back(
        fmt::format("The CPU quota is unknown: {}. If there is one, give it with --cpus.", error_message));
    return;
  }
  topology.cpu_quota_state = topology.cpu_quota ? QuotaState::limited : QuotaState::none;

  topology.cpu_weight = read_number(cgroup.directories.front() / (cgroup.version == 2 ? "cpu.weight" : "cpu.shares"));
  const double default_weight = cgroup.version == 2 ? 100 : 1024;
  if (!topology.cpu_quota && topology.cpu_weight && (cgroup.in_container || topology.cpu_weight != default_weight)) {
    topology.notes.push_back(
        fmt::format("This cgroup has a CPU weight ({}) but no quota, so N is the whole node, which others share. To "
                    "size for a share of it, such as a Kubernetes CPU request, pass --cpus.",
                    *topology.cpu_weight));
  }
}

void read_memory_limits(const Path& root, std::string_view process, Topology& topology) {
  constexpr double no_limit = 0x1p62;  // v1 writes "none" as the largest whole number of pages
  const auto total = find_keyed_number(try_read_file(root / "proc/meminfo").value_or(""), "MemTotal:");
  if (total && *total > 0 && *total * 1024 < no_limit)
    topology.memory_bytes = static_cast<std::uint64_t>(*total * 1024);

  const auto cgroup = find_cgroup(root, process, "memory");
  for (const auto& directory : cgroup.directories) {
    const auto file = directory / (cgroup.version == 2 ? "memory.max" : "memory.limit_in_bytes");
    const auto limit = read_number(file);
    if (!limit || *limit <= 0 || *limit >= no_limit) continue;
    const auto bytes = static_cast<std::uint64_t>(*limit);
    if (topology.memory_limit_bytes && *topology.memory_limit_bytes <= bytes) continue;
    topology.memory_limit_bytes = bytes;
    topology.memory_limit_file = to_sysroot_path(root, file);
  }
}

}  // namespace

void read_limits(const Path& root, std::string_view process, Topology& topology) {
  read_cpu_limits(root, process, topology);
  read_memory_limits(root, process, topology);
}

std::optional<double> read_thread_limit() {
  auto min_limit = read_number("/proc/sys/kernel/threads-max");
  const auto apply_limit = [&](std::optional<double> limit) {
    if (limit && (!min_limit || *limit < *min_limit)) min_limit = limit;
  };
  for (const auto& directory : find_cgroup("/", "self", "pids").directories)
    apply_limit(read_number(directory / "pids.max"));
  rlimit processes{};
  if (geteuid() != 0 && getrlimit(RLIMIT_NPROC, &processes) == 0) apply_limit(static_cast<double>(processes.rlim_cur));
  return min_limit;
}

}  // namespace pooltune::system
