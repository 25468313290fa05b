#pragma once

#include "arc/writer.hpp"
#include "base/bytes.hpp"
#include "write/gathering_source.hpp"

namespace arc::detail {

/// Tells whether the bytes that it is given are none, or a tar with no members.
class EmptinessTest final : public Sink {
 public:
  /// This many zeros are taken for a blank disk.
  static constexpr std::size_t limit = std::size_t{1} << 20;

  void write(Bytes bytes) override;
  std::uint64_t size() const { return size_; }
  bool is_empty() const;

 private:
  ByteVector start_;  ///< as much as a tar's global header takes
  bool has_data_after_start_ = false;
  std::uint64_t size_ = 0;
};

/// The input of `encrypt`, which must not cost a good archive if its producer has failed. Where it
/// is empty, and would replace an archive that is not, `read` throws in place of ending.
class GuardedInput final : public GatheringSource {
 public:
  /// The arguments must outlive it.
  GuardedInput(Source& input, const Destination& destination, const Keys& keys,
               const Context& context);

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override { input_.cancel(); }
  RandomAccess* random_access() override { return file_; }
  Fetch take_unread(std::vector<MutableBytes> places) override;
  std::uint64_t estimate_size() override;
  std::uint64_t spoiled_files() const override;
  bool has_only_folders() const override;

  /// The same options, with an index that is heard here if it says that the input is cut short.
  WriteOptions listening_to(WriteOptions options);
  /// Why the whole archive of this input must not take the place of another.
  std::optional<Error> objection(const Receipt& receipt) const;

 private:
  void refuse_to_replace_with_nothing();

  Source& input_;
  RandomAccess* file_;
  GatheringSource* tree_;  ///< the input, if it is one
  std::uint64_t start_;
  const Destination& destination_;
  const Keys& keys_;
  const Context& context_;
  EmptinessTest seen_;
  bool has_ended_ = false;
  std::optional<Error> cut_;
};

}  // namespace arc::detail
