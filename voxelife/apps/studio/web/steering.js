// Handles, a brush and a guide over the form. Points here are in the model's coordinates.
//
// A handle has a `name`, a `path` that the server knows it by, and a point `at`. With a `radius`,
// it is shown that far to the right of the point, and moves in and out; if it `lifts`, also up and
// down. It may have a `value` to be tinted by, a line `to` another point, and `outlines`.

import { THREE } from "nicegui-scene";
import { Guide, tinter } from "guide";

const CLICK = 4; // pixels that the pointer may move during a click
const STEEP = 0.8; // the sine of the camera's elevation, above which points move in plan
const FLAT = 0.06; // of the model's size; in a form this thin, points stay in its plane
const MAX_POINTS = 400; // in one stroke
const UP = new THREE.Vector3(0, 0, 1);

const vector = (xyz) => new THREE.Vector3(...xyz);
const pathThrough = (places) => "M" + places.map((xy) => xy.map((at) => at.toFixed(1))).join("L");

export default {
  template: `
    <svg class="steering" :data-tool="tool">
      <path v-for="{ d, look } in lines" :d="d" :class="look"/>
      <circle v-for="{ x, y, r } in circles" :cx="x" :cy="y" :r="r" class="reach"/>
      <g v-for="dot in dots" :key="dot.key" class="handle" :class="{ small: dot.handle.round }"
        role="button" tabindex="0" :aria-label="dot.handle.name" :transform="dot.transform"
        @pointerdown="grab($event, dot.handle)" @pointermove="drag" @pointerup="drop" @pointercancel="drop"
        @dblclick="remove(dot.handle)" @keydown.delete="remove(dot.handle)">
        <circle r="14" class="grip"/><circle r="7" :style="{ fill: dot.fill }"/>
      </g>
      <text v-for="dot in dots.filter(({ caption }) => caption)" :transform="dot.transform"
        :x="dot.handle.round ? -12 : 14" y="4" :text-anchor="dot.handle.round ? 'end' : null">{{ dot.caption }}</text>
    </svg>`,
  props: { viewer: Number, tool: String, handles: Array, brush: Object, ramp: Array, range: Array, live: Boolean },
  data: () => ({ dots: [], lines: [], circles: [] }),
  watch: {
    handles() {
      if (!this.held?.isDown) this.held = null;
      this.draw();
    },
    tool() {
      if (this.isStill) this.stage.isMovedByUser = this.isStill = false;
      this.held = this.stroke = this.hover = null;
      this.place();
    },
  },
  async mounted() {
    await this.$nextTick();
    const { $el: viewer, stage } = getElement(this.viewer);
    if (!stage) return;
    Object.assign(this, { stage, drags: 0, canvas: stage.renderer.domElement });
    viewer.addEventListener("form", ({ detail }) => this.follow(detail));
    // These come before the camera's own controls, which get what the tool does not take.
    viewer.addEventListener("pointerdown", this.press, true);
    viewer.addEventListener("pointermove", this.move);
    viewer.addEventListener("pointerup", this.release);
    viewer.addEventListener("pointercancel", this.release);
    viewer.addEventListener("pointerleave", () => this.draw((this.hover = null)));
    stage.controls.addEventListener("change", this.draw);
    stage.controls.addEventListener("start", () => (this.isStill = false));
    new ResizeObserver(this.draw).observe(viewer);
    this.$emit("ready");
  },
  methods: {
    // Each form is scaled to fit the scene. Keep the camera where it was in the model, during work.
    follow({ corner, longest, group, size }) {
      const { camera, controls, isMovedByUser } = this.stage;
      const kept = this.frame && this.tool && isMovedByUser ? [camera.position, controls.target] : [];
      const before = kept.map(this.toModel);
      this.frame = { corner: vector(corner), shift: group.position.clone(), longest, size };
      kept.forEach((point, at) => point.copy(this.toScene(before[at])));
      controls.update();
      this.isWaiting = false;
      if (this.held?.isDown && this.held.isUnsent) this.send();
      this.place();
    },
    // Stop the camera from following the form, until the tool is put away.
    keepStill() {
      this.isStill ||= !this.stage.isMovedByUser;
      this.stage.isMovedByUser = true;
    },
    toScene(point) {
      const { corner, longest, shift } = this.frame;
      return point.clone().sub(corner).divideScalar(longest).add(shift);
    },
    toModel(point) {
      const { corner, longest, shift } = this.frame;
      return point.clone().sub(shift).multiplyScalar(longest).add(corner);
    },
    toScreen(point) {
      const { x, y } = this.toScene(point).project(this.stage.camera);
      return [((x + 1) * this.canvas.clientWidth) / 2, ((1 - y) * this.canvas.clientHeight) / 2];
    },
    right() {
      return new THREE.Vector3(1, 0, 0).applyQuaternion(this.stage.camera.quaternion);
    },
    rounded(length) {
      return Number(length.toFixed(Math.max(3 - Math.floor(Math.log10(this.frame.longest)), 0)));
    },
    rayOf({ clientX, clientY }) {
      const { left, top, width, height } = this.canvas.getBoundingClientRect();
      const caster = new THREE.Raycaster();
      const place = new THREE.Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
      caster.setFromCamera(place, this.stage.camera);
      return caster;
    },
    onPlane(event, point, normal = this.right().cross(UP)) {
      const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(normal, this.toScene(point));
      const hit = this.rayOf(event).ray.intersectPlane(plane, new THREE.Vector3());
      return hit && this.toModel(hit);
    },
    onGuide(event) {
      const [hit] = this.guide ? this.rayOf(event).intersectObject(this.guide) : [];
      return hit && this.toModel(hit.point);
    },
    tintOf(value) {
      return tinter(this.ramp, this.range ?? [0, 1])(value);
    },

    showGuide(message, isShown) {
      if (!this.stage || this.stroke) return;
      this.guide?.dispose();
      this.guide = message && new Guide(message, tinter(this.ramp, this.range ?? [0, 1]));
      if (this.guide) this.stage.scene.add(this.guide);
      this.isShown = isShown;
      this.place();
    },
    place() {
      const { guide, frame } = this;
      if (guide && frame) {
        guide.position.copy(this.toScene(guide.corner));
        guide.scale.setScalar(1 / frame.longest);
        guide.updateMatrixWorld();
        guide.setStrength(!this.isShown ? "hidden" : this.tool && guide.values ? "strong" : "faint");
      }
      this.stage?.renderUnlessHeld();
      this.draw();
    },

    // Dragging a handle

    grab(event, handle) {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const { size, longest } = this.frame;
      const isSteep = -this.stage.camera.getWorldDirection(new THREE.Vector3()).z > STEEP;
      const thin = size.findIndex((side) => side < FLAT * longest);
      let normal; // by default, the upright plane that faces the camera
      if (!handle.radius && thin >= 0) normal = new THREE.Vector3().setComponent(thin, 1);
      else if (isSteep) normal = UP;
      const grip = this.onPlane(event, vector(handle.at), normal);
      this.held = grip && { from: handle, now: handle, grip, normal, isDown: true, drag: ++this.drags, down: event };
      this.keepStill();
    },
    drag(event) {
      const { held } = this;
      if (!held?.isDown) return;
      held.hasMoved ||= Math.hypot(event.clientX - held.down.clientX, event.clientY - held.down.clientY) > CLICK;
      const { at, radius, lifts } = held.from;
      const shift = held.hasMoved && this.onPlane(event, vector(at), held.normal)?.sub(held.grip);
      if (!shift) return;
      const moved = radius === undefined ? shift : UP.clone().multiplyScalar(lifts ? shift.z : 0);
      held.now = { ...held.from, at: vector(at).add(moved).toArray().map(this.rounded) };
      if (radius !== undefined) {
        held.now.radius = this.rounded(Math.max(radius + shift.dot(this.right()), this.frame.longest / 100));
      }
      held.isUnsent = true;
      if (this.isLive() && !this.isWaiting) this.send();
      this.draw();
    },
    drop() {
      const { held } = this;
      if (!held?.isDown) return;
      held.isDown = false;
      if (held.isUnsent) this.send();
      else this.held = null;
      this.$emit("choose", held.from.path);
      this.draw();
    },
    isLive() {
      return this.live && ["attractor", "gradient"].includes(this.tool);
    },
    // During a drag, each move waits for the draft of the one before.
    send() {
      const { held } = this;
      const { from, now } = held;
      if (held.isDown && !this.isLive()) return;
      [held.isUnsent, this.isWaiting] = [false, true];
      const scale = from.radius ? now.radius / from.radius : 1;
      this.$emit("move", held.drag, from.path, now.at, now.radius ?? null, now.at[2] - from.at[2], scale);
    },
    // The server has dealt with a move or a stroke.
    settle(isChanged) {
      if (isChanged) return;
      this.isWaiting = false;
      if (!this.held?.isDown) this.held = null;
      this.draw();
    },
    remove({ path, removable }) {
      if (removable) this.$emit("remove", path);
    },

    // Drawing on the form

    pointAt(event) {
      if (this.tool !== "profile") return this.onGuide(event);
      return this.handles?.length ? this.onPlane(event, vector(this.handles[0].at)) : null;
    },
    press(event) {
      this.pressed = event.target === this.canvas && !event.button && this.frame ? event : null;
      const point = this.pressed && ["paint", "profile"].includes(this.tool) && this.pointAt(event);
      if (!point) return;
      event.stopPropagation();
      this.canvas.setPointerCapture(event.pointerId);
      this.keepStill();
      this.stroke = [];
      this.extend(point);
    },
    move(event) {
      if (!this.frame || !(this.stroke || (this.tool === "paint" && !event.buttons))) return;
      this.hover = event.target === this.canvas && this.pointAt(event);
      if (this.stroke && this.hover) this.extend(this.hover);
      this.draw();
    },
    extend(point) {
      const isPaint = this.tool === "paint";
      const run = this.stroke;
      const gap = run.length ? run.at(-1).distanceTo(point) : Infinity;
      if (gap < (isPaint ? this.brush.radius / 4 : this.frame.longest / 60) || run.length >= MAX_POINTS) return;
      if (isPaint) {
        const steps = run.length ? Math.ceil((4 * gap) / this.brush.radius) : 1;
        for (let step = 0; step < steps; step++) {
          this.guide.dab(point.clone().lerp(run.at(-1) ?? point, step / steps), this.brush);
        }
        this.stage.render();
      }
      run.push(point);
    },
    release(event) {
      const { pressed, stroke } = this;
      const isClick = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) <= CLICK;
      const clicked = isClick && this.tool === "attractor" && this.onGuide(event);
      let points = (clicked ? [clicked] : (stroke ?? [])).map((point) => point.toArray());
      if (this.tool === "profile") points = points.map((xyz) => [vector(xyz).dot(this.right()), xyz[2]]);
      if (points.length) this.$emit("draw", { points: points.map((point) => point.map(this.rounded)) });
      this.pressed = this.stroke = null;
      this.draw();
    },

    // Showing the handles

    draw() {
      if (!this.frame) return;
      this.stage.camera.updateMatrixWorld();
      const [right, heldKey] = [this.right(), String(this.held?.from.path)];
      const handles = (this.handles ?? []).map((one) => (String(one.path) === heldKey ? this.held.now : one));
      const [lines, circles] = [[], []];
      const line = (points, look = "") => lines.push({ d: pathThrough(points.map(this.toScreen)), look });
      const beside = (point, length) => point.clone().addScaledVector(right, length);
      const circle = (point, radius) => {
        const [[x, y], edge] = [point, beside(point, radius)].map(this.toScreen);
        circles.push({ x, y, r: Math.hypot(edge[0] - x, edge[1] - y) });
      };
      const attractors = handles.filter(({ path }) => path.at(-2) === "points");
      this.dots = handles.map((handle) => {
        const { path, radius, value, round, to, outlines } = handle;
        const siblings = round ? attractors.filter((one) => String(one.path.slice(0, -2)) === String(path.slice(0, -1))) : [];
        const at = vector((siblings.at(-1) ?? handle).at);
        siblings.forEach((one) => circle(vector(one.at), radius));
        if (to) line([vector(handles.find((one) => String(one.path) === String(to)).at), at]);
        if (radius === undefined) line([at, at.clone().setZ(this.frame.corner.z)], "plumb");
        if (outlines) line([at, beside(at, radius)], "plumb");
        const scale = handle === this.held?.now ? radius / this.held.from.radius : 1;
        outlines?.forEach((ring) => line(ring.map((xyz) => at.clone().addScaledVector(vector(xyz), scale))));
        const [x, y] = this.toScreen(beside(at, radius ?? 0));
        const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
        const place = round ? [Math.min(x, width - 16), THREE.MathUtils.clamp(y, 20, height - 20)] : [x, y];
        const fill = value === undefined ? null : `rgb(${this.tintOf(value).map((channel) => Math.round(255 * channel))})`;
        return { handle, key: String(path), transform: `translate(${place})`, fill, caption: handle.caption };
      });
      if (this.tool === "profile" && handles.length > 1) {
        for (const side of [1, -1]) {
          const points = handles.map(({ at, radius }) => beside(vector(at), side * radius));
          line(new THREE.CatmullRomCurve3(points).getPoints(80), side < 0 ? "plumb" : "");
        }
        if (this.stroke) line(this.stroke, "sketch");
      }
      if (this.tool === "paint" && this.hover) circle(this.hover, this.brush.radius);
      Object.assign(this, { lines, circles });
    },
  },
};
