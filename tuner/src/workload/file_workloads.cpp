#include "workload/file_workloads.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>

#include "base/descriptor.hpp"
#include "base/errors.hpp"
#include "base/signals.hpp"
#include "stats/random.hpp"

namespace pooltune::workload {
namespace {

constexpr std::size_t block_bytes = 4096;
constexpr std::size_t file_bytes = 64 * mebibyte;

/// Direct I/O needs an aligned buffer.
struct alignas(block_bytes) Block {
  /// Random, so that a file system that compresses or deduplicates blocks has to store every one.
  void fill_random(stats::Random& random) { std::ranges::generate(words, std::ref(random)); }
  std::array<std::uint64_t, block_bytes / sizeof(std::uint64_t)> words;
};

class TemporaryFile {
 public:
  TemporaryFile(const Path& directory, std::uint64_t seed) : directory_(directory), seed_(seed) {
    auto name = (directory / "pooltune-XXXXXX").string();
    file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
    if (!file_) throw_io_error("cannot create a temporary file");
    unlink(name.c_str());

    std::vector<Block> blocks(64);
    auto random = make_random();
    const std::string_view bytes(reinterpret_cast<const char*>(blocks.data()), blocks.size() * block_bytes);
    for (std::size_t written = 0; written < file_bytes; written += bytes.size()) {
      throw_if_interrupted();
      for (auto& block : blocks) block.fill_random(random);
      if (!write_all(get(), bytes)) throw_io_error("cannot write a 64 MiB temporary file");
    }
    if (fsync(get()) != 0) throw_io_error("cannot write a 64 MiB temporary file");
  }

  int get() const { return file_.get(); }
  stats::Random make_random() { return stats::Random(seed_++); }
  static off_t draw_block_offset(stats::Random& random) {
    return static_cast<off_t>(random() % (file_bytes / block_bytes) * block_bytes);
  }

  void bypass_page_cache() const {
    posix_fadvise(get(), 0, 0, POSIX_FADV_DONTNEED);
    if (fcntl(get(), F_SETFL, O_DIRECT) != 0 && !is_memory_backed())
      throw_io_error("cannot bypass the page cache (O_DIRECT)");
  }

  std::vector<std::string> list_notes() const {
    if (!is_memory_backed()) return {};
    return {fmt::format(
        "{} is memory-backed, so this measures memory and no disk. Pass --dir with a directory on the disk.",
        directory_.string())};
  }

 private:
  bool is_memory_backed() const {
    struct statfs file_system {};
    return fstatfs(get(), &file_system) == 0 &&
           (file_system.f_type == TMPFS_MAGIC || file_system.f_type == RAMFS_MAGIC);
  }

  [[noreturn]] void throw_io_error(std::string_view action) const {
    throw InputError(fmt::format("--dir {}: {}: {}", directory_.string(), action, format_errno()));
  }

  Path directory_;
  std::atomic<std::uint64_t> seed_;
  Descriptor file_;
};

template <class Access>
Workload make_block_workload(std::string name, const std::shared_ptr<TemporaryFile>& file, Access access_block) {
  const auto make_task = [file, access_block](const ThreadContext&) -> TaskFunction {
    auto random = file->make_random();
    const auto block = std::make_shared<Block>();
    block->fill_random(random);
    return [=]() mutable { access_block(file->get(), *block, TemporaryFile::draw_block_offset(random)); };
  };
  return {std::move(name), make_task, file->list_notes()};
}

}  // namespace

Workload make_file_read_workload(const Path& directory, std::uint64_t seed) {
  const auto file = std::make_shared<TemporaryFile>(directory, seed);
  file->bypass_page_cache();
  return make_block_workload("file-read", file, [](int descriptor, Block& block, off_t offset) {
    check_syscall(pread(descriptor, &block, block_bytes, offset), "cannot read the temporary file");
  });
}

Workload make_file_write_workload(const Path& directory, std::uint64_t seed) {
  const auto file = std::make_shared<TemporaryFile>(directory, seed);
  // Left in the cache as large folios, each 4 KiB write would send a whole folio to the disk.
  posix_fadvise(file->get(), 0, 0, POSIX_FADV_DONTNEED);
  return make_block_workload("file-write", file, [](int descriptor, Block& block, off_t offset) {
    ++block.words.front();
    check_syscall(pwrite(descriptor, &block, block_bytes, offset), "cannot write the temporary file");
    check_syscall(fdatasync(descriptor), "cannot sync the temporary file");
  });
}

}  // namespace pooltune::workload
