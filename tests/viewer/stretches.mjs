// The page works out a stretch's figures by itself. Here its code runs in Node on seeded stretches
// and contexts of the pages in $PAGES, beside `tickprof report` on the same.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const { PAGES, TICKPROF, VIEWER_BUILD } = process.env;
createRequire(`${VIEWER_BUILD}/`)("esbuild").buildSync({
  stdin: {
    contents: 'export * from "./load"; export * from "./stretch";',
    resolveDir: `${VIEWER_BUILD}/src`,
  },
  bundle: true,
  outfile: `${PAGES}/viewer.mjs`,
  format: "esm",
});
const viewer = await import(pathToFileURL(`${PAGES}/viewer.mjs`).href);

function open(name) {
  const html = readFileSync(`${PAGES}/${name}.html`, "utf8");
  return viewer.load(viewer.fromBase64(/<script id="profile"[^>]*>([^<]*)/.exec(html)[1]));
}

const rounded = (number) => Number(number.toFixed(4));
const plain = (name) => name.replace(/\\x\w\w|[^\w()]/g, "");
const inOrder = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** A call that ends just as a stretch begins has a row of zeros in the report, and none here. */
const hasFigures = ({ calls, total, samples }) => calls + total + samples > 0;

const isOfTimes = (doubt) => doubt !== "sampled" && doubt !== "too-short";

function ofPage(profile, { functions, length }) {
  const rows = functions.map(
    ({ calls, self, total, share, samples, durations, doubts }, label) => ({
      name: plain(profile.names[label]),
      uncertain: profile.doubt_texts
        .filter(({ bit }) => doubts & bit)
        .map(({ code }) => code)
        .filter(isOfTimes),
      calls,
      self: profile.only_samples ? 0 : self,
      total: profile.only_samples ? 0 : total,
      share: rounded(share),
      samples,
      lengths: [durations?.min, durations?.mean, durations?.max].map((each) => rounded(each ?? 0)),
      slowest: durations?.spread.slowest_at ?? 0,
    }),
  );
  return { length, rows: inOrder(rows.filter(hasFigures)) };
}

function ofReport(profile, options) {
  const words = ["report", ...profile.arguments, ...options, "--format=json"];
  const report = JSON.parse(execFileSync(TICKPROF, words, { stdio: "pipe" }));
  const rows = report.functions.map((row) => ({
    name: plain(row.name),
    uncertain: row.uncertain.filter(isOfTimes),
    calls: row.calls,
    self: row.self_ticks,
    total: row.total_ticks,
    share: rounded(row.share),
    samples: row.samples,
    lengths: [row.min_ticks, row.mean_ticks, row.max_ticks].map(rounded),
    slowest: row.max_at_ticks,
  }));
  return { length: report.raw_duration_ticks, rows: inOrder(rows.filter(hasFigures)) };
}

let seed = 1;
const below = (limit) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);

const WHOLE_LOGS = [
  "whole",
  "tasks",
  "bare",
  "raw",
  "shapes",
  "inversion",
  "counted",
  "patched",
  "gaps",
  "waits",
  "ring",
  "inlined",
];
const SAMPLED_LOGS = ["two-tasks-samples", "mixed", "asleep"];

for (const name of [...WHOLE_LOGS, ...SAMPLED_LOGS, "pins"]) {
  test(`all of ${name}`, async () => {
    const profile = await open(name);
    const report = ofReport(profile, []);
    assert.deepEqual(ofPage(profile, profile.figures), report);
    assert.deepEqual(ofPage(profile, viewer.figuresOf(profile)), report);
  });
}

for (const name of [...WHOLE_LOGS, ...SAMPLED_LOGS]) {
  test(`stretches of ${name}`, async () => {
    const profile = await open(name);
    const events = profile.clocks.flatMap(({ time }) => [...time]);
    for (let round = 0; round < Number(process.env.ROUNDS ?? 12); round++) {
      // Half of the ends lie right on an event.
      const pick = () => (below(2) ? events[below(events.length)] : below(profile.end));
      const [from, to] = [pick(), pick()].sort((a, b) => a - b);
      if (from === to) continue;
      const options = [`--from=${from}`, `--to=${to}`];
      const ran = profile.contexts.filter((_, index) => profile.clocks[index].time[0] < to);
      const context = round % 3 === 0 ? ran[below(ran.length)] : undefined;
      if (context) options.push(`--context=${context.name}`);
      const index = context && profile.contexts.indexOf(context);
      const page = ofPage(profile, viewer.figuresOf(profile, { from, to }, index));
      if (page.length === 0) assert.throws(() => ofReport(profile, options), /lies in a gap/);
      else assert.deepEqual({ options, ...page }, { options, ...ofReport(profile, options) });
    }
  });
}
