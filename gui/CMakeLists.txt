find_package(Qt6 6.2 QUIET COMPONENTS Widgets Charts)
if(NOT Qt6_FOUND)
  message(STATUS "Qt 6 Widgets and Charts were not found, so flopcast-gui is skipped. "
                 "On Debian, install qt6-base-dev, qt6-charts-dev and libqt6opengl6-dev.")
  return()
endif()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(flopcast_gui STATIC ${sources})
target_link_libraries(flopcast_gui PUBLIC flopcast_io Qt6::Widgets PRIVATE Qt6::Charts Threads::Threads)
target_compile_definitions(flopcast_gui PUBLIC QT_NO_KEYWORDS FLOPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The time goes in the library and in Qt, so optimising this glue further would only slow the build.
target_compile_options(flopcast_gui PRIVATE $<$<CONFIG:Release>:-O1>)
flopcast_strict(flopcast_gui)

add_executable(flopcast-gui main.cpp)
target_link_libraries(flopcast-gui PRIVATE flopcast_gui)
flopcast_strict(flopcast-gui)
include(GNUInstallDirs)
install(TARGETS flopcast-gui)

add_executable(bench_gui EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/gui/edit_latency.cpp)
target_link_libraries(bench_gui PRIVATE flopcast_gui)
flopcast_strict(bench_gui)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL add_dependencies bench bench_gui)

if(FLOPCAST_TESTS)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/gui/*.cpp)
  add_executable(gui_tests ${tests})
  target_link_libraries(gui_tests PRIVATE flopcast_gui test_support Qt6::Test)
  target_compile_definitions(gui_tests PRIVATE FLOPCAST_PROGRAM="$<TARGET_FILE:flopcast>"
                                               FLOPCAST_GUI_PROGRAM="$<TARGET_FILE:flopcast-gui>")
  add_dependencies(gui_tests flopcast flopcast-gui)
  add_test(NAME gui COMMAND gui_tests)
endif()
