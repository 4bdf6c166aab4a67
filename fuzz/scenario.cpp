#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "fuzz/target.hpp"
#include "models/scenario/resolved.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    // No file is opened: `extends` is not followed, and every reader refuses.
    static const Library library = [] {
      const auto refuse = []<class Result, class... Arguments>(std::function<Result(Arguments...)>& reader) {
        reader = [](Arguments...) -> Result { throw InputError("", "no files here"); };
      };
      Library own{standard_library().catalog};
      refuse(own.read_json);
      refuse(own.read_model_config);
      refuse(own.read_job_trace);
      refuse(own.read_quote);
      refuse(own.read_price_list);
      return own;
    }();
    Document document{parse_json(bytes, "input")};
    // The name doubles as a key to set.
    if (const Value* name = document.own.find("name")) document.set(std::string(name->text()), 8);
    resolve(document, library);
  });
}
