// The viewer: it opens the stream, and ties the page's controls to the camera and the renderer.
import {openArchive, rangesOfBase64, rangesOfUrl} from './archive.js';
import {Camera, dot} from './camera.js';
import {Input} from './input.js';
import {looksOf} from './looks.js';
import {legendOf, lengthText, readingOf} from './panels.js';
import {Renderer} from './renderer.js';
import {Tree} from './tree.js';
import {Layout} from './words.js';

const FLIGHT_MS = 900;
const HINT_MS = 1800;
const WIRE_PIXELS = 20; // quads wide enough to see

const density = () => Math.min(devicePixelRatio, 2); // more costs more than it shows
const byId = (id) => document.getElementById(id);

// Covers the view with the reason that it shows nothing; or, with no text, uncovers it.
function cover(text) {
  byId('cover').textContent = text ?? '';
  byId('viewer').classList.toggle('running', !text);
}

class Viewer {
  async start() {
    const embedded = byId('stream')?.textContent;
    this.settings = JSON.parse(byId('settings').textContent);
    this.canvas = byId('view');
    this.controls = byId('controls').elements;
    this.gl = this.canvas.getContext('webgl2');
    if (!this.gl) throw Error('this browser has no WebGL 2');
    const archive = await openArchive(
      embedded ? rangesOfBase64(embedded) : rangesOfUrl('terrain.pmtiles'));
    this.metadata = archive.metadata;
    this.tree = await Tree.open(archive, (error) => {
      if (error) byId('trouble').textContent = `Some ground stays coarse: ${error.message}.`;
      this.redraw();
    });
    if (Math.min(...this.tree.size) < 2) throw Error('one row of samples has no surface');
    this.layout = this.tree.root.words && new Layout(this.metadata.layout);
    this.looks = looksOf(this.settings, this.tree, this.layout);
    this.renderer = new Renderer(this.gl, this.tree);
    this.camera = new Camera(this.tree, this.settings.home);
    cover(null);
    this.resize();
    this.command('reset');
    this.connect();
    this.input = new Input(this, Boolean(embedded));
  }

  connect() {
    const {canvas, controls} = this;
    controls.look.append(...this.looks.map(({name}) => new Option(name)));
    controls.exaggeration.max = Math.max(6, this.camera.exaggeration);
    byId('controls').addEventListener('input', ({target}) => {
      if (target === controls.exaggeration) this.camera.exaggeration = target.valueAsNumber;
      if (target === controls.look) {
        const {wired} = this.looks[target.selectedIndex];
        if (wired) controls.quads.value = WIRE_PIXELS;
        else if (this.renderer.look?.wired) controls.quads.value = controls.quads.defaultValue;
      }
      this.redraw();
    });
    document.addEventListener('click', ({target}) => {
      const {command, place} = target.closest('button')?.dataset ?? {};
      if (command) this.command(command);
      if (place) this.visit(...place.split(',').map(Number));
    });
    canvas.addEventListener('webglcontextlost', (event) => {
      event.preventDefault(); // which asks the browser to restore it
      cover('The browser took away this view\'s WebGL context. If the view does not come back, ' +
        'reload the page.');
    });
    canvas.addEventListener('webglcontextrestored', () => {
      this.renderer = new Renderer(this.gl, this.tree);
      cover(null);
      this.redraw();
    });
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  resize() {
    const {canvas} = this;
    [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map(
      (length) => Math.max(Math.round(length * density()), 1));
    this.camera.aspect = canvas.width / canvas.height;
    this.redraw();
  }

  command(name) {
    const {camera} = this;
    if (name === 'reset') {
      camera.reset();
      this.mark = null;
      this.clearReading();
    }
    if (name === 'north') camera.bearing = 0;
    if (name === 'stand') camera.stand(!camera.standing);
    if (name === 'closer' || name === 'further') camera.zoom(name === 'closer' ? 0.7 : 1 / 0.7);
    this.moved();
  }

  // A move by the user ends any flight.
  moved() {
    this.flight = null;
    this.redraw();
  }

  fly(x, y, size) {
    const still = matchMedia('(prefers-reduced-motion: reduce)').matches;
    const start = performance.now() - (still ? FLIGHT_MS : 0);
    this.flight = {start, put: this.camera.flight(x, y, size)};
    this.redraw();
  }

  approach(point) {
    const spot = this.camera.pick(point);
    if (spot) this.fly(spot[0], spot[1], this.camera.distance / 8);
  }

  // Flies to a sample of the terrain, rings it and reads it out. `size` is in samples too.
  visit(column, row, size) {
    const {spacing} = this.tree;
    const [x, y] = [column - this.metadata.origin[0], row - this.metadata.origin[1]];
    this.mark = {x: x * spacing, y: y * spacing};
    this.canvas.scrollIntoView({block: 'nearest'});
    this.fly(this.mark.x, this.mark.y, size * spacing);
    this.readOut(x, y);
    if (this.tree.finest > 0) {
      byId('trouble').textContent = `This view holds one sample in ${2 ** this.tree.finest} each ` +
        'way, so a smaller feature may not show. Make a page with --window to see it.';
    }
  }

  point(where) {
    if (this.flight) return;
    const spot = this.camera.pick(where);
    if (spot) this.readOut(spot[0] / this.tree.spacing, spot[1] / this.tree.spacing);
    else this.clearReading();
  }

  clearReading() {
    this.asked = null;
    byId('reading').replaceChildren();
  }

  async readOut(x, y) {
    const asked = this.asked = this.tree.sampleAt(x, y);
    const sample = await asked;
    if (asked !== this.asked) return;
    byId('reading').replaceChildren(
      ...readingOf(sample, this.settings, this.metadata, this.layout));
  }

  hint(text) {
    byId('hint').textContent = text;
    clearTimeout(this.hintTimer);
    this.hintTimer = setTimeout(() => byId('hint').textContent = '', HINT_MS);
  }

  redraw() {
    this.canvas.ariaBusy = true;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (!this.gl.isContextLost()) this.draw();
      this.canvas.ariaBusy = Boolean(this.frame) || this.tree.reading > 0;
    });
  }

  draw() {
    const {camera, controls, tree} = this;
    if (this.flight) {
      const share = Math.min((performance.now() - this.flight.start) / FLIGHT_MS, 1);
      this.flight.put(share * share * (3 - 2 * share));
      if (share < 1) this.redraw();
      else this.flight = null;
    }
    const focal = this.canvas.clientHeight / (2 * camera.lens[1]);
    const patches = tree.choose(camera, focal * density(), controls.quads.valueAsNumber);
    const look = this.looks[controls.look.selectedIndex];
    const mark = this.mark && !camera.standing ? this.ringOf(this.mark, focal) : null;
    this.renderer.draw(patches, camera, {look, mark, skirts: controls.skirts.checked});
    this.hasHoles ||= patches.some((patch) => patch.allHole || patch.node.holes);
    byId('legend').replaceChildren(...legendOf(look, this.hasHoles));
    this.describe(patches);
  }

  ringOf({x, y}, focal) {
    const {eye, ahead} = this.camera.pose();
    const depth = dot([x - eye[0], y - eye[1], this.camera.ground(x, y) - eye[2]], ahead);
    return {x, y, radius: Math.max(16 * depth / focal, 1.5 * this.tree.spacing)};
  }

  describe(patches) {
    const {camera, controls, tree} = this;
    const levels = patches.map(({node}) => node.level);
    const [finest, coarsest] = [Math.min(...levels), Math.max(...levels)];
    const nodes = new Set(patches.map(({node}) => node)).size;
    const at = [camera.x, camera.y].map(
      (metres, axis) => Math.round(metres / tree.spacing) + this.metadata.origin[axis]);
    byId('status').textContent = [
      camera.standing ? `Standing at ${at}` : `${lengthText(camera.distance)} from ${at}`,
      `facing ${Math.round(camera.bearing) % 360}°`,
      nodes === 1 ? '1 node' : `${nodes} nodes`,
      finest === coarsest ? `level ${finest}` : `levels ${finest} to ${coarsest}`,
    ].map((part) => part.replaceAll(' ', '\u00a0')).join(' · ');
    byId('needle').style.rotate = `${-camera.bearing}deg`;
    byId('stand').ariaPressed = camera.standing;
    byId('stage').classList.toggle('sky', camera.standing);
    controls.exaggeration.value = camera.exaggeration;
    controls.times.value = `×${camera.exaggeration}`;
    controls.pixels.value = `${controls.quads.value}\u00a0px`;
  }
}

cover('Reading the terrain…');
new Viewer().start().catch((error) => cover(`The 3D view cannot start: ${error.message}.`));
