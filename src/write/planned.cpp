#include "arc/error.hpp"
#include "arc/writer.hpp"
#include "base/access.hpp"
#include "base/errors.hpp"
#include "base/options.hpp"
#include "crypto/kdf.hpp"
#include "scan/read_session.hpp"
#include "storage/names.hpp"
#include "volume/first_frame.hpp"
#include "volume/lookalikes.hpp"
#include "write/destination.hpp"
#include "write/new_archive.hpp"
#include "write/ownership.hpp"

// One archive written by many: each writer takes the same header, and one chunk of the same input.
namespace arc {
namespace detail {
namespace {

File& seekable_file(const InputFile& input) {
  File& file = Access::file(input);
  if (file.seekable()) return file;
  throw Error(Code::usage,
              "many writers need an input that can seek, and " + file.name() + " cannot",
              "name a file or a block device");
}

// A device has no time of change, and a write between the samples would go unnoticed.
Error writable_device(const File& file) {
  return {Code::usage,
          "many writers need a block device that is read-only, and " + file.name() + " is not",
          "use a read-only snapshot; or, if nothing has it mounted, run: blockdev --setro DEVICE"};
}

// Hashing all of the input would take as long as encrypting it on one machine. The digests are
// keyed, so that the header does not confirm a guess at the contents.
PlannedInput sample_input(const File& file, const FileKey& key) {
  constexpr std::size_t sample_size = 4 * KiB;
  constexpr std::uint64_t gaps = 255;
  const std::uint64_t size = file.size();
  const std::uint64_t last_start = size - at_most(size, sample_size);
  ByteVector seen(sizeof size);
  store_big_endian(size, seen.data());
  ByteVector sample(sample_size);
  for (std::uint64_t i = 0; i <= gaps; ++i) {
    const std::uint64_t start = last_start / gaps * i + last_start % gaps * i / gaps;
    append(seen, Bytes(sample).first(file.read_at(start, sample)));
    if (last_start == 0) break;
  }
  ByteArray<8> time{};
  store_big_endian(file.modified(), time.data());

  PlannedInput input;
  hkdf_sha256(seen, key.bytes(), bytes_of("arc 1 input sample"), input.sample);
  hkdf_sha256(time, key.bytes(), bytes_of("arc 1 input time"), input.time);
  return input;
}

void require_planned_input(const File& file, const FileKey& key, const PlannedInput& planned) {
  if (file.is_writable_disk()) throw writable_device(file);
  const PlannedInput found = sample_input(file, key);
  if (found.sample != planned.sample) {
    throw Error(Code::usage, file.name() + " is not the input that this header was planned for",
                "a header serves one unchanging input; make a new one with " + option::plan_chunks);
  }
  if (found.time != planned.time) {
    throw Error(Code::usage, file.name() + " has been modified since this header was planned",
                "make a new header with " + option::plan_chunks +
                    "; copies of the input must keep its time (cp -p)");
  }
}

std::optional<Header> readable_header_of(const std::string& file) {
  try {
    const auto object = find_object(file);
    if (!object) return std::nullopt;
    return find_header(Volumes(*open_object(*object)), false).header;
  } catch (const Error&) {
    return std::nullopt;  // It may be in cold storage, or be replaced just now.
  }
}

// Jobs come one at a time, so an archive that they replaced would be lost before theirs was whole.
Error holds_another_archive(const std::string& name) {
  return {Code::usage, name + " holds another archive, which many writers do not replace",
          "choose another name, and remove the old archive once the new one is verified"};
}

/// Looks harder than `readable_header_of`, at a file that is about to be replaced.
void refuse_to_replace_other(const std::string& name, const ArchiveId& own) {
  const auto object = is_stream_output(name) ? std::nullopt : find_object(name);
  if (!object) return;
  const auto source = open_object(*object);
  const Volumes file(*source);
  bool is_own = false;
  const bool has_header = search_any_headers(file, Reach::ends, [&](const FoundHeader& header) {
    is_own = names_archive(header.bytes, own);
    return true;
  });
  if (!has_header) {
    const auto frame = first_frame_within(file, max_group_bytes);
    is_own = !frame || frame->id == own;
  }
  if (!is_own) throw holds_another_archive(name);
}

/// For the last job: an older and longer archive may have left chunks only past this one's end.
void require_nothing_after(const std::string& set, std::uint64_t chunks) {
  for (const auto& [chunk, file] : list_archive(set).chunks) {
    if (chunk >= chunks && holds_chunk(file, chunk) == true) throw holds_another_archive(set);
  }
}

// Thousands of jobs cannot each read the whole set, so each looks beside its chunk and at the ends.
void require_fitting_set(const Destination& destination, std::uint64_t chunk, std::uint64_t chunks,
                         const ReadSession& session) {
  if (const std::string marker = swap_marker_name(destination.name); find_object(marker)) {
    throw Error(Code::usage, destination.name + " is in the middle of being replaced",
                "choose another name, or remove " + marker + " and " +
                    successor_name(destination.name) + ".*, which loses that archive");
  }
  const Header& own = session.copy().header;
  if (const auto whole = readable_header_of(destination.name);
      whole && whole->parameters.id != own.parameters.id) {
    throw holds_another_archive(destination.name);
  }
  if (chunk + 1 == chunks) require_nothing_after(destination.name, chunks);
  for (const std::uint64_t other :
       std::set<std::uint64_t>{0, chunk - 1, chunk, chunk + 1, chunks - 1}) {
    if (other >= std::min<std::uint64_t>(chunks, max_chunk_files)) continue;
    const auto found = readable_header_of(chunk_file_name(destination.name, other));
    if (!found) continue;
    if (found->parameters.id != own.parameters.id) throw holds_another_archive(destination.name);
    if (found->generation > own.generation && header_is_authentic(*found, *session.key())) {
      throw Error(
          Code::usage, destination.name + " has been rekeyed since this header was made",
          "give one of its chunk files to " + option::header + ", so that no old key comes back");
    }
  }
}

}  // namespace
}  // namespace detail

std::uint64_t plan_chunks(InputFile& input, Sink& header, const Keys& keys,
                          const WriteOptions& options, const Context& context) {
  if (options.index || options.signing_key) {
    throw Error(Code::usage, "an index or a signature needs one writer, who sees all of the data",
                "write with " + option::split + ", in place of " + option::plan_chunks);
  }
  detail::refuse_to_replace_input(input, header);
  const detail::File& file = detail::seekable_file(input);
  if (std::all_of(keys.begin(), keys.end(),
                  [](const Key& key) { return key.kind() == Key::Kind::recipient; })) {
    throw Error(
        Code::usage, "each writer must open the header, which a public key cannot do",
        "add a key file for the writers; " + option::rekey + " can remove its slot afterwards");
  }
  if (file.is_writable_disk()) {
    detail::warn(context, detail::writable_device(file).what() +
                              std::string("; make it so before the first of them starts"));
  }
  const detail::FileKey key = detail::new_file_key();
  detail::Parameters parameters = detail::parameters_for(options);
  detail::fit_frames_to_input(file.size(), parameters);
  parameters.planned = detail::sample_input(file, key);
  const detail::Header planned = new_header(parameters, key, keys, options, context);
  Receipt receipt = detail::begin_receipt(planned.parameters, key, 0, context);
  header.write(encode_header(planned));
  receipt.plaintext_size = file.size();
  receipt.chunks = parameters.last_chunk_of(receipt.plaintext_size) + 1;
  detail::finish_receipt(receipt, context);
  return receipt.chunks;
}

void encrypt_chunk(InputFile& input, const Archive& header, std::uint64_t chunk,
                   const Destination& destination, const Keys& keys, const Context& context) {
  detail::File& file = detail::seekable_file(input);
  const auto planned = detail::Access::storage(header).parameters().planned;
  if (!planned) {
    throw Error(Code::usage,
                detail::Access::storage(header).volumes().name() + " was not made for many writers",
                "make a header with " + option::plan_chunks);
  }
  if (destination.resume) throw Error(Code::usage, "a single chunk cannot be resumed");
  detail::require_coherent(destination);
  const detail::ReadSession session(header, &keys, context);
  detail::KeyedHeader keyed = adopt_header(session, keys, destination, context);
  const detail::Parameters& p = session.parameters();
  const auto check_input = [&] {
    detail::require_planned_input(file, *session.key(), p.planned.value_or(*planned));
  };
  const std::uint64_t size = file.size();
  check_input();
  const std::uint64_t chunks = p.last_chunk_of(size) + 1;
  if (chunk >= chunks) {
    throw Error(Code::usage, "there is no chunk " + std::to_string(chunk),
                "this input has chunks 0 to " + std::to_string(chunks - 1));
  }

  const std::string name =
      destination.split ? detail::chunk_file_name(destination.name, chunk) : destination.name;
  const bool sees_set = destination.split && !destination.write_only;
  if (sees_set) detail::require_fitting_set(destination, chunk, chunks, session);
  try {
    if (destination.overwrite) detail::refuse_to_replace_other(name, p.id);
  } catch (const Error& error) {
    if (!destination.write_only || error.system_error() != EACCES) throw;
  }
  const auto output =
      detail::open_output(input, name, destination, detail::size_with_parity(p.chunk_size, p));
  detail::JoinedChunks sink(*output);
  detail::WriteSession writer(std::move(keyed), sink, {}, context, {chunk});
  const std::uint64_t start = chunk * p.chunk_size;
  const std::uint64_t length = std::min(p.chunk_size, size - start);
  if (file.position() > start)
    throw Error(Code::usage, "the input has already been read past this chunk");
  file.skip(start - file.position());
  if (writer.write_from(input, length) != length) {
    throw detail::input_shrank(file.name());
  }
  if (input.random_access()->has_changed()) {
    throw Error(
        Code::input_changed, file.name() + " changed while it was read",
        "the chunk was not stored; make a snapshot, and a header with " + option::plan_chunks);
  }
  check_input();
  const Receipt receipt =
      writer.finish(chunk + 1 == chunks ? detail::Ending::archive : detail::Ending::chunk);
  output->commit();
  if (destination.split) detail::remove_old_spares(destination, context);
  detail::finish_receipt(receipt, destination, context);
}

}  // namespace arc
