// Red marks on the form, where a check found a problem. `Marks.packed` in verdict.py has the layout.

import { THREE } from "nicegui-scene";

const RED = 0xdc3c2d;
const THINNEST_BAR = 0.002; // the form's longest side is 1
const UP = new THREE.Vector3(0, 1, 0);

// Each mark is drawn twice, so that it also shows faintly where the form hides it.
const common = { color: RED, side: THREE.DoubleSide, polygonOffset: true, polygonOffsetFactor: -1 };
const MATERIALS = [
  new THREE.MeshBasicMaterial({ ...common, polygonOffsetUnits: -2 }),
  new THREE.MeshBasicMaterial({ ...common, transparent: true, opacity: 0.4, depthTest: false }),
];

export function unpackMarks(buffer) {
  const values = new Float32Array(buffer);
  const [faces, bars, dots, radius] = values;
  let start = 4;
  const take = (count) => values.subarray(start, (start += count));
  const point = () => new THREE.Vector3().fromArray(take(3));

  const surface = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(take(9 * faces), 3));
  const width = Math.max(1.15 * radius, THINNEST_BAR);
  const rods = Array.from({ length: bars }, () => {
    const [from, to] = [point(), point()];
    const along = to.clone().sub(from);
    const size = new THREE.Vector3(width, along.length(), width);
    const turn = new THREE.Quaternion().setFromUnitVectors(UP, along.normalize());
    return new THREE.Matrix4().compose(from.lerp(to, 0.5), turn, size);
  });
  const balls = Array.from({ length: dots }, () => new THREE.Matrix4().setPosition(point()));
  const ball = new THREE.SphereGeometry(dots > 30 ? 0.006 : 0.012, 12, 8);
  const rod = new THREE.CylinderGeometry(1, 1, 1, 6, 1, true);

  const group = new THREE.Group();
  for (const material of MATERIALS) {
    if (faces) group.add(new THREE.Mesh(surface, material));
    if (bars) group.add(copies(rod, material, rods));
    if (dots) group.add(copies(ball, material, balls));
  }
  return group;
}

function copies(geometry, material, places) {
  const mesh = new THREE.InstancedMesh(geometry, material, places.length);
  places.forEach((place, at) => mesh.setMatrixAt(at, place));
  return mesh;
}

export function removeMarks(group) {
  group?.removeFromParent().children.forEach((mesh) => {
    mesh.geometry.dispose();
    mesh.dispose?.();
  });
}
