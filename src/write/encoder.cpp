#include "write/encoder.hpp"

#include "arc/error.hpp"
#include "base/memory_io.hpp"
#include "base/options.hpp"
#include "crypto/random.hpp"
#include "format/layout.hpp"

namespace arc::detail {

namespace {

/// Adding a job to its group's parity takes a pass over all of that. With many parity frames or
/// small frames, larger jobs gain more than they lose in the cache.
constexpr std::size_t batches_in_large_job = 4;

std::size_t frames_per_job(const Parameters& p) {
  const std::size_t batch_size = frames_per_batch(p) * p.frame_size;
  const bool is_large = p.has_parity() && batch_size <= (p.group_parity > 2 ? MiB : MiB / 4);
  return frames_per_batch(p) * (is_large ? batches_in_large_job : 1);
}

}  // namespace

Encoder::Encoder(const Header& header, const FileKey& key, ChunkSink& sink, Context context,
                 const Origin& origin)
    : parameters_(header.parameters),
      header_(encode_header(header)),
      key_(key),
      sink_(sink),
      context_(std::move(context)),
      threads_(team_size(context_.threads)),
      batch_frames_(frames_per_job(parameters_)),
      codecs_([this] { return make_codec(parameters_.compression, parameters_.level); }),
      jobs_(slot_count(threads_)),
      next_(origin) {}

void Encoder::write(Bytes plaintext) {
  // Small writes are gathered until there is work for every thread.
  const std::size_t enough =
      jobs_.size() * std::max(batch_frames_ * parameters_.frame_size, parameters_.block_size);
  if (plaintext.size() < enough) {
    if (input_.hold(plaintext) > enough) run_pipeline(*this, threads_);
    return;
  }
  SpanSource source(plaintext);
  write_from(source);
}

std::uint64_t Encoder::write_from(Source& source, std::uint64_t limit) {
  const std::uint64_t before = input_.received();
  input_.attach(source, limit);
  const bool is_tiny = input_.expected_size().value_or(Range::to_end) - before < 256 * KiB;
  run_pipeline(*this, is_tiny ? 1 : threads_);
  input_.detach();
  return input_.received() - before;
}

void Encoder::finish(Ending ending) {
  final_ending_ = ending;
  input_.close();
  const bool is_one_job = input_.received() - committed_ <=
                          std::max(batch_frames_ * parameters_.frame_size, parameters_.block_size);
  run_pipeline(*this, is_one_job ? 1 : threads_);
}

bool Encoder::take(std::size_t slot) {
  Job& job = jobs_[slot];
  if (!parameters_.compressed()) return take_plain_frames(job);
  return take_body_frames(job) || take_block(job);
}

bool Encoder::take_plain_frames(Job& job) {
  lay_out_frames(job, batch_frames_, parameters_.chunk_size - chunk_taken_);
  if (!take_plaintext(job)) return false;
  number_frames(job);
  return true;
}

bool Encoder::take_body_frames(Job& job) {
  // Sealing is quick beside compressing, so it should not take up the slots that keep threads busy.
  const std::size_t most_batches = parameters_.has_parity() ? 1 : batches_in_large_job;
  const auto [ready, ends] = bodies_.ready();
  const std::size_t batches = ready / (batch_frames_ * parameters_.frame_size) + (ends ? 1 : 0);
  if (batches == 0) return false;
  lay_out_frames(job, std::min(batches, most_batches) * batch_frames_, Range::to_end);
  job.piece = bodies_.take(job.places);
  number_frames(job);
  return true;
}

bool Encoder::take_block(Job& job) {
  job.is_block = true;
  const std::size_t size = at_most(parameters_.chunk_size - chunk_taken_, parameters_.block_size);
  job.places = {job.plaintext.reserve(parameters_.block_size).first(size)};
  return take_plaintext(job);
}

bool Encoder::take_plaintext(Job& job) {
  const auto portion = input_.take(job.places);
  if (!portion) return false;
  if (chunk_taken_ == 0) chunk_ = open_next_chunk();
  job.piece = {chunk_, *portion};
  chunk_taken_ += portion->size;
  if (chunk_taken_ == parameters_.chunk_size) {
    job.piece.ending = Ending::chunk;
    chunk_taken_ = 0;
  }
  if (portion->is_last) job.piece.ending = final_ending_;
  return true;
}

std::shared_ptr<const OpenChunk> Encoder::open_next_chunk() {
  if (next_.chunk > parameters_.max_chunk()) {
    throw Error(Code::unsupported, "the input needs more chunks than the format allows",
                "use a larger " + option::chunk_size);
  }
  Prefix prefix;
  prefix.chunk = static_cast<std::uint32_t>(next_.chunk);
  fill_random(prefix.nonce);
  if (!parameters_.planned) prefix.link = next_.link;
  prefix.annex = next_.in_annex;
  ++next_.chunk;
  next_.link = prefix.nonce;
  return std::make_shared<OpenChunk>(OpenChunk{prefix, ChunkKeys(key_, parameters_, prefix)});
}

// The text goes straight to where it will be stored. A job stays within one parity group.
void Encoder::lay_out_frames(Job& job, std::size_t count, std::uint64_t most_bytes) {
  const Parameters& p = parameters_;
  job.is_block = false;
  const MutableBytes output = job.output.reserve(count * p.stride());
  if (p.has_parity())
    count = std::min<std::size_t>(count, p.group_data - next_frame_ % p.group_data);
  job.places.clear();
  for (std::size_t i = 0; i < count && most_bytes != 0; ++i) {
    job.places.push_back(
        output.subspan(i * p.stride() + prefix_size, at_most(most_bytes, p.frame_size)));
    most_bytes -= job.places.back().size();
  }
}

void Encoder::number_frames(Job& job) {
  const Parameters& p = parameters_;
  job.frames.clear();
  job.output_size = 0;
  std::size_t left = job.piece.portion.size;
  do {
    Prefix prefix = job.piece.chunk->prefix;
    prefix.frame = next_frame_++;
    prefix.length = static_cast<std::uint32_t>(std::min(left, p.frame_size));
    left -= prefix.length;
    if (left == 0) prefix.ending = job.piece.ending;
    job.frames.push_back(
        {prefix, job.output.bytes().subspan(job.output_size, stored_size(prefix, p))});
    job.output_size += stored_size(prefix, p);
  } while (left != 0);

  if (job.piece.ending != Ending::none) next_frame_ = 0;
  if (!p.has_parity()) return;
  if (!parity_) parity_ = std::make_shared<ParitySum>(p, parity_buffers_);
  job.parity = parity_;
  if (ends_group(job.frames.back().prefix)) parity_.reset();
}

bool Encoder::ends_group(const Prefix& prefix) const {
  return prefix.ends_chunk() || (prefix.frame + 1) % parameters_.group_data == 0;
}

void Encoder::work(std::size_t slot) {
  Job& job = jobs_[slot];
  input_.fetch(job.piece.portion, job.places);
  if (job.is_block) {
    job.output_size =
        codecs_.borrow()->compress(job.places.front().first(job.piece.portion.size),
                                   job.output.reserve(parameters_.max_compressed_block()));
    return;
  }
  for (std::span rest(job.frames); !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), frames_per_batch(parameters_)));
    seal_frames(parameters_, job.piece.chunk->keys, batch);
    rest = rest.subspan(batch.size());
  }
  if (job.parity) job.parity->add(job.frames);
}

void Encoder::commit(std::size_t slot) {
  Job& job = jobs_[slot];
  if (job.is_block) {
    bodies_.add(job.piece, job.output.bytes().first(job.output_size));
  } else {
    write_frames(job);
  }
  if (job.is_block == parameters_.compressed()) committed_ += job.piece.portion.size;
  job.piece = {};
  if (context_.on_progress) context_.on_progress(committed_, input_.expected_size());
}

void Encoder::write_frames(Job& job) {
  const Prefix& last = job.frames.back().prefix;
  if (job.frames.front().prefix.frame == 0) sink_.write(header_);
  sink_.write(job.output.bytes().first(job.output_size));
  if (parameters_.is_signed() && !last.annex) {
    for (const FrameView& frame : job.frames) {
      next_.tags->add(last.chunk, frame.shard().last(tag_size));
    }
  }
  if (job.parity && ends_group(last)) {
    sink_.write(job.parity->finish(last));
    if (last.frame < parameters_.group_data) sink_.write(header_);
  }
  job.parity.reset();
  if (!last.ends_chunk()) return;
  sink_.write(header_);
  sink_.end_chunk();
}

}  // namespace arc::detail
