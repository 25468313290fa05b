#include "arc/files.hpp"

#include "io/file.hpp"
#include "storage/storage.hpp"

namespace arc {

InputFile::InputFile(const std::string& path) : file_(std::make_unique<detail::File>(path)) {}

InputFile::InputFile(int descriptor)
    : file_(
          std::make_unique<detail::File>(descriptor, "descriptor " + std::to_string(descriptor))) {}

InputFile::~InputFile() = default;

std::size_t InputFile::read(MutableBytes out) {
  return file_->read(out);
}

void InputFile::cancel() noexcept {
  file_->cancel();
}

RandomAccess* InputFile::random_access() {
  return file_->random_access();
}

std::optional<std::uint64_t> InputFile::size() const {
  if (!file_->seekable()) return std::nullopt;
  return file_->size();
}

OutputFile::OutputFile(const std::string& name, const OutputOptions& options)
    : name_(name), upload_(detail::create_object(name, options)) {}

OutputFile::~OutputFile() = default;

void OutputFile::write(Bytes bytes) {
  upload_->write(bytes);
}

void OutputFile::commit() {
  upload_->commit();
}

}  // namespace arc
