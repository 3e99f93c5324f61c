#pragma once

#include <string_view>

#include "base/files.hpp"

namespace pooltune {

/// A pipe or a device. It is written in place, since a rename would replace it with a regular file.
bool is_stream(const Path& path);

/// Throws InputError unless `write_file` could write `path`. Changes nothing.
void require_writable(const Path& path);

/// Replaces the file atomically, so that a crash leaves the previous content intact. Where the file system supports
/// extended attributes, it stores a checksum of the content in one. Throws InputError.
void write_file(const Path& path, std::string_view content);

/// `content` matches the checksum that `write_file` stored for `path`: pooltune wrote it, and it is unmodified.
bool matches_stored_checksum(const Path& path, std::string_view content);

}  // namespace pooltune
