# How the library and the command are compiled.
function(arc_set_compile_options target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${ARC_WERROR}>:-Werror> -fstack-protector-strong)
  # Fortified calls need the optimiser, and hide from the sanitizers.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize|_FORTIFY_SOURCE")
    target_compile_options(${target} PRIVATE
      "$<$<CONFIG:Release>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
  endif()
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <deque> <functional>
      <list> <map> <memory> <mutex> <optional> <set> <span> <stdexcept> <string> <vector>)
  endif()
endfunction()
