#pragma once

#include "kernels/kernels.hpp"

namespace arc::detail {

/// `table` without the kernels that give a wrong answer to a known question.
Kernels passing_self_tests(Kernels table);

}  // namespace arc::detail
