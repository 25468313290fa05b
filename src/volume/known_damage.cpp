#include "volume/known_damage.hpp"

#include "base/errors.hpp"
#include "volume/window.hpp"

namespace arc::detail {
namespace {

class SparingSource final : public RandomSource {
 public:
  SparingSource(std::shared_ptr<const RandomSource> file, std::shared_ptr<KnownDamage> known,
                std::size_t part)
      : file_(std::move(file)), known_(std::move(known)), part_(part) {}

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    constexpr auto unreadable = KnownDamage::Kind::unreadable;
    if (known_->next(unreadable, part_, offset).offset < end_of({offset, out.size()})) {
      throw system_failure("read a bad sector", EIO);
    }
    try {
      return file_->read_at(offset, out);
    } catch (const Error& error) {
      // A read of several sectors does not show which is bad.
      if (is_bad_sector(error) && offset % sector_size + out.size() <= sector_size) {
        known_->add(unreadable, part_, {offset, out.size()});
      }
      throw;
    }
  }

  std::uint64_t size() const override { return file_->size(); }
  std::unique_ptr<Source> stream(Range range) const override { return file_->stream(range); }

 private:
  std::shared_ptr<const RandomSource> file_;
  std::shared_ptr<KnownDamage> known_;
  std::size_t part_;
};

}  // namespace

std::shared_ptr<const RandomSource> sparing_bad_sectors(std::shared_ptr<const RandomSource> file,
                                                        std::shared_ptr<KnownDamage> known,
                                                        std::size_t part) {
  return std::make_shared<SparingSource>(std::move(file), std::move(known), part);
}

}  // namespace arc::detail
