#include <bit>
#include <cmath>

#include "base/options.hpp"
#include "base/sizes.hpp"
#include "fill/steps.hpp"
#include "os/processors.hpp"

// A reserve is a count, not a place. So give back blocks that are already overwritten, in a shape
// that the allocator likes less than the blocks it has kept, and take the same amount again.
namespace arc::detail {
namespace {

/// Without a map of the free space, there is no telling when all of it has been reached.
constexpr unsigned blind_rounds = 3;
/// How many rounds in a row may gain nothing.
constexpr unsigned many_idle_rounds = 20;
constexpr unsigned few_idle_rounds = 2;
/// More than ext4 and xfs keep back on a small disk, beyond what they own up to.
constexpr std::uint64_t hidden_reserve_guess = 24 * MiB;
constexpr std::uint64_t crumb_total = 8 * MiB;

/// Long requests prefer long free extents, so short holes send them to the reserve's long ones.
void reach_long_extents(FillerFiles& fillers, std::uint64_t unreached, unsigned round) {
  constexpr std::uint64_t most_holes = 16384;
  const std::uint64_t amount = unreached + unreached / 4 + hidden_reserve_guess;
  const std::uint64_t hole = std::max<std::uint64_t>(64 * KiB, std::bit_ceil(amount / most_holes));
  if (!fillers.scatter_holes(amount, hole, round)) fillers.cut(amount);
  fillers.retake(4 * MiB);
}

/// Single blocks prefer short free extents, so one long gap sends them to the reserve's short ones.
void reach_short_extents(const FillSite& site, FillerFiles& fillers, Coverage& coverage,
                         unsigned round) {
  // The first gap is at the end. Steps of the golden ratio put each far from all before it.
  const double position = 1 - std::fmod(round * 0.618034, 1.0);
  const SpaceCounts counts = site.space.counts();
  // The gap has to take the place of all that is free now.
  const std::uint64_t amount =
      std::min<std::uint64_t>(counts.free + hidden_reserve_guess, 256 * MiB) / MiB * MiB;
  if (!coverage.unreached() || !fillers.open_gap(amount, position)) fillers.cut(crumb_total);
  FillerFiles small_files(site, coverage, fillers.write());
  if (round % 2 == 0) small_files.take_crumbs(crumb_total);
  fillers.retake(at_most(counts.block, MiB));
  // Until a sync, ext4 counts their blocks as free and leaves them off its map, as if set aside.
  small_files.release();
}

void chase_reserve(const FillSite& site, FillerFiles& fillers, Coverage& coverage,
                   BoundedStep& step, unsigned most_idle_rounds) {
  std::optional<std::uint64_t> unreached;
  const auto finished = [&] {
    unreached = coverage.unreached();
    return unreached == 0U;
  };
  if (finished()) return;
  // A round cannot stop halfway, so it has to be short next to the time allowed.
  const std::uint64_t most = std::max(GiB, site.space.counts().total / 16);
  const std::uint64_t first = unreached.value_or(Range::to_end);
  std::uint64_t least = first;
  for (unsigned round = 0, idle = 0; unreached ? idle < most_idle_rounds : round < blind_rounds;
       ++round) {
    if (site.run.allowance() == 0) return step.stop_early(option::fill_size + " was reached");
    if (!(unreached ? step.may_go_on(first - least, first) : step.may_go_on(round, blind_rounds)))
      return;
    reach_long_extents(fillers, std::min(most, unreached.value_or(site.space.counts().free)),
                       round);
    if (finished() || !step.may_go_on()) return;
    reach_short_extents(site, fillers, coverage, round);
    if (finished()) return;
    idle = unreached.value_or(least) < least ? 0 : idle + 1;
    least = std::min(least, unreached.value_or(least));
  }
}

}  // namespace

void release_set_aside_blocks(const FillSite& site) {
  // A processor's share is 512 blocks, and what is left of earlier shares. A single allocated
  // block comes out of it and starts no new one, and is then freed for all to use.
  constexpr int files = 128;
  constexpr std::uint64_t blocks_per_file = 15;
  if (!site.space.is(FilesystemFacts::Kind::ext) || site.space.room() < MiB) return;
  const std::uint64_t block = site.space.counts().block;
  os::on_each_processor([&] {
    for (int count = 0; count < files; ++count) {
      const os::File file = site.scratch.nameless_file();
      for (std::uint64_t index = 0; index < blocks_per_file; ++index) {
        if (!file || os::allocate_blocks(file, {index * block, block})) return;
      }
      site.run.show_progress();
    }
  });
  site.space.sync();
}

std::uint64_t set_aside_bytes(const Space& space, Coverage& coverage) {
  if (!space.is(FilesystemFacts::Kind::ext) || !coverage.unreached()) return 0;
  const std::uint64_t counted = space.counts().free;
  return counted - std::min(counted, coverage.mapped_free());
}

bool leaves_own_blocks_unwritten(const FillSite& site) {
  if (!site.space.is(FilesystemFacts::Kind::ext)) return true;
  // With bigalloc a block takes a whole cluster, and the rest of that stays as it was.
  const std::uint64_t block = site.space.counts().block;
  const os::File file = site.scratch.nameless_file();
  return file && !os::allocate_blocks(file, {0, block}) &&
         file.examine(site.space.path()).stored > block;
}

void move_reserve(const FillSite& site, FillerFiles& fillers, Coverage& coverage) {
  if (coverage.unreached() == 0U && set_aside_bytes(site.space, coverage) == 0) return;
  BoundedStep step(site.run, "reserve-step", "reaching the filesystem's hidden reserve", 0.15);
  // On xfs the mopping up follows, and a fresh start serves better than more rounds.
  const bool patient = !site.space.is(FilesystemFacts::Kind::xfs);
  chase_reserve(site, fillers, coverage, step, patient ? many_idle_rounds : few_idle_rounds);
  // Anybody's small file can have had more blocks set aside meanwhile.
  if (set_aside_bytes(site.space, coverage) == 0 || !step.may_go_on()) return;
  fillers.cut(crumb_total);
  release_set_aside_blocks(site);
  fillers.retake(4 * MiB);
  chase_reserve(site, fillers, coverage, step, many_idle_rounds);
}

void mop_up(const FillSite& site, Coverage& coverage) {
  constexpr unsigned most_tries = 8;
  const auto worth_a_try = [&] {
    const std::uint64_t unreached = coverage.unreached().value_or(0);
    return unreached != 0 && unreached < GiB && site.run.allowance() != 0;
  };
  if (!worth_a_try()) return;
  BoundedStep step(site.run, "reserve-step", "overwriting what the fill's own records took", 0.02);
  for (unsigned tries = 0; tries < most_tries && worth_a_try() && step.may_go_on(); ++tries) {
    {
      // Small files go first, to where this hoard's own records would otherwise go again.
      FillerFiles small_files(site, coverage, FillerFiles::Write::where_unreached);
      if (tries % 2 == 1) small_files.take_crumbs(tries * MiB);
      FillerFiles fillers(site, coverage, FillerFiles::Write::where_unreached);
      fillers.retake(1024 * MiB);
      chase_reserve(site, fillers, coverage, step, few_idle_rounds + tries);
    }
    site.space.sync();
  }
}

}  // namespace arc::detail
