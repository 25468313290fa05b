#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arc/writer.hpp"

namespace arc {

struct TreeOptions {
  /// Patterns for what to leave out, with all that is below it, as for `tar --exclude`.
  std::vector<std::string> exclude = {};
  /// Store the folders on which other filesystems are mounted, but nothing in them.
  bool one_file_system = false;
};

/// Files and folders, to be stored as one pax tar. The same tree always gives the same tar.
class ARC_API InputTree {
 public:
  /// Throws if a path does not exist. A symlink to a folder is followed only if it stands alone
  /// or ends in "/". No symlink below a path is.
  explicit InputTree(const std::vector<std::string>& paths, const TreeOptions& options = {});
  ~InputTree();

  /// How many members the latest `encrypt_tree` has come to. Any thread may ask.
  std::uint64_t files() const noexcept;

 private:
  friend void encrypt_tree(InputTree& input, const Destination& destination, const Keys& keys,
                           const WriteOptions& options, const Context& context);
  struct State;
  std::unique_ptr<State> state_;
};

/// Encrypts the tree, with its own index in place of `WriteOptions::index`, and leaves out the
/// archive itself. Each file that changes, vanishes or cannot be read is told to
/// `Context::on_warning`, the rest is stored, and `Code::input_changed` is thrown at the end. A
/// tree with nothing but folders counts as an empty input.
ARC_API void encrypt_tree(InputTree& input, const Destination& destination, const Keys& keys,
                          const WriteOptions& options = {}, const Context& context = {});

}  // namespace arc
