#include <algorithm>

#include "base/memory_io.hpp"
#include "base/sticky_error.hpp"
#include "capi/boundary.hpp"
#include "capi/decryption.hpp"
#include "capi/task.hpp"
#include "os/processors.hpp"
#include "read/plaintext_reader.hpp"

namespace arc::capi {

/// Up to this size, starting a task would cost a good part of the read.
constexpr std::size_t small_read = 256 * detail::KiB;

/// A reader, and the process that has its threads.
struct OwnReader {
  detail::PlaintextReader reader;
  long process = os::process_number();

  bool is_inherited() const { return process != os::process_number(); }
};

/// After a fork its locks may be held by threads that are not there.
struct DeleteUnlessInherited {
  void operator()(OwnReader* own) const {
    if (!own->is_inherited()) delete own;
  }
};

namespace {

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
      : dispatcher_(options.callbacks),
        shared_(std::make_shared<arc::capi::Decryption>(storage, *dispatcher_)) {
    const arc::Context context = dispatcher_->attach(options.context);
    dispatcher_
        ->start([shared = shared_, options, context](Task&) { shared->open(options, context); })
        ->finish();
    archive_ = shared_->archive();
    begin_reading();
  }

  bool can_seek() const { return archive_->can_seek(); }

  void read(arc::MutableBytes out, std::size_t& count) {
    dispatcher_->enter();
    failure_.guard([&] {
      if (own_->is_inherited()) {
        if (!can_seek()) {
          throw arc::Error(arc::Code::usage,
                           "a reader that cannot seek belongs to the process that opened it");
        }
        begin_reading();
      }
      arc::detail::SpanSink sink(out, count);
      while (count < out.size()) {
        const arc::Bytes bytes = own_->reader.from(position_, out.size() - count);
        if (bytes.empty()) break;
        sink.write(bytes);
        position_ += bytes.size();
      }
      dispatcher_->deliver_warnings();
    });
  }

  void seek(std::uint64_t offset) {
    enter_to_seek();
    if (arc::capi::guarded(nullptr, [&] { failure_.guard([] {}); }) != ARC_OK) begin_reading();
    failure_ = {};
    position_ = std::min<std::uint64_t>(offset, INT64_MAX);
  }

  void read_at(std::uint64_t offset, arc::MutableBytes out, std::size_t& count) {
    enter_to_seek();
    const arc::Range range{offset, out.size()};
    if (shared_->may_block() && out.size() <= arc::capi::small_read) {
      arc::detail::SpanSink sink(out, count);
      archive_->deliver(range, sink);
      dispatcher_->deliver_warnings();
      return;
    }
    const auto task = dispatcher_->start(
        [archive = archive_, range](Task& sink) { archive->deliver(range, sink); });
    task->fetch(out, count);
    task->finish();
  }

  std::uint64_t size() {
    enter_to_seek();
    return arc::capi::result_of_task(*dispatcher_,
                                     [archive = archive_] { return archive->size(); });
  }

 private:
  void enter_to_seek() {
    dispatcher_->enter();
    if (can_seek()) return;
    throw arc::Error(arc::Code::usage, "this archive can be read only in order",
                     "open it from storage that can seek", {}, ESPIPE);
  }

  void begin_reading() {
    own_.reset(
        new arc::capi::OwnReader{{archive_, arc::detail::PlaintextReader::Losses::stop, *shared_}});
  }

  arc::capi::OwnedDispatcher dispatcher_;
  std::shared_ptr<arc::capi::Decryption> shared_;
  std::shared_ptr<arc::detail::OpenedArchive> archive_;
  std::unique_ptr<arc::capi::OwnReader, arc::capi::DeleteUnlessInherited> own_;
  arc::detail::StickyError failure_;
  std::uint64_t position_ = 0;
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
