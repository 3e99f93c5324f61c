#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>
#include <climits>

#include "base/descriptor.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"

namespace pooltune {
namespace {

constexpr int poll_interval_ms = 100;

Clock::time_point read_deadline = Clock::time_point::max();

/// Calls `wait_for_data` before each read. Leaves the cause of a failure in errno.
template <class Wait>
std::optional<std::string> read_up_to(const Path& path, std::size_t max_bytes, Wait wait_for_data) {
  // O_NONBLOCK, because opening a FIFO otherwise blocks until it has a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 16384> buffer;
  while (content.size() <= max_bytes) {
    wait_for_data(file.get());
    const auto count = read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return content;
    if (count < 0) return std::nullopt;
    content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  errno = EFBIG;
  return std::nullopt;
}

}  // namespace

void set_read_deadline(Clock::time_point deadline) { read_deadline = deadline; }

std::string read_file(const Path& path, std::size_t max_bytes) {
  const auto wait_for_data = [&](int descriptor) {
    for (pollfd readable{descriptor, POLLIN, 0}; poll(&readable, 1, poll_interval_ms) <= 0;) {
      throw_if_interrupted();
      if (Clock::now() >= read_deadline)
        throw InputError(fmt::format("cannot read {}: no end of file before --budget expired", path.string()));
    }
  };
  if (auto content = read_up_to(path, max_bytes, wait_for_data)) return std::move(*content);
  const auto cause = errno == EFBIG ? "it is larger than the limit of " + format_bytes(static_cast<double>(max_bytes))
                                    : format_errno();
  throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
}

std::optional<std::string> try_read_file(const Path& path) {
  return read_up_to(path, 64 * mebibyte, [](int) {});
}

std::optional<double> find_keyed_number(std::string_view text, std::string_view key) {
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with(key)) continue;
    if (const auto fields = split_words(line); fields.size() > 1 && fields[0] == key) return to_number(fields[1]);
  }
  return std::nullopt;
}

bool write_all(int descriptor, std::string_view content) {
  struct stat status {};
  const bool may_block = fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode);
  while (!content.empty()) {
    // A pipe that polls as writable accepts PIPE_BUF bytes without blocking.
    if (pollfd writable{descriptor, POLLOUT, 0}; may_block && poll(&writable, 1, 3 * poll_interval_ms) <= 0) {
      if (!is_interrupted()) continue;
      errno = EINTR;
      return false;
    }
    const auto length = may_block ? std::min<std::size_t>(content.size(), PIPE_BUF) : content.size();
    const auto count = write(descriptor, content.data(), length);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace pooltune
