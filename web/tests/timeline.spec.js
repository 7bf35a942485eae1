import { expect, expectSameRows, fieldsOf, test } from "./support/viewer.js";

const WALL = "../wall.tarry";
const CALLS = "../calls.tarry";
const CALL_COLUMNS = ["Function", "Calls", "Total", "Self", "Min", "Median", "p90", "p99", "Max"];
const CALL_FIELDS = ["name", "count", "total", "self", "min", "median", "p90", "p99", "max"];

test("threads show their states, and a range or a thread filters the other views", async ({
  viewer,
  scratch,
  page,
}) => {
  await viewer.open(WALL, "#view=timeline");
  await expect(viewer.group("Legend")).toContainText(/Running.*Blocked on a lock.*Asleep/);
  const { x, y } = await viewer.picture("Timeline of 6 threads").boundingBox();
  await page.mouse.move(x + 40, y + 40);
  const main = scratch.json(`hotspots ${WALL}`).thread_states.find(({ name }) => name === "waits");
  await expect(viewer.tip()).toContainText(`waits (${main.tids[0]})`);
  const locked = scratch.json(`hotspots ${WALL} --thread waits`).rows.find(({ name }) => name === "[blocked: join]");
  const share = (100 * locked.self) / (main.running + main.runnable + main.blocked);
  await expect(viewer.tip()).toContainText(new RegExp(`Blocked on a lock[^(]*\\(${share.toFixed(1)}%`));

  const window = await viewer.dragRange("Timeline", 0.4, 0.7);
  await viewer.show("Functions");
  await viewer.expectFunctionsOf(`hotspots ${WALL} ${window}`);
  const { tids } = scratch.json(`hotspots ${WALL}`).thread_states.find(({ name }) => name === "mixed");
  await page.getByLabel("Thread", { exact: true }).selectOption(`mixed (${tids[0]})`);
  await viewer.expectFunctionsOf(`hotspots ${WALL} ${window} --thread mixed`);
  await viewer.showEveryView();
});

test("calls have the figures and histogram of the report", async ({ viewer, scratch, page }) => {
  await viewer.open(CALLS, "#view=calls");
  expectSameRows(
    await viewer.table("Calls", ...CALL_COLUMNS),
    fieldsOf(scratch.json(`calls ${CALLS}`).rows, ...CALL_FIELDS),
  );

  await viewer.row("Calls", "digest").click();
  const { histogram, slowest } = scratch.json(`calls ${CALLS} --function digest`);
  await expect(page.getByRole("list", { name: "Latency" }).locator("data")).toHaveText(
    histogram.map(({ count }) => `${count}`),
  );
  expect(await viewer.table("Slowest calls", "Duration")).toEqual(fieldsOf(slowest, "duration"));

  await page.getByLabel("Thread", { exact: true }).selectOption({ index: 2 });
  const tid = (await viewer.group("Filters").textContent()).match(/\((\d+)\)/)[1];
  const { rows } = scratch.json(`calls ${CALLS} --thread ${tid}`);
  const bounded = rows.map((row) => [row.name, row.count, row.total, 2 ** Math.ceil(Math.log2(row.p90 || 1))]);
  expectSameRows(await viewer.table("Calls", "Function", "Calls", "Total", "p90"), bounded);
  await viewer.showEveryView();
});

test("a trace zooms down to a single call", async ({ viewer, page }) => {
  await viewer.open(
    `${CALLS} --thread $(tarry calls ${CALLS} --function main --json | jq .slowest[0].tid)`,
    "#view=calls",
  );
  await viewer.row("Calls", "build").click();
  const slowest = viewer.rowsOf("Slowest calls").first();
  const duration = await slowest.locator("data").textContent();
  await slowest.click();
  await expect(page.getByText(/^All [\d,]+ calls are here/)).toBeVisible();
  // Beneath the axis come main, worker and run_round.
  await viewer.pointAt("Timeline", 4.3, 0.55);
  await expect(viewer.tip()).toContainText(new RegExp(`^build.*Duration${duration}`));

  const shownTime = () =>
    page
      .url()
      .match(/window=(\d+)_(\d+)/)
      .slice(1)
      .reduce((start, end) => end - start);
  await expect(page).toHaveURL(/window=/);
  const before = shownTime();
  await page.keyboard.press("+");
  await expect.poll(shownTime).toBe(Math.round(before / 2));
});

test("a trace beyond the budget says what it leaves out, and its totals stay whole", async ({
  viewer,
  scratch,
  page,
}) => {
  await viewer.open("../many-calls.tarry", "#view=timeline");
  await expect(page.getByText("The page holds the longest 300,000 of 310,002 calls")).toBeVisible();
  await viewer.show("Functions");
  await page.getByLabel("Metric").selectOption("calls");
  await viewer.expectFunctionsOf("hotspots ../many-calls.tarry --metric calls");
  expect(scratch.json("hotspots ../many-calls.tarry --metric calls").total).toBe(310_002);
});

test("a profile from a pipe does without a timeline, and says why", async ({ viewer, page }) => {
  await viewer.open(`<(cat ${WALL})`, "#view=timeline");
  await expect(page.getByRole("tabpanel")).toContainText("cannot come through a pipe");
  await viewer.show("Functions");
  await viewer.expectFunctionsOf(`hotspots ${WALL}`);
});
