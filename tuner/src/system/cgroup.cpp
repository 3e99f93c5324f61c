#include "system/cgroup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace pooltune::system {
namespace {

bool contains_item(std::string_view comma_list, std::string_view item) {
  const auto items = split(comma_list, ',');
  return std::ranges::find(items, item) != items.end();
}

struct Membership {
  int version = 0;
  Path path;
};

/// Lines are `id:controllers:path`. A controller that is on v1 is not on v2, whose line has no controllers.
std::optional<Membership> parse_membership(std::string_view text, std::string_view controller) {
  std::optional<Membership> unified;
  for (const auto line : split(text, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const Path path = trim(line.substr(fields[0].size() + fields[1].size() + 2));  // it may contain colons itself
    if (contains_item(fields[1], controller)) return Membership{1, path};
    if (fields[0] == "0" && fields[1].empty()) unified = Membership{2, path};
  }
  return unified;
}

/// mountinfo writes a space as \040, and likewise a tab, a newline and a backslash.
Path unescape_mount_path(std::string_view field) {
  std::string unescaped;
  for (std::size_t i = 0; i < field.size(); ++i) {
    unsigned code = 0;
    const bool escape = field[i] == '\\' && i + 3 < field.size() &&
                        std::from_chars(&field[i + 1], &field[i + 3] + 1, code, 8).ptr == &field[i + 3] + 1;
    unescaped += escape ? static_cast<char>(code) : field[i];
    if (escape) i += 3;
  }
  return unescaped;
}

struct Mount {
  Path root;  ///< the cgroup that appears at `point`
  Path point;
};

/// Lines are `id parent device root point options [optional...] - type source super-options`.
std::vector<Mount> parse_mounts(std::string_view text, int version, std::string_view controller) {
  std::vector<Mount> mounts;
  for (const auto line : split(text, '\n')) {
    const auto dash = line.find(" - ");
    if (dash == std::string_view::npos) continue;
    const auto before = split_words(line.substr(0, dash));
    const auto after = split_words(line.substr(dash + 3));
    if (before.size() < 5 || after.empty()) continue;
    if (version == 2 ? after[0] == "cgroup2" : after[0] == "cgroup" && contains_item(after.back(), controller)) {
      mounts.push_back({unescape_mount_path(before[3]), unescape_mount_path(before[4])});
    }
  }
  return mounts;
}

/// Empty if the cgroup is not below the mount's root.
std::vector<Path> list_cgroup_directories(const Path& root, const Mount& mount, const Path& cgroup) {
  const auto relative = cgroup.lexically_relative(mount.root);
  if (relative.empty()) return {};
  std::vector<Path> directories{root / mount.point.relative_path()};
  for (const auto& part : relative) {
    if (part == "..") return {};
    if (part != "." && !part.empty()) directories.push_back(directories.back() / part);
  }
  std::ranges::reverse(directories);
  return directories;
}

bool is_container_path(const Path& cgroup) {
  return std::ranges::any_of(std::initializer_list<const char*>{"kubepods", "docker", "libpod", "containerd", "lxc"},
                             [&](const char* runtime) { return cgroup.string().find(runtime) != std::string::npos; });
}

}  // namespace

Cgroup find_cgroup(const Path& root, std::string_view process, std::string_view controller) {
  const auto proc = root / "proc" / process;
  const auto membership = parse_membership(try_read_file(proc / "cgroup").value_or(""), controller);
  if (!membership)
    return {.error_message = fmt::format("{} lists no {} cgroup", (proc / "cgroup").string(), controller)};

  Cgroup cgroup{.version = membership->version};
  const auto mounts = parse_mounts(try_read_file(proc / "mountinfo").value_or(""), membership->version, controller);
  for (const auto& mount : mounts) {
    auto directories = list_cgroup_directories(root, mount, membership->path);
    std::error_code ignored;
    // Of several mounts, the one that exposes the most ancestors exposes the most limits.
    if (directories.size() <= cgroup.directories.size() || !std::filesystem::is_directory(directories.front(), ignored))
      continue;
    // On v2 only a cgroup that is not the machine's root has a weight.
    cgroup.in_container = mount.root != "/" || is_container_path(membership->path) ||
                          std::filesystem::exists(directories.back() / "cpu.weight", ignored);
    cgroup.directories = std::move(directories);
  }
  if (cgroup.directories.empty()) {
    cgroup.error_message =
        mounts.empty() ? "no cgroup file system is mounted"
                       : fmt::format("its cgroup, {}, is outside the mounted hierarchy", membership->path.string());
  }
  return cgroup;
}

}  // namespace pooltune::system
