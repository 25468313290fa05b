#pragma once

#include "tar/index.hpp"
#include "tar/pax_writer.hpp"
#include "tar/spool.hpp"
#include "tar/stored_file.hpp"
#include "write/gathering_source.hpp"

namespace arc::tar {

/// The tar of a tree. Taking its bytes only settles what goes where. Those who fetch them read the
/// files, and first help the walk along.
class TreeStream final : public detail::GatheringSource {
 public:
  /// The references must outlive it. Any thread may call `warn`.
  TreeStream(const WalkPlan& plan, const OwnOutput& output, std::atomic<std::uint64_t>& members,
             std::function<void(const std::string&)> warn);

  std::size_t read(MutableBytes out) override;
  Fetch take_unread(std::vector<MutableBytes> places) override;
  std::uint64_t estimate_size() override;
  std::uint64_t spoiled_files() const override { return watch_.spoiled; }
  bool has_only_folders() const override { return has_only_folders_; }

  /// Call once, after the end.
  void write_index_to(Sink& sink);

 private:
  /// A stretch of the tar: a part of a text or of a file, or else zeros.
  struct Piece {
    Range range;
    std::shared_ptr<const std::string> text = {};
    std::shared_ptr<StoredFile> file = {};
  };
  struct FirstLink {
    std::string name;
    os::NodeStatus status;
  };

  static void fill(std::vector<Piece>& pieces, std::span<const MutableBytes> places);
  std::vector<Piece> take_pieces(std::uint64_t count);
  void lay_out_beyond(std::uint64_t count);
  bool is_to_be_stored(const Examined& entry);
  void add_member(Examined& entry, std::uint64_t wanted);
  std::optional<std::string> earlier_name_of(const Examined& entry);
  void add_data(const std::shared_ptr<StoredFile>& file, bool read_now);
  void add_text(std::string text);
  void add_piece(Piece piece);

  const WalkPlan& plan_;
  const OwnOutput& output_;
  std::atomic<std::uint64_t>& members_;
  /// How many files may be open ahead of the pieces, and how many among them.
  std::size_t most_open_;
  FileWatch watch_;
  WalkAhead ahead_;
  PaxWriter headers_;
  IndexEncoder index_;
  Spool spool_;
  std::map<os::FileId, FirstLink> links_;
  std::deque<Piece> pieces_;
  std::uint64_t taken_ = 0;
  std::uint64_t laid_out_ = 0;
  bool has_ended_ = false;
  bool has_only_folders_ = true;
};

}  // namespace arc::tar
