#include "models/hardware/gpu.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Gpu::record() {
  static const Record record =
      Declare<Gpu>()
          .field("memory_gib", &Gpu::memory, "Memory that the driver leaves to programs.",
                 {.min = 1, .max = 1e6, .required = true})
          .field("memory_gb_s", &Gpu::memory_bandwidth, "Memory bandwidth.", {.min = 10, .max = 1e7, .required = true})
          .field("bf16_tflops", &Gpu::peak_bf16, "Dense bf16 and fp16 peak: half of a sparse headline.",
                 {.min = 1, .max = 1e7, .required = true})
          .field("fp8_tflops", &Gpu::peak_fp8, "Dense FP8 peak. Left out, the GPU has no FP8.", {.min = 1, .max = 1e7})
          .field("fp4_tflops", &Gpu::peak_fp4, "Dense FP4 peak. Left out, the GPU has no FP4.", {.min = 1, .max = 1e7})
          .field("boost_ratio", &Gpu::boost_ratio,
                 "The clock at which its peaks are quoted, over that of its architecture's reference part. It gains "
                 "nothing once power binds.",
                 {.min = 0.5, .max = 2})
          .field("processors", &Gpu::sms, "SMs or compute units.", {.min = 1, .max = 1e5})
          .field("tdp_w", &Gpu::tdp, "Power limit.", {.min = 10, .max = 1e5, .required = true})
          .field("idle_w", &Gpu::idle, "Idle draw; a tenth of the limit by default.", {.max = 1e5, .positive = true})
          .field("scale_up", &Gpu::scale_up, "How the GPUs of a domain are joined.")
          .field("scale_up_gb_s", &Gpu::scale_up_bandwidth, "All of one GPU's scale-up links, in one direction.",
                 {.min = 1, .max = 1e9})
          .field("price_usd", &Gpu::price, "One GPU, without its share of the host.", {.max = 1e8})
          .field("release_year", &Gpu::release_year,
                 "When its generation first shipped, such as 2022.8, which its resale follows. By default two years "
                 "before the start.",
                 {.min = 2000, .max = 2100})
          .field("measured_gpus", &Gpu::measured_gpus,
                 "The largest run of this GPU that the constants were fitted to; 0 if it is uncalibrated.")
          .field("architecture", &Gpu::architecture, "Kernel and collective efficiencies.", {.fallback = "generic"})
          .field("server", &Gpu::server, "The node that holds it.", {.fallback = "generic"});
  return record;
}

void Gpu::finish(Reading& reading) {
  if (idle == Watts{}) idle = tdp / 10;
  if (idle > tdp / 2) reading.refuse("idle_w", "is over half of tdp_w. Lower it.");
}

}  // namespace flopcast::core
