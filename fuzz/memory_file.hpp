#pragma once
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/target.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

// The input as a file, for readers that take a path. Each call replaces the last one's bytes.
inline FilePath memory_file(std::string_view bytes) {
  static const int descriptor = ::memfd_create("input", 0);
  insist(::ftruncate(descriptor, 0) == 0);
  insist(::pwrite(descriptor, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));
  return {"/proc/self/fd/" + std::to_string(descriptor)};
}

}  // namespace flopcast::core
