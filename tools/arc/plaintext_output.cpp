#include "plaintext_output.hpp"

#include <atomic>
#include <utility>

#include "messages.hpp"
#include "os/standard_streams.hpp"
#include "os/unfinished.hpp"

namespace arc::cli {
namespace {

struct ConsumerIsDone : std::exception {};

class ConsumerInput final : public Sink {
 public:
  ConsumerInput(CommandInput& input, bool read_all) : input_(input), read_all_(read_all) {}

  void write(Bytes bytes) override {
    input_.write(bytes);
    if (input_.stopped_reading() && !read_all_) throw ConsumerIsDone();
  }

 private:
  CommandInput& input_;
  bool read_all_;
};

/// Whether `byte` is a control character that text has no use for, or in UTF-8 ends one.
bool is_binary(std::uint8_t before, std::uint8_t byte) {
  const bool is_layout = byte == '\t' || byte == '\n' || byte == '\f' || byte == '\r';
  return (byte < ' ' && !is_layout) || byte == 0x7f || (before == 0xc2 && byte >> 5 == 4);
}

}  // namespace

/// Cuts a file that the shell has opened back to its old size, on a failure or a signal.
class PlaintextOutput::Retraction final : os::Abandonable {
 public:
  Retraction(os::File file, std::uint64_t size) : file_(std::move(file)), size_(size) {}
  Retraction(const Retraction&) = delete;
  Retraction& operator=(const Retraction&) = delete;
  ~Retraction() {
    if (is_kept) return;
    if (const auto failure = file_.resize(size_)) {
      say_warning("the output is not signed, and cannot be taken back: " + failure.message());
    }
  }

  std::atomic<bool> is_kept = false;

 private:
  void abandon() noexcept override {
    if (!is_kept) static_cast<void>(file_.resize(size_));
  }

  os::File file_;
  std::uint64_t size_;
  os::UnfinishedWork unfinished_{*this};
};

PlaintextOutput::PlaintextOutput(const Arguments& arguments, const Names& archive)
    : only_text_(!arguments.has("--output") && os::is_terminal(os::standard_output)) {
  const std::string name = arguments.text("--output").value_or("-");
  if (arguments.has("--signers") && is_stream(archive.front())) prepare_to_take_back(name);
  file_.emplace(name, OutputOptions{.overwrite = arguments.has("--force"), .owner_only = true});
}

PlaintextOutput::~PlaintextOutput() = default;

// A file that is named, and not inherited, appears only at the commit.
void PlaintextOutput::prepare_to_take_back(const std::string& name) {
  const auto number = name == "-" ? os::standard_output : os::inherited_number(name);
  os::File inherited = number ? os::File::inherited(*number) : os::File();
  const os::Status status = inherited ? inherited.examine() : os::examine(name);
  const bool is_redirected = inherited && status.kind == os::FileKind::regular;
  if (status.kind == os::FileKind::disk ||
      (is_redirected && !inherited.appends() && inherited.position() < status.size)) {
    throw Error(Code::usage,
                "a pipe has its signature at its end, and what is overwritten cannot be taken back",
                "name the archive's file, or restore to a new file first");
  }
  if (is_redirected) retraction_ = std::make_unique<Retraction>(std::move(inherited), status.size);
}

void PlaintextOutput::write(Bytes bytes) {
  if (only_text_) refuse_unless_text(bytes);
  file_.value().write(bytes);
}

void PlaintextOutput::commit() {
  file_.value().commit();
  if (retraction_) retraction_->is_kept = true;
}

void PlaintextOutput::refuse_unless_text(Bytes bytes) {
  for (const std::uint8_t byte : bytes) {
    if (!is_binary(std::exchange(last_byte_, byte), byte)) continue;
    throw Error(Code::usage, "the output is binary, and standard output is a terminal",
                "redirect it to a file or a pipe; decrypt and raw print it all the same with -o -");
  }
}

void feed_consumer(const std::vector<std::string>& command, bool read_all,
                   const std::function<void(Sink&)>& produce) {
  CommandInput input(command, {.on_warning = say_warning});
  ConsumerInput sink(input, read_all);
  try {
    produce(sink);
  } catch (const ConsumerIsDone&) {
    // Whether that is a failure is for its exit status to say.
  }
  input.commit();
}

}  // namespace arc::cli
