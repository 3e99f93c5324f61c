#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/units.hpp"

namespace pooltune {

using Path = std::filesystem::path;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// From now on, `read_file` fails once it has waited for a pipe or a terminal until `deadline`.
void set_read_deadline(Clock::time_point deadline);

/// Reads a file that the user named. Throws InputError if it is unreadable or larger than `max_bytes`, and Interrupted.
std::string read_file(const Path& path, std::size_t max_bytes);

/// Reads a kernel file, which may be absent or unreadable. On failure errno holds the cause.
std::optional<std::string> try_read_file(const Path& path);

/// The number after the word `key` at the start of a line, as in `cpu.stat` or /proc/meminfo.
std::optional<double> find_keyed_number(std::string_view text, std::string_view key);

/// Returns false, with errno set, after a partial write. After an interrupt it gives up on a reader that has stalled.
bool write_all(int descriptor, std::string_view content);

/// Calls `parse` with the file's text, and prefixes the path to any InputError that it throws.
template <class Parse>
auto parse_file(const Path& path, std::size_t max_bytes, Parse parse) {
  const auto text = read_file(path, max_bytes);
  try {
    if (text.find('\0') != std::string::npos) throw InputError("not UTF-8 text; save it as UTF-8");
    return parse(text);
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

}  // namespace pooltune
