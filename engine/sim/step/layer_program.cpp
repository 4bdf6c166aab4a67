#include "engine/sim/step/layer_program.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flopcast::core {
namespace {

// Writes one pass: its kernels, with each transfer beside the kernels that may hide it.
class PassWriter {
 public:
  PassWriter(const TrainingJob& job, CommunicatorRoutes& routes, Pass pass, const LayerCost& cost, Program& program)
      : job_(job),
        stack_(job.stack()),
        routes_(routes),
        pass_(pass),
        cost_(cost),
        program_(program),
        unspent_(cost.total()) {}

  void layer(bool moe) {
    tensor_block(cost_.attention_in, cost_.attention_out);
    if (job_.shape.exchanges_heads) {
      head_exchange();
    } else {
      context_ring();
    }
    if (cost_.mlp_in > Seconds{}) tensor_block(cost_.mlp_in, cost_.mlp_out);
    if (moe) experts();
    program_.spend(unspent_);
    launch(moe);
  }

  void embedding() {
    const bool scatters = job_.layout.sequence_parallel;
    if (pass_ == Pass::forward) tensor(scatters ? Collective::reduce_scatter : Collective::all_reduce, bf16_size, {});
    if (pass_ == Pass::backward && scatters && !job_.training.frozen()) tensor(Collective::all_gather, bf16_size, {});
    program_.spend(unspent_);
  }

  void head() {
    if (pass_ == Pass::backward) {
      column_parallel_backward(cost_.mlp_in, bf16_size, 0);
    } else if (job_.layout.sequence_parallel) {
      tensor(Collective::all_gather, bf16_size, {});
    }
    program_.spend(unspent_);
  }

 private:
  // Overlapped traffic takes SMs and power from the kernels beside it.
  void beside(Communicator stream, const Transfer* transfer, Seconds window, double interference) {
    if (transfer == nullptr) return;
    window = std::min(window, unspent_);
    unspent_ -= window;
    const Seconds lost = interference * std::min(window, transfer->time_alone);
    program_.count(activity_of(stream), lost);
    if (routes_.is_private(stream)) {
      // A slow GPU's kernels hide more of what crosses the network.
      const double slowness = routes_.shape(stream).domains > 1 ? routes_.slowest_gpu() : 1;
      program_.count(*transfer);
      program_.spend(window + lost);
      const Seconds exposed = std::max(Seconds{}, transfer->least_time - slowness * (window + lost));
      program_.idle(activity_of(stream), exposed);
      hidden_by_slowness_ += std::max(Seconds{}, transfer->least_time - window - lost) - exposed;
      return;
    }
    program_.start(stream, *transfer);
    program_.spend(window + lost);
    program_.wait(stream);
  }

  void tensor(Collective collective, Bytes element, Seconds window) {
    beside(Communicator::tp,
           routes_.transfer(Communicator::tp, collective, job_.tokens() * job_.model.hidden * element), window,
           stack_.tp_interference);
  }

  // The input's gradient is reduced beside the GEMM for the weights', which takes about as long as `gemm` and needs the
  // input gathered again. Frozen weights have no such GEMM, so only pipelining hides anything.
  void column_parallel_backward(Seconds gemm, Bytes operand, double pipelined) {
    const bool frozen = job_.training.frozen();
    const Seconds window = frozen                                             ? pipelined * gemm
                           : stack_.tp_backward_overlap || *stack_.tp_overlap ? gemm
                                                                              : Seconds{};
    if (!job_.layout.sequence_parallel) return tensor(Collective::all_reduce, bf16_size, frozen ? Seconds{} : window);
    if (!frozen) tensor(Collective::all_gather, operand, window);
    tensor(Collective::reduce_scatter, bf16_size, window);
  }

  // A column-parallel linear and then a row-parallel one. Pipelined, a GEMM hides its traffic behind all but one slice.
  void tensor_block(Seconds column_parallel, Seconds row_parallel) {
    const Layout& layout = job_.layout;
    // The pipelined kernels work through memory that only one scale-up domain shares.
    const bool pipelined = layout.tp > 1 && *stack_.tp_overlap && routes_.shape(Communicator::tp).domains == 1;
    const double hidden = pipelined ? 1 - 1.0 / layout.tp : 0;
    const Bytes operand = job_.operand_size();

    if (pass_ == Pass::backward) {
      if (layout.sequence_parallel) tensor(Collective::all_gather, operand, hidden * row_parallel);
      column_parallel_backward(column_parallel, operand, hidden);
    } else if (layout.sequence_parallel) {
      tensor(Collective::all_gather, operand, hidden * column_parallel);
      tensor(Collective::reduce_scatter, bf16_size, hidden * row_parallel);
    } else {
      tensor(Collective::all_reduce, bf16_size, {});
    }
  }

  // Queries, keys and values are dealt out by head before attention, and its output is dealt back by position.
  void head_exchange() {
    for (const double width : {job_.mixer_in_width(), job_.mixer_out_width()}) {
      const Bytes size = job_.tokens() * width * element_size(job_.shape.attention_precision);
      beside(Communicator::cp, routes_.transfer(Communicator::cp, Collective::all_to_all, size), {}, 0);
    }
  }

  // Keys and values go round the ring, and backward their gradients too, while attention works on those at hand.
  void context_ring() {
    const int hops = job_.layout.cp - 1;
    if (hops == 0) return;
    const Bytes block = job_.model.attention_share() * job_.tokens() * job_.kv_heads() *
                        (job_.model.head_dim + job_.model.value_head_dim) * bf16_size;
    const Seconds window = cost_.attention * hops / job_.layout.cp;
    const bool forward = pass_ == Pass::forward;
    beside(Communicator::cp,
           routes_.transfer(Communicator::cp, Collective::send_recv, (forward ? hops : 2 * hops - 1) * block, hops),
           window, stack_.interference);
    if (!forward) beside(Communicator::cp, routes_.transfer(Communicator::cp, Collective::send_recv, block), {}, 0);
  }

  // Copies of each token that leave their GPU, as the size of a uniform all_to_all.
  double copies_sent() {
    const double experts = job_.model.experts_per_token;
    if (!job_.uses_deepep()) return experts;
    const Bottlenecks& shape = routes_.shape(Communicator::ep);
    const double targets = shape.domains > 1 ? shape.domains : shape.ranks;
    const double reached = targets * (1 - std::pow(1 - 1 / targets, experts));
    if (job_.model.groups_per_token == 0) return reached;
    return std::min(reached, job_.model.groups_per_token * std::max(1.0, targets / job_.model.expert_groups));
  }

  void experts() {
    const Bytes routed = job_.routed_tokens() * job_.model.expert_input() * bf16_size;
    const Bytes sent = routed / job_.layout.etp * copies_sent() / job_.model.experts_per_token;
    for (const Collective around : {Collective::all_gather, Collective::reduce_scatter}) {
      // DeepEP dispatches quantized tokens, and combines in bf16.
      const bool quantized = around == Collective::all_gather && job_.uses_deepep() && job_.quantized();
      exchange(quantized ? sent / 2 : sent);
      beside(Communicator::etp, routes_.transfer(Communicator::etp, around, routed), {}, 0);
    }
  }

  // Dispatch, or combine.
  void exchange(Bytes sent) {
    if (!job_.overlaps_dispatch()) {
      return beside(Communicator::ep, routes_.transfer(Communicator::ep, Collective::all_to_all, sent),
                    stack_.ep_overlap * cost_.experts / 2, stack_.interference);
    }
    // A forward and a backward pass run as a pair, and either's kernels hide the traffic of both. So each is given
    // traffic in proportion to its kernels. Passes that fill and drain the pipeline have no partner.
    const double load = pass_ == Pass::forward ? 2.0 / 3 : 4.0 / 3;
    const double paired = std::max(0.0, 1 - 1.0 * job_.layout.pp / job_.micro_batches());
    const Transfer* transfer = routes_.transfer(Communicator::ep, Collective::all_to_all, load * sent, load);
    beside(Communicator::ep, transfer, paired * std::min(transfer->time_alone, cost_.total() / 2),
           stack_.dispatch_interference);
    // Between domains DeepEP's kernels keep their SMs throughout, so that they can start at once.
    if (job_.uses_deepep() && routes_.shape(Communicator::ep).domains > 1) {
      const double taken = std::min(0.5, stack_.dispatch_sms / job_.machine.gpu.sms);
      program_.idle(Activity::ep, paired * cost_.total() / 2 * taken / (1 - taken));
    }
  }

  // The host queues kernels ahead of the GPU. Gaps open gradually, since short kernels come in runs.
  void launch(bool moe) {
    Seconds launching = stack_.layer_launch;
    if (moe) launching += stack_.moe_launch + stack_.expert_launch * job_.model.experts / job_.layout.ep;
    const double gpu = (program_.least_time() + hidden_by_slowness_) / units::second,
                 host = job_.host_share() * launching / units::second;
    if (host > 0)
      program_.idle(Activity::host, (std::cbrt(gpu * gpu * gpu + host * host * host) - gpu) * units::second);
    if (moe) program_.idle(Activity::host, job_.host_share() * stack_.moe_sync);
  }

  const TrainingJob& job_;
  const Stack& stack_;
  CommunicatorRoutes& routes_;
  Pass pass_;
  const LayerCost& cost_;
  Program& program_;
  Seconds unspent_, hidden_by_slowness_;
};

template <class Write>
Program written(const TrainingJob& job, CommunicatorRoutes& routes, Pass pass, const LayerCost& cost, Write write) {
  Program program;
  program.count(Activity::matmul, cost.gemms());
  program.count(Activity::attention, cost.attention);
  program.count(Activity::memory_bound, cost.memory_bound);
  PassWriter writer(job, routes, pass, cost, program);
  write(writer);
  return program;
}

// `before` is what the backward pass starts with.
template <class Write>
ModelPart part_of(const TrainingJob& job, CommunicatorRoutes& routes, const LayerCost& forward, LayerCost backward,
                  Write write, const Program& before = {}) {
  ModelPart part{.forward = written(job, routes, Pass::forward, forward, write), .backward = before};
  part.backward.append(written(job, routes, Pass::backward, backward, write));
  if (!splits_backward(job.schedule())) return part;
  part.weight_gradient.compute(Activity::matmul, std::exchange(backward.weight_gradients, {}));
  part.input_gradient = before;
  part.input_gradient.append(written(job, routes, Pass::backward, backward, write));
  return part;
}

ModelPart holding(ModelPart part, Parameters parameters, Parameters trained) {
  part.parameters = parameters;
  part.trained = trained;
  return part;
}

}  // namespace

ModelPart embedding_part(const TrainingJob& job, CommunicatorRoutes& routes) {
  const Parameters table = job.embedding_parameters();
  return holding(part_of(job, routes, embedding_cost(job, Pass::forward), embedding_cost(job, Pass::backward),
                         [](PassWriter& writer) { writer.embedding(); }),
                 table, job.training.frozen() ? Parameters{} : table);
}

ModelPart head_part(const TrainingJob& job, CommunicatorRoutes& routes) {
  const Parameters table = job.head_parameters();
  return holding(part_of(job, routes, head_cost(job, Pass::forward), head_cost(job, Pass::backward),
                         [](PassWriter& writer) { writer.head(); }),
                 table, job.training.frozen() ? Parameters{} : table);
}

ModelPart layer_part(const TrainingJob& job, bool moe, bool recomputing, CommunicatorRoutes& routes) {
  const LayerCost forward = layer_cost(job, moe, Pass::forward);
  Program recomputation;
  if (recomputing) {
    const LayerCost again = recomputed(job, forward);
    recomputation.count(Activity::recompute, again.total());
    if (job.layout.recompute == Recompute::full) {
      PassWriter(job, routes, Pass::forward, again, recomputation).layer(moe);
    } else {
      recomputation.spend(again.total());
    }
  }
  return holding(part_of(
                     job, routes, forward, layer_cost(job, moe, Pass::backward),
                     [moe](PassWriter& writer) { writer.layer(moe); }, recomputation),
                 job.layer_parameters(moe), job.trained_in_layer(moe));
}

}  // namespace flopcast::core
