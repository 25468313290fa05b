# A part of the command, and not of the library, which it uses like any other program.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(arc_tar STATIC ${sources})
target_include_directories(arc_tar
  PUBLIC ${PROJECT_SOURCE_DIR}/include .. PRIVATE ${ARC_LIBARCHIVE_INCLUDE_DIRS})
target_compile_definitions(arc_tar PRIVATE ${ARC_DEFINITIONS})
set_target_properties(arc_tar PROPERTIES POSITION_INDEPENDENT_CODE ON)
arc_set_compile_options(arc_tar)

# The shared libarchive loads libxml2, ICU and more, which would slow every start of arc. The
# static one gives just its tar reader.
find_library(ARC_LIBARCHIVE_FILE NAMES libarchive.a archive NAMES_PER_DIR
  HINTS ${ARC_LIBARCHIVE_LIBRARY_DIRS} REQUIRED)
target_link_libraries(arc_tar PRIVATE ${ARC_LIBARCHIVE_FILE} Threads::Threads)
