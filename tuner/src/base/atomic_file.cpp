#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <boost/crc.hpp>
#include <cstdio>
#include <thread>

#include "base/descriptor.hpp"
#include "base/signals.hpp"

namespace pooltune {
namespace {

constexpr const char* checksum_attribute = "user.pooltune.crc32";

std::string compute_checksum(std::string_view content) {
  boost::crc_32_type crc;
  crc.process_bytes(content.data(), content.size());
  return fmt::format("{:08x}", crc.checksum());
}

[[noreturn]] void throw_write_error(const Path& path) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), format_errno()));
}

/// A temporary file in the destination's directory. It is unlinked unless `commit` renames it over the destination.
class AtomicFileWriter {
 public:
  explicit AtomicFileWriter(const Path& path) {
    std::error_code error;
    destination_ = std::filesystem::weakly_canonical(path, error);  // write through a symbolic link, not over it
    if (error) destination_ = path;
    struct stat existing {};
    const bool exists = stat(destination_.c_str(), &existing) == 0;
    errno = path.empty() ? ENOENT : EISDIR;
    if (!destination_.has_filename() || (exists && S_ISDIR(existing.st_mode))) throw_write_error(path);
    if (exists && access(destination_.c_str(), W_OK) != 0) throw_write_error(path);
    temporary_path_ =
        destination_.parent_path() / fmt::format(".pooltune-{}-{}", getpid(), Clock::now().time_since_epoch().count());
    const mode_t mode = exists ? existing.st_mode & 0777U : 0666U;
    file_ = Descriptor(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file_) throw_write_error(path);
  }
  AtomicFileWriter(const AtomicFileWriter&) = delete;
  AtomicFileWriter& operator=(const AtomicFileWriter&) = delete;
  ~AtomicFileWriter() { unlink(temporary_path_.c_str()); }

  bool commit(std::string_view content) {
    const auto checksum = compute_checksum(content);
    fsetxattr(file_.get(), checksum_attribute, checksum.data(), checksum.size(), 0);
    return write_all(file_.get(), content) && fsync(file_.get()) == 0 &&
           rename(temporary_path_.c_str(), destination_.c_str()) == 0;
  }

 private:
  DeferredInterrupts deferred_interrupts_;
  Path destination_;
  Path temporary_path_;
  Descriptor file_;
};

}  // namespace

bool is_stream(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

void require_writable(const Path& path) {
  if (!is_stream(path)) {
    const AtomicFileWriter uncommitted(path);
  } else if (access(path.c_str(), W_OK) != 0) {
    throw_write_error(path);
  }
}

void write_file(const Path& path, std::string_view content) {
  if (is_stream(path)) {
    // A blocking open of a FIFO would wait for a reader, and ignore interrupts.
    Descriptor stream;
    while (!(stream = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK))) && errno == ENXIO &&
           std::filesystem::is_fifo(path)) {
      throw_if_interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (!stream || !write_all(stream.get(), content)) throw_write_error(path);
  } else if (AtomicFileWriter writer(path); !writer.commit(content)) {
    throw_write_error(path);
  }
}

bool matches_stored_checksum(const Path& path, std::string_view content) {
  std::string stored(8, '\0');
  return getxattr(path.c_str(), checksum_attribute, stored.data(), stored.size()) > 0 &&
         stored == compute_checksum(content);
}

}  // namespace pooltune
