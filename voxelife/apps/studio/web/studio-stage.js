// The camera, the lights and the ground's shadow. Nothing is rendered unless something has changed.

import { OrbitControls, THREE } from "nicegui-scene";

const PAPER = 0xf4f1ec;
const FIELD_OF_VIEW = 24;
const TOOLBAR = 76; // pixels at the left that the tools cover
const FROM = new THREE.Vector3(-0.46, -0.8, 0.38).normalize();

export class Stage {
  constructor(canvas, onRendered) {
    this.onRendered = onRendered;
    this.holds = 0;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.setClearColor(PAPER);
    Object.assign(this.renderer.shadowMap, { enabled: true, autoUpdate: false });
    this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, 0.02, 100);
    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { zoomToCursor: true, minDistance: 0.1, maxDistance: 30 });
    this.controls.addEventListener("change", () => this.render());
    this.controls.addEventListener("start", () => (this.isMovedByUser = true));
    this.scene = new THREE.Scene().add(...lights(), floor());
    this.groups = [];
    new ResizeObserver(() => this.resize()).observe(canvas.parentElement);
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement.parentElement;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / (height || 1);
    this.camera.updateProjectionMatrix();
    if (!this.isMovedByUser) this.fit();
    this.render();
  }

  show(groups, box) {
    for (const group of this.groups) {
      group.removeFromParent().traverse((part) => part.geometry?.dispose());
    }
    Object.assign(this, { groups, box });
    this.scene.add(...groups);
    if (!this.isMovedByUser) this.fit();
    this.relight();
  }

  // Move the camera back until every corner of the box is in view.
  fit() {
    if (!this.box) return;
    const { camera, controls, box } = this;
    box.getCenter(controls.target);
    const right = camera.up.clone().cross(FROM).normalize();
    const up = FROM.clone().cross(right);
    const slope = 0.94 * Math.tan(THREE.MathUtils.degToRad(FIELD_OF_VIEW / 2));
    const covered = Math.min(TOOLBAR / this.renderer.domElement.clientWidth, 0.2);
    const across = camera.aspect * (1 - covered);
    const half = box.getSize(new THREE.Vector3()).multiplyScalar(0.5);
    const distances = [0, 1, 2, 3, 4, 5, 6, 7].map((corner) => {
      const signs = [1, 2, 4].map((bit) => (corner & bit ? 1 : -1));
      const point = new THREE.Vector3(...signs).multiply(half);
      const off = Math.max(Math.abs(point.dot(right)) / across, Math.abs(point.dot(up)) / 0.9);
      return point.dot(FROM) + off / slope;
    });
    const distance = Math.max(...distances);
    controls.target.addScaledVector(up, -0.07 * slope * distance); // the Cut slider must not hide the foot
    controls.target.addScaledVector(right, -covered * camera.aspect * slope * distance);
    camera.position.copy(controls.target).addScaledVector(FROM, distance);
    this.isMovedByUser = false;
    controls.update();
  }

  relight() {
    this.renderer.shadowMap.needsUpdate = true;
    this.render();
  }

  // Skip rendering while a form is loading, since a frame would only delay it.
  async holdFor(arrival) {
    this.holds++;
    try {
      return await arrival;
    } finally {
      this.holds--;
      this.renderUnlessHeld();
    }
  }

  renderUnlessHeld() {
    if (!this.holds) this.render();
  }

  render() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      this.renderer.render(this.scene, this.camera);
      this.onRendered();
    });
  }
}

function lights() {
  const sky = new THREE.HemisphereLight(0xffffff, 0xb9ab9a, 1.75);
  sky.position.set(0, 0, 1);
  const sun = new THREE.DirectionalLight(0xfff6ea, 1.75);
  sun.position.set(-1.5, -0.75, 2.6);
  sun.castShadow = true;
  Object.assign(sun.shadow, { radius: 3, bias: -0.0004, normalBias: 0.002 });
  sun.shadow.mapSize.set(1536, 1536);
  Object.assign(sun.shadow.camera, { left: -1.25, right: 1.25, top: 1.25, bottom: -1.25, near: 1, far: 5 });
  const fill = new THREE.DirectionalLight(0xdfe9ff, 0.35);
  fill.position.set(1.5, -1, 0.4);
  return [sky, sun, fill];
}

function floor() {
  const shade = new THREE.ShadowMaterial({ color: 0x3a3550, opacity: 0.16, depthWrite: false });
  const plane = new THREE.Mesh(new THREE.PlaneGeometry(3.2, 3.2).translate(0, 0, -0.001), shade);
  return Object.assign(plane, { receiveShadow: true });
}
