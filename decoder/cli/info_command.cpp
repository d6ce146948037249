#include <set>

#include "cli/pipeline.h"
#include "output/views/info_output.h"

namespace tickprof {
namespace {

/// The Model also knows of those that lie outside the scope.
class PartCensus final : public Observer {
 public:
  explicit PartCensus(Model& model) : model_(model) {}

  void on_exit(const Call& call) override {
    functions_.insert(call.function);
    contexts_.insert(call.context);
  }
  void on_rest(const Rest& rest) override { contexts_.insert(rest.context); }
  void on_event(const Event& event, ContextId context, Moment /*at*/) override {
    if (event.kind == EventKind::kSample) {
      functions_.insert(model_.functions.containing(event.subject));
    }
    if (is_counted(event.kind)) contexts_.insert(context);
  }
  bool needs_nesting() const override { return false; }

  Census census() const { return {functions_.size(), contexts_.size()}; }

 private:
  Model& model_;
  std::set<FunctionId> functions_;
  std::set<ContextId> contexts_;
};

class InfoCommand : public Command {
 public:
  void declare(Options& options) override {
    options.choice("--format", format_, {"text", "json"}, "The form of the output");
    pipeline_.declare(options);
  }

  int run() override {
    Model& model = pipeline_.open();
    const Scope& scope = pipeline_.scope;
    const bool is_part = scope.from || scope.to || scope.after_trigger || !scope.contexts.empty();
    PartCensus part(model);
    pipeline_.run(is_part ? std::vector<Observer*>{&part} : std::vector<Observer*>{});
    const Census census =
        is_part ? part.census() : Census{model.functions.size(), model.contexts.size()};
    format_ == "json" ? print_info_json(model, census)
                      : print_info_text(model, census, Units(model.recording, pipeline_.as_ticks));
    return kExitDone;
  }

 private:
  Pipeline pipeline_;
  std::string format_ = "text";
};

const Registration<InfoCommand> kRegistration("info", "Say what an input is and how healthy",
                                              "tickprof info firmware.elf profile.tplog");

}  // namespace
}  // namespace tickprof
