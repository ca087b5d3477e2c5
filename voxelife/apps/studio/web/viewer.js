// The form in 3D, and the slider that cuts it.

import { surroundings } from "ground";
import { pale, setCut, unpackForm } from "meshes";
import { THREE } from "nicegui-scene";
import { Stage } from "studio-stage";
import { removeMarks, unpackMarks } from "marks";

const fetched = (address) =>
  fetch(address).then(
    (response) => response.ok && response.arrayBuffer().catch(() => null),
    () => null, // the page is closing, or the server has gone
  );

export default {
  template: `
    <div class="viewer" :data-shown="shown.count" :data-draft="shown.isDraft" :data-cut="layer"
      :data-marked="isMarked">
      <canvas ref="canvas" aria-label="Form"></canvas>
      <div v-if="lacksWebGL" class="toolbar note">This browser has WebGL off, so the form cannot be shown.</div>
      <div class="scale muted">{{ caption }}</div>
      <div v-if="layers > 1" class="foot">
        <label class="toolbar cutter">
          <span class="muted">Cut</span>
          <input type="range" aria-label="Cut" min="0" :max="layers - 1" :value="layer ?? layers - 1"
            @input="slide" @pointerdown="held = true" @pointerup="held = false" @blur="held = false">
          <span class="reading">{{ isCut ? word + " " + layer : "Whole" }}</span>
        </label>
      </div>
    </div>`,
  data: () => ({
    layers: 0,
    layer: null,
    sent: [],
    word: "Layer",
    caption: "",
    held: false,
    isMarked: false,
    lacksWebGL: false,
    shown: { count: 0, isDraft: false },
  }),
  computed: {
    isCut() {
      return this.layer !== null && this.layer < this.layers - 1;
    },
    // Cut a little above the middle of the layer, so that it crosses cells but not a ceiling.
    level() {
      return this.isCut ? (this.layer + 1.15) / (this.layers + 1) : null;
    },
  },
  watch: {
    level(level) {
      setCut(level);
      this.stage?.relight();
    },
  },
  mounted() {
    setCut(null);
    this.asked = 0;
    try {
      this.stage = new Stage(this.$refs.canvas, () => (this.shown = this.loaded ?? this.shown));
    } catch {
      this.lacksWebGL = true;
    }
    this.$emit("ready");
  },
  methods: {
    async load(address, isDraft, start) {
      const count = ++this.asked;
      const buffer = await this.stage?.holdFor(fetched(address));
      if (!buffer || count < this.loaded?.count) return;
      const form = unpackForm(buffer);
      const { group, reach, caption } = surroundings(form);
      const [width, depth, height] = form.extent;
      const low = new THREE.Vector3(-width / 2, -depth / 2, 0);
      if (start !== this.start) this.stage.isMovedByUser = false;
      this.stage.show([form.group, group], new THREE.Box3(low, new THREE.Vector3(reach, depth / 2, height)));
      Object.assign(this, { start, caption, layers: form.layers, loaded: { count, isDraft } });
      this.$el.dispatchEvent(new CustomEvent("form", { detail: form })); // for what is drawn over it
    },
    async mark(address, isPale) {
      const asked = (this.marking = {});
      const buffer = address && (await fetched(address));
      if (asked !== this.marking || !this.stage) return;
      removeMarks(this.marks);
      this.marks = buffer ? unpackMarks(buffer) : null;
      if (this.marks) this.stage.scene.add(this.marks);
      this.isMarked = Boolean(this.marks);
      pale.value = Number(this.isMarked && isPale);
      this.stage.renderUnlessHeld();
    },
    slide({ target: { valueAsNumber: layer } }) {
      this.layer = layer < this.layers - 1 ? layer : null;
      this.sent.push(this.layer);
      this.$emit("cut", layer);
    },
    cutAt(layer, word) {
      this.word = word;
      // The server repeats each cut that was sent to it. A late one must not pull the slider back.
      const echo = this.sent.indexOf(layer);
      this.sent = echo < 0 ? [] : this.sent.slice(echo + 1);
      if (echo < 0 && !this.held) this.layer = layer;
    },
    fit() {
      this.stage?.fit();
    },
  },
};
