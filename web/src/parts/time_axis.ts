// What the activity strip and the timeline share: a scale of time, dragging a range on it, and drawing along it.

import { useState } from "preact/hooks";
import type { TimesData } from "../data/schema";
import { formatMoment } from "../format";
import { type Activity, STATES, type ThreadState } from "../model/activity";
import { clamp, largest } from "../model/lists";
import type { Palette } from "../palette";
import { useSession } from "../session";

export const STATE_LABELS: Record<ThreadState, string> = {
  running: "Running",
  kernel: "In the kernel",
  runnable: "Waiting for a CPU",
  lock: "Blocked on a lock or thread",
  asleep: "Asleep",
  waiting: "Other waits",
};

const TICK_SPACING = 130;
const BAR_WIDTH = 4;
/** A single sample still shows. */
const LOWEST_BAR = 3;
const ROUNDING_ERROR = 1e-7;
/** A trace's samples grow longer with time, up to a few thousandths of the run. */
const MOST_TRACE_BARS = 64;
const SHORTEST_DRAG = 4;

/** Lays the time from `start` to `end` over `width` pixels from `left`. */
export class TimeScale {
  constructor(
    readonly start: number,
    readonly end: number,
    readonly left: number,
    readonly width: number,
  ) {}

  get perPixel(): number {
    return (this.end - this.start) / Math.max(this.width, 1);
  }

  /** Within the scale. */
  xOf(time: number): number {
    return this.left + clamp((time - this.start) / this.perPixel, 0, this.width);
  }

  timeAt(x: number): number {
    return this.start + clamp(x - this.left, 0, this.width) * this.perPixel;
  }

  /** Round moments, and the time between them. */
  ticks(): [number[], number] {
    const least = Math.max(1, TICK_SPACING * this.perPixel);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const first = Math.ceil(this.start / step);
    return [Array.from({ length: Math.ceil(this.end / step) - first }, (_, index) => (first + index) * step), step];
  }
}

/** Widens a range to whole steps, which is as fine as the page knows its samples. */
export function snapped(times: TimesData, ends: number[]): number[] {
  const [first, last] = ends.map((time) => (time - times.start) / times.step).sort((left, right) => left - right);
  return [Math.floor(first), Math.max(Math.ceil(last), Math.floor(first) + 1)].map(
    (step) => times.start + step * times.step,
  );
}

interface RangeDrag {
  /** The one being dragged, or else the one in force. */
  range: number[];
  handlers: Record<"onPointerDown" | "onPointerMove" | "onPointerUp", (event: PointerEvent) => void>;
}

/** `onClick` gets a press that did not move, and `onHover` the moves outside a drag. */
export function useRangeDrag(
  times: TimesData,
  scale: TimeScale,
  onClick: (event: PointerEvent) => void,
  onHover: (event: PointerEvent) => void,
): RangeDrag {
  const { state, go } = useSession();
  const [drag, setDrag] = useState<[number, number]>();
  const rangeOf = ([from, to]: number[]): number[] | undefined =>
    Math.abs(to - from) < SHORTEST_DRAG ? undefined : snapped(times, [scale.timeAt(from), scale.timeAt(to)]);
  return {
    range: (drag && rangeOf(drag)) ?? state.range,
    handlers: {
      onPointerDown(event) {
        if (event.button !== 0) return;
        (event.target as Element).setPointerCapture(event.pointerId);
        setDrag([event.offsetX, event.offsetX]);
      },
      onPointerMove(event) {
        if (drag) setDrag([drag[0], event.offsetX]);
        else onHover(event);
      },
      onPointerUp(event) {
        if (!drag) return;
        const range = rangeOf([drag[0], event.offsetX]);
        setDrag(undefined);
        if (range) go({ range });
        else onClick(event);
      },
    },
  };
}

export function drawTicks(
  context: CanvasRenderingContext2D,
  palette: Palette,
  scale: TimeScale,
  top: number,
  height: number,
): void {
  const [ticks, step] = scale.ticks();
  context.font = `11px ${palette.sans}`;
  for (const tick of ticks) {
    const x = Math.round(scale.xOf(tick));
    const label = tick === 0 ? "0" : formatMoment(tick, step);
    context.fillStyle = palette.line;
    context.fillRect(x, top, 1, height);
    context.fillStyle = palette.faint;
    if (x + context.measureText(label).width + 5 < scale.left + scale.width) context.fillText(label, x + 5, top + 9);
  }
}

/** Veils what lies outside the range. */
export function drawRange(
  context: CanvasRenderingContext2D,
  palette: Palette,
  scale: TimeScale,
  range: number[],
  top: number,
  height: number,
): void {
  if (range.length === 0) return;
  const [from, to] = range.map((time) => scale.xOf(time));
  context.globalAlpha = 0.68;
  context.fillStyle = palette.panel;
  context.fillRect(scale.left, top, from - scale.left, height);
  context.fillRect(to, top, scale.left + scale.width - to, height);
  context.globalAlpha = 1;
  context.fillStyle = palette.accent;
  for (const time of range) {
    if (time >= scale.start && time <= scale.end) context.fillRect(scale.xOf(time) - 1, top, 2, height);
  }
}

interface ActivityBar {
  x: number;
  end: number;
  /** For each state, weight for each nanosecond. */
  rates: number[];
}

/** Bars are whole steps, or samples would beat against them and draw stripes. */
export function barsOf(activity: Activity, times: TimesData, scale: TimeScale): ActivityBar[] {
  const shortest = Math.max(
    BAR_WIDTH * scale.perPixel,
    times.allCalls > 0 ? (times.end - times.start) / MOST_TRACE_BARS : 0,
  );
  const length = times.step * Math.ceil(shortest / times.step);
  const bars = [];
  for (let time = scale.start - ((scale.start - times.start) % length); time < scale.end; time += length) {
    const rates = activity.between(time, time + length).map((weight) => weight / length);
    bars.push({ x: Math.round(scale.xOf(time)), end: Math.round(scale.xOf(time + length)), rates });
  }
  return bars;
}

const sumOf = ({ rates }: ActivityBar): number => rates.reduce((sum, rate) => sum + rate, 0);
export const highestRate = (bars: ActivityBar[]): number => largest(bars, sumOf);

/** A bar with `fullRate`, or more, fills the height. */
export function drawBars(
  context: CanvasRenderingContext2D,
  palette: Palette,
  bars: ActivityBar[],
  fullRate: number,
  top: number,
  height: number,
): void {
  for (const bar of bars) {
    let bottom = top + height;
    const filled = Math.min(1, sumOf(bar) / fullRate);
    if (!(filled > ROUNDING_ERROR)) continue;
    const whole = Math.max(filled * height, LOWEST_BAR);
    bar.rates.forEach((rate, state) => {
      const part = (whole * rate) / sumOf(bar);
      if (part < 0.01) return;
      context.fillStyle = palette[`state-${STATES[state]}`];
      context.fillRect(bar.x, (bottom -= part), bar.end - bar.x, part);
    });
  }
}
