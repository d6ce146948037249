// The figures of a stretch or of one context, from the timeline: what `tickprof report` and `tree`
// give with --from, --to and --context.
import { accountOf, loadOf, samplesOf, timesOf } from "./account";
import type { Samples } from "./account";
import { applyMoves, countsOf, entry, takeFromTotal } from "./counted";
import type { Counts, Move, Purse } from "./counted";
import { sampleRange } from "./format";
import { doubtBit, firstFrom, markTooShort, wholeRun } from "./profile";
import type { Profile, Span } from "./profile";
import type { Figures, FunctionFigures, Paths } from "./schema";
import { buildTree } from "./stretch_tree";
import type { Node, Tree } from "./stretch_tree";

/** Why the page can give figures only of all that it holds. */
export function whyNotExact({ clocks, timeline, figures }: Profile): string | undefined {
  if (figures.samples > figures.functions.reduce((sum, { samples }) => sum + samples, 0)) {
    return "it lacks the samples of other contexts";
  }
  if (timeline.cut_at_depth > 0) return "its timeline leaves out the deepest calls";
  return clocks.length === 0 ? "its timeline is thinned" : undefined;
}

/** By context: the doubts that only other parts of the run give cause for. */
function foreignDoubts(profile: Profile, { from, to }: Span): number[] {
  const { time, context, doubts } = profile.doubted;
  const [anywhere, inside] = [0, 1].map(() => profile.contexts.map(() => 0));
  for (let i = 0; i < time.length; i++) {
    anywhere[context[i]] |= doubts[i];
    if (time[i] >= from && time[i] <= to) inside[context[i]] |= doubts[i];
  }
  return anywhere.map((all, each) => all & ~inside[each]);
}

/** A gap puts all figures in doubt only if it lies between two parts of the stretch. */
function commonDoubts(profile: Profile, span: Span): number {
  const holdsGap = ({ from, to }: Span) =>
    profile.timeline.gaps.some(({ start, end }) => end[firstFrom(start, from + 1)] < to);
  const isSpared = holdsGap(wholeRun(profile)) && !holdsGap(span);
  return profile.doubts & ~(isSpared ? doubtBit(profile, "events-lost") : 0);
}

/** Each function's figures from the timed calls and the samples, then with the skipped calls. */
function functionsOf(profile: Profile, tree: Tree, counts: Counts, ofAllContexts: boolean) {
  const functions = profile.functions.map((): FunctionFigures => {
    const sums = { calls: 0, self: 0, total: 0, share: 0, samples: 0, sample_share: 0 };
    return { seen: false, ...sums, doubts: 0, self_doubts: 0, share_doubts: 0 };
  });
  const purses = new Map<number, Purse>();
  const purseOf = (context: number, label: number) =>
    entry(purses, context * profile.names.length + label, () => ({ context, label, self: 0 }));
  const moves: Move[] = [];
  const costs = functions.map(() => 0);
  tree.walk((node, recurs) => {
    const { parent, context, label, skipped } = node;
    if (!parent) return;
    const own = functions[label];
    const self = profile.only_samples ? node.samples : node.self;
    own.calls += node.calls;
    own.self += self;
    purseOf(context, label).self += self;
    if (!recurs) own.total += profile.only_samples ? node.samplesBelow : node.total;
    own.samples += node.samples;
    own.doubts |= node.doubts;
    own.self_doubts |= node.selfDoubts;
    if (!skipped) return;
    const caller = parent.parent ? parent.label : (profile.contexts[context].rest ?? parent.label);
    moves.push({ from: purseOf(context, caller), to: purseOf(context, label), ...skipped });
    const callers = new Set<number>();
    for (let each = parent; each.parent; each = each.parent) callers.add(each.label);
    for (const each of callers) costs[each] += skipped.cost;
  });
  applyMoves(profile, counts, moves, [...purses.values()], functions, ofAllContexts);
  for (const [label, lengths] of tree.lengths) tree.wholeOf(label).addEstimates(lengths);
  functions.forEach((own, label) => {
    const tooShort = profile.figures.functions[label].durations?.too_short ?? false;
    const part = takeFromTotal(profile, own, costs[label]);
    // Calls that time their callees have no counting in them.
    const isInLengths = counts.get(label)?.correction === undefined;
    own.durations = tree.whole[label]?.durations(isInLengths ? part : 1, tooShort);
    own.seen = own.calls + own.total + own.samples > 0;
  });
  return { functions, purses };
}

/** As in the report: a few samples are too coarse, unless they plainly refute the times. */
function trustsSamples(functions: FunctionFigures[], { count, spanRun }: Samples): boolean {
  const refutes = ({ share, sample_share }: FunctionFigures) =>
    sampleRange(sample_share, count)[0] > share + 0.05;
  const any = functions.some(({ samples }) => samples > 0);
  return any && spanRun && (count >= 400 || functions.some(refutes));
}

export function figuresOf(profile: Profile, stretch?: Span, chosen?: number): Figures {
  const span = stretch ?? { from: profile.start, to: profile.end };
  const counts = countsOf(profile, span);
  const times = timesOf(profile, span, counts);
  const { length, overhead, seen } = times;
  const foreign = foreignDoubts(profile, span);
  const treeOf = (context?: number) => buildTree(profile, span, seen, context, counts, foreign);
  const tree = treeOf(chosen);
  const { functions, purses } = functionsOf(profile, tree, counts, chosen === undefined);
  // Sleep in another context changes this one's share too.
  const needsAll = chosen !== undefined && profile.functions.some(({ sleeps }) => sleeps);
  const selves = needsAll ? functionsOf(profile, treeOf(), counts, true).purses : purses;
  const account = accountOf(profile, span, times, [...selves.values()]);
  const { only_samples, figures: all } = profile;
  const samples = samplesOf(profile, span, account);
  const selfOf = (node: Node) => (only_samples ? node.samples : node.self);
  const totalOf = (node: Node) => (only_samples ? node.samplesBelow : node.total);
  const shareOf = ({ context, label }: Purse | Node, self: number) =>
    only_samples ? self / (samples.count || 1) : account.selfShare(context, label, self);
  const common = commonDoubts(profile, span);
  const [crossing, estimated] = ["calls-cross", "estimated"].map((code) => doubtBit(profile, code));
  const ofWholeRun = ["probes-dominate", "may-sleep", "code-changed"]
    .map((code) => doubtBit(profile, code))
    .reduce((all, bit) => all | bit);
  const doubtsIn = (context: number) => common | (all.contexts[context].doubts & crossing);

  const load = loadOf(profile, account, samples);
  const { contexts } = load;
  contexts.forEach(
    (own, context) => (own.doubts &= ~(foreign[context] | (profile.doubts & ~common))),
  );
  load.load_doubts &= contexts.reduce((any, { doubts }) => any | doubts, common);
  for (const purse of purses.values()) {
    const own = functions.at(purse.label);
    if (!own) continue;
    own.share += shareOf(purse, purse.self);
    own.doubts |= doubtsIn(purse.context);
    own.self_doubts |= doubtsIn(purse.context);
    // As for its context, what the whole run says of shares holds for any stretch.
    const whole = all.functions[purse.label];
    own.share_doubts = own.self_doubts | (whole.share_doubts & ~whole.self_doubts & ofWholeRun);
  }
  for (const { parent, context, label, samples: own, samplesBelow } of tree.nodes) {
    if (parent)
      functions[label].sample_share +=
        own * samples.each(context, Number(profile.functions[label].idle));
    else if (only_samples) contexts[context].weight = samplesBelow;
  }
  if (only_samples || trustsSamples(functions, samples)) {
    for (const own of functions) {
      own.share = own.sample_share;
      own.share_doubts = doubtBit(profile, "sampled");
    }
  }

  if (counts.size > 0) tree.estimate();
  const doubtsOf = ({ doubts, context, label }: Node) =>
    doubts |
    doubtsIn(context) |
    (functions[label].doubts & estimated) |
    (counts.get(label)?.doubts ?? 0);
  const ids = (of: (node: Node) => number) => Uint32Array.from(tree.nodes, of);
  const numbers = (of: (node: Node) => number) => Float64Array.from(tree.nodes, of);
  const shares = numbers((node) => shareOf(node, selfOf(node)));
  for (const { parent, index } of tree.nodes.toReversed())
    if (parent) shares[parent.index] += shares[index];
  const paths: Paths = {
    parent: ids((node) => (node.parent ?? node).index),
    label: ids(({ label }) => label),
    calls: numbers(({ calls }) => calls),
    self: numbers(selfOf),
    total: numbers(totalOf),
    share: shares,
    samples: numbers(({ samplesBelow }) => samplesBelow),
    doubts: ids((node) => (node.parent ? doubtsOf(node) : contexts[node.context].doubts)),
  };
  return markTooShort({
    length,
    work: length - overhead,
    overhead,
    samples: samples.count,
    ...load,
    functions,
    paths,
  });
}
