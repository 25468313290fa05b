#pragma once

#include <vector>

#include "arc/arc.h"
#include "arc/archive.hpp"
#include "capi/dispatcher.hpp"

namespace arc::capi {

/// A checked copy of an `arc_storage`. Its callbacks are run by the callers at a dispatcher.
class Place final : public Source, public RandomSource, public Sink {
 public:
  enum class Use { reading, writing };

  Place(const arc_storage* storage, Use use, Dispatcher& dispatcher);

  /// Empty if it has callbacks.
  const std::vector<std::string>& names() const { return names_; }
  /// This must outlive the archive.
  Archive open(const OpenOptions& options);

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override;
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override;
  std::uint64_t size() const override { return storage_.size; }
  void write(Bytes bytes) override;

 private:
  void call(const char* action, const std::function<int()>& callback) const;

  arc_storage storage_;
  std::vector<std::string> names_;
  Dispatcher& dispatcher_;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace arc::capi
