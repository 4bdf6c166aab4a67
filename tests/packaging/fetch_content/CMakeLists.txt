# A project of a user's that takes Flopcast by FetchContent. It fails to configure if more than the library comes along.
cmake_minimum_required(VERSION 3.22)
project(fetches_flopcast LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(flopcast GIT_REPOSITORY ${FLOPCAST_URL} GIT_TAG main)
FetchContent_MakeAvailable(flopcast)

add_executable(days_to_train ../../releases/0.1/client/days_to_train.cpp)
target_link_libraries(days_to_train PRIVATE flopcast::flopcast)

foreach(target flopcast flopcast-gui bench test_support fuzz_replay)
  if(TARGET ${target})
    message(FATAL_ERROR "Flopcast added the target ${target}")
  endif()
endforeach()
if(CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "Flopcast set this project's build type")
endif()
