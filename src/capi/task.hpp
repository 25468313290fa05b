#pragma once

#include "arc/io.hpp"
#include "capi/dispatcher.hpp"

namespace arc::capi {

/// Work on a thread of its own, which is a source or a sink of the caller's bytes. They pass from
/// one side's memory straight to the other's, and only while the caller is waiting. So a task that
/// is left behind can touch nothing of the caller's.
class Task final : public Source, public Sink {
 public:
  explicit Task(std::shared_ptr<Dispatcher> dispatcher);

  // For the caller. Each throws what the task threw, and cancels the task if it throws.

  /// Returns when the task has taken all of `bytes`.
  void feed(Bytes bytes);
  /// Returns when the task first reads.
  void await_appetite();
  /// Ends the task's input, and waits for its end.
  void finish();
  /// Fills `out`, unless the task ends first. Adds to `count` even if it throws.
  void fetch(MutableBytes out, std::size_t& count);
  /// It was started by the parent of this process, and must not be touched.
  bool is_inherited() const;

  // For the task.

  std::size_t read(MutableBytes out) override;
  void write(Bytes bytes) override;
  /// Makes those two throw `Cancelled`.
  void cancel() noexcept override;
  /// Whether `read` has reported the end.
  bool has_read_all() const { return has_read_all_; }

 private:
  friend class Dispatcher;
  using Lock = Dispatcher::Lock;

  void run(std::function<void(Task&)>& body) noexcept;
  /// Whichever side comes second makes the copy.
  void transfer();
  /// Returns false if the task ended well before `is_done`.
  bool await(Lock& lock, const std::function<bool()>& is_done);
  bool is_void() const { return is_cancelled_ || dispatcher_->is_closed_; }

  std::shared_ptr<Dispatcher> dispatcher_;
  Dispatcher::State& state_;
  long process_;
  Bytes offered_;
  MutableBytes wanted_;
  bool input_has_ended_ = false;
  bool has_read_all_ = false;
  bool is_cancelled_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
};

/// Runs `work` as a task, and returns its result.
template <class Work>
auto result_of_task(Dispatcher& dispatcher, Work work) {
  auto result = std::make_shared<std::optional<decltype(work())>>();
  dispatcher.start([result, work = std::move(work)](Task&) { result->emplace(work()); })->finish();
  return std::move(*result).value();
}

}  // namespace arc::capi
