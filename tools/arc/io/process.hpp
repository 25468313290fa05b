#pragma once

#include "arc/error.hpp"

namespace arc::cli {

/// Call first. Forbids core dumps, plugs closed standard descriptors, and makes fatal signals clean
/// up: the terminal is restored and unfinished outputs are removed.
void prepare_process();

/// If `error` only means that the reader of standard output has left, as `head` does, dies quietly
/// by SIGPIPE. Otherwise returns.
void end_if_reader_left(const Error& error);

}  // namespace arc::cli
