import { Bar, Figure, ShareBar, useReport } from "./common";
import { LockFaults, Memory } from "./faults";
import * as format from "./format";
import { contextLabel, doubtBit, hasPins } from "./profile";
import type { Figures, FunctionFigures } from "./schema";

const LINES = 6;

/** The functions for which `figure` is largest and above zero, largest first. */
export function heaviest({ functions }: Figures, figure: (of: FunctionFigures) => number) {
  const values = functions.map(figure);
  return [...values.keys()]
    .filter((label) => values[label] > 0)
    .sort((a, b) => values[b] - values[a])
    .slice(0, LINES);
}

function Load() {
  const { profile, figures } = useReport();
  const { contexts, load, load_doubts } = figures;
  const interrupts = contexts.filter((_, index) => profile.contexts[index].kind === "interrupt");
  const inInterrupts = format.percent(interrupts.reduce((sum, { share }) => sum + share, 0));
  const doubts = contexts.reduce((all, each) => all | each.doubts, 0);
  if (hasPins(profile) || profile.timeline.lanes.length === 0) return null;
  if (load !== undefined) {
    return (
      <Figure name="CPU load" note={`${inInterrupts} in interrupts`} doubts={load_doubts}>
        {format.percent(load)}
      </Figure>
    );
  }
  if (profile.doubts & doubtBit(profile, "time-awake")) {
    return (
      <Figure name="CPU load" note="the counter stops in sleep">
        –
      </Figure>
    );
  }
  const note = "the log shows no idle time";
  return interrupts.length > 0 ? (
    <Figure name="Interrupt load" note={note} doubts={doubts}>
      {inInterrupts}
    </Figure>
  ) : (
    <Figure name="CPU load" note={note}>
      –
    </Figure>
  );
}

function Headline() {
  const { profile, figures, stretch, context } = useReport();
  const { length, work, overhead, samples, functions } = figures;
  const calls = functions.reduce((sum, each) => sum + each.calls, 0);
  const doubts = functions.reduce((all, each) => all | each.doubts, 0);
  const found = `in ${format.plural(functions.filter(({ seen }) => seen).length, "function")}`;
  const ticks = profile.ticks_per_second ? `${format.count(length)} ${profile.tick_name}` : "";
  const lost = profile.end - profile.start > length && profile.timeline.gaps.length > 0;
  const hasContext =
    context !== undefined || profile.scope.some((word) => word.startsWith("--context"));
  const ofAllContexts = hasContext ? ", all contexts" : "";
  // The page has these counts only of all that it was made from.
  const ofAll = stretch || profile.live ? ", in all" : ofAllContexts;
  const unkept = `, ${format.count(profile.unkept_events)} not kept while the trigger waited`;
  const decoded = `${format.count(profile.events)} decoded${profile.unkept_events > 0 ? unkept : ""}`;
  return (
    <dl class="figures panel">
      {length > 0 || profile.timeline.lanes.length > 0 ? (
        <Figure
          name={lost ? "Recorded, without gaps" : "Recorded"}
          note={ticks}
          doubts={profile.doubts}
        >
          {format.duration(profile, length)}
        </Figure>
      ) : (
        <Figure name="In functions" note="totals, kept on the target" doubts={profile.doubts}>
          {format.duration(
            profile,
            functions.reduce((sum, { self }) => sum + self, 0),
          )}
        </Figure>
      )}
      <Load />
      {!profile.only_samples && (
        <Figure name="Calls" note={found} doubts={doubts & profile.count_doubts}>
          {format.count(calls)}
        </Figure>
      )}
      {profile.figures.samples > 0 && (
        <Figure name={`Samples${ofAllContexts}`} note={profile.only_samples ? found : undefined}>
          {format.count(samples)}
        </Figure>
      )}
      {profile.figures.overhead > 0 && (
        <Figure
          name={`Probe overhead${ofAllContexts}`}
          note={profile.compensated ? "taken out of durations and shares" : "left in"}
        >
          {format.percent(work > 0 ? overhead / work : 0)}
        </Figure>
      )}
      <Figure name={`Lost events${ofAll}`} note={decoded}>
        <span class={profile.lost_events > 0 ? "danger" : ""}>
          {format.count(profile.lost_events)}
        </span>
      </Figure>
    </dl>
  );
}

/** What to know before reading any figure. */
export function Cautions() {
  const { profile } = useReport();
  const { grain, cut_at_depth } = profile.timeline;
  const { functions, contexts, work, overhead } = profile.figures;
  const doubts =
    functions.reduce((all, each) => all | each.doubts | each.share_doubts, 0) |
    contexts.reduce((all, each) => all | each.doubts, 0);
  const reasons = format.reasons(profile, doubts);
  return (
    <>
      {profile.cautions.map(({ code, message }) => (
        <p class="notice warning" role="alert">
          <b>{code}</b> {message}
        </p>
      ))}
      <LockFaults />
      {overhead > work / 2 && (
        <p class="notice warning" role="alert">
          <b>Probes added {format.percent(overhead / (work || 1))}.</b> With so many, times can be
          far too long. Probe fewer functions: `tickprof tune` proposes which.
        </p>
      )}
      {reasons.length > 0 && (
        <p class="notice warning" role="alert">
          <b>
            Figures with a <span class="doubt">?</span> are not exact:
          </b>{" "}
          {reasons.join("; ")}.
        </p>
      )}
      {grain > 0 && (
        <p class="notice" role="note">
          <b>The timeline is thinned:</b> neighbours shorter than {format.duration(profile, grain)}{" "}
          are drawn as one. The figures count every call. Limit the time window or raise
          --max-slices to see them all.
        </p>
      )}
      {cut_at_depth > 0 && (
        <p class="notice" role="note">
          The timeline leaves out calls nested more than {format.count(cut_at_depth)} deep. All
          figures include them.
        </p>
      )}
    </>
  );
}

export function Summary() {
  const { profile, figures, navigator, timeline, context, select } = useReport();
  const { functions, contexts } = figures;
  const longest = (label: number) => functions[label].durations?.max ?? 0;
  // A function called once has no worst call to speak of, unless nothing was called more often.
  const repeats = functions.some(({ calls, durations }) => calls > 1 && durations);
  const worst = heaviest(figures, (f) => (f.calls > 1 || !repeats ? (f.durations?.max ?? 0) : 0));
  const busiest = [...contexts.keys()]
    .filter((index) => contexts[index].share > 0 || index === context)
    .sort((a, b) => contexts[b].share - contexts[a].share);
  const showDetails = (label: number) => {
    select(label);
    document.querySelector(".explorer")?.scrollIntoView({ block: "nearest" });
  };
  const chooseContext = (index: number) =>
    navigator.go({ context: index === context ? undefined : profile.contexts[index].name });
  // The panels keep the size that the whole run gives them, or the timeline would jump in a drag.
  const lines = Math.min(
    LINES,
    Math.max(profile.functions.length, profile.contexts.length, profile.memory.length),
  );
  return (
    <section class="summary" aria-label="Summary">
      <Headline />
      <div class="rankings" style={{ "--lines": lines }}>
        {functions.length > 0 && (
          <section class="panel" aria-label="Where the time goes">
            <h2>Where the time goes</h2>
            <div class="scrolls">
              {heaviest(figures, ({ share }) => share).map((label) => (
                <ShareBar
                  label={label}
                  fill={functions[label].share}
                  weight={functions[label].self}
                  doubts={functions[label].share_doubts}
                  onClick={() => showDetails(label)}
                />
              ))}
            </div>
          </section>
        )}
        {contexts.length > 1 && !hasPins(profile) && (
          <section class="panel" aria-label="Contexts">
            <h2>Contexts</h2>
            <div class="scrolls">
              {busiest.map((index) => (
                <ShareBar
                  label={contextLabel(profile, index)}
                  fill={contexts[index].share}
                  weight={contexts[index].weight}
                  doubts={contexts[index].doubts}
                  pressed={index === context}
                  onClick={() => chooseContext(index)}
                />
              ))}
            </div>
          </section>
        )}
        {profile.figures.functions.some(({ durations }) => durations) && (
          <section class="panel" aria-label="Slowest calls">
            <h2>Slowest calls</h2>
            <div class="scrolls">
              {worst.map((label) => {
                const { durations, doubts } = functions[label];
                return (
                  <Bar
                    label={label}
                    fill={longest(label) / longest(worst[0])}
                    note={`mean ${format.duration(profile, durations?.mean ?? 0)}`}
                    figure={format.duration(profile, longest(label))}
                    doubts={doubts}
                    onClick={() =>
                      durations?.spread
                        ? timeline.showSlowest(label, durations)
                        : showDetails(label)
                    }
                  />
                );
              })}
            </div>
          </section>
        )}
        <Memory />
      </div>
    </section>
  );
}
