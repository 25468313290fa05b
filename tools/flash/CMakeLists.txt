# The model flash drive, which is never installed. run.sh builds it.
add_executable(arc_flash EXCLUDE_FROM_ALL costs.cpp main.cpp serve.cpp translation.cpp)
target_link_libraries(arc_flash PRIVATE PkgConfig::ARC_FUSE)
target_compile_definitions(arc_flash PRIVATE ${ARC_DEFINITIONS})
set_target_properties(arc_flash PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
arc_set_compile_options(arc_flash)
