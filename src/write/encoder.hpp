#pragma once

#include "arc/context.hpp"
#include "codec/codec.hpp"
#include "frame/tag_list.hpp"
#include "pipeline/pipeline.hpp"
#include "write/body_queue.hpp"
#include "write/parity_sum.hpp"

namespace arc::detail {

/// A sink that is told where chunks end.
class ChunkSink : public Sink {
 public:
  virtual void end_chunk() = 0;
};

/// For a single stream, in which chunks simply follow one another.
class JoinedChunks final : public ChunkSink {
 public:
  explicit JoinedChunks(Sink& sink) : sink_(sink) {}
  void write(Bytes bytes) override { sink_.write(bytes); }
  void end_chunk() override {}

 private:
  Sink& sink_;
};

/// Where in an archive to start writing.
struct Origin {
  std::uint64_t chunk = 0;
  Nonce link{};
  bool in_annex = false;
  /// Of a signed archive's data frames before this. An encoder adds its own.
  std::shared_ptr<TagList> tags = std::make_shared<TagList>();
};

/// Turns plaintext into stored chunks. With compression its jobs are of two kinds: blocks to
/// compress, and the frames that those fill.
class Encoder final : private Stages {
 public:
  /// The key and the sink must outlive it.
  Encoder(const Header& header, const FileKey& key, ChunkSink& sink, Context context,
          const Origin& origin = {});

  void write(Bytes plaintext);
  /// Returns how many bytes the source had.
  std::uint64_t write_from(Source& source, std::uint64_t limit = Range::to_end);
  /// `Ending::chunk` is for a writer that leaves the rest to others. Its last chunk must be full.
  void finish(Ending ending = Ending::archive);
  /// Once it has finished: where what follows would start.
  const Origin& next() const { return next_; }

 private:
  struct Job {
    bool is_block = false;
    ChunkPiece piece;
    std::vector<MutableBytes> places;
    Buffer plaintext;  ///< of a block
    Buffer output;     ///< the block compressed, or the stored frames
    std::size_t output_size = 0;
    std::vector<FrameView> frames;
    std::shared_ptr<ParitySum> parity;
  };

  bool take(std::size_t slot) override;
  void work(std::size_t slot) override;
  void commit(std::size_t slot) override;
  void cancel() noexcept override { input_.cancel(); }

  bool take_plain_frames(Job& job);
  bool take_body_frames(Job& job);
  bool take_block(Job& job);
  bool take_plaintext(Job& job);
  std::shared_ptr<const OpenChunk> open_next_chunk();
  void lay_out_frames(Job& job, std::size_t count, std::uint64_t most_bytes);
  void number_frames(Job& job);
  void write_frames(Job& job);
  bool ends_group(const Prefix& prefix) const;

  Parameters parameters_;
  ByteVector header_;
  const FileKey& key_;
  ChunkSink& sink_;
  Context context_;
  unsigned threads_;
  std::size_t batch_frames_;
  Pool<Codec> codecs_;
  Pool<Buffer> parity_buffers_;
  std::vector<Job> jobs_;
  InputCutter input_;
  BodyQueue bodies_;
  Ending final_ending_ = Ending::archive;

  Origin next_;  ///< its tags belong to `commit`, and the rest to `take`

  // These belong to `take`.
  std::shared_ptr<const OpenChunk> chunk_;
  std::uint64_t chunk_taken_ = 0;
  std::uint32_t next_frame_ = 0;
  std::shared_ptr<ParitySum> parity_;

  std::uint64_t committed_ = 0;
};

}  // namespace arc::detail
