#pragma once

namespace arc::os {

struct UnfinishedEntry;

/// Work that knows how to undo itself.
class Abandonable {
 public:
  /// It is called at most once, on any thread, and may be in a signal handler.
  virtual void abandon() noexcept = 0;

 protected:
  ~Abandonable() = default;
};

/// For as long as it lives, `abandon_unfinished_work` knows of the work.
class UnfinishedWork {
 public:
  explicit UnfinishedWork(Abandonable& work);
  UnfinishedWork(const UnfinishedWork&) = delete;
  UnfinishedWork& operator=(const UnfinishedWork&) = delete;
  /// Waits, if the work is being abandoned.
  ~UnfinishedWork();

 private:
  UnfinishedEntry* entry_;
};

}  // namespace arc::os
