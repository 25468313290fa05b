#pragma once

#include "capi/options.hpp"
#include "capi/place.hpp"
#include "pipeline/scheduler.hpp"
#include "read/opened_archive.hpp"

namespace arc::capi {

/// An archive that is open for reading, with all that its tasks need. Each of them holds it.
class Decryption final : public detail::Scheduler, public std::enable_shared_from_this<Decryption> {
 public:
  Decryption(const arc_storage* storage, Dispatcher& dispatcher)
      : dispatcher_(dispatcher), place_(storage, Place::Use::reading, dispatcher) {}

  void open(const arc_options& options, const Context& context);
  std::shared_ptr<detail::OpenedArchive> archive() {
    return {shared_from_this(), &archive_.value()};
  }

  void start(std::function<void()> work) override;
  void wait_until(const std::function<bool()>& is_done) override {
    dispatcher_.wait_until(is_done);
  }
  void wake() override { dispatcher_.wake(); }
  /// In files of this machine, a small read needs no callback and cannot stall.
  bool may_block() const override { return is_local_; }

 private:
  Dispatcher& dispatcher_;
  Place place_;
  std::optional<detail::OpenedArchive> archive_;
  bool is_local_ = false;
};

}  // namespace arc::capi
