#include "fuse_mount.hpp"

#define FUSE_USE_VERSION 31
#include <fuse_lowlevel.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "descriptors.hpp"

// One thread answers, so that reads come in the order in which the kernel asks. The decryption of
// whatever is read in order runs ahead of it, on all threads.
namespace arc::cli {
namespace {

using tar::Tree;

/// Nothing ever changes.
constexpr double cache_seconds = 86400;

struct Served {
  Tree& tree;
  tar::Troubles& troubles;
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
  status.st_blocks = static_cast<blkcnt_t>((node.size + 511) / 512);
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
    served.troubles.warn(error.what());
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

void on_release(fuse_req_t request, fuse_ino_t /*inode*/, fuse_file_info* file) {
  answer(request, [&](Served& served) {
    served.open_files.erase(file->fh);
    fuse_reply_err(request, 0);
  });
}

/// libfuse takes over only those that have no handler, and then unmounts before arc ends.
void leave_signals_to_fuse() {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

}  // namespace

void serve_mount(Tree& tree, const std::string& folder, tar::Troubles& troubles,
                 const std::function<void()>& on_ready) {
  Served served{tree, troubles};
  fuse_lowlevel_ops operations{};
  operations.lookup = on_lookup;
  operations.getattr = on_getattr;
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
    fuse_remove_signal_handlers(session);
    fuse_session_destroy(session);
  };
  const std::unique_ptr<fuse_session, decltype(end_session)> session(
      fuse_session_new(&arguments, &operations, sizeof operations, &served), end_session);
  fuse_opt_free_args(&arguments);
  leave_signals_to_fuse();
  if (!session || fuse_set_signal_handlers(session.get()) != 0 ||
      fuse_session_mount(session.get(), folder.c_str()) != 0) {
    throw Error(Code::io, "cannot mount on " + folder,
                "it needs /dev/fuse, and fusermount3 from the package fuse3");
  }
  on_ready();
  const int result = fuse_session_loop(session.get());
  errno = -result;
  if (result < 0) throw failed_call("serve the mount on " + folder);
}

std::pair<std::uint32_t, std::uint32_t> own_user_and_group() {
  return {geteuid(), getegid()};
}

}  // namespace arc::cli
