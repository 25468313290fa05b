#include <algorithm>
#include <ctime>
#include <filesystem>

#include "key_sources.hpp"
#include "linux/background.hpp"
#include "linux/fuse_mount.hpp"
#include "members/tar_reading.hpp"
#include "messages.hpp"
#include "progress.hpp"
#include "tar_commands.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

/// A mount that covered its own archive would wait for itself.
std::string empty_folder(const std::string& name) {
  std::error_code failure;
  const std::filesystem::path folder = std::filesystem::canonical(name, failure);
  const bool is_fit = !failure && std::filesystem::is_directory(folder, failure) &&
                      std::filesystem::is_empty(folder, failure);
  if (is_fit) return folder.string();
  throw Error(
      Code::usage,
      concat("cannot mount on ", name, ": ", failure ? failure.message() : "it is no empty folder"),
      "make one with mkdir; 'fusermount3 -u' frees one that is still mounted");
}

/// "disk.img" for "backups/disk.img.arc".
std::string raw_file_name(std::string name) {
  name.erase(0, name.find_last_of(is_remote(name) ? "/:" : "/") + 1);
  name.resize(without_chunk_number(name).size());
  if (name.ends_with(".arc")) name.erase(name.rfind('.'));
  return name.find_first_not_of(".-") == std::string::npos ? "plaintext" : name;
}

/// Chunk files are opened when they are needed, which is after the current folder was left.
Names lasting_names(Names names) {
  for (std::string& name : names) {
    if (is_stream(name) || name == "-") {
      throw Error(Code::usage, "a mount needs an archive with a name, in storage that can seek",
                  "'arc list' and 'arc extract' read a pipe");
    }
    if (is_remote(name)) continue;
    // A name with ".." would still lead through the current folder.
    const std::filesystem::path path = std::filesystem::path(".") / name;
    std::error_code failure;
    const std::filesystem::path parent = std::filesystem::canonical(path.parent_path(), failure);
    if (!failure) name = (parent / path.filename()).string();
  }
  return names;
}

std::unique_ptr<tar::Tree> tree_of(const Arguments& arguments, tar::Plaintext& plaintext,
                                   tar::FailureLog& log) {
  const auto [uid, gid] = own_user_and_group();
  const tar::Tree::Defaults defaults{uid, gid, std::time(nullptr)};
  const std::string name = raw_file_name(arguments.operands.front());
  if (!arguments.has("--raw")) {
    try {
      auto tree = std::make_unique<tar::Tree>(plaintext, defaults, log);
      if (tree->size() > 1 || !log.gravest()) return tree;
      say_note(concat("no member of a tar is found, so the plaintext is shown as the file ", name));
    } catch (const tar::NoTar& error) {
      say_note(concat(error.what(), ", so it is shown as the file ", name));
    }
  }
  return std::make_unique<tar::Tree>(plaintext, defaults, name);
}

}  // namespace

void run_mount(const Arguments& arguments) {
  const std::string folder = empty_folder(arguments.operands.back());
  const Names names = lasting_names({arguments.operands.begin(), arguments.operands.end() - 1});
  // rclone's remotes, and its settings, may have relative paths that arc cannot see.
  const bool leaves_folder = std::ranges::none_of(names, is_remote);
  Background background;
  if (!arguments.has("--foreground")) background.begin();
  const TarArchive opened = open_tar_archive(arguments, names);
  tar::FailureLog log([&](const std::string& message) { background.warn(message); });
  tar::Plaintext plaintext(opened.archive, opened.keys, context_from(arguments),
                           tar::Plaintext::Need::parts, log);
  if (!plaintext.can_seek()) throw Error(Code::usage, "a mount needs storage that can seek");
  const auto tree = tree_of(arguments, plaintext, log);
  serve_mount(*tree, folder, log, [&] { background.detach(leaves_folder); });
}

}  // namespace arc::cli
