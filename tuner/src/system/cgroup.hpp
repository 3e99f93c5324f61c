#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace pooltune::system {

/// A process's position in the hierarchy of one cgroup controller.
struct Cgroup {
  std::optional<int> version{};
  /// The process's own directory first, then each parent up to the mount point. Empty if it is inaccessible.
  std::vector<Path> directories{};
  std::string error_message{};  ///< why `directories` is empty
  /// Only a part of the hierarchy is mounted, or the path is a container runtime's.
  bool in_container = false;
};

/// `root` is the file system's root, and `process` is a name in its /proc.
Cgroup find_cgroup(const Path& root, std::string_view process, std::string_view controller);

}  // namespace pooltune::system
