#include "spare/spare_writer.hpp"

#include "base/options.hpp"
#include "pipeline/pipeline.hpp"
#include "spare/spare_set.hpp"
#include "spare/sweep.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t memory_for_new_rows = 48 * MiB;

/// Spares that are made in one reading of their group.
struct SparePass {
  std::uint32_t group;
  std::vector<std::uint32_t> spares;
};

/// More at once would leave each too little memory for long reads, or run too many uploads.
std::vector<SparePass> passes_for(const std::map<std::uint32_t, std::string>& names,
                                  std::uint32_t groups) {
  const std::size_t most_at_once = is_remote(names.begin()->second) ? 10 : 32;
  std::map<std::uint32_t, std::vector<std::uint32_t>> by_group;
  for (const auto& [number, name] : names) by_group[number % groups].push_back(number);
  std::vector<SparePass> passes;
  for (const auto& [group, numbers] : by_group) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i % most_at_once == 0) passes.push_back({group, {}});
      passes.back().spares.push_back(numbers[i]);
    }
  }
  return passes;
}

class NewSpare {
 public:
  NewSpare(const SpareGroup& group, const SpareText& text, const std::string& name)
      : NewSpare(group, encode_spare_text(text), name) {}

  void add(std::uint64_t stripe, Bytes block, const BlockSums& sums) {
    upload_->write(block);
    upload_->write(records_.table_for(stripe, block, sums));
  }

  void commit(const SpareText& text) {
    upload_->write(encode_spare_text(text));
    upload_->commit();
  }

 private:
  NewSpare(const SpareGroup& group, const ByteVector& text, const std::string& name)
      : records_(group.plan(), group.segments(), text),
        upload_(
            create_object(name, {.overwrite = true}, Naming::when_whole, records_.file_size())) {
    upload_->write(text);
  }

  SpareRecords records_;
  std::unique_ptr<Upload> upload_;
};

/// A spare must not take zeros for what could not be read, or bytes that have changed.
void require_all_read(const Sweep& sweep, const SpareGroup& group, const Volumes& volumes) {
  for (unsigned segment = 0; segment < group.segments(); ++segment) {
    if (sweep.segment(segment).absent.empty()) continue;
    throw Error(Code::io, volumes.name() + " could not all be read again, or has shrunk meanwhile",
                "check it with " + option::verify);
  }
}

}  // namespace

void write_spares(const Volumes& volumes, const Parameters& parameters,
                  const std::vector<CoveredChunk>& chunks, const SpareOrder& order,
                  const std::map<std::uint32_t, std::string>& names, const Context& context) {
  const SparePlan& plan = order.plan;
  const std::vector<SparePass> passes = passes_for(names, plan.groups);
  const std::uint64_t size_of_pass = volumes.size().value() / plan.groups;
  std::uint64_t done = 0;
  for (const SparePass& pass : passes) {
    SpareText text{order};
    for (std::size_t i = pass.group; i < chunks.size(); i += plan.groups) {
      text.chunks.push_back(chunks[i]);
    }
    const SpareGroup group(volumes, parameters, plan, text.chunks);
    std::vector<NewSpare> spares;
    std::vector<unsigned> rows;
    for (const std::uint32_t number : pass.spares) {
      text.number = number;
      spares.emplace_back(group, text, names.at(number));
      rows.push_back(number / plan.groups);
    }

    Sweep sweep(group, rows, memory_for_new_rows, team_size(context.threads));
    for (Stripes run; run.first < plan.stripes(); run.first += run.count()) {
      run.due.resize(at_most(plan.stripes() - run.first, sweep.capacity()));
      sweep.run(run);
      require_all_read(sweep, group, volumes);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 0; i < run.count(); ++i) {
          spares[row].add(run.first + i, sweep.block(row, i), sweep.sums(i));
        }
      }
      if (!context.on_progress) continue;
      context.on_progress(done + size_of_pass / plan.stripes() * (run.first + run.count()),
                          passes.size() * size_of_pass);
    }
    done += size_of_pass;

    if (was_written_again(volumes, parameters, plan, text.chunks)) {
      throw Error(Code::io, volumes.name() + " was written to meanwhile",
                  "run this again when nothing else is writing it");
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      text.number = pass.spares[row];
      spares[row].commit(text);
    }
  }
}

}  // namespace arc::detail
