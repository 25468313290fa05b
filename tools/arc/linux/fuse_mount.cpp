#include "fuse_mount.hpp"

#define FUSE_USE_VERSION 31
#include <fuse_lowlevel.h>
#include <semaphore.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "arc/files.hpp"
#include "os/posix/descriptor.hpp"

// One thread answers, so that reads come in the order in which the kernel asks. The decryption of
// whatever is read in order runs ahead of it, on all threads.
namespace arc::cli {
namespace {

using tar::Tree;

/// Nothing ever changes.
constexpr double cache_seconds = 86400;

struct Served {
  Tree& tree;
  tar::FailureLog& log;
  std::unordered_map<std::uint64_t, std::vector<Tree::Extent>> open_files = {};
  std::uint64_t handles = 0;
  std::vector<std::uint8_t> buffer = {};
};

Tree::Id id_of(fuse_ino_t inode) {
  return static_cast<Tree::Id>(inode - FUSE_ROOT_ID);
}

mode_t type_bits_of(tar::Kind kind) {
  switch (kind) {
    case tar::Kind::folder:
      return S_IFDIR;
    case tar::Kind::symlink:
      return S_IFLNK;
    case tar::Kind::character_device:
      return S_IFCHR;
    case tar::Kind::block_device:
      return S_IFBLK;
    case tar::Kind::fifo:
      return S_IFIFO;
    default:
      return S_IFREG;
  }
}

struct stat status_of_node(const Tree& tree, Tree::Id id) {
  const Tree::Node& node = tree.node(id);
  struct stat status {};
  status.st_ino = id + FUSE_ROOT_ID;
  status.st_mode = type_bits_of(node.kind) | node.mode;
  // For a folder, 1 tells programs that its subfolders are not counted.
  status.st_nlink = std::max(node.links, 1U);
  status.st_uid = node.uid;
  status.st_gid = node.gid;
  status.st_rdev = makedev(node.device_major, node.device_minor);
  status.st_size = static_cast<off_t>(node.size);
  status.st_blksize = 128 << 10;
  status.st_blocks = static_cast<blkcnt_t>(node.stored_size / tar::block_size);
  status.st_mtim.tv_sec = static_cast<time_t>(node.mtime);
  status.st_mtim.tv_nsec = static_cast<long>(node.mtime_nanoseconds);
  status.st_atim = status.st_ctim = status.st_mtim;
  return status;
}

/// `reply` must throw only before it has replied.
template <class Reply>
void answer(fuse_req_t request, const Reply& reply) {
  Served& served = *static_cast<Served*>(fuse_req_userdata(request));
  try {
    reply(served);
  } catch (const std::exception& error) {
    served.log.warn(error.what());
    fuse_reply_err(request, EIO);
  }
}

void on_lookup(fuse_req_t request, fuse_ino_t folder, const char* name) {
  answer(request, [&](Served& served) {
    fuse_entry_param entry{};  // Inode 0 says that there is none.
    entry.attr_timeout = entry.entry_timeout = cache_seconds;
    if (const auto id = served.tree.find(id_of(folder), name)) {
      entry.attr = status_of_node(served.tree, *id);
      entry.ino = entry.attr.st_ino;
    }
    fuse_reply_entry(request, &entry);
  });
}

void on_getattr(fuse_req_t request, fuse_ino_t inode, fuse_file_info* /*file*/) {
  answer(request, [&](Served& served) {
    const struct stat status = status_of_node(served.tree, id_of(inode));
    fuse_reply_attr(request, &status, cache_seconds);
  });
}

// Its user may read everything, and the kernel knows that nothing may be written.
void on_access(fuse_req_t request, fuse_ino_t inode, int wanted) {
  answer(request, [&](Served& served) {
    const Tree::Node& node = served.tree.node(id_of(inode));
    const bool may_execute = node.kind == tar::Kind::folder || (node.mode & 0111) != 0;
    fuse_reply_err(request, (wanted & X_OK) == 0 || may_execute ? 0 : EACCES);
  });
}

void on_statfs(fuse_req_t request, fuse_ino_t /*inode*/) {
  answer(request, [&](Served& served) {
    struct statvfs status {};
    status.f_bsize = status.f_frsize = tar::block_size;
    status.f_blocks = static_cast<fsblkcnt_t>(served.tree.stored_size() / tar::block_size);
    status.f_files = served.tree.size();
    status.f_namemax = Tree::max_name_in_folder;
    fuse_reply_statfs(request, &status);
  });
}

void on_readlink(fuse_req_t request, fuse_ino_t inode) {
  answer(request, [&](Served& served) {
    const std::string& link = served.tree.node(id_of(inode)).link;
    link.size() < 4096 ? fuse_reply_readlink(request, link.c_str())
                       : fuse_reply_err(request, ENAMETOOLONG);
  });
}

void on_readdir(fuse_req_t request, fuse_ino_t inode, std::size_t size, off_t first,
                fuse_file_info* /*file*/) {
  answer(request, [&](Served& served) {
    const Tree::Node& folder = served.tree.node(id_of(inode));
    const std::array<std::pair<std::string, Tree::Id>, 2> dots = {
        {{".", id_of(inode)}, {"..", folder.parent}}};
    std::vector<char> entries(size);
    std::size_t used = 0;
    for (auto i = static_cast<std::size_t>(first); i < folder.names.size() + 2; ++i) {
      const auto [name, id] = i < 2 ? dots.at(i)
                                    : std::pair(std::string(Tree::text_of(*folder.names[i - 2])),
                                                folder.names[i - 2]->second);
      const struct stat status = status_of_node(served.tree, id);
      const std::size_t needed =
          fuse_add_direntry(request, entries.data() + used, size - used, name.c_str(), &status,
                            static_cast<off_t>(i + 1));
      if (needed > size - used) break;
      used += needed;
    }
    fuse_reply_buf(request, entries.data(), used);
  });
}

void on_open(fuse_req_t request, fuse_ino_t inode, fuse_file_info* file) {
  answer(request, [&](Served& served) {
    file->fh = ++served.handles;
    file->keep_cache = 1;
    // Filling the page cache costs more than decrypting, and a database or a loop device has its
    // own.
    file->direct_io = served.tree.is_raw() ? 1 : 0;
    served.open_files.emplace(file->fh, served.tree.open(id_of(inode)));
    // No release follows an open that was interrupted.
    if (fuse_reply_open(request, file) != 0) served.open_files.erase(served.handles);
  });
}

// A short reply would pass for the file's end, so all of a request fails. If it came from the page
// cache, the kernel then asks again for the single pages that are wanted.
void on_read(fuse_req_t request, fuse_ino_t inode, std::size_t size, off_t offset,
             fuse_file_info* file) {
  answer(request, [&](Served& served) {
    const std::uint64_t file_size = served.tree.node(id_of(inode)).size;
    const std::uint64_t start = std::min<std::uint64_t>(offset, file_size);
    size = static_cast<std::size_t>(std::min<std::uint64_t>(size, file_size - start));
    served.buffer.resize(std::max(size, served.buffer.size()));
    const Bytes bytes = served.tree.read(served.open_files.at(file->fh), start,
                                         MutableBytes(served.buffer).first(size));
    fuse_reply_buf(request, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
}

// The kernel asks only for data and for holes.
void on_lseek(fuse_req_t request, fuse_ino_t inode, off_t offset, int whence,
              fuse_file_info* file) {
  answer(request, [&](Served& served) {
    const auto& extents = served.open_files.at(file->fh);
    const auto start = static_cast<std::uint64_t>(offset);
    const auto found = whence == SEEK_DATA ? Tree::next_data(extents, start)
                                           : std::optional(Tree::next_hole(extents, start));
    found&& start < served.tree.node(id_of(inode)).size
        ? fuse_reply_lseek(request, static_cast<off_t>(*found))
        : fuse_reply_err(request, ENXIO);
  });
}

void on_release(fuse_req_t request, fuse_ino_t /*inode*/, fuse_file_info* file) {
  answer(request, [&](Served& served) {
    served.open_files.erase(file->fh);
    fuse_reply_err(request, 0);
  });
}

sem_t stop_wanted;

/// libfuse's own handler only sets a flag, which a read that waits for storage never sees. A signal
/// that is ignored, as under nohup, stays so.
void post_stop_on_signals() {
  sem_init(&stop_wanted, 0, 0);
  const auto post = [](int /*signal*/) { sem_post(&stop_wanted); };
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, post) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

}  // namespace

void serve_mount(Tree& tree, const std::string& folder, tar::FailureLog& log,
                 const std::function<void()>& on_ready) {
  Served served{tree, log};
  fuse_lowlevel_ops operations{};
  operations.lookup = on_lookup;
  operations.getattr = on_getattr;
  operations.access = on_access;
  operations.statfs = on_statfs;
  operations.lseek = on_lseek;
  operations.readlink = on_readlink;
  operations.readdir = on_readdir;
  operations.open = on_open;
  operations.read = on_read;
  operations.release = on_release;

  // With no allow_other the kernel keeps other users out. With no default_permissions this user,
  // who holds the key, can read files of any owner and mode.
  std::string program = "arc";
  std::string options = "-oro,nosuid,nodev,fsname=arc,subtype=arc";
  std::array words = {program.data(), options.data()};
  fuse_args arguments{static_cast<int>(words.size()), words.data(), 0};
  const auto end_session = [](fuse_session* session) {
    fuse_session_unmount(session);
    fuse_session_destroy(session);
  };
  const std::unique_ptr<fuse_session, decltype(end_session)> session(
      fuse_session_new(&arguments, &operations, sizeof operations, &served), end_session);
  fuse_opt_free_args(&arguments);
  post_stop_on_signals();
  if (!session || fuse_session_mount(session.get(), folder.c_str()) != 0) {
    throw Error(Code::io, "cannot mount on " + folder,
                "it needs /dev/fuse, and fusermount3 from the package fuse3");
  }
  on_ready();
  std::atomic<int> result = 0;
  std::thread answering([&] {
    result = fuse_session_loop(session.get());
    sem_post(&stop_wanted);
  });
  while (sem_wait(&stop_wanted) != 0) {
  }
  if (result < 0) {
    answering.join();
    errno = -result;
    throw os::system_failure("serve the mount on " + folder);
  }
  // Any other thread may be waiting for storage that has stalled, so none is waited for.
  fuse_session_exit(session.get());
  fuse_session_unmount(session.get());
  abandon_unfinished_work();
  _exit(0);
}

std::pair<std::uint32_t, std::uint32_t> own_user_and_group() {
  return {geteuid(), getegid()};
}

}  // namespace arc::cli
