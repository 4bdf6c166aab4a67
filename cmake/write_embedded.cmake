# Run with -P: writes FILES into OUTPUT as the C++ source of FUNCTION.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  cmake_path(GET path FILENAME name)
  string(APPEND entries "      {\"${name}\", R\"catalog(${text})catalog\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"engine/io/scenario/embedded_catalog.hpp\"

std::vector<flopcast::core::EmbeddedFile> flopcast::core::${FUNCTION}() {
  return {
${entries}  };
}
")
