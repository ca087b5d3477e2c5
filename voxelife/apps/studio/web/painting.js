// Unpack a frame of the board, and paint it on a canvas.

import { decodeArray } from "arrays";
import { LATTICES, cellAt, centreOf } from "lattice";

const PAPER = "#fcfbf8";
const OUTSIDE = "#efebe4";
const EDGE = "#a9b9cc";
const GRID = "#8a7f6c";
const WALL = "#4a4f57";
const PEN = "#e08a4f";

export function unpackFrame(message) {
  const offsets = decodeArray(message.wide ? Uint32Array : Uint16Array, message.cells);
  const [top, left] = message.corner;
  const tones = decodeArray(Uint8Array, message.tones);
  const xs = Int32Array.from(tones, (_, at) => left + offsets[2 * at + 1]);
  const ys = Int32Array.from(tones, (_, at) => top + offsets[2 * at]);
  return { ...message, xs, ys, tones, lattice: LATTICES[message.lattice] };
}

// `view` holds the board position at the centre of the canvas, and the pixels per cell.
export class Painter {
  constructor(canvas, view, lattice) {
    const { clientWidth: width, clientHeight: height } = canvas;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) {
      [canvas.width, canvas.height] = [across, down];
    }
    Object.assign(this, { lattice, width: across, height: down });
    this.size = view.size * devicePixelRatio;
    this.left = across / 2 - view.x * this.size;
    this.top = down / 2 - view.y * this.size;
    this.pen = canvas.getContext("2d", { alpha: false });
  }

  place(x, y) {
    const [right, down] = centreOf(this.lattice, x, y);
    return [this.left + right * this.size, this.top + down * this.size];
  }

  // `region` has the runs of sites that may live. Without it, all within the `edges` may.
  ground({ edges, region }, hasGrid) {
    const { pen } = this;
    pen.fillStyle = edges || region ? OUTSIDE : PAPER;
    pen.fillRect(0, 0, this.width, this.height);
    if (region) this.region(region);
    else if (edges) {
      const near = (at) => Math.max(-1e6, Math.min(at - 0.5, 1e6));
      const [left, right] = [edges.left, edges.left + edges.width].map(near);
      const [top, bottom] = [edges.top, edges.top + edges.height].map(near);
      pen.beginPath();
      for (const [x, y] of [[left, top], [right, top], [right, bottom], [left, bottom]]) {
        pen.lineTo(...this.place(x, y));
      }
      pen.fillStyle = PAPER;
      pen.fill();
    }
    if (hasGrid && this.size >= 6 * devicePixelRatio) this.grid();
  }

  region(runs) {
    const { pen, size, lattice } = this;
    const [across, down] = [size / 2, (size * lattice.pitch) / 2];
    // Each run is painted twice, so that the first, larger one leaves an outline.
    for (const [colour, grown] of [[EDGE, Math.ceil(1.5 * devicePixelRatio)], [PAPER, 0]]) {
      pen.fillStyle = colour;
      for (const [row, first, last] of runs) {
        const [[left, y], [right]] = [this.place(first, row), this.place(last, row)];
        const [x0, y0, x1, y1] = [left - across, y - down, right + across, y + down].map(Math.round);
        pen.fillRect(x0 - grown, y0 - grown, x1 - x0 + 2 * grown, y1 - y0 + 2 * grown);
      }
    }
  }

  outline(points) {
    const { pen } = this;
    pen.beginPath();
    for (const point of points) pen.lineTo(...this.place(...point));
    Object.assign(pen, { fillStyle: `${PEN}33`, strokeStyle: PEN, lineWidth: 2 * devicePixelRatio, lineJoin: "round" });
    pen.fill();
    pen.stroke();
  }

  grid() {
    const { pen, size, lattice } = this;
    const [x0, y0] = cellAt(lattice, -this.left / size, -this.top / size);
    const [columns, rows] = [this.width / size + 2, this.height / size / lattice.pitch + 2];
    pen.fillStyle = GRID;
    pen.globalAlpha = lattice.shear ? 0.3 : 0.11;
    if (lattice.shear) {
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < columns; column++) {
          const [x, y] = this.place(x0 + column + (row >> 1), y0 + row);
          pen.fillRect(x - 1, y - 1, 2, 2);
        }
      }
    } else {
      for (let step = 0; step < Math.max(columns, rows); step++) {
        const [x, y] = this.place(x0 + step - 0.5, y0 + step - 0.5).map(Math.round);
        pen.fillRect(x, 0, 1, this.height);
        pen.fillRect(0, y, this.width, 1);
      }
    }
    pen.globalAlpha = 1;
  }

  cell(column, row, hasGap = true) {
    const { pen, size, lattice } = this;
    const x = this.left + (column + lattice.shear * row) * size;
    const y = this.top + row * lattice.pitch * size;
    if (x < -size || y < -size || x > this.width + size || y > this.height + size) return;
    if (lattice.shear && size > 5) {
      pen.beginPath();
      pen.arc(x, y, 0.47 * size, 0, 2 * Math.PI);
      return pen.fill();
    }
    const gap = Number(hasGap && size > 5);
    const [left, top] = [Math.round(x - size / 2) + gap, Math.round(y - size / 2) + gap];
    const [width, height] = [Math.round(x + size / 2) - left, Math.round(y + size / 2) - top];
    pen.fillRect(left, top, width || 1, height || 1);
  }

  cells({ xs, ys, tones, palette, rooms }, opacity) {
    this.pen.globalAlpha = opacity;
    for (let at = 0, tone = -1; at < xs.length; at++) {
      if (tones[at] !== tone) this.pen.fillStyle = palette[(tone = tones[at])];
      this.cell(xs[at], ys[at], !rooms);
    }
    this.pen.globalAlpha = 1;
  }

  stroke(cells, isErasing, opacity) {
    this.pen.globalAlpha = opacity;
    this.pen.fillStyle = isErasing ? PAPER : PEN;
    for (const [x, y] of cells) this.cell(x, y);
    this.pen.globalAlpha = 1;
  }

  walls({ xs, ys, rooms, labels }) {
    const { pen } = this;
    const roomAt = new Map(rooms.map((room, at) => [`${xs[at]},${ys[at]}`, room]));
    pen.beginPath();
    rooms.forEach((room, at) => {
      for (const [right, down] of room ? [[1, 0], [0, 1], [-1, 0], [0, -1]] : []) {
        if (roomAt.get(`${xs[at] + right},${ys[at] + down}`) === room) continue;
        const [x, y] = [xs[at] + right / 2, ys[at] + down / 2];
        pen.moveTo(...this.place(x - down / 2, y - right / 2).map(Math.round));
        pen.lineTo(...this.place(x + down / 2, y + right / 2).map(Math.round));
      }
    });
    Object.assign(pen, { strokeStyle: WALL, lineWidth: 2, lineCap: "square", fillStyle: WALL });
    pen.stroke();
    const font = `${Math.min(0.68 * this.size, 14 * devicePixelRatio)}px Roboto`;
    Object.assign(pen, { font, textAlign: "center", textBaseline: "middle" });
    for (const [x, y, text] of labels) pen.fillText(text, ...this.place(x, y));
  }

  // Draw the axes of symmetry.
  axes(centre) {
    const [x, y] = this.place(...centre).map(Math.round);
    this.pen.fillStyle = `${PEN}66`;
    this.pen.fillRect(x, 0, 1, this.height);
    this.pen.fillRect(0, y, this.width, 1);
  }
}
