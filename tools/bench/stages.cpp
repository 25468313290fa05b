#include <ctime>

#include "arc/reader.hpp"
#include "arc/writer.hpp"
#include "pipeline/pipeline.hpp"
#include "probe.hpp"

namespace arc {
namespace {

probe::Figures stage_seconds;

/// Processor time, which leaves out waiting for a disk or a pipe.
template <class Work>
double seconds_for(Work&& work, clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec start{};
  timespec end{};
  clock_gettime(clock, &start);
  work();
  clock_gettime(clock, &end);
  return static_cast<double>(end.tv_sec - start.tv_sec) +
         static_cast<double>(end.tv_nsec - start.tv_nsec) / 1e9;
}

}  // namespace

// These two stand in for src/pipeline/pipeline.cpp.
unsigned detail::team_size(unsigned /*wanted*/) {
  return 1;
}

void detail::run_pipeline(Stages& stages, unsigned /*threads*/) {
  while (true) {
    bool found = false;
    stage_seconds["take"] += seconds_for([&] { found = stages.take(0); });
    if (!found) return;
    stage_seconds["work"] += seconds_for([&] { stages.work(0); });
    stage_seconds["commit"] += seconds_for([&] { stages.commit(0); });
  }
}

probe::Figures probe::time_stages(bool encrypting, const std::string& key_file,
                                  const std::string& input, const std::string& output) {
  InputFile key_text(key_file);
  const Keys keys{Key::read_symmetric(key_text, key_file)};
  const double total = seconds_for(
      [&] {
        if (encrypting) {
          InputFile plaintext(input);
          encrypt(plaintext, {.name = output}, keys);
        } else {
          OutputFile plaintext(output);
          Reader(Archive(input), keys).read_to(plaintext);
          plaintext.commit();
        }
      },
      CLOCK_PROCESS_CPUTIME_ID);
  stage_seconds["total"] = total;
  return stage_seconds;
}

}  // namespace arc
