// The pages of tests/export/firmware/scene.cpp, used as a person would. The environment names them.
// A tick is 40 ns, and a round of the scene 1,000 ticks; round 7 has 2,000 more.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium } from "./tools.mjs";

const MARKUP = "</script><img src=x onerror=alert(1)>";
const browser = await launchChromium();
after(() => browser.close());

/** A test on one page, which also fails on any complaint, dialog or request. */
function testPage(name, title, body) {
  test(title, async () => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 1400 } });
    const url = pathToFileURL(process.env[name]).href;
    const trouble = [];
    page.setDefaultTimeout(60_000);
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("dialog", (dialog) => trouble.push(dialog.message()));
    page.on("request", (request) => request.url() === url || trouble.push(request.url()));
    await page.goto(url);
    await page.locator(".overview canvas").waitFor();
    await body(new Viewer(page), page);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(trouble, []);
    await page.close();
  });
}

class Viewer {
  constructor(page) {
    this.page = page;
  }

  part(label) {
    return this.page.locator(`[aria-label="${label}"]`);
  }

  /** Waits until all that was asked for is drawn. */
  settle() {
    return this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }

  async shows(locator, ...texts) {
    await this.settle();
    const shown = (await locator.innerText()).replace(/\s+/g, " ");
    for (const text of texts) assert.ok(shown.includes(text), `"${text}" is not in "${shown}"`);
  }

  status(...texts) {
    return this.shows(this.page.getByRole("status").last(), ...texts);
  }

  inView(text) {
    return this.shows(this.part("In view"), text);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The point of a lane's row that lies `part` of the way across the timeline. */
  async point(lane, depth, part) {
    const canvas = await this.page.locator(".scroller canvas").boundingBox();
    const { y } = await this.page.locator(`.lane[title="${lane}"]`).boundingBox();
    return [canvas.x + part * canvas.width, y + 12 + 18 * depth];
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 2 });
    await this.page.mouse.up();
  }

  async pixel(point) {
    await this.settle();
    return this.page.locator(".scroller canvas").evaluate((canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, Math.round(left - x), Math.round(top - y));
      return `rgb(${copy.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
    }, point);
  }
}

testPage("WHOLE", "the summary and the tables", async (viewer, page) => {
  await viewer.shows(viewer.part("Summary"), "Recorded 880 µs", "CPU load 73.6%", "Lost events 0");
  await viewer.shows(viewer.part("Where the time goes"), "filter 240 µs 37.0%", MARKUP);
  await viewer.shows(viewer.part("Contexts"), "IDLE 232 µs 26.4%", "<i>log");
  await viewer.shows(page.locator("tbody"), "operator<(Reading, Reading)", MARKUP);

  const first = page.locator("tbody tr").first();
  await page.getByRole("button", { name: "Calls", exact: true }).click();
  await viewer.shows(first, "descend 3.7% 24 µs 24 µs 60 400 ns 800 ns 1.2 µs");
  await page.locator("th[aria-sort] button").click();
  await viewer.shows(first, "run_rounds");
  await page.getByPlaceholder("Filter functions").fill("CONTROL_");
  await first.click();
  const details = viewer.part("Function details");
  await viewer.shows(details, "control_step scene.cpp:", "Median 14.4 µs", "Max 94.4 µs");
  await viewer.shows(viewer.part("Source"), "void control_step(", "Reading{} < Reading{}); }");
  await viewer.shows(viewer.part("Calls"), "filter 20 calls 240 µs");

  const bars = await details.locator(".u-over").boundingBox();
  await page.mouse.move(bars.x + bars.width - 4, bars.y + 20);
  await viewer.shows(details, "1 call of 94.4 µs");

  await viewer.part("Calls").getByText("descend").click();
  await viewer.shows(viewer.part("Called by"), "control_step 20 calls 24 µs", "descend 40 calls");

  await page.getByRole("tab", { name: "Call tree" }).click();
  await viewer.shows(page.locator("tbody"), "control_step 56.8% 368 µs 80 µs 20");
  await page.locator("tbody").getByText("run_rounds").click();
  await viewer.shows(page.locator("tbody"), "write_log 37.0% 240 µs 160 µs 20");

  await page.getByRole("tab", { name: "Flame graph" }).click();
  const frame = page.locator('g[name="write_log"] rect');
  // Frames glide to their places, so wait until this one has its part of the graph's width.
  const fills = (part) =>
    page.waitForFunction((wanted) => {
      const rect = document.querySelector('g[name="write_log"] rect');
      const width = (element) => element.getBoundingClientRect().width;
      return rect && Math.abs(width(rect) / width(rect.ownerSVGElement) - wanted) < 0.01;
    }, part);
  await fills(6000 / 16200);
  await frame.click();
  await page.locator(".flames div", { hasText: MARKUP }).last().waitFor();
  await fills(1);
  await viewer.shows(details, "write_log");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByText("Dark theme").click();
  assert.notEqual(await background(), light);
  await page.getByText("Licences").click();
  await viewer.shows(page.locator("footer"), "d3-flame-graph", "uplot", "preact", "Apache License");
});

testPage("WHOLE", "the timeline by mouse", async (viewer, page) => {
  const at = (lane, depth, ticks) => viewer.point(lane, depth, ticks / 22000);
  const tip = async (point, ...texts) => {
    await page.mouse.move(...point);
    await viewer.shows(page.getByRole("tooltip"), ...texts);
  };
  await tip(await at("Markers", 0, 5710), "<b>frame</b>");
  await tip(await at("Bus 0", 0, 5710), "received 0x123", "8 bytes");
  await tip(await at("speed", 0, 8000), "speed = 2");
  await tip(await at("mode", 0, 15000), "kBrake", "for 400 µs");
  await tip(await at("Core 0", 0, 8000), "control");
  await tip(await at("<i>log", 1, 8000), "write_log", "took 12 µs", "plus 96.4 µs off the CPU");

  const slow = await at("control", 1, 9000);
  const swatch = page.locator('tbody .name[title="filter"] i');
  const color = await swatch.evaluate((element) => element.style.background);
  assert.equal(await viewer.pixel(slow), color);
  await page.mouse.click(...slow);
  await viewer.status("filter", "at 290.00 µs in control", "took 88 µs (2,200 ticks)");

  // Both ends snap to the edges of calls, in rounds 2 and 12.
  await page.keyboard.down("Shift");
  await viewer.drag(await at("control", 0, 2130), await at("control", 0, 14130));
  await page.keyboard.up("Shift");
  await viewer.status("measured 480 µs (12,000 ticks)");

  await page.mouse.move(...(await viewer.point("control", 0, 0.5)));
  await page.mouse.wheel(0, -500);
  await viewer.inView("440 µs from 220 µs");
  await viewer.drag(await viewer.point("IDLE", 0, 0.9), await viewer.point("IDLE", 0, 0.1));
  await viewer.inView("440 µs from 440 µs");
  await viewer.part("Show all").click();
  await page.mouse.dblclick(...slow);
  await viewer.inView("114.4 µs from 277 µs");

  const { x, y, width } = await page.locator(".overview").boundingBox();
  await viewer.drag([x + width / 2, y + 9], [x + width - 0.5, y + 9]);
  await viewer.settle();
  assert.match(await viewer.part("In view").innerText(), /^4[34][\d.]+ µs from 4[34]\d µs/);
});

testPage("WHOLE", "the timeline by keyboard", async (viewer, page) => {
  await viewer.part("Slowest calls").getByText("control_step").click();
  await viewer.status("control_step", "took 94.4 µs");
  await viewer.press("0", "w", "w");
  await viewer.inView("391.1 µs from 244 µs");
  await viewer.press("d");
  await viewer.inView("391.1 µs from 303 µs");
  await viewer.press("ArrowDown", "m");
  await viewer.status("filter", "measured 88 µs");
  await viewer.press("ArrowRight", "]");
  await viewer.status("descend", "measured 89.2 µs");
  await viewer.press("ArrowUp", "Escape");
  await viewer.status("zoom");

  await viewer.press("/");
  await page.keyboard.type("</SCRIPT>");
  await viewer.shows(viewer.part("Matches"), "20 found");
  await viewer.press("Enter", "Enter");
  await viewer.status(MARKUP, "at 64.40 µs");
  await viewer.press("Shift+Enter", "Shift+Enter");
  await viewer.status("at 864.40 µs");
});

testPage("RING", "a log that starts in mid-chain, without source", async (viewer, page) => {
  await page.mouse.click(...(await viewer.point("<i>log", 0, 0.5)));
  await viewer.status("run_rounds", "its entry or exit is not in the log");
  await viewer.shows(viewer.part("Function details"), "run_rounds");
  assert.equal(await viewer.part("Source").count(), 0);
});

testPage("GAPS", "gaps and warnings", async (viewer, page) => {
  await viewer.shows(page.getByRole("alert").first(), "lost");
  await page.mouse.move(...(await viewer.point("control", 0, 0.25)));
  await viewer.shows(page.getByRole("tooltip"), "Gap in the log", "events lost");
});

testPage("SAMPLES", "samples alone", async (viewer, page) => {
  await viewer.shows(viewer.part("Where the time goes"), "filter 300 samples 75.0%");
  await page.mouse.click(...(await viewer.point("Samples in <i>log", 0, 101 / 400)));
  await viewer.status("descend");
  await page.getByRole("tab", { name: "Flame graph" }).click();
  await page.locator('g[name="descend"]').waitFor();
});

testPage(
  "THINNED",
  "a thinned timeline keeps the figures and the slowest call",
  async (viewer, page) => {
    await viewer.shows(page.getByRole("note"), "thinned");
    await viewer.shows(viewer.part("Function details"), "filter", "Self 2.48 ms", "Calls 300");
    await page.mouse.click(...(await viewer.point("control", 0, 0.5)));
    await viewer.status("control_step and others", "merged");
    await viewer.part("Slowest calls").getByText("filter").click();
    await viewer.status("filter", "took 88 µs");
  },
);

testPage("WINDOW", "a window of a log without a rate", async (viewer, page) => {
  await viewer.inView("2,000 ticks from 1,000 ticks");
  await page.mouse.click(...(await viewer.point("control", 0, 0.15)));
  await viewer.status("at 1,100 ticks in control", "took 360 ticks");
});
