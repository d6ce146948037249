// The call tree of a stretch, from the timeline's rows.
import { workAt } from "./account";
import { callsOf, entry, standInsOf, unseenCallers } from "./counted";
import type { Counts } from "./counted";
import { Whole } from "./durations";
import { ENTRY_UNSEEN, contextLabel, doubtBit, firstFrom, holdsCalls } from "./profile";
import type { Profile, Span } from "./profile";
import type { Lane, Row } from "./schema";
import { findNodes, tally } from "./tally";
import type { Level } from "./tally";

export interface Node {
  index: number;
  label: number;
  context: number;
  parent?: Node;
  children?: Map<number, Node>;
  calls: number;
  self: number;
  total: number;
  /** Taken right here, and with those of its callees. */
  samples: number;
  samplesBelow: number;
  doubts: number;
  selfDoubts: number;
  /** The calls that were counted and not timed; their time lies in the parent's own. */
  skipped?: { calls: number; self: number; cost: number };
}

/** A call with the probes of fewer events holds no loop that is worth a doubt. */
const LEAST_POLLING_EVENTS = 32;

function timeOnCpu({ running }: Lane, from: number, to: number): number {
  let ticks = 0;
  if (!running) return ticks;
  for (let i = firstFrom(running.end, from); running.start[i] < to; i++) {
    ticks += Math.min(to, running.end[i]) - Math.max(from, running.start[i]);
  }
  return ticks;
}

export class Tree {
  /** Parents come first. */
  readonly nodes: Node[] = [];
  /** By function. */
  readonly whole: (Whole | undefined)[];
  /** By function: the node of its last caller, and its own below that. */
  private readonly latest: Int32Array[];
  /** By counted function and duration: the calls that its stand-ins stand for. */
  readonly lengths = new Map<number, Map<number, number>>();
  private readonly levels: Level[] = [];
  private readonly roots = new Map<number, Node>();

  constructor(
    private readonly profile: Profile,
    private readonly span: Span,
    /** By context: the doubts that arose only outside the stretch. */
    private readonly foreign: number[],
  ) {
    this.whole = profile.functions.map(() => undefined);
    this.latest = [0, 1].map(() => new Int32Array(profile.functions.length).fill(-1));
  }

  private child(parent: Node | undefined, label: number, context: number): Node {
    const siblings = parent ? (parent.children ??= new Map()) : this.roots;
    let node = siblings.get(label) as Node | undefined;
    if (!node) {
      node = {
        index: this.nodes.length,
        label,
        context,
        parent,
        children: undefined,
        skipped: undefined,
        calls: 0,
        self: 0,
        total: 0,
        samples: 0,
        samplesBelow: 0,
        doubts: 0,
        selfDoubts: 0,
      };
      siblings.set(label, node);
      this.nodes.push(node);
    }
    return node;
  }

  private root(context: number): Node {
    return this.child(undefined, contextLabel(this.profile, context), context);
  }

  addCalls(lane: Lane, context: number): Level[] {
    const levels: Level[] = [];
    // A stretch that begins in a gap also has the calls that the gap cuts.
    const since = this.profile.timeline.gaps.reduce((time, { start, end }) => {
      return Math.min(time, start.at(firstFrom(end, this.span.from)) ?? time);
    }, this.span.from);
    for (const row of lane.rows.filter(holdsCalls)) {
      const first = firstFrom(row.end, since);
      const size = Math.max(0, firstFrom(row.start, this.span.to + 1) - first);
      const level = { row, first, nodes: new Uint32Array(size) };
      this.addRow(lane, context, level, levels.at(-1));
      levels.push(level);
      this.levels.push(level);
    }
    return levels;
  }

  private addRow(lane: Lane, context: number, level: Level, above?: Level): void {
    const { from, to } = this.span;
    const { row, first, nodes } = level;
    if (nodes.length === 0) return;
    const root = this.root(context);
    const base = this.nodes.length;
    findNodes(
      level,
      above ?? root.index,
      this.latest,
      (parent, label) => this.child(this.nodes[parent], label, context).index,
    );

    const last = first + nodes.length;
    const low = Math.min(last, firstFrom(row.start, from, first));
    const high = Math.min(last, firstFrom(row.end, to + 1, low));
    for (let i = first; i < low; i++) this.addPart(lane, row, i, this.nodes[nodes[i - first]]);
    for (let i = high; i < last; i++) this.addPart(lane, row, i, this.nodes[nodes[i - first]]);
    const sums = tally(level, low, high, base, this.nodes.length - base);
    this.nodes.slice(base).forEach((node, i) => {
      node.calls += sums.calls[i];
      node.self = node.total += sums.total[i];
      node.doubts |= sums.doubts[i];
      node.selfDoubts |= sums.selfDoubts[i];
      if (above && node.parent) node.parent.self -= node.total;
      else root.total += node.total;
      if (sums.size[i] === 0) return;
      const { size, sum, min, max, slowest } = sums;
      this.wholeOf(node.label).add(size[i], sum[i], min[i], max[i], context, slowest[i]);
    });
  }

  /** A call that an end of the stretch cuts. */
  private addPart(lane: Lane, row: Row, index: number, node: Node): void {
    const { profile, span } = this;
    const [start, end] = [row.start[index], row.end[index]];
    const [from, to] = [Math.max(span.from, start), Math.min(span.to, end)];
    const [lost, waits, changed] = ["events-lost", "probes-dominate", "code-changed"].map((code) =>
      doubtBit(profile, code),
    );
    const clock = profile.clocks[node.context];
    const work = workAt(clock, to) - workAt(clock, from);
    const removed = timeOnCpu(lane, from, to) - work;
    const mayPoll = removed > Math.floor(LEAST_POLLING_EVENTS * profile.probe_cost);
    const ifDense = (mayPoll ? waits : 0) | (profile.probes_change_code ? changed : 0);
    const ofProbes = 4 * removed > work ? ifDense : 0;
    const kept = ~(this.foreign[node.context] | (end > to ? lost : 0) | waits | changed);
    if (start === from && !(row.unseen[index] & ENTRY_UNSEEN)) node.calls++;
    node.total += work;
    node.doubts |= (row.doubts[index] & kept) | ofProbes;
    node.selfDoubts |= (row.self_doubts[index] & kept) | ofProbes;
  }

  wholeOf(label: number): Whole {
    return this.whole[label] ?? this.newWhole(label);
  }

  private newWhole(wanted: number): Whole {
    const { from, to } = this.span;
    return (this.whole[wanted] = new Whole((visit) => {
      for (const { row, first, nodes } of this.levels) {
        const { start, end, label, detail, unseen } = row;
        for (let i = first; i < first + nodes.length; i++) {
          if (label[i] === wanted && unseen[i] === 0 && start[i] >= from && end[i] <= to)
            visit(detail[i]);
        }
      }
    }));
  }

  /** What is left of a context's work once its calls are counted. */
  addRest(context: number, label: number, work: number): void {
    const rest = work - (this.roots.get(contextLabel(this.profile, context))?.total ?? 0);
    if (rest <= 0) return;
    const node = this.child(this.root(context), label, context);
    node.self += rest;
    node.total += rest;
    this.root(context).total += rest;
  }

  /** A sample goes to the call that was on top, or below it if it fell in another function. */
  addSamples({ rows: [samples] }: Lane, context: number, levels: Level[]) {
    const next = levels.map(({ first }) => first);
    for (let i = firstFrom(samples.start, this.span.from); samples.start[i] <= this.span.to; i++) {
      const time = samples.start[i];
      let top = this.root(context);
      for (let depth = 0; depth < levels.length; depth++) {
        const { start, end } = levels[depth].row;
        while (end[next[depth]] < time) next[depth]++;
        if (!(start[next[depth]] <= time)) break;
        top = this.nodes[levels[depth].nodes[next[depth] - levels[depth].first]];
      }
      const label = samples.label[i];
      (top.label === label ? top : this.child(top, label, context)).samples += samples.detail[i];
    }
  }

  addStandIn(index: number, counts: Counts, levels: Level[]): void {
    const { end, context, label, self, total, cost } = this.profile.stand_ins;
    let node = this.root(context[index]);
    for (const { row, first, nodes } of levels) {
      const at = firstFrom(row.end, end[index]);
      // The frames that were put under it for its own sake have no entry, and end with it.
      const isItself =
        row.end[at] === end[index] &&
        (row.label[at] === label[index] || (row.unseen[at] & ENTRY_UNSEEN) !== 0);
      if (isItself || !(row.start[at] <= end[index])) break;
      node = this.nodes[nodes[at - first]];
    }
    for (const each of [...unseenCallers(this.profile, counts, index), label[index]]) {
      node = this.child(node, each, context[index]);
    }
    const skipped = (node.skipped ??= { calls: 0, self: 0, cost: 0 });
    const times = callsOf(this.profile, counts, index);
    skipped.calls += times;
    skipped.self += times * self[index] * (counts.get(label[index])?.correction ?? 1);
    skipped.cost += times * cost[index];
    const lengths = entry(this.lengths, label[index], () => new Map<number, number>());
    lengths.set(total[index], (lengths.get(total[index]) ?? 0) + times);
  }

  /** Moves the time of skipped calls out of their callers, none of which gives more than it has. */
  estimate(): void {
    for (const node of this.nodes) {
      const rest = node.parent ? undefined : this.profile.contexts[node.context].rest;
      const payer = node.children?.get(rest ?? -1) ?? node;
      const callees = [...(node.children?.values() ?? [])];
      const asked = callees.reduce((sum, { skipped: s }) => sum + (s ? s.self + s.cost : 0), 0);
      const part = asked > payer.self ? payer.self / asked : 1;
      payer.self = Math.max(0, Math.round(payer.self - asked));
      for (const callee of callees) {
        callee.calls += Math.round(callee.skipped?.calls ?? 0);
        callee.self += Math.round((callee.skipped?.self ?? 0) * part);
      }
    }
    for (const node of this.nodes) node.total = node.self;
    for (const node of this.nodes.toReversed()) if (node.parent) node.parent.total += node.total;
  }

  /** Calls `visit` with each node, and whether its function is further up its path. */
  walk(visit: (node: Node, recurs: boolean) => void): void {
    const open = new Uint32Array(this.profile.names.length);
    const waiting = [...this.roots.values()].map((node) => ({ node, done: false }));
    for (let step = waiting.pop(); step; step = waiting.pop()) {
      const { node, done } = step;
      if (done) {
        open[node.label]--;
        continue;
      }
      visit(node, open[node.label]++ > 0);
      waiting.push({ node, done: true });
      node.children?.forEach((child) => waiting.push({ node: child, done: false }));
    }
  }
}

export function buildTree(
  profile: Profile,
  span: Span,
  work: number[],
  chosen: number | undefined,
  counts: Counts,
  foreign: number[],
): Tree {
  const tree = new Tree(profile, span, foreign);
  const lanesOf = profile.contexts.map((): Lane[] => []);
  for (const lane of profile.timeline.lanes) {
    if (lane.context !== undefined) lanesOf[lane.context].push(lane);
  }
  const { context: contexts } = profile.stand_ins;
  const standIns = profile.contexts.map((): number[] => []);
  for (const i of standInsOf(profile, span)) standIns[contexts[i]].push(i);
  profile.contexts.forEach(({ rest }, context) => {
    if (chosen !== undefined && context !== chosen) return;
    const calls = lanesOf[context].find(({ running }) => running);
    const levels = calls ? tree.addCalls(calls, context) : [];
    if (rest !== undefined) tree.addRest(context, rest, work[context]);
    for (const index of standIns[context]) tree.addStandIn(index, counts, levels);
    const samples = lanesOf[context].find(({ kind }) => kind === "sample");
    if (samples) tree.addSamples(samples, context, levels);
  });
  for (const node of tree.nodes.toReversed()) {
    node.samplesBelow += node.samples;
    if (node.parent) node.parent.samplesBelow += node.samplesBelow;
  }
  return tree;
}
