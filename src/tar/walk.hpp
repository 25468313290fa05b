#pragma once

#include <array>
#include <memory>

#include "arc/input_tree.hpp"
#include "tar/own_output.hpp"
#include "tar/selection.hpp"

namespace arc::tar {

/// The paths to walk, which all existed when this was made, and the rules for it.
struct WalkPlan {
  WalkPlan(const std::vector<std::string>& given, const TreeOptions& options);

  /// One that is to be followed ends in "/".
  std::vector<std::string> paths;
  /// For paths that are relative, and for those that are absolute.
  std::array<Exclusion, 2> exclusions;
  bool one_file_system;
};

/// What the walk has come upon. Only a folder has been looked at yet.
struct Sighting {
  enum class Step {
    examine,
    store,
    skip,  ///< there is only its complaint, if any
  };

  Step step = Step::examine;
  std::string path;  ///< from the working folder, for messages
  std::string name;  ///< in the tar
  std::shared_ptr<const os::Node> parent;
  std::string leaf;
  bool was_given = false;
  os::NodeStatus status;  ///< until it is examined, only the kind that was listed
  os::NodeAttributes attributes;
  /// Why it is not stored as it is, to follow its path in a message.
  std::string complaint;

  /// Sets the complaint. `outcome` is what follows from it, such as "is left out".
  void complain(std::string_view outcome, const os::TreeError& error);
};

inline constexpr std::string_view was_replaced = "was replaced while its folder was read";

/// Whether nothing was written between two looks at a file.
bool has_same_contents(const os::NodeStatus& before, const os::NodeStatus& after);

/// Goes through a tree depth first, with each folder's names in the order of their bytes.
class Walk {
 public:
  /// The first two must outlive it. However deep the tree is, it keeps about `most_open` folders
  /// open.
  Walk(const WalkPlan& plan, const OwnOutput& output, std::size_t most_open);

  std::optional<Sighting> next();

 private:
  struct Level {
    std::shared_ptr<const os::Node> folder;  ///< null while it is closed
    std::string leaf;
    os::NodeStatus status;
    std::size_t path_size = 0;
    std::string names;                 ///< each has its kind before it, and a NUL after it
    std::vector<std::size_t> waiting;  ///< where those start, with the next one last
  };

  std::optional<Sighting> start_at(const std::string& path);
  std::optional<Sighting> next_in_folder();
  std::optional<Sighting> leave_folder();
  bool is_excluded() const;
  Sighting sight(std::shared_ptr<const os::Node> parent, std::string leaf, os::FileKind kind);
  void enter(Sighting& folder);
  void list(Level& level) const;
  os::Time latest_time_in(const Level& level) const;
  void reopen();

  const WalkPlan& plan_;
  const OwnOutput& output_;
  std::size_t most_open_;
  std::size_t next_path_ = 0;
  std::vector<Level> levels_;
  std::string path_;             ///< of the latest sighting
  std::size_t unsafe_size_ = 0;  ///< of the start of `path_` that is left out of names
};

}  // namespace arc::tar
