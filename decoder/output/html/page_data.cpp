// decoder/viewer/src/profile.ts describes what is written here.

#include "output/html/page_data.h"

#include "output/deflater.h"
#include "output/html/function_data.h"
#include "output/html/overview.h"
#include "output/html/timeline_data.h"
#include "symbols/base64.h"

namespace tickprof {
namespace {

Json path_data(const CallPaths& paths) {
  Json list = Json::array();
  for (const CallPath& path : paths.all) {
    list.push_back({path.depth == 0 ? -1 : std::int64_t{path.parent},
                    path.depth == 0 ? path.context : path.function, path.calls,
                    paths.self_weight(path), paths.total_weight(path)});
  }
  return list;
}

}  // namespace

PageData make_page_data(const Model& model, const Profile& profile, const CallTree& tree,
                        const Tracks& tracks, const PageOptions& options) {
  const Names names(model);
  const CallPaths paths(model, tree);
  TimelineData timeline = make_timeline(model, names, tracks, profile, options.max_slices);
  Overview overview = make_overview(model, tracks, profile, paths.only_samples);
  const Recording& recording = model.recording;

  Json header{{"title", options.title},
              {"input", options.input},
              {"ticksPerSecond", options.as_ticks ? 0 : recording.ticks_per_second},
              {"tickName", recording.unit},
              {"onlySamples", paths.only_samples},
              {"origin", tracks.start()},
              {"duration", tracks.end() - tracks.start()},
              {"whole", paths.only_samples ? profile.samples() : profile.whole()},
              {"events", recording.events},
              {"lostEvents", recording.lost_events},
              {"overhead", model.overhead_ticks},
              {"netTicks", model.raw_ticks - model.overhead_ticks},
              {"compensated", model.compensated},
              {"thinnedBelow", timeline.grain},
              {"cutAtDepth", timeline.cut_at_depth},
              {"triggers", timeline.triggers},
              {"texts", timeline.texts},
              {"warnings", json_of(recording.warnings)},
              {"contexts", Json::array()}};
  for (ContextId id = 0; id < model.contexts.size(); ++id) {
    header["contexts"].push_back({{"name", names.contexts()[id]},
                                  {"kind", kind_name(model.contexts[id].kind)},
                                  {"idle", model.contexts[id].idle},
                                  {"weight", overview.context_weights[id]}});
  }
  header["functions"] = function_data(model, names, profile, paths, tracks.start());
  if (!options.without_source) {
    add_sources(header["functions"], model);
  }
  header["overview"] = std::move(overview.chart);
  header["gaps"] = std::move(timeline.gaps);
  header["lanes"] = std::move(timeline.lanes);
  header["paths"] = path_data(paths);

  std::string packed;
  Deflater deflater(Deflater::kZlib, [&](std::string_view bytes) { packed += bytes; });
  deflater.write(json_text(header) + '\n');
  deflater.write(timeline.bytes);
  deflater.finish();
  return {symbols::base64({reinterpret_cast<const std::uint8_t*>(packed.data()), packed.size()}),
          timeline.grain != 0};
}

}  // namespace tickprof
