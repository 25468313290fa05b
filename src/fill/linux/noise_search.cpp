#include "fill/linux/noise_search.hpp"

#include <openssl/evp.h>

#include <cstring>

#include "base/sizes.hpp"
#include "crypto/libraries.hpp"
#include "fill/noise.hpp"
#include "pipeline/pipeline.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t searched_sector = 512;
constexpr std::size_t searched_piece = 2 * MiB;

/// A block of noise is an encrypted counter, so decrypting it tells it from any other.
class NoiseRecogniser {
 public:
  NoiseRecogniser(Bytes key, std::uint64_t stream, std::uint64_t size)
      : context_(check_openssl(EVP_CIPHER_CTX_new(), action), EVP_CIPHER_CTX_free),
        blocks_(size / block) {
    store_big_endian(stream, stream_.data());
    check_openssl(
        EVP_DecryptInit_ex2(context_.get(), EVP_aes_256_ecb(), key.data(), nullptr, nullptr),
        action);
    check_openssl(EVP_CIPHER_CTX_set_padding(context_.get(), 0), action);
  }

  bool finds_noise_in(std::span<const std::uint8_t, searched_sector> sector) {
    ByteArray<searched_sector> counters;
    int count = 0;
    check_openssl(
        EVP_DecryptUpdate(context_.get(), counters.data(), &count, sector.data(), searched_sector),
        action);
    for (std::size_t at = 0; at < counters.size(); at += block) {
      if (std::memcmp(&counters[at], stream_.data(), stream_.size()) == 0 &&
          load_big_endian<std::uint64_t>(&counters[at + stream_.size()]) < blocks_) {
        return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t block = 16;
  static constexpr const char* action = "search for the fingerprint";

  OpensslPointer<EVP_CIPHER_CTX> context_;
  ByteArray<8> stream_{};
  std::uint64_t blocks_;
};

class NoiseSearch final : public Stages {
 public:
  NoiseSearch(FillRun& run, NoiseFile& drive, std::uint64_t size, std::size_t slots)
      : run_(run), drive_(drive), size_(size) {
    if (run.buffers.size() < slots) run.buffers.resize(slots);
    while (jobs_.size() < slots) jobs_.push_back({{run.key(), drive.stream(), size}});
  }

  bool take(std::size_t slot) override {
    if (next_ == size_) return false;
    Job& job = jobs_[slot];
    job.place = {next_, at_most(size_ - next_, searched_piece)};
    const MutableBytes room = run_.buffers[slot].reserve(at_most(size_ - next_, searched_piece));
    job.bytes = room.first(drive_.read_back(next_, room));
    next_ += room.size();
    return true;
  }

  void work(std::size_t slot) override {
    Job& job = jobs_[slot];
    job.found = {};
    for (Bytes rest = job.bytes; rest.size() >= searched_sector;
         rest = rest.subspan(searched_sector)) {
      const bool blank = std::memcmp(rest.data(), rest.data() + 1, searched_sector - 1) == 0;
      if (!blank && job.recogniser.finds_noise_in(rest.first<searched_sector>())) {
        if (job.found.with_noise == 0) {
          job.found.first_with_noise = job.place.offset + job.found.read;
        }
        job.found.with_noise += searched_sector;
      } else if (!blank) {
        job.found.not_blank += searched_sector;
      }
      job.found.read += searched_sector;
    }
  }

  void commit(std::size_t slot) override {
    const ErasedSectors& found = jobs_[slot].found;
    if (total_.with_noise == 0) total_.first_with_noise = found.first_with_noise;
    total_.read += found.read;
    total_.with_noise += found.with_noise;
    total_.not_blank += found.not_blank;
    run_.count_verified(jobs_[slot].place.length);
  }

  const ErasedSectors& total() const { return total_; }

 private:
  struct Job {
    NoiseRecogniser recogniser;
    Range place{};
    Bytes bytes{};
    ErasedSectors found{};
  };

  FillRun& run_;
  NoiseFile& drive_;
  std::uint64_t size_;
  std::uint64_t next_ = 0;
  std::vector<Job> jobs_;
  ErasedSectors total_;
};

}  // namespace

ErasedSectors search_for_noise(FillRun& run, NoiseFile& drive, std::uint64_t size) {
  // Each searches gigabytes a second.
  const unsigned threads = std::min(noise_threads(run), 4U);
  os::drop_from_cache(drive.file());
  NoiseSearch stages(run, drive, size, slot_count(threads));
  run_pipeline(stages, threads);
  return stages.total();
}

}  // namespace arc::detail
