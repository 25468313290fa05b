#define FUSE_USE_VERSION 31
#include <fcntl.h>
#include <fuse.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

#include "commands.hpp"

namespace flash {
namespace {

Translation& served() {
  return *static_cast<Translation*>(fuse_get_context()->private_data);
}

std::size_t size_of(std::string_view path) {
  if (path == "/drive") return served().sectors() * page_size;
  return path == "/chips" ? served().chips().raw().size() * page_size : 0;
}

int get_status(const char* name, struct stat* status, fuse_file_info* /*file*/) {
  const std::string_view path = name;
  if (path != "/" && path != "/control" && size_of(path) == 0) return -ENOENT;
  *status = {};
  status->st_mode = path == "/" ? S_IFDIR | 0700 : S_IFREG | 0600;
  status->st_nlink = 1;
  status->st_size = static_cast<off_t>(size_of(path));
  return 0;
}

int list_folder(const char* /*path*/, void* list, fuse_fill_dir_t add, off_t /*offset*/,
                fuse_file_info* /*file*/, fuse_readdir_flags /*flags*/) {
  for (const char* name : {"drive", "chips", "control"}) add(list, name, nullptr, 0, {});
  return 0;
}

int open_file(const char* /*path*/, fuse_file_info* file) {
  file->direct_io = 1;
  return 0;
}

/// Calls `visit(page, start in the page, count, start in the range)` for each page of a range.
template <class Visit>
int each_page(std::string_view path, off_t offset, std::size_t size, Visit visit) {
  const std::size_t start = std::min(static_cast<std::size_t>(offset), size_of(path));
  size = std::min(size, size_of(path) - start);
  for (std::size_t done = 0; done < size;) {
    const std::size_t within = (start + done) % page_size;
    const std::size_t count = std::min(size - done, page_size - within);
    visit((start + done) / page_size, within, count, done);
    done += count;
  }
  return static_cast<int>(size);
}

int read_file(const char* name, char* bytes, std::size_t size, off_t offset,
              fuse_file_info* /*file*/) {
  const std::string_view path = name;
  return each_page(path, offset, size, [&](auto page, auto within, auto count, auto done) {
    const Contents found = path == "/drive" ? served().read(page) : served().chips().raw()[page];
    if (found) {
      std::copy_n(found->data() + within, count, bytes + done);
    } else {
      std::fill_n(bytes + done, count, 0);
    }
  });
}

int obey(std::string_view order) {
  if (order.starts_with("scan")) {
    served().scan(0, served().sectors());
  } else if (order.starts_with("idle")) {
    while (served().use_idle_time()) continue;
  } else {
    return -EINVAL;
  }
  return static_cast<int>(order.size());
}

int write_file(const char* name, const char* bytes, std::size_t size, off_t offset,
               fuse_file_info* /*file*/) {
  const std::string_view path = name;
  if (path == "/control") return obey({bytes, size});
  if (path != "/drive") return -EROFS;
  std::vector<Contents> pages;
  const int taken =
      each_page(path, offset, size, [&](auto sector, auto within, auto count, auto done) {
        const Contents old = count == page_size ? nullptr : served().read(sector);
        auto page = old ? std::make_shared<Page>(*old) : std::make_shared<Page>();
        std::copy_n(bytes + done, count, page->data() + within);
        pages.push_back(std::move(page));
      });
  served().write(static_cast<std::size_t>(offset) / page_size, pages);
  return taken == 0 ? -ENOSPC : taken;
}

/// A hole must read as zeros, so a loop device needs --sector-size 4096.
int punch_hole(const char* path, int mode, off_t offset, off_t length, fuse_file_info* /*file*/) {
  const auto start = static_cast<std::size_t>(offset);
  const auto size = static_cast<std::size_t>(length);
  if (std::string_view(path) != "/drive" || (mode & FALLOC_FL_PUNCH_HOLE) == 0 ||
      (start | size) % page_size != 0 || start + size > size_of(path)) {
    return -EOPNOTSUPP;
  }
  served().discard(start / page_size, size / page_size);
  return 0;
}

}  // namespace

int serve(Translation& drive, std::string folder) {
  fuse_operations operations{};
  operations.getattr = get_status;
  operations.readdir = list_folder;
  operations.open = open_file;
  operations.read = read_file;
  operations.write = write_file;
  operations.fallocate = punch_hole;
  std::string name = "arc_flash";
  std::string one_thread = "-s";
  std::array words{name.data(), one_thread.data(), folder.data()};
  return fuse_main(static_cast<int>(words.size()), words.data(), &operations, &drive);
}

}  // namespace flash
