#pragma once

#define ARC_API __attribute__((visibility("default")))
