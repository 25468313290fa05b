#pragma once

#include <functional>

#include "tar/header_parser.hpp"
#include "tar/index.hpp"
#include "tar/spool.hpp"

namespace arc::tar {

/// Watches a stream go by, and makes an index of the tar in it. Only a tar that is cut short is a
/// failure: whatever else goes wrong with that is a warning.
class Indexer : TarInput {
 public:
  explicit Indexer(std::function<void(const std::string&)> warn);

  /// Takes the next bytes of the stream, in pieces of any size.
  void watch(Bytes bytes) noexcept;
  /// The same for bytes that are passed over. It reads just the headers among them, from `source`,
  /// in which they start at `offset`.
  void watch(std::uint64_t count, const RandomSource& source, std::uint64_t offset) noexcept;
  /// The stream has ended. Throws `Code::truncated` if that is inside a member.
  void finish();
  /// Call once, after that. Throws what the sink throws, and once the index is whole,
  /// `Code::truncated` if the tar has no end mark.
  void write_to(Sink& sink);

 private:
  enum class Stage { members, zeros, done };

  /// The stream's latest bytes: at hand, or else in a source.
  struct Piece {
    std::uint64_t size = 0;
    Bytes bytes = {};
    const RandomSource* source = nullptr;
    std::uint64_t source_offset = 0;
  };

  void watch(const Piece& piece);
  Bytes from(std::uint64_t offset, std::uint64_t wanted) override;
  void advance(bool at_end);
  bool take_member(bool at_end);
  bool ends_inside_member(Found found);
  /// True if other data follows them, such as a tar that was joined to the first.
  bool take_zeros();
  void carry_the_rest();
  void stop_as_no_tar();
  void stop_as_partial(const std::string& cause, const std::string& advice);
  void stop(IndexEnding ending, const std::string& warning);

  std::function<void(const std::string&)> warn_;
  HeaderParser parser_{*this};
  IndexEncoder encoder_;
  Spool spool_;
  Stage stage_ = Stage::members;
  IndexEnding ending_ = IndexEnding::whole;
  bool has_members_ = false;
  bool is_cut_ = false;
  bool lacks_end_mark_ = false;

  std::uint64_t size_ = 0;               ///< of the stream so far
  std::uint64_t next_ = 0;               ///< the first byte that matters
  std::uint64_t after_zeros_ = 0;        ///< where the latest end mark's zeros stop
  std::uint64_t due_size_ = block_size;  ///< until then, parsing is not worth another try
  std::vector<std::uint8_t> carried_;    ///< an unfinished header, which `piece_` continues
  Piece piece_;
  std::vector<std::uint8_t> fetched_;
};

}  // namespace arc::tar
