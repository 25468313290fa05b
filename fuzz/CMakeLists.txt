# The library's objects, but for its source of randomness and its calls of ssh-keygen: these
# programs bring stand-ins.
set(library "$<TARGET_OBJECTS:arc_objects>")
foreach(replaced crypto/random sign/authorship sign/signing)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/${replaced}.cpp
    TARGET_DIRECTORY arc_objects PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(library "$<FILTER:${library},EXCLUDE,${replaced}[.]cpp>")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(arc_fuzz_targets OBJECT ${sources})
target_link_libraries(arc_fuzz_targets PUBLIC arc_objects)
set_target_properties(arc_fuzz_targets PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
arc_set_compile_options(arc_fuzz_targets)

add_executable(arc_replay replay.cpp ${library})
target_link_libraries(arc_replay PRIVATE arc_fuzz_targets)
file(GLOB corpora CONFIGURE_DEPENDS corpus/*)
foreach(corpus IN LISTS corpora)
  get_filename_component(target ${corpus} NAME)
  add_test(NAME fuzz.${target} COMMAND arc_replay ${target} ${corpus})
endforeach()

add_executable(arc_campaign campaign.cpp ${library})
target_link_libraries(arc_campaign PRIVATE arc_fuzz_targets)
add_test(NAME fuzz.campaign COMMAND arc_campaign 4000 0)
# Repair syncs its small files, which costs nothing in memory.
if(EXISTS /dev/shm)
  set_tests_properties(fuzz.campaign PROPERTIES ENVIRONMENT TMPDIR=/dev/shm)
endif()

# run.sh sets the flags that instrument the code.
if(ARC_LIBFUZZER)
  add_executable(arc_fuzz libfuzzer.cpp ${library})
  target_link_libraries(arc_fuzz PRIVATE arc_fuzz_targets -fsanitize=fuzzer)
endif()
