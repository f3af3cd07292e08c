// The camera. Places are in metres: x east, y south and z up, with heights exaggerated.
// It always aims at a spot on the ground from above the ground, so no move can lose the terrain.

export const RADIANS = Math.PI / 180;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const along = (from, way, length) => from.map((value, i) => value + way[i] * length);

const EYE_HEIGHT = 1.7;
const LEAST_PITCH = 5;

function axesOf(bearing, pitch) {
  const [east, south] = [Math.sin(bearing * RADIANS), -Math.cos(bearing * RADIANS)];
  const [down, level] = [Math.sin(pitch * RADIANS), Math.cos(pitch * RADIANS)];
  return {
    right: [-south, east, 0],
    up: [east * down, south * down, level],
    ahead: [east * level, south * level, -down],
  };
}

export class Camera {
  // `home` is the bearing, pitch and exaggeration that reset() returns to.
  constructor(tree, home) {
    this.tree = tree;
    this.home = home;
    this.extent = tree.size.map((samples) => (samples - 1) * tree.spacing);
    this.aspect = 1;
    this.reset();
  }

  ground(x, y) {
    return this.tree.heightAt(x / this.tree.spacing, y / this.tree.spacing) * this.exaggeration;
  }

  // The tangents of half the field of view, across and up.
  get lens() {
    const shorter = this.standing ? 0.55 : 0.32;
    return [shorter * Math.max(this.aspect, 1), shorter / Math.min(this.aspect, 1)];
  }

  // The bottom of the block of ground that is drawn.
  get floor() {
    return this.tree.root.low * this.exaggeration - 0.015 * Math.max(...this.extent);
  }

  get top() {
    return this.tree.root.high * this.exaggeration;
  }

  get span() {
    return Math.max(Math.hypot(...this.extent, this.top - this.floor), this.tree.spacing);
  }

  // How far from a spot the eye must be to see every corner.
  fittingDistance(x, y) {
    const {right, up, ahead} = axesOf(this.bearing, this.pitch);
    return Math.max(...Array.from({length: 8}, (_, i) => {
      const [east, south] = [(i & 1) * this.extent[0], (i >> 1 & 1) * this.extent[1]];
      const height = i & 4 ? this.ground(east, south) : this.floor;
      const corner = [east - x, south - y, height - this.ground(x, y)];
      const back = Math.max(Math.abs(dot(corner, right)) / this.lens[0],
        Math.abs(dot(corner, up)) / this.lens[1]);
      return 1.05 * back - dot(corner, ahead);
    }));
  }

  // The near half looks larger, so aiming short of the middle may let the eye come closer.
  reset() {
    Object.assign(this, this.home, {standing: false, distance: Infinity});
    const middle = this.extent.map((length) => length / 2);
    const {ahead} = axesOf(this.bearing, this.pitch);
    for (let short = 0; short < 0.25; short += 0.03) {
      const [x, y] = along(middle, ahead, -short * Math.min(...this.extent));
      const distance = this.fittingDistance(x, y);
      if (distance < this.distance) Object.assign(this, {x, y, distance});
    }
  }

  // Brings the camera within its limits, and gives where the eye is and which way it faces.
  pose() {
    const inset = this.standing ? 3 * EYE_HEIGHT : 0;
    [this.x, this.y] = [this.x, this.y].map((value, axis) => {
      const margin = Math.min(inset + this.tree.spacing / 4, this.extent[axis] / 2);
      return clamp(value, margin, this.extent[axis] - margin);
    });
    this.bearing = (this.bearing % 360 + 360) % 360;
    this.pitch = clamp(this.pitch, this.standing ? -60 : LEAST_PITCH, 90);
    this.distance = clamp(this.distance, 4 * this.tree.spacing, 3 * this.span);
    const spot = [this.x, this.y, this.ground(this.x, this.y)];
    return this.standing ? this.standingPose(spot) : this.orbitingPose(spot);
  }

  orbitingPose(spot) {
    const eye = along(spot, axesOf(this.bearing, this.pitch).ahead, -this.distance);
    const room = 0.02 * this.distance;
    const below = [[0, 0], [room, 0], [-room, 0], [0, room], [0, -room]].map(
      ([east, south]) => this.ground(eye[0] + east, eye[1] + south));
    const lift = Math.max(Math.max(...below) + room - eye[2], 0);
    eye[2] += lift;
    const pitch = Math.atan2(eye[2] - spot[2], Math.hypot(eye[0] - spot[0], eye[1] - spot[1]));
    return {eye, near: room / 4, lifted: lift > 0, ...axesOf(this.bearing, pitch / RADIANS)};
  }

  // The eye looks no higher than keeps the skyline in the picture.
  standingPose(spot) {
    const eye = along(spot, [0, 0, 1], EYE_HEIGHT);
    const way = axesOf(this.bearing, 0).ahead;
    let skyline = -90;
    for (let reach = 0.1; ; reach *= 1.05) {
      const [x, y] = along(eye, way, reach);
      if (!this.isOver(x, y)) break;
      skyline = Math.max(skyline, Math.atan2(this.ground(x, y) - eye[2], reach) / RADIANS);
    }
    const pitch = Math.max(this.pitch, -skyline - 0.5 * Math.atan(this.lens[1]) / RADIANS);
    return {eye, near: 0.1, ...axesOf(this.bearing, pitch)};
  }

  isOver(x, y) {
    return x >= 0 && y >= 0 && x <= this.extent[0] && y <= this.extent[1];
  }

  // The ground that is seen at a point of the picture, whose sides are at -1 and 1; or null.
  pick([u, v]) {
    const {eye, right, up, ahead} = this.pose();
    const ray = along(along(ahead, right, u * this.lens[0]), up, v * this.lens[1]);
    const [least, most] = [[0, 0, this.floor], [...this.extent, this.top + this.tree.spacing]];
    const ends = ray.map((step, i) => [(least[i] - eye[i]) / step, (most[i] - eye[i]) / step]);
    const first = Math.max(0, ...ends.map((pair) => Math.min(...pair)));
    const last = Math.min(...ends.map((pair) => Math.max(...pair)));
    const isUnder = (reach) => {
      const [x, y, z] = along(eye, ray, reach);
      return z <= this.ground(x, y);
    };
    if (!(first < last) || isUnder(first)) return null;
    for (let above = first; above < last;) {
      let under = Math.min(above + Math.max(above / 500, this.tree.spacing / 20), last);
      if (isUnder(under)) {
        for (let i = 0; i < 20; i++) {
          const between = (above + under) / 2;
          if (isUnder(between)) under = between;
          else above = between;
        }
        return along(eye, ray, under);
      }
      above = under;
    }
    return null;
  }

  // Moves the eye, then aims at the ground that is ahead of it, so that the picture does not jump.
  shift(by) {
    const {eye, ahead, lifted} = this.pose();
    const moved = along(eye, by, 1);
    const isUnder = (reach) => {
      const [x, y, z] = along(moved, ahead, reach);
      return z <= this.ground(x, y);
    };
    const level = this.distance - dot(by, ahead); // as far as the spot that was aimed at
    let [above, under] = [level / 2, level * 2];
    const meets = !lifted && !isUnder(above) && isUnder(under);
    for (let i = 0; meets && i < 30; i++) {
      const between = (above + under) / 2;
      if (isUnder(between)) under = between;
      else above = between;
    }
    this.distance = meets ? under : level;
    const spot = meets ? along(moved, ahead, under) :
      along(along([this.x, this.y, 0], by, 1), ahead, -dot(by, ahead));
    [this.x, this.y] = spot;
  }

  turn(bearing, pitch) {
    this.bearing += bearing;
    this.pitch += pitch;
  }

  walk(right, forward) {
    const axes = axesOf(this.bearing, 0);
    const by = along(along([0, 0, 0], axes.right, right), axes.ahead, forward);
    if (this.standing) [this.x, this.y] = along([this.x, this.y, 0], by, 1);
    else this.shift(by);
  }

  // Drags the ground by a part of the picture.
  pan(u, v) {
    const reach = this.standing ? 10 * this.tree.spacing : this.distance;
    const slant = Math.max(Math.sin(this.pitch * RADIANS), 0.3);
    this.walk(-u * this.lens[0] * reach, -v * this.lens[1] * reach / slant);
  }

  // Goes towards the ground at a point of the picture; a factor below 1 comes closer.
  zoom(factor, point = [0, 0]) {
    if (this.standing) return this.walk(0, -20 * this.tree.spacing * Math.log(factor));
    const {eye} = this.pose();
    const allowed = clamp(factor * this.distance, 4 * this.tree.spacing, 3 * this.span);
    const share = 1 - allowed / this.distance;
    const goal = this.pick(point) ?? [this.x, this.y, this.ground(this.x, this.y)];
    this.shift(goal.map((value, i) => (value - eye[i]) * share));
  }

  // At eye level heights are true, and the eye is 1.7 m above the spot that was aimed at.
  stand(standing) {
    if (standing === this.standing) return;
    if (standing) this.aloft = {pitch: this.pitch, exaggeration: this.exaggeration};
    Object.assign(this, standing ? {pitch: 3, exaggeration: 1} : this.aloft, {standing});
  }

  // A function that puts the camera a share of the way to a view of a place `size` metres wide.
  flight(x, y, size) {
    this.stand(false);
    const from = {...this};
    const distance = Math.min(2.5 * Math.max(size, 24 * this.tree.spacing), 2 * this.span);
    const hop = Math.max(Math.hypot(x - from.x, y - from.y) - from.distance, 0);
    return (share) => {
      const mix = (start, end) => start + (end - start) * share;
      this.x = mix(from.x, x);
      this.y = mix(from.y, y);
      this.pitch = mix(from.pitch, Math.max(from.pitch, 60));
      this.distance = Math.exp(mix(Math.log(from.distance), Math.log(distance))) +
        4 * hop * share * (1 - share);
    };
  }
}
