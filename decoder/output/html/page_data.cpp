#include "output/html/page_data.h"

#include "analysis/report_rows.h"
#include "output/html/figures.h"
#include "output/html/overview.h"
#include "output/html/sources.h"
#include "output/html/timeline_data.h"
#include "stacks/counts.h"

namespace tickprof {
namespace {

void add_cautions(page::Page& page, const Recording& recording) {
  for (const Warning& warning : recording.warnings.all()) {
    // The page has more to say of these.
    if (warning.code != "priority-inversion" && warning.code != "deadlock") {
      page.cautions.push_back({warning.code, warning.message});
    }
  }
  page.doubts = recording.doubts;
  page.count_doubts = ReportRows::Row{.doubts = ~Doubts{0}}.count_doubts();
  for (const DoubtName& name : kDoubtNames) {
    page.doubt_texts.push_back({name.doubt, std::string(name.code), std::string(name.meaning)});
  }
}

void add_names(page::Page& page, const Model& model, const Names& names) {
  for (FunctionId id = 0; id < model.functions.size(); ++id) {
    const auto [file, line] = model.functions.definition(id);
    page.functions.push_back(
        {names.functions()[id], file, line, model.functions[id].address == kIdleAddress});
  }
  for (ContextId id = 0; id < model.contexts.size(); ++id) {
    const Context& context = model.contexts[id];
    page.contexts.push_back({names.contexts()[id], kind_name(context.kind), context.idle,
                             static_cast<double>(model.contexts.urgency(context.priority))});
  }
}

}  // namespace

PageData::PageData(Model& model, const PageOptions& options)
    : model_(model),
      options_(options),
      profile_(model),
      tree_(model),
      tracks_(model),
      system_(model),
      clocks_(model, 2 * options.max_slices + 1) {}

std::vector<Observer*> PageData::observers() {
  std::vector<Observer*> all = system_.observers(options_.has_all_contexts);
  all.insert(all.end(), {&profile_, &tree_, &tracks_, &clocks_});
  return all;
}

page::Page PageData::make() {
  const Recording& recording = model_.recording;
  if (options_.reaches_end) {
    system_.end_stacks_at(tracks_.end());
  }
  const Names names(model_);
  const CallPaths paths(model_, tree_);
  const Counts counts = counts_of(model_);
  page::Page page{
      .ticks_per_second = options_.as_ticks ? 0 : recording.ticks_per_second,
      .tick_name = recording.unit,
      .only_samples = paths.only_samples,
      .has_sources = !options_.without_source,
      .compensated = model_.compensated,
      .start = tracks_.start(),
      .end = tracks_.end(),
      .events = counts.events,
      .lost_events = counts.lost_events - counts.unkept_events,
      .unkept_events = counts.unkept_events,
      .figures = page_figures(model_, profile_, paths),
      .timeline = make_timeline(model_, names, tracks_, system_, profile_, options_.max_slices),
      .samples_span_run = model_.sampled.spans_run()};
  add_cautions(page, recording);
  page.probe_cost = recording.probe_cost;
  page.probes_change_code = recording.probes_change_code;
  system_.add_findings(page, names);
  add_names(page, model_, names);
  if (page.has_sources) {
    add_sources(page, model_);
  }
  clocks_.move_into(page);
  page.overview = make_overview(page, tracks_, model_.account);
  return page;
}

}  // namespace tickprof
