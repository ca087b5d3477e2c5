// The board. It runs no rule: it shows the frames that it is sent, and reports what is drawn.

import { LATTICES, cellsBetween, cellAt, centreOf, placeAt, symmetricCells } from "lattice";
import { Outbox } from "outbox";
import { Painter, unpackFrame } from "painting";
import { paintLand, paintMarks, rectangleOf } from "site_plan";

const SIZES = [0.02, 80]; // pixels per cell: minimum and maximum
const DEFAULT_SIZE = 18;
const SIDES = 130; // pixels: the toolbar's width, plus the same margin on the other side
const [HEAD, FOOT] = [60, 110]; // pixels that the counters cover, and the two bars below
const LIFT = (FOOT - HEAD) / 2;
const MAX_TRAIL_CELLS = 30000; // frames with more cells get no trail
const MAX_STROKE_CELLS = 25000; // cells; it must fit one message
const OUTLINE_STEP = 5; // pixels between the points of a drawn outline
const MAX_OUTLINE_POINTS = 1500;
const CLICK = 4; // pixels that the pointer may move during a click

const clampSize = (size) => Math.max(SIZES[0], Math.min(size, SIZES[1]));

export default {
  template: `
    <div class="board" :data-tool="drawsBoxes ? 'box' : tool" :data-barred="isBarred">
      <canvas ref="canvas" aria-label="Board" @pointerdown="press" @pointermove="move"
        @pointerup="release" @pointercancel="release" @pointerleave="leave"
        @wheel.prevent="zoom" @contextmenu.prevent></canvas>
      <div class="counters">
        <div v-for="(count, name) in counters" :key="name">
          <span class="eyebrow">{{ name }}</span>
          <span :data-counter="name">{{ count.toLocaleString("en") }}</span>
        </div>
      </div>
      <div v-if="waiting !== null" class="toolbar note offline-note" role="alert">
        The studio's server has stopped. {{ waiting ? "Your strokes are kept, and will be added" : "You can draw, and the form will follow" }} when it is back.
      </div>
    </div>`,
  props: { tool: String, symmetry: { type: String, default: "none" }, stamp: Array, drawsBoxes: Boolean },
  data: () => ({ counters: {}, isBarred: false, waiting: null }),
  created() {
    // None of this is reactive, for speed. Until the user takes over, the view follows the cells.
    Object.assign(this, { frames: [], outlines: [], following: true });
    const send = ({ number, generation, state, cells }) => this.$emit("stroke", number, generation, state, cells);
    this.outbox = new Outbox(send, this.repaint);
    this.view = { x: 0, y: 0, size: DEFAULT_SIZE };
  },
  mounted() {
    new ResizeObserver(() => (this.following ? this.fit() : this.repaint())).observe(this.$el);
    this.$emit("ready");
  },
  updated() {
    this.repaint();
  },
  methods: {
    lattice() {
      return this.frames[0]?.lattice ?? LATTICES.square;
    },

    show(message, start, settled) {
      const [last, frame] = [this.frames[0], message && unpackFrame(message)];
      const kept = frame?.xs.length < MAX_TRAIL_CELLS ? frame.trail : 0;
      const gap = frame?.generation - last?.generation;
      const isNext = gap > 0 && gap <= kept && start === this.start;
      this.frames = frame ? [frame, ...this.frames.slice(0, isNext ? kept : 0)] : [];
      if (frame) this.outbox.settle(settled); // only now has the server a board to draw on
      this.outlines = [];
      this.counters = frame?.counters ?? {};
      if (frame && start !== this.start) {
        this.start = start;
        this.fit();
      } else if (frame && this.following) this.fit(true);
      this.repaint();
    },

    fit(onlyIfOutOfView) {
      const { canvas } = this.$refs;
      const { xs = [], ys, edges, site, region: runs } = this.frames[0] ?? {};
      const [low, high] = [[Infinity, Infinity], [-Infinity, -Infinity]];
      const include = (x, y) =>
        centreOf(this.lattice(), x, y).forEach((at, axis) => {
          [low[axis], high[axis]] = [Math.min(low[axis], at), Math.max(high[axis], at)];
        });
      xs.forEach((x, at) => include(x, ys[at]));
      site?.land.flat().forEach((corner) => include(...corner));
      runs?.forEach(([y, first, last]) => [first, last].forEach((x) => include(x, y)));
      if (edges?.height > 1 && Math.max(edges.width, edges.height) < 600) {
        include(edges.left, edges.top);
        include(edges.left + edges.width, edges.top + edges.height);
      }
      if (low[0] > high[0]) include(0, 0);
      const room = [canvas.clientWidth - (this.tool === "pick" ? 40 : SIDES), canvas.clientHeight - HEAD - FOOT];
      const { view } = this;
      const isOutOfView = [view.x, view.y - LIFT / view.size].some((middle, axis) => {
        const reach = Math.max(high[axis] - middle, middle - low[axis]);
        return reach * view.size > (room[axis] + 8) / 2;
      });
      if (onlyIfOutOfView === true && !isOutOfView) return;
      const fitting = Math.min(...room.map((side, axis) => side / (high[axis] - low[axis] + 1)));
      const largest = this.frames[0]?.rooms ? SIZES[1] : DEFAULT_SIZE;
      const size = clampSize(Math.min(fitting * (onlyIfOutOfView === true ? 0.8 : 1), largest));
      this.view = { x: (low[0] + high[0]) / 2, y: (low[1] + high[1]) / 2 + LIFT / size, size };
      this.following = true;
      this.repaint();
    },

    repaint() {
      this.request ??= requestAnimationFrame(() => {
        this.request = null;
        this.paint();
      });
    },

    paint() {
      const [frame, ...trail] = this.frames;
      const painter = new Painter(this.$refs.canvas, this.view, this.lattice());
      painter.ground(frame ?? {}, !frame?.rooms);
      if (this.symmetry !== "none" && this.tool !== "pick") painter.axes(this.centre());
      trail.forEach((older, age) => painter.cells(older, 0.16 - 0.025 * age));
      if (frame?.site) paintLand(painter, frame.site);
      if (frame) painter.cells(frame, 1);
      if (frame?.rooms) painter.walls(frame);
      const { gesture, outbox } = this;
      if (frame?.site) paintMarks(painter, frame.site, gesture?.box);
      for (const { cells, state } of [...outbox.strokes, ...(gesture?.cells ? [gesture] : [])]) {
        painter.stroke([...cells.values()].filter(this.allows), !state, 1);
      }
      for (const points of gesture?.points ? this.copiesOf(gesture.points) : this.outlines) painter.outline(points);
      this.waiting = outbox.isOnline ? null : outbox.strokes.length;
      this.isBarred = this.tool === "draw" && Boolean(this.hover) && !this.allows(this.hover);
      if (this.hover && !this.gesture && (this.stamp || ["draw", "erase"].includes(this.tool))) {
        painter.stroke(this.brush(this.hover).filter(this.allows), false, this.stamp ? 0.75 : 0.35);
      }
      if (frame !== this.reported) this.$emit("painted");
      this.reported = frame;
    },

    brush([x, y]) {
      const cells = (this.stamp ?? [[0, 0]]).map(([right, down]) => [x + right, y + down]);
      return cells.flatMap((cell) => symmetricCells(this.lattice(), this.symmetry, cell, this.centre()));
    },

    centre() {
      return this.frames[0]?.centre ?? [0, 0];
    },

    allows([x, y]) {
      const frame = this.frames[0];
      if (!frame?.region) return true;
      frame.rows ??= frame.region.reduce((rows, run) => rows.set(run[0], [...(rows.get(run[0]) ?? []), run]), new Map());
      return Boolean(frame.rows.get(y)?.some(([, first, last]) => first <= x && x <= last));
    },

    // Return an outline and its symmetric copies.
    copiesOf(points) {
      const copies = points.map((point) => symmetricCells(this.lattice(), this.symmetry, point, this.centre()));
      return copies[0].map((_, copy) => copies.map((each) => each[copy]));
    },

    trace(point) {
      const { gesture, view } = this;
      const isNear = gesture.last && Math.hypot(point[0] - gesture.last[0], point[1] - gesture.last[1]) * view.size < OUTLINE_STEP;
      if (isNear || gesture.points.length >= MAX_OUTLINE_POINTS) return;
      gesture.last = point;
      gesture.points.push(placeAt(this.lattice(), ...point).map((at) => Math.round(100 * at) / 100));
    },

    pointAt({ offsetX, offsetY, target }) {
      const { x, y, size } = this.view;
      return [
        x + (offsetX - target.clientWidth / 2) / size,
        y + (offsetY - target.clientHeight / 2) / size,
      ];
    },

    press(event) {
      if (this.gesture) return;
      event.target.setPointerCapture(event.pointerId);
      this.hover = cellAt(this.lattice(), ...this.pointAt(event));
      if (this.drawsBoxes && !event.button && !event.shiftKey) {
        this.gesture = { start: this.hover, box: rectangleOf(this.hover, this.hover) };
        return this.repaint();
      }
      const draws = this.stamp || ["draw", "erase", "outline"].includes(this.tool);
      if (event.button || event.shiftKey || !draws) {
        this.gesture = { grip: this.pointAt(event), from: [event.offsetX, event.offsetY] };
        return;
      }
      this.following = false;
      if (this.tool === "outline" && !this.stamp) {
        if (!this.outbox.isOnline) return;
        this.gesture = { points: [] };
        return this.trace(this.pointAt(event));
      }
      // The pencil erases if it starts on a live cell, so that a click undoes a click.
      const { xs = [], ys } = this.frames[0] ?? {};
      const isLive = xs.some((x, at) => x === this.hover[0] && ys[at] === this.hover[1]);
      const state = Number(Boolean(this.stamp) || (this.tool === "draw" && !isLive));
      this.gesture = { state, cells: new Map() };
      this.mark([this.hover]);
    },

    mark(path) {
      const { cells } = this.gesture;
      for (const cell of path.flatMap(this.brush)) {
        if (cells.size < MAX_STROKE_CELLS) cells.set(String(cell), cell);
      }
      this.repaint();
    },

    move(event) {
      const [{ gesture, hover }, point] = [this, this.pointAt(event)];
      this.hover = cellAt(this.lattice(), ...point);
      if (gesture?.grip) {
        const [x, y] = gesture.from;
        gesture.moved ||= Math.hypot(event.offsetX - x, event.offsetY - y) > CLICK;
        if (!gesture.moved) return;
        this.view.x += gesture.grip[0] - point[0];
        this.view.y += gesture.grip[1] - point[1];
        this.following = false;
      } else if (gesture?.points) this.trace(point);
      else if (gesture?.box) gesture.box = rectangleOf(gesture.start, this.hover);
      else if (gesture && !this.stamp) this.mark(cellsBetween(hover ?? this.hover, this.hover));
      this.repaint();
    },

    release() {
      const { state, cells, points, box, grip, moved } = this.gesture ?? {};
      const generation = this.frames[0]?.generation ?? 0;
      if (cells) this.outbox.add({ generation, state, cells: [...cells.values()] });
      if (points) this.$emit("outline", { outlines: (this.outlines = this.copiesOf(points)) });
      if (box) this.$emit("box", generation, ...box);
      if (grip && !moved && this.tool === "pick") this.$emit("pick", ...this.hover);
      this.gesture = null;
      this.repaint();
    },

    leave() {
      this.hover = null;
      this.repaint();
    },

    zoom(event) {
      const before = this.pointAt(event);
      const rate = event.ctrlKey ? 0.01 : event.deltaMode ? 0.05 : 0.0015; // a pinch, lines, pixels
      this.view.size = clampSize(this.view.size * Math.exp(-rate * event.deltaY));
      const after = this.pointAt(event);
      this.view.x += before[0] - after[0];
      this.view.y += before[1] - after[1];
      this.following = false;
      this.repaint();
    },
  },
};
