#pragma once

#include "arc/arc.h"
#include "arc/writer.hpp"
#include "capi/dispatcher.hpp"

struct arc_key {
  arc::Keys keys;
};

struct arc_options {
  arc::Keys keys;
  arc::Context context;
  arc::capi::Callbacks callbacks;
  arc::OpenOptions reading;
  arc::WriteOptions writing;
  arc::Destination destination;
};
