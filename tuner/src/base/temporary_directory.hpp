#pragma once

#include <cstdlib>
#include <filesystem>

#include "base/descriptor.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/signals.hpp"

namespace pooltune {

/// A new directory that is removed, with its contents, on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    auto name = (std::filesystem::temp_directory_path() / "pooltune-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw InputError("cannot create a temporary directory: " + format_errno());
    path_ = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& get_path() const noexcept { return path_; }

 private:
  DeferredInterrupts deferred_interrupts_;
  Path path_;
};

}  // namespace pooltune
