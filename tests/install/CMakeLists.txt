# A project of a user's, built against the installed library.
cmake_minimum_required(VERSION 3.22)
project(days_to_train LANGUAGES CXX)

find_package(flopcast 0.1 REQUIRED)
add_executable(days_to_train days_to_train.cpp)
target_link_libraries(days_to_train PRIVATE flopcast::flopcast)
