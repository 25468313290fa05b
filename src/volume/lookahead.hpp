#pragma once

#include <deque>
#include <memory>

#include "base/bytes.hpp"

namespace arc::detail {

/// Lets the start of a stream be searched for a header, and then read as if it had not been.
class Lookahead final : public Source, public RandomSource {
 public:
  explicit Lookahead(std::shared_ptr<Source> stream) : stream_(std::move(stream)) {}

  /// Keeps all that it reads. Only for use before `claim`.
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override;
  std::uint64_t size() const override { return Range::to_end; }

  void claim();
  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override { stream_->cancel(); }

 private:
  void require_unclaimed() const;

  std::shared_ptr<Source> stream_;
  /// In pages of one size, so that each can be freed once it has been read again.
  mutable std::deque<ByteVector> pages_;
  mutable std::uint64_t kept_ = 0;
  mutable bool ended_ = false;
  std::size_t replayed_ = 0;  ///< of the first page
  bool claimed_ = false;
};

}  // namespace arc::detail
