#include "capi/task.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/bytes.hpp"
#include "capi/boundary.hpp"
#include "os/processors.hpp"

namespace arc::capi {

Task::Task(std::shared_ptr<Dispatcher> dispatcher)
    : dispatcher_(std::move(dispatcher)),
      state_(dispatcher_->state_),
      process_(os::process_number()) {}

void Task::feed(Bytes bytes) {
  Lock lock(state_.mutex);
  offered_ = bytes;
  transfer();
  if (wanted_.empty()) state_.workers.notify_all();
  bool is_taken = false;
  try {
    is_taken = await(lock, [&] { return offered_.empty() && !has_ended_; });
  } catch (...) {
    offered_ = {};
    throw;
  }
  offered_ = {};
  if (!is_taken) throw std::logic_error("the writer ended before its input");
}

void Task::await_appetite() {
  Lock lock(state_.mutex);
  await(lock, [&] { return !wanted_.empty(); });
}

void Task::finish() {
  Lock lock(state_.mutex);
  input_has_ended_ = true;
  state_.workers.notify_all();
  await(lock, [] { return false; });
}

void Task::fetch(MutableBytes out, std::size_t& count) {
  Lock lock(state_.mutex);
  const auto take_back = [&] { count += out.size() - std::exchange(wanted_, {}).size(); };
  wanted_ = out;
  transfer();
  if (offered_.empty()) state_.workers.notify_all();
  try {
    await(lock, [&] { return wanted_.empty(); });
  } catch (...) {
    take_back();
    throw;
  }
  take_back();
}

bool Task::is_inherited() const {
  return process_ != os::process_number();
}

std::size_t Task::read(MutableBytes out) {
  Lock lock(state_.mutex);
  wanted_ = out;
  transfer();
  if (offered_.empty()) state_.callers.notify_all();
  state_.workers.wait(lock, [&] { return wanted_.empty() || input_has_ended_ || is_void(); });
  const std::size_t missing = std::exchange(wanted_, {}).size();
  if (is_void()) throw Cancelled();
  has_read_all_ = missing != 0;
  return out.size() - missing;
}

void Task::write(Bytes bytes) {
  Lock lock(state_.mutex);
  if (is_void()) throw Cancelled();
  offered_ = bytes;
  transfer();
  if (wanted_.empty()) state_.callers.notify_all();
  state_.workers.wait(lock, [&] { return offered_.empty() || is_void(); });
  if (!std::exchange(offered_, {}).empty()) throw Cancelled();
}

void Task::cancel() noexcept {
  const Lock lock(state_.mutex);
  is_cancelled_ = true;
  state_.workers.notify_all();
}

void Task::run(std::function<void(Task&)>& body) noexcept {
  std::exception_ptr failure;
  try {
    body(*this);
  } catch (...) {
    failure = std::current_exception();
  }
  body = nullptr;  // so that its files are closed before anybody hears of the end
  const Lock lock(state_.mutex);
  failure_ = std::move(failure);
  has_ended_ = true;
  --state_.running;
  state_.callers.notify_all();
}

void Task::transfer() {
  const std::size_t count = std::min(offered_.size(), wanted_.size());
  detail::copy_bytes(offered_.first(count), wanted_.data());
  offered_ = offered_.subspan(count);
  wanted_ = wanted_.subspan(count);
}

bool Task::await(Lock& lock, const std::function<bool()>& is_done) {
  try {
    dispatcher_->wait(lock, [&] { return is_done() || has_ended_; });
  } catch (...) {
    is_cancelled_ = true;
    state_.workers.notify_all();
    throw;
  }
  if (is_done()) return true;
  if (failure_) std::rethrow_exception(failure_);
  return false;
}

}  // namespace arc::capi
