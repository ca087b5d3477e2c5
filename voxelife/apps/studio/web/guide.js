// The guide: a translucent mesh around the sites that may live, tinted by a field.

import { decodeArray } from "arrays";
import { THREE } from "nicegui-scene";

const PLAIN = new THREE.Color("#7f9cc0");
const MATERIAL = new THREE.ShaderMaterial({
  uniforms: { opacity: { value: 0 }, edge: { value: 0 } },
  vertexShader: `attribute vec3 tint; varying vec3 vTint; varying vec3 vNormal;
    void main() {
      vTint = tint;
      vNormal = normalMatrix * normal;
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    }`,
  // It is strongest where it is dark or turns away from the eye, so that it hides little of the form.
  fragmentShader: `uniform float opacity, edge; varying vec3 vTint; varying vec3 vNormal;
    void main() {
      float turned = 1.0 - abs(normalize(vNormal).z);
      gl_FragColor = vec4(vTint, opacity * (1.25 - vTint.r) + edge * turned * turned);
    }`,
  transparent: true,
  depthWrite: false,
});

// Return a function from a value to red, green and blue, each from 0 to 1.
export function tinter(ramp, [low, high]) {
  const stops = ramp.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255));
  return (value) => {
    const place = THREE.MathUtils.clamp((value - low) / (high - low || 1), 0, 0.9999) * (stops.length - 1);
    const [from, to] = stops.slice(Math.floor(place));
    return from.map((channel, at) => channel + (to[at] - channel) * (place % 1));
  };
}

// Its coordinates are the model's, measured from `corner`.
export class Guide extends THREE.Mesh {
  constructor({ corner, points, faces, values }, tintOf) {
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(decodeArray(Float32Array, points), 3))
      .setIndex(new THREE.BufferAttribute(decodeArray(Uint32Array, faces), 1));
    const { count } = geometry.attributes.position;
    geometry.setAttribute("tint", new THREE.BufferAttribute(new Float32Array(3 * count), 3));
    geometry.computeVertexNormals();
    super(geometry, MATERIAL);
    Object.assign(this, { corner: new THREE.Vector3(...corner), tintOf });
    this.values = values && decodeArray(Float32Array, values);
    const plain = PLAIN.clone().convertLinearToSRGB().toArray();
    for (let at = 0; at < count; at++) {
      geometry.attributes.tint.setXYZ(at, ...(values ? tintOf(this.values[at]) : plain));
    }
  }

  setStrength(strength) {
    const { opacity, edge } = MATERIAL.uniforms;
    [opacity.value, edge.value] = { hidden: [0, 0], faint: [0.1, 0.25], strong: [0.34, 0.3] }[strength];
    this.visible = strength !== "hidden";
  }

  // Show one touch of the brush at once. The server's guide follows.
  dab(point, { radius, value }) {
    const { position, tint } = this.geometry.attributes;
    const [centre, vertex] = [point.clone().sub(this.corner), new THREE.Vector3()];
    this.covers ??= new Float32Array(position.count);
    this.values?.forEach((old, at) => {
      const cover = Math.min(2 - (2 * vertex.fromBufferAttribute(position, at).distanceTo(centre)) / radius, 1);
      if (cover <= this.covers[at]) return;
      this.covers[at] = cover;
      tint.setXYZ(at, ...this.tintOf(old + cover * (value - old)));
    });
    tint.needsUpdate = true;
  }

  dispose() {
    this.removeFromParent().geometry.dispose();
  }
}
