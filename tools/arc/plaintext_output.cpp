#include "plaintext_output.hpp"

#include <filesystem>
#include <utility>

#include "messages.hpp"
#include "os/standard_streams.hpp"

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

PlaintextOutput::PlaintextOutput(const Arguments& arguments, const Names& archive)
    : only_text_(!arguments.has("--output") && os::is_terminal(os::standard_output)) {
  namespace fs = std::filesystem;
  const std::string name = arguments.text("--output").value_or("-");
  if (arguments.has("--signers") && is_stream(archive.front())) {
    const std::string path = name == "-" ? descriptor_path(os::standard_output) : name;
    std::error_code absent;
    if (fs::is_block_file(path, absent)) {
      throw Error(
          Code::usage,
          "a pipe has its signature at its end, and nothing can be taken back from a device",
          "name the archive's file, or restore to a file first");
    }
    // Any other file appears only at the commit.
    const bool is_inherited = path.starts_with("/dev/") || path.starts_with("/proc/");
    if (is_inherited && fs::is_regular_file(path, absent)) {
      redirected_file_ = path;
      size_before_ = fs::file_size(path);
    }
  }
  file_.emplace(name, OutputOptions{.overwrite = arguments.has("--force"), .owner_only = true});
}

PlaintextOutput::~PlaintextOutput() {
  if (redirected_file_.empty()) return;
  file_.reset();
  std::error_code failure;
  std::filesystem::resize_file(redirected_file_, size_before_, failure);
  if (failure) say_warning("the output is not signed, and cannot be emptied: " + failure.message());
}

void PlaintextOutput::write(Bytes bytes) {
  if (only_text_) refuse_unless_text(bytes);
  file_.value().write(bytes);
}

void PlaintextOutput::commit() {
  file_.value().commit();
  redirected_file_.clear();
}

void PlaintextOutput::refuse_unless_text(Bytes bytes) {
  for (const std::uint8_t byte : bytes) {
    if (!is_binary(std::exchange(last_byte_, byte), byte)) continue;
    throw Error(Code::usage, "the plaintext is binary, and standard output is a terminal",
                "redirect it to a file or a pipe; 'arc decrypt -o -' prints it all the same");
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
