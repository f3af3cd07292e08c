// Mouse, touch and keyboard, as moves of the camera.
import {clamp, RADIANS} from './camera.js';

const TURN_PER_PIXEL = 0.3;
const CLICK_PIXELS = 5;
const ARROWS = {arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, 1], arrowdown: [0, -1]};
const STEPS = {a: [-1, 0], d: [1, 0], w: [0, 1], s: [0, -1]};
const COMMANDS = {
  '+': 'closer', '=': 'closer', '-': 'further', '_': 'further',
  'r': 'reset', 'home': 'reset', 'n': 'north', 'e': 'stand',
};

export class Input {
  // In a page that scrolls, the wheel is left to the page until the view is clicked, and so is a
  // swipe that starts up or down.
  constructor(viewer, scrolls) {
    const {canvas, camera} = viewer;
    Object.assign(this, {viewer, canvas, camera, scrolls, pointers: new Map(), engaged: false});
    const handlers = {
      pointerdown: (event) => {
        if (this.pointers.size === 0) this.travel = 0;
        this.pointers.set(event.pointerId, {x: event.x, y: event.y});
        canvas.setPointerCapture(event.pointerId);
        this.engaged = true;
      },
      pointermove: (event) => {
        if (this.pointers.has(event.pointerId)) this.drag(event);
        else viewer.point(this.inPicture(event));
      },
      pointerup: (event) => {
        this.pointers.delete(event.pointerId);
        if (this.travel < CLICK_PIXELS) viewer.point(this.inPicture(event));
      },
      pointercancel: (event) => this.pointers.delete(event.pointerId),
      pointerleave: () => this.engaged = false,
      dblclick: (event) => viewer.approach(this.inPicture(event)),
      contextmenu: (event) => event.preventDefault(),
      touchmove: (event) => { // two fingers never scroll the page
        if (event.touches.length > 1 && event.cancelable) event.preventDefault();
      },
      wheel: (event) => this.wheel(event),
      keydown: (event) => this.press(event),
    };
    canvas.style.touchAction = scrolls ? 'pan-y' : 'none';
    for (const [name, handler] of Object.entries(handlers)) {
      canvas.addEventListener(name, handler, {passive: false});
    }
  }

  inPicture({x, y}) {
    const box = this.canvas.getBoundingClientRect();
    return [2 * (x - box.left) / box.width - 1, 1 - 2 * (y - box.top) / box.height];
  }

  pan(from, to) {
    const [start, end] = [this.inPicture(from), this.inPicture(to)];
    this.camera.pan(end[0] - start[0], end[1] - start[1]);
  }

  // The middle of two fingers, and the line between them.
  grip() {
    const [a, b] = this.pointers.values();
    return {
      x: (a.x + b.x) / 2,
      y: (a.y + b.y) / 2,
      gap: Math.max(Math.hypot(b.x - a.x, b.y - a.y), 1),
      angle: Math.atan2(b.y - a.y, b.x - a.x) / RADIANS,
    };
  }

  drag(event) {
    const {camera, pointers} = this;
    const [from, to] = [pointers.get(event.pointerId), {x: event.x, y: event.y}];
    const before = pointers.size > 1 && this.grip();
    pointers.set(event.pointerId, to);
    this.travel += Math.hypot(to.x - from.x, to.y - from.y);
    if (this.travel >= CLICK_PIXELS) this.viewer.clearReading();
    if (before) {
      const after = this.grip();
      this.pan(before, after);
      camera.zoom(before.gap / after.gap, this.inPicture(after));
      camera.turn(before.angle - after.angle, 0);
    } else if (event.buttons > 1 || event.shiftKey) {
      this.pan(from, to);
    } else {
      const turn = TURN_PER_PIXEL * (camera.standing ? -0.5 : 1);
      camera.turn((to.x - from.x) * turn, (to.y - from.y) * turn);
    }
    this.viewer.moved();
  }

  wheel(event) {
    if (this.scrolls && !this.engaged && !event.ctrlKey && !event.metaKey) {
      return this.viewer.hint('Click the view, or hold Ctrl, to zoom with the wheel');
    }
    event.preventDefault();
    // A mouse sends a few large steps, a trackpad many small ones, and its pinch comes with Ctrl.
    const pixels = event.deltaY * [1, 33, this.canvas.clientHeight][event.deltaMode];
    const change = clamp(pixels * (event.ctrlKey ? 0.01 : 0.002), -0.3, 0.3);
    this.camera.zoom(Math.exp(change), this.inPicture(event));
    this.viewer.moved();
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const [arrow, command] = [ARROWS[key], COMMANDS[key]];
    const step = STEPS[key] ?? (event.shiftKey && arrow);
    if (key === 'escape') this.engaged = false;
    if (step) this.camera.pan(-0.15 * step[0], -0.15 * step[1]);
    else if (arrow) this.camera.turn(10 * arrow[0], -5 * arrow[1]);
    else if (command) this.viewer.command(command);
    else return;
    event.preventDefault();
    this.viewer.moved();
    this.viewer.point([0, 0]);
  }
}
