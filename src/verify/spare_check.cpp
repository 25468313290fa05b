#include "verify/spare_check.hpp"

#include "pipeline/pipeline.hpp"
#include "spare/sweep.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t memory_for_checked_rows = 32 * MiB;

class SpareChecker {
 public:
  SpareChecker(ReadSession& session, bool archive_is_sound)
      : session_(session), archive_is_sound_(archive_is_sound) {}

  /// Returns how many more blocks the group's worst stripe could lose.
  std::size_t check(const SpareGroup& group) {
    std::vector<unsigned> rows;
    for (const SpareFile& spare : group.spares) {
      rows.push_back(spare.row);
      if (const auto flaw = spare.flaw_in_ends()) note(spare, *flaw);
    }
    if (group.lost_files() > rows.size()) return 0;
    std::size_t margin = rows.size();
    Sweep sweep(group, rows, memory_for_checked_rows, team_size(session_.context().threads));
    const std::uint64_t stripes = group.plan().stripes();
    for (std::uint64_t first = 0; first < stripes; first += sweep.capacity()) {
      const Stripes run = group.stripes(first, at_most(stripes - first, sweep.capacity()));
      sweep.run(run);
      margin = std::min(margin, judge(group, sweep, run));
      done_ += run.count() * group.plan().block_size * group.segments();
      const std::uint64_t total = session_.volumes().size().value();
      session_.report_progress(std::min(done_, total), total);
    }
    return margin;
  }

  /// From the first damaged byte of a spare to its last.
  std::map<std::uint32_t, Range> damaged;

 private:
  std::size_t judge(const SpareGroup& group, Sweep& sweep, const Stripes& run) {
    std::vector<std::size_t> wrong(run.count());
    for (std::size_t i = 0; i < run.count(); ++i) {
      const BlockSums found = sweep.sums(i);
      const BlockSums due = run.due[i].value_or(found);
      for (std::size_t j = 0; j < found.size(); ++j) wrong[i] += found[j] != due[j] ? 1 : 0;
    }
    std::vector<std::size_t> sound(run.count());
    for (std::size_t row = 0; row < group.spares.size(); ++row) {
      const SpareFile& spare = group.spares[row];
      const auto sums = sweep.subtract(row, spare, run);
      for (std::size_t i = 0; i < run.count(); ++i) {
        const bool must_agree = archive_is_sound_ || wrong[i] == 0;
        if (sums[i] && (!must_agree || (sums[i] == sweep.sums(i) &&
                                        length_before_nuls(sweep.block(row, i)) == 0))) {
          ++sound[i];
        } else {
          note(spare, {spare.records.offset_of(run.first + i), spare.records.record_size()});
        }
      }
    }
    std::size_t margin = group.spares.size();
    for (std::size_t i = 0; i < run.count(); ++i) {
      margin = std::min(margin, sound[i] - std::min(sound[i], archive_is_sound_ ? 0 : wrong[i]));
    }
    return margin;
  }

  void note(const SpareFile& spare, Range range) {
    Range& all = damaged.try_emplace(spare.number, range).first->second;
    all = range_between(std::min(all.offset, range.offset), std::max(end_of(all), end_of(range)));
  }

  ReadSession& session_;
  bool archive_is_sound_;
  std::uint64_t done_ = 0;
};

Finding spare_finding(const std::string& name, Range stored, const std::string& description,
                      bool repairable) {
  Finding finding{{Damage::Kind::spare, name, stored, 0, {}, repairable, description}};
  finding.in_place = true;
  return finding;
}

bool is_same_place(const Finding& first, const Finding& second) {
  const auto overlap = [](Range a, Range b) {
    return a.offset < end_of(b) && b.offset < end_of(a);
  };
  const auto chunks_of = [](const Finding& finding) {
    const auto& plaintext = finding.damage.plaintext;
    const bool to_the_end = plaintext && plaintext->length == Range::to_end;
    return Range{finding.damage.chunk, to_the_end ? Range::to_end : finding.chunk_count};
  };
  if (!overlap(chunks_of(first), chunks_of(second))) return false;
  // Data that is back is mended, even if no header copy could be chosen for it.
  if (first.damage.plaintext && second.damage.kind == Damage::Kind::header) return false;
  const Range a = first.damage.stored;
  const Range b = second.damage.stored;
  return a.length == 0 || b.length == 0 || first.is_cut() || second.is_cut() || overlap(a, b);
}

std::string warning_of(const UnusableSpare& spare) {
  return spare.object.name + ": " + spare.cause() + "; it protects nothing here: run " +
         option::protect;
}

}  // namespace

SpareCheck check_spares(ReadSession& session, const SpareSet& spares, bool archive_is_sound) {
  using Reason = UnusableSpare::Reason;
  SpareCheck result;
  std::map<std::string, UnusableSpare> unusable;
  for (const UnusableSpare& spare : spares.unusable()) unusable.emplace(spare.object.name, spare);

  if (const auto& order = spares.order()) {
    SpareChecker checker(session, archive_is_sound);
    std::size_t rows = spares.groups().size() == order->plan.groups ? most_in_spare_group : 0;
    std::set<std::uint32_t> present;
    std::set<std::string> taken;
    for (const auto& [number, group] : spares.groups()) {
      rows = std::min(rows, checker.check(group));
      for (const SpareFile& spare : group.spares) {
        present.insert(spare.number);
        taken.insert(spare.object.name);
      }
    }
    for (std::uint32_t number = 0; number < order->spares; ++number) {
      if (present.contains(number) && !checker.damaged.contains(number)) continue;
      const std::string name = spares.name_of(number);
      Finding finding = spare_finding(name, {0, 0}, "the spare file is missing", true);
      Damage& damage = finding.damage;
      if (present.contains(number)) {
        damage.stored = checker.damaged.at(number);
        damage.description = "the spare file is damaged";
      } else if (const auto other = unusable.extract(name)) {
        const Reason reason = other.mapped().reason;
        finding = spare_finding(name, {0, other.mapped().object.size}, other.mapped().cause(),
                                reason != Reason::foreign && reason != Reason::newer);
      } else if (taken.contains(name)) {
        finding = spare_finding(name, {0, 0}, "the spare file is missing, and another has its name",
                                false);
      }
      if (damage.repairable) result.to_rebuild[number] = name;
      result.findings.push_back(finding);
    }
    result.margin = margin_of(*order, order->spares - result.findings.size(), rows);
  }
  for (const auto& [name, spare] : unusable) {
    if (spare.reason == Reason::damaged) {
      result.findings.push_back(spare_finding(name, {0, spare.object.size}, spare.cause(), false));
    } else {
      session.warn(warning_of(spare));
    }
  }
  return result;
}

Spares margin_of(const SpareOrder& order, std::uint64_t sound, std::uint64_t rows) {
  const SparePlan& plan = order.plan;
  Spares spares{sound, order.spares};
  if (plan.is_set()) {
    spares.files_to_lose = rows;
  } else {
    // A stretch may start and end in the same stripe.
    spares.bytes_to_lose = rows == 0 ? 0 : rows * plan.segment_size - plan.block_size;
  }
  return spares;
}

void warn_of_unusable(ReadSession& session, const SpareSet& spares) {
  for (const UnusableSpare& spare : spares.unusable()) session.warn(warning_of(spare));
}

std::vector<Finding> mended_but_for(std::vector<Finding> found, const std::vector<Finding>& left) {
  // Past this, comparing each with each would take long, and the verdict is plain.
  const bool is_hopeless = left.size() > 1000;
  std::vector<bool> is_listed(left.size(), is_hopeless && !found.empty());
  for (Finding& finding : found) {
    finding.damage.repairable = !is_hopeless;
    for (std::size_t i = 0; !is_hopeless && i < left.size(); ++i) {
      if (!is_same_place(finding, left[i])) continue;
      finding.damage.repairable = false;
      is_listed[i] = true;
    }
  }
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (is_listed[i]) continue;
    found.push_back(left[i]);
    found.back().damage.repairable = false;
  }
  return found;
}

}  // namespace arc::detail
