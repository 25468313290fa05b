#include "tar/spool.hpp"

#include "arc/reader.hpp"
#include "tar/member.hpp"

namespace arc::tar {
namespace {

constexpr std::size_t spool_batch = std::size_t{256} << 10;
constexpr std::size_t spool_memory = (std::size_t{16} << 20) - 2 * spool_batch;

}  // namespace

void Spool::append(std::string_view record) {
  if (failure_) return;
  if (latest_.empty() && !overflow_ && first_.size() + record.size() <= spool_memory) {
    // Growing would need room for two copies. Pages that are never touched cost nothing.
    first_.reserve(spool_memory);
    first_ += record;
    return;
  }
  latest_ += record;
  try {
    if (latest_.size() >= spool_batch) flush();
  } catch (const Error& error) {
    fail(error);
  }
}

void Spool::flush() {
  if (!overflow_) overflow_ = std::make_unique<Overflow>();
  overflow_->writer.write(bytes_of(latest_));
  latest_.clear();
}

void Spool::fail(const Error& error) {
  failure_ = error;
  overflow_.reset();
  latest_.clear();
}

bool Spool::write_to(Sink& sink) {
  try {
    if (overflow_ || !latest_.empty()) {
      flush();
      overflow_->writer.finish();
    }
  } catch (const Error& error) {
    fail(error);
  }
  sink.write(bytes_of(first_));
  return !overflow_ || write_overflow_to(sink, *overflow_);
}

bool Spool::write_overflow_to(Sink& sink, const Overflow& overflow) {
  std::vector<std::uint8_t> buffer(spool_batch);
  bool is_writing = false;
  try {
    Reader reader(Archive(overflow.file), overflow.keys, {}, {.threads = 1});
    while (const std::size_t count = reader.read(buffer)) {
      is_writing = true;
      sink.write(Bytes(buffer).first(count));
      is_writing = false;
    }
    return true;
  } catch (const Error& error) {
    if (is_writing) throw;
    failure_ = error;
    return false;
  }
}

}  // namespace arc::tar
