# The library's objects, with stages.cpp in place of its pipeline. tools/benchmark.sh builds it.
add_executable(arc_probe EXCLUDE_FROM_ALL probe.cpp loops.cpp stages.cpp
  "$<FILTER:$<TARGET_OBJECTS:arc_objects>,EXCLUDE,/pipeline/pipeline\\.cpp>")
add_dependencies(arc_probe arc_objects)
target_include_directories(arc_probe PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(arc_probe PRIVATE ${ARC_DEPENDENCIES})
target_compile_definitions(arc_probe PRIVATE ${ARC_DEFINITIONS})
set_target_properties(arc_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
arc_set_compile_options(arc_probe)
