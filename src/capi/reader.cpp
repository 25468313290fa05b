#include <algorithm>

#include "base/buffer.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"
#include "base/sticky_error.hpp"
#include "capi/boundary.hpp"
#include "capi/decryption.hpp"
#include "capi/task.hpp"

namespace arc::capi {
namespace {

/// Up to this size, starting a task would cost a good part of the read.
constexpr std::size_t small_read = 256 * detail::KiB;
/// After a seek, so many reads and bytes in a row show that reading ahead will pay.
constexpr unsigned reads_before_reading_ahead = 4;
constexpr std::uint64_t bytes_before_reading_ahead = detail::MiB;
/// What a seek passes over in preference to beginning again: it has been read ahead anyway.
constexpr std::uint64_t longest_skip = detail::MiB;

class CallersBuffer final : public Sink {
 public:
  CallersBuffer(MutableBytes out, std::size_t& count) : out_(out), count_(count) {}

  void write(Bytes bytes) override {
    if (bytes.size() > out_.size() - count_) throw std::logic_error("read past the range");
    detail::copy_bytes(bytes, out_.data() + count_);
    count_ += bytes.size();
  }

 private:
  MutableBytes out_;
  std::size_t& count_;
};

MutableBytes buffer_from(void* buffer, std::size_t size) {
  if (size != 0) required(buffer, "buffer");
  return {static_cast<std::uint8_t*>(buffer), size};
}

}  // namespace
}  // namespace arc::capi

struct arc_reader {
 public:
  using Task = arc::capi::Task;

  arc_reader(const arc_storage* storage, const arc_options& options)
      : desk_(options.callbacks),
        archive_(std::make_shared<arc::capi::Decryption>(storage, *desk_)) {
    const arc::Context context = desk_->attach(options.context);
    desk_->start([archive = archive_, options, context](Task&) { archive->open(options, context); })
        ->finish();
    if (!can_seek()) begin_reading_ahead();
  }

  bool can_seek() const { return archive_->can_seek(); }

  void read(arc::MutableBytes out, std::size_t& count) {
    desk_->enter();
    failure_.guard([&] {
      if (ahead_ && ahead_->is_inherited()) {
        if (!can_seek()) {
          throw arc::Error(arc::Code::usage,
                           "a reader that cannot seek belongs to the process that opened it");
        }
        ahead_.reset();
      }
      if (out.empty()) return;
      if (!ahead_ && should_read_ahead()) begin_reading_ahead();
      if (ahead_) {
        catch_up();
        ahead_->fetch(out, count);
        ahead_position_ += count;
      } else {
        read_at(position_, out, count);
      }
      position_ += count;
      ++reads_in_run_;
    });
  }

  void seek(std::uint64_t offset) {
    enter_to_seek();
    offset = std::min<std::uint64_t>(offset, INT64_MAX);
    const bool has_failed = arc::capi::guarded(nullptr, [&] { failure_.guard([] {}); }) != ARC_OK;
    if (offset == position_ && !has_failed) return;
    const bool is_near =
        offset >= ahead_position_ && offset - ahead_position_ <= arc::capi::longest_skip;
    if (has_failed || !is_near) stop_reading_ahead();
    failure_ = {};
    position_ = run_start_ = offset;
    reads_in_run_ = 0;
  }

  void read_at(std::uint64_t offset, arc::MutableBytes out, std::size_t& count) {
    enter_to_seek();
    const arc::Range range{std::min<std::uint64_t>(offset, INT64_MAX), out.size()};
    if (archive_->is_local() && out.size() <= arc::capi::small_read) {
      arc::capi::CallersBuffer sink(out, count);
      archive_->deliver(range, sink);
      desk_->deliver_warnings();
      return;
    }
    const auto task =
        desk_->start([archive = archive_, range](Task& sink) { archive->deliver(range, sink); });
    task->fetch(out, count);
    task->finish();
  }

  std::uint64_t size() {
    enter_to_seek();
    return arc::capi::result_of_task(*desk_, [archive = archive_] { return archive->size(); });
  }

 private:
  void enter_to_seek() {
    desk_->enter();
    if (can_seek()) return;
    throw arc::Error(arc::Code::usage, "this archive can be read only in order",
                     "open it from storage that can seek", {}, ESPIPE);
  }

  // From 0 it begins at once, since only one run over the whole gets every check.
  bool should_read_ahead() const {
    return position_ == 0 || (reads_in_run_ >= arc::capi::reads_before_reading_ahead &&
                              position_ - run_start_ >= arc::capi::bytes_before_reading_ahead);
  }

  void begin_reading_ahead() {
    ahead_ = desk_->start([archive = archive_, offset = position_](Task& sink) {
      archive->deliver_rest(offset, sink);
    });
    ahead_position_ = position_;
  }

  void stop_reading_ahead() {
    if (ahead_ && !ahead_->is_inherited()) ahead_->cancel();
    ahead_.reset();
  }

  void catch_up() {
    if (ahead_position_ == position_) return;
    const arc::detail::Buffer skipped(static_cast<std::size_t>(position_ - ahead_position_));
    std::size_t count = 0;
    try {
      ahead_->fetch(skipped.bytes(), count);
      ahead_position_ = position_;
    } catch (const arc::Error&) {
      // What was passed over may be lost without harm to what is wanted.
      begin_reading_ahead();
    }
  }

  arc::capi::OpenDesk desk_;
  std::shared_ptr<arc::capi::Decryption> archive_;

  arc::detail::StickyError failure_;
  std::uint64_t position_ = 0;
  std::uint64_t run_start_ = 0;  ///< the last seek
  std::uint64_t reads_in_run_ = 0;
  std::shared_ptr<Task> ahead_;       ///< delivers the rest of the archive
  std::uint64_t ahead_position_ = 0;  ///< of its next byte; behind `position_` after a short seek
};

using arc::capi::buffer_from, arc::capi::cleared, arc::capi::guarded, arc::capi::required;

arc_status arc_reader_open(arc_reader** reader, const arc_storage* storage,
                           const arc_options* options, arc_error** error) {
  return guarded(error, [&] {
    arc_reader*& result = cleared(reader, "reader");
    result = new arc_reader(storage, *required(options, "options"));
  });
}

arc_status arc_reader_read(arc_reader* reader, void* buffer, size_t size, size_t* count,
                           arc_error** error) {
  return guarded(error, [&] {
    std::size_t& result = cleared(count, "count");
    required(reader, "reader")->read(buffer_from(buffer, size), result);
  });
}

int arc_reader_seekable(const arc_reader* reader) {
  return reader != nullptr && reader->can_seek() ? 1 : 0;
}

arc_status arc_reader_seek(arc_reader* reader, uint64_t offset, arc_error** error) {
  return guarded(error, [&] { required(reader, "reader")->seek(offset); });
}

arc_status arc_reader_read_at(arc_reader* reader, uint64_t offset, void* buffer, size_t size,
                              size_t* count, arc_error** error) {
  return guarded(error, [&] {
    std::size_t& result = cleared(count, "count");
    required(reader, "reader")->read_at(offset, buffer_from(buffer, size), result);
  });
}

arc_status arc_reader_size(arc_reader* reader, uint64_t* size, arc_error** error) {
  return guarded(error, [&] {
    std::uint64_t& result = cleared(size, "size");
    result = required(reader, "reader")->size();
  });
}

void arc_reader_free(arc_reader* reader) {
  delete reader;
}
