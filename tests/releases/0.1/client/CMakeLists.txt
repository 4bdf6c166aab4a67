# Programs as they were written against release 0.1. They must build and pass unchanged.
cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)

find_package(flopcast 0.1 REQUIRED)
foreach(name days_to_train whole_api)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE flopcast::flopcast)
endforeach()
