// Drawing patches with WebGL 2. Each is a mesh of its own, as in an engine, so cracks can show.
import {RADIANS} from './camera.js';
import {FRAGMENT_SHADER, VERTEX_SHADER} from './shaders.js';

const WALL_LIGHT = [0.8, 0.65, 0.65, 1]; // west, east, north and south

// The surface, then the skirt of each side. A quad's diagonal runs from north-west to south-east.
function meshOf(quads) {
  const row = quads + 3;
  const indices = [];
  const add = (x, y) => {
    const first = (y + 1) * row + x + 1;
    indices.push(first, first + row, first + row + 1, first, first + row + 1, first + 1);
  };
  for (let i = 0; i < quads * quads; i++) add(i % quads, Math.floor(i / quads));
  for (const x of [-1, quads]) for (let y = 0; y < quads; y++) add(x, y);
  for (const y of [-1, quads]) for (let x = 0; x < quads; x++) add(x, y);
  return new Uint32Array(indices);
}

// No gap between two patches is taller than the coarser one's error.
function skirtOf(patch, patches) {
  const touches = (other) => other.west <= patch.east && other.east >= patch.west &&
    other.north <= patch.south && other.south >= patch.north;
  return Math.max(...patches.filter(touches).map(({node}) => node.error));
}

export class Renderer {
  constructor(gl, tree) {
    Object.assign(this, {gl, tree, quads: (tree.side - 1) / 2, uploads: new Map()});
    const program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw Error(`its shaders did not build: ${gl.getProgramInfoLog(program)}`);
    }
    gl.useProgram(program);
    this.uniforms = {};
    for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); i++) {
      const {name, type} = gl.getActiveUniform(program, i);
      const setter = {
        [gl.FLOAT]: 'uniform1f', [gl.FLOAT_VEC3]: 'uniform3fv', [gl.INT_VEC2]: 'uniform2iv',
      }[type] ?? 'uniform1i';
      this.uniforms[name] = gl[setter].bind(gl, gl.getUniformLocation(program, name));
    }
    this.set({heights: 0, slopes: 1, colors: 2, quads: this.quads, spacing: tree.spacing});
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, meshOf(this.quads), gl.STATIC_DRAW);
    gl.enable(gl.DEPTH_TEST);
  }

  set(values) {
    for (const [name, value] of Object.entries(values)) this.uniforms[name](value);
  }

  texture(stored, format, type, texels) {
    const {gl, tree: {side}} = this;
    const texture = gl.createTexture();
    const filter = stored === gl.R32F ? gl.NEAREST : gl.LINEAR;
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, stored, side, side, 0, format, type, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    return texture;
  }

  upload(node, look) {
    const {gl, tree} = this;
    const slopes = new Float32Array(2 * tree.side ** 2);
    const colors = new Uint8ClampedArray(4 * tree.side ** 2);
    let color, word;
    for (let i = 0; i < tree.side ** 2; i++) {
      const sample = tree.sampleOf(node, i % tree.side, Math.floor(i / tree.side));
      if (!look.ofWord || sample.word !== word) color = look.color(sample);
      word = sample.word;
      slopes[2 * i] = sample.east;
      slopes[2 * i + 1] = sample.south;
      for (let channel = 0; channel < 3; channel++) colors[4 * i + channel] = color[channel];
      colors[4 * i + 3] = sample.hole ? 255 : 0;
    }
    return [
      this.texture(gl.R32F, gl.RED, gl.FLOAT, node.heights),
      this.texture(gl.RG16F, gl.RG, gl.FLOAT, slopes),
      this.texture(gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, colors),
    ];
  }

  // Frees the textures of nodes that the tree has let go, and all of them when the look changes.
  sweep(look) {
    for (const [node, textures] of this.uploads) {
      const isKept = node === this.tree.root || this.tree.nodes.has(node);
      if (isKept && look === this.look) continue;
      textures.forEach((texture) => this.gl.deleteTexture(texture));
      this.uploads.delete(node);
    }
    this.look = look;
  }

  drawPatch(patch, skirt) {
    const {gl, quads, tree} = this;
    const {node} = patch;
    if (!this.uploads.has(node)) this.uploads.set(node, this.upload(node, this.look));
    this.uploads.get(node).forEach((texture, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
    this.set({
      corner: [node.west, node.north],
      quarter: [(patch.west - node.west) >> node.level, (patch.north - node.north) >> node.level],
      level: node.level,
      all_hole: patch.allHole,
      side: 0,
    });
    gl.drawElements(gl.TRIANGLES, 6 * quads * quads, gl.UNSIGNED_INT, 0);
    const outer = [patch.west === 0, patch.east === tree.size[0] - 1,
      patch.north === 0, patch.south === tree.size[1] - 1];
    outer.forEach((isWall, side) => {
      this.set({side: isWall ? WALL_LIGHT[side] : 0, skirt: isWall ? 1e30 : skirt});
      if (isWall || skirt > 0) {
        gl.drawElements(gl.TRIANGLES, 6 * quads, gl.UNSIGNED_INT, 24 * quads * (quads + side));
      }
    });
  }

  // `mark` is a ring on the ground, as {x, y, radius} in metres; or null.
  draw(patches, camera, {look, skirts, mark}) {
    const {gl, tree} = this;
    const {eye, right, up, ahead, near} = camera.pose();
    const [across, upward] = camera.lens;
    const whole = [0, 1].map((axis) => Math.round(eye[axis] / tree.spacing));
    const sun = (camera.home.bearing - 100) * RADIANS;
    this.sweep(look);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.set({
      right: right.map((value) => value / across),
      up: up.map((value) => value / upward),
      ahead,
      near,
      last: tree.size.map((samples) => samples - 1),
      eye_sample: whole,
      eye_rest: [eye[0] - whole[0] * tree.spacing, eye[1] - whole[1] * tree.spacing, eye[2]],
      exaggeration: camera.exaggeration,
      floor_height: camera.floor,
      sun: [0.85 * Math.sin(sun), -0.85 * Math.cos(sun), 0.53],
      mark: mark ? [mark.x - eye[0], mark.y - eye[1], mark.radius] : [0, 0, 0],
      haze: camera.standing ? 1 / 30000 : 0,
      hatch: 8 * devicePixelRatio,
      unlit: Boolean(look.unlit),
      wired: Boolean(look.wired),
    });
    for (const patch of patches) {
      this.drawPatch(patch, skirts ? skirtOf(patch, patches) * camera.exaggeration : 0);
    }
  }
}
