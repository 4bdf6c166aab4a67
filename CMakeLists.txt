cmake_minimum_required(VERSION 3.22)
project(flopcast VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Simulator and capacity and cost planner for GPU clusters")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options($<$<CONFIG:>:-O2>)  # a parent project with no build type still gets a fast simulator
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(FLOPCAST_WERROR "Treat warnings as errors" OFF)
option(FLOPCAST_TESTS "Build the tests" ON)
option(FLOPCAST_UNITY "Compile each layer as one unit. Turn it off for quicker rebuilds of single files" ON)
set(FLOPCAST_PYTHON ON CACHE STRING "Build the Python package: ON where Python and pybind11 are found, OFF or REQUIRED")
option(FLOPCAST_FUZZ "Link the targets in fuzz/ with libFuzzer" OFF)

find_package(Boost 1.74 REQUIRED)
find_package(date 3.0 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(XLSXWRITER_LIBRARY xlsxwriter REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

include(GNUInstallDirs)
include(cmake/layers.cmake)
include(cmake/catalog.cmake)

flopcast_layer(models models PUBLIC fmt::fmt PRIVATE Boost::headers ICU::uc)
flopcast_layer(sim engine/sim PUBLIC flopcast_models PRIVATE Boost::headers TBB::tbb)
flopcast_layer(study engine/study PUBLIC flopcast_sim)
flopcast_layer(search engine/search PUBLIC flopcast_study PRIVATE Eigen3::Eigen TBB::tbb)
flopcast_layer(present engine/present PUBLIC flopcast_search PRIVATE ICU::uc)
flopcast_layer(io engine/io PUBLIC flopcast_present
               PRIVATE date::date ICU::uc ICU::i18n nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp
                       ${XLSXWRITER_LIBRARY} ${ZIP_LIBRARY})
flopcast_layer(commands engine/commands PUBLIC flopcast_io)
flopcast_glue(flopcast_search flopcast_present flopcast_commands)
flopcast_embed_catalog(flopcast_io)
set_property(SOURCE models/base/version.cpp PROPERTY COMPILE_DEFINITIONS FLOPCAST_VERSION="${PROJECT_VERSION}")

add_subdirectory(api)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()  # a project that takes Flopcast by FetchContent wants the library alone
endif()

if(FLOPCAST_TESTS)
  enable_testing()
endif()
# The system's own by default, since that is the one that the scripts' packages and the .deb are for.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
foreach(folder cli gui python bench packaging)
  add_subdirectory(${folder})
endforeach()
if(FLOPCAST_TESTS)
  add_subdirectory(tests)
endif()
if(FLOPCAST_TESTS OR FLOPCAST_FUZZ)
  add_subdirectory(fuzz)
endif()
