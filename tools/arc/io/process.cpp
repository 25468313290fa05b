#include "io/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)
#include <sys/prctl.h>
#endif

#include "arc/files.hpp"
#include "io/affinity.hpp"
#include "io/descriptors.hpp"
#include "io/terminal.hpp"

namespace arc::cli {
namespace {

void forbid_core_dumps() {
#ifdef PR_SET_DUMPABLE
  // Unlike the limit, this holds when cores are piped to a collector, and children do not inherit
  // it.
  if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0) return;
#endif
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  limit.rlim_cur = 0;
  setrlimit(RLIMIT_CORE, &limit);
}

/// Otherwise the next file opened would take the number, and messages could land in an archive.
/// Each plug faces the wrong way, so that using it still fails: a closed input is not an empty one.
void plug_closed_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    if (open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) != descriptor) {
      throw failed_call("open /dev/null");
    }
  }
}

[[noreturn]] void clean_up_and_die(int signal) {
  abandon_unfinished_work();
  restore_terminal();
  struct sigaction action {};
  action.sa_handler = SIG_DFL;
  sigaction(signal, &action, nullptr);
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  static_cast<void>(raise(signal));
  _exit(128 + signal);  // A container's first process cannot kill itself.
}

pthread_t main_thread;

/// Any other thread would clean up while the main one goes on making files.
void die_on_main_thread(int signal) {
  const bool is_passed_on = signal != SIGABRT && pthread_equal(pthread_self(), main_thread) == 0 &&
                            pthread_kill(main_thread, signal) == 0;
  if (!is_passed_on) clean_up_and_die(signal);
}

/// Children would inherit SIG_IGN, but they do not inherit a handler.
void let_the_write_fail(int /*signal*/) {}

/// A signal that is ignored, as under nohup, stays so.
void handle_unless_taken(int signal, void (*handler)(int)) {
  struct sigaction action {};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void prepare_process() {
  undo_openmp_pin();
  forbid_core_dumps();
  plug_closed_descriptors();
  main_thread = pthread_self();
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGABRT}) {
    handle_unless_taken(signal, die_on_main_thread);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle_unless_taken(signal, let_the_write_fail);
}

void end_if_reader_left(const Error& error) {
  if (error.system_error() != EPIPE) return;
  pollfd output{STDOUT_FILENO, POLLOUT, 0};
  if (poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0) {
    clean_up_and_die(SIGPIPE);
  }
}

}  // namespace arc::cli
