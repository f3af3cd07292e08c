// The quadtree: the nodes that have been read, and which of them a camera needs.
// Places are in samples.
import {along, clamp, dot} from './camera.js';
import {decodeNode} from './node.js';

const KEPT_SAMPLES = 8e6;
const READS_AT_ONCE = 6;

export class Tree {
  // `onRead(error)` is called as each read ends; `error` is undefined if it went well.
  static async open(archive, onRead) {
    const {format, version, size, spacing, node: side, levels} = archive.metadata;
    if (format !== 'terrabake-stream' || version !== 1) {
      throw Error('the file is not a terrain stream of version 1');
    }
    const tree = Object.assign(new Tree(), {
      archive, onRead, size, spacing, side, levels,
      finest: levels - 1 - archive.deepest,
      nodes: new Set(), reading: 0, clock: 0,
    });
    tree.root = await tree.read(levels - 1, 0, 0);
    return tree;
  }

  async read(level, x, y) {
    const bytes = await this.archive.tile(this.levels - 1 - level, x, y);
    const span = (this.side - 1) << level;
    return {
      ...await decodeNode(bytes, this.side),
      level, x, y, west: x * span, north: y * span, half: span / 2, used: this.clock,
    };
  }

  canRefine(node, quarter) {
    return node.level > this.finest && node.quarters[quarter].error >= 0;
  }

  // Promises a child, or undefined if it cannot be read. A failure is not tried again.
  child(node, index) {
    const quarter = node.quarters[index];
    if (!quarter.promise) {
      this.reading++;
      quarter.promise = this.read(node.level - 1, 2 * node.x + index % 2, 2 * node.y + (index >> 1))
        .then((child) => {
          this.nodes.add(quarter.child = Object.assign(child, {slot: quarter}));
        }, (error) => error)
        .then((error) => {
          this.reading--;
          this.onRead(error);
          return quarter.child;
        });
    }
    return quarter.promise;
  }

  quarterAt(node, x, y) {
    return (x > node.west + node.half ? 1 : 0) + (y > node.north + node.half ? 2 : 0);
  }

  // Where a node's vertex lies along an axis. Those past the terrain's edge lie on it.
  placeOf(node, axis, vertex) {
    return Math.min((axis ? node.north : node.west) + (vertex << node.level), this.size[axis] - 1);
  }

  // The quad that holds a place, and the share of the way across it.
  quadOf(node, axis, place) {
    const quad = Math.min((place - this.placeOf(node, axis, 0)) >> node.level, this.side - 2);
    const first = this.placeOf(node, axis, quad);
    return [quad, (place - first) / (this.placeOf(node, axis, quad + 1) - first || 1)];
  }

  // On the triangles of the finest node that has been read.
  heightAt(x, y) {
    x = clamp(x, 0, this.size[0] - 1);
    y = clamp(y, 0, this.size[1] - 1);
    let node = this.root;
    for (let child; (child = node.quarters[this.quarterAt(node, x, y)].child);) node = child;
    const [[i, u], [j, v]] = [this.quadOf(node, 0, x), this.quadOf(node, 1, y)];
    const {heights} = node;
    const first = j * this.side + i;
    const between = heights[first + (u > v ? 1 : this.side)];
    return heights[first] + (between - heights[first]) * Math.max(u, v) +
      (heights[first + this.side + 1] - between) * Math.min(u, v);
  }

  // The rise over the run along an axis, at the vertex that is heights[at].
  riseAt(node, axis, vertex, at) {
    const [back, on] = [vertex > 0 ? 1 : 0, vertex < this.side - 1 ? 1 : 0];
    const run = this.placeOf(node, axis, vertex + on) - this.placeOf(node, axis, vertex - back);
    const stride = axis ? this.side : 1;
    const rise = node.heights[at + on * stride] - node.heights[at - back * stride];
    return run ? rise / (run * this.spacing) : 0;
  }

  sampleOf(node, i, j) {
    const at = j * this.side + i;
    return {
      level: node.level,
      height: node.heights[at],
      east: this.riseAt(node, 0, i, at),
      south: this.riseAt(node, 1, j, at),
      word: node.words?.[at],
      hole: node.holes?.[at] > 0,
    };
  }

  // The nearest sample of the finest node that the stream has there, with its x and y.
  async sampleAt(x, y) {
    [x, y] = [x, y].map((place, axis) => clamp(Math.round(place), 0, this.size[axis] - 1));
    let node = this.root;
    while (node.level > this.finest) {
      const quarter = this.quarterAt(node, x, y);
      if (!this.canRefine(node, quarter)) return {x, y, hole: true, level: 0};
      const child = await this.child(node, quarter);
      if (!child) break;
      node = child;
    }
    const [i, j] = [x, y].map((place, axis) => {
      const [quad, share] = this.quadOf(node, axis, place);
      return quad + Math.round(share);
    });
    return {x: this.placeOf(node, 0, i), y: this.placeOf(node, 1, j), ...this.sampleOf(node, i, j)};
  }

  patchOf(node, index) {
    const west = node.west + index % 2 * node.half;
    const north = node.north + (index >> 1) * node.half;
    const isLeaf = node.level === 0;
    const {low, high} = isLeaf || node.quarters[index].error < 0 ? node : node.quarters[index];
    return {
      node, west, north, low, high,
      east: Math.min(west + node.half, this.size[0] - 1),
      south: Math.min(north + node.half, this.size[1] - 1),
      allHole: !isLeaf && node.quarters[index].error < 0,
    };
  }

  // The patches to draw now, nearest first. It starts to read the nodes that would be better.
  // `focal` is the lens in pixels, and `quadPixels` how wide a quad may look.
  choose(camera, focal, quadPixels) {
    const {eye, right, up, ahead} = camera.pose();
    const planes = [right, up].flatMap((axis, i) => [1, -1].map(
      (sign) => along(axis.map((value) => sign * value), ahead, camera.lens[i])));
    const [patches, wanted] = [[], []];
    const visit = (node) => {
      node.used = this.clock;
      node.quarters.forEach((quarter, index) => {
        const patch = this.patchOf(node, index);
        if (patch.east <= patch.west || patch.south <= patch.north) return;
        const [least, most] = [[patch.west, patch.north, patch.low],
          [patch.east, patch.south, patch.high]].map(([x, y, z]) =>
          [x * this.spacing - eye[0], y * this.spacing - eye[1], z * camera.exaggeration - eye[2]]);
        const foot = [least[0], least[1], camera.floor - eye[2]]; // walls reach down to it
        if (planes.some((n) => dot(n, n.map((v, i) => v > 0 ? most[i] : foot[i])) < 0)) return;
        patch.distance = Math.hypot(...least.map((value, i) => Math.max(value, -most[i], 0)));
        const quad = this.spacing * 2 ** node.level;
        const size = clamp(node.error * camera.exaggeration, quad, 2 * quad); // rough ground first
        if (this.canRefine(node, index) && size * focal > quadPixels * patch.distance) {
          if (quarter.child) return visit(quarter.child);
          if (!quarter.promise) wanted.push({node, index, urgency: size / patch.distance});
        }
        patches.push(patch);
      });
    };
    this.clock++;
    visit(this.root);
    wanted.sort((a, b) => b.urgency - a.urgency);
    for (const {node, index} of wanted) if (this.reading < READS_AT_ONCE) this.child(node, index);
    if (this.reading === 0) this.trim();
    return patches.sort((a, b) => a.distance - b.distance);
  }

  // Lets go of the nodes that were drawn longest ago, children before their parents.
  trim() {
    const spare = [...this.nodes].filter((node) => node.used < this.clock);
    for (const node of spare.sort((a, b) => a.used - b.used || a.level - b.level)) {
      if (this.nodes.size * this.side ** 2 <= KEPT_SAMPLES) break;
      if (node.quarters.some((quarter) => quarter.child)) continue;
      node.slot.child = node.slot.promise = undefined;
      this.nodes.delete(node);
    }
  }
}
