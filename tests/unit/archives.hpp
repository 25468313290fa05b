#pragma once

#include <cerrno>
#include <numeric>

#include "arc/info.hpp"
#include "arc/reader.hpp"
#include "arc/verify.hpp"
#include "format/layout.hpp"
#include "seeded_random.hpp"
#include "support.hpp"
#include "write/annex_writer.hpp"
#include "write/new_archive.hpp"

// Archives with tiny frames and chunks, so that a few kilobytes reach every boundary.
namespace arc::test {

using detail::Parameters;
using detail::Prefix;

inline const Keys& test_keys() {
  static const Keys keys = {Key::generate_symmetric()};
  return keys;
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(engine_() % limit); }
  std::size_t between(std::size_t least, std::size_t most) {
    return least + below(most - least + 1);
  }
  bool one_in(std::size_t count) { return below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

inline Parameters tiny(Compression compression = Compression::none, std::uint32_t data = 0,
                       std::uint32_t parity = 0) {
  Parameters p = detail::parameters_for({.compression = compression, .parity_percent = 0});
  p.header_size = 4096;
  p.frame_size = 256;
  p.chunk_size = 2048;
  if (p.compressed()) p.block_size = 600;
  p.group_data = data;
  p.group_parity = parity;
  return p;
}

inline Parameters any_parameters(Dice& dice) {
  const bool parity = dice.one_in(2);
  Parameters p = tiny(static_cast<Compression>(dice.below(3)),
                      parity ? static_cast<std::uint32_t>(dice.between(1, 9)) : 0,
                      parity ? static_cast<std::uint32_t>(dice.between(1, 4)) : 0);
  p.cipher = static_cast<Cipher>(dice.below(7));
  p.frame_size = dice.one_in(2) ? 512 : dice.between(256, 1500);
  p.chunk_size = dice.one_in(2) ? p.frame_size * dice.between(1, 24) : dice.between(1000, 20000);
  if (p.compressed()) p.block_size = dice.between(256, 4000);
  if (p.chunk_size % 3 == 0) p.mac = Mac::gmac;
  return p;
}

/// Stretches that compress well, among stretches that do not.
inline Data mixed_data(std::size_t size, std::uint64_t seed) {
  Data data = random_data(size, seed);
  for (std::size_t at = 0; at + 700 < size; at += 1000 + std::size_t{data[at]} * 8) {
    std::fill_n(&data[at + 1], 699, data[at]);
  }
  return data;
}

struct StoredFrame {
  std::size_t offset;
  std::size_t size;
  Prefix prefix;
};

/// An archive in memory, with its plaintext and the places of its parts.
struct Sample {
  /// `index_bytes` counts if the shape has an annex.
  Sample(const Parameters& shape, Data text, const Keys& keys = test_keys(), Data index_bytes = {})
      : plaintext(std::move(text)),
        index(std::move(index_bytes)),
        header(detail::new_header(shape, file_key, keys, {.kdf = {.iterations = 1, .memory = 8192}},
                                  {})) {
    // Without the prose it fits the smallest size, and more of the archive is frames.
    if (shape.header_size == 4096) header.description.clear();
    header.parameters = shape;
    detail::sign_header(header, file_key);
    stored = write_again();
    for (std::size_t at = 0; at < stored.size();) {
      if (const auto prefix = parse_prefix(Bytes(stored).subspan(at), shape)) {
        frames.push_back({at, stored_size(*prefix, shape), *prefix});
        at += frames.back().size;
      } else {
        headers.push_back(at);
        at += shape.header_size;
      }
    }
  }

  /// Another attempt at the same archive.
  Data write_again() const {
    MemorySink sink;
    detail::JoinedChunks chunks(sink);
    detail::Encoder encoder(header, file_key, chunks, {.threads = 1});
    encoder.write(plaintext);
    encoder.finish(parameters().has_annex() ? detail::Ending::data : detail::Ending::archive);
    if (parameters().has_annex()) {
      write_annex(header, file_key, encoder.next(), plaintext.size(), chunks,
                  {.index = [&](Sink& annex) { annex.write(index); }}, {.threads = 1});
    }
    return std::move(sink.data);
  }

  const Parameters& parameters() const { return header.parameters; }
  std::size_t chunk_start(std::size_t chunk) const {
    const std::size_t first = chunk * (parameters().has_parity() ? 3 : 2);
    return first < headers.size() ? headers[first] : stored.size();
  }

  Data plaintext;
  Data index;
  detail::FileKey file_key = detail::new_file_key();
  detail::Header header;
  Data stored;
  std::vector<StoredFrame> frames;
  std::vector<std::size_t> headers;
};

inline Data slice(Bytes data, Range range) {
  const Bytes rest = data.subspan(detail::at_most(range.offset, data.size()));
  const Bytes part = rest.first(detail::at_most(range.length, rest.size()));
  return {part.begin(), part.end()};
}

inline Data joined(std::initializer_list<Data> parts) {
  Data all;
  for (const Data& part : parts) detail::append(all, part);
  return all;
}

inline bool starts_with(Bytes whole, Bytes start) {
  return detail::text_of(whole).starts_with(detail::text_of(start));
}

enum class Via { file, pipe };

struct Outcome {
  int status = 0;
  Data output;
  std::string message;
  std::vector<std::string> warnings;
  std::vector<Range> holes;
};

/// Runs `action(archive, sink, context, outcome)` on stored bytes.
template <class Action>
Outcome outcome_of(Bytes stored, Via via, unsigned threads, Action&& action) {
  Outcome outcome;
  MemorySink sink;
  Context context{.threads = threads};
  context.on_warning = [&](const std::string& text) { outcome.warnings.push_back(text); };
  MemorySource pipe(stored, 1000);
  const MemoryFile file(stored);
  try {
    action(via == Via::pipe ? Archive(pipe) : Archive(file), sink, context, outcome);
  } catch (const Error& error) {
    outcome.status = static_cast<int>(error.code());
    outcome.message = error.what() + ("\n" + error.hint());
  }
  outcome.output = std::move(sink.data);
  return outcome;
}

inline Outcome decrypt(Bytes stored, Via via = Via::file, Range range = {},
                       const Keys& keys = test_keys(), unsigned threads = 1) {
  return outcome_of(stored, via, threads,
                    [&](const Archive& archive, Sink& sink, const Context& context, Outcome&) {
                      Reader(archive, keys, range, context).read_to(sink);
                    });
}

inline Outcome salvaged(Bytes stored, Via via = Via::file, Range range = {}, unsigned threads = 1) {
  return outcome_of(stored, via, threads,
                    [&](const Archive& archive, Sink& sink, const Context& context, Outcome& out) {
                      const SalvageReport report =
                          salvage(archive, test_keys(), sink, range, context);
                      out.holes = report.holes;
                      if (report.failure) throw Error(*report.failure);
                    });
}

inline Report verified(Bytes stored, const Keys& keys = {}, const VerifyOptions& options = {}) {
  const MemoryFile file(stored);
  return verify(Archive(file), keys, options, {.threads = 1});
}

inline int status_of_report(const Report& report) {
  return report.failure ? static_cast<int>(report.failure->code()) : 0;
}

/// What a salvage must give: the plaintext, with zeros in the holes and nothing in an open one.
inline Data with_holes(Data plaintext, const std::vector<Range>& holes) {
  for (const Range hole : holes) {
    const auto start = static_cast<std::size_t>(hole.offset);
    if (hole.length == Range::to_end) return slice(plaintext, {0, start});
    std::fill_n(&plaintext.at(start), detail::at_most(hole.length, plaintext.size() - start), 0);
  }
  return plaintext;
}

inline void overwrite(Data& stored, std::size_t offset, std::size_t size, std::uint64_t seed = 1) {
  const Data noise = random_data(std::min(size, stored.size() - offset), seed);
  for (std::size_t i = 0; i < noise.size(); ++i) stored[offset + i] ^= noise[i] | 0x11;
}

inline MutableBytes bytes_of_frame(Data& stored, const StoredFrame& frame) {
  return MutableBytes(stored).subspan(frame.offset, frame.size);
}

}  // namespace arc::test
