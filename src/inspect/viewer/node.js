// Decoding one node of a stream. docs/stream.md has the format.
import {gunzip} from './archive.js';

const HEAD = 124;
const SECTIONS = {height: 0, control: 1, holes: 4};

function fnv1a(bytes) {
  return bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 16777619), 2166136261) >>> 0;
}

function joinPlanes(planes, count) {
  const values = new Uint32Array(count);
  for (let start = 0, shift = 0; start < planes.length; start += count, shift += 8) {
    for (let i = 0; i < count; i++) values[i] |= planes[start + i] << shift;
  }
  return values;
}

function addRowsAbove(planes, side) {
  for (let start = 0; start < planes.length; start += side * side) {
    for (let i = start + side; i < start + side * side; i++) planes[i] += planes[i - side];
  }
  return planes;
}

function heightsOf(planes, side, step, low) {
  const zigzags = joinPlanes(planes, side * side);
  const steps = new Int32Array(side * side);
  for (let y = 0, i = 0; y < side; y++) {
    for (let x = 0, sum = 0; x < side; x++, i++) {
      sum += zigzags[i] >>> 1 ^ -(zigzags[i] & 1);
      steps[i] = sum + (y ? steps[i - side] : 0);
    }
  }
  return new Float32Array(steps).map((count) => low + count * step);
}

// Gives the node's heights, words and holes, its bounds, and the bounds of its four quarters.
export async function decodeNode(bytes, side) {
  const head = new DataView(bytes.buffer, bytes.byteOffset);
  if (bytes.length < HEAD || fnv1a(bytes.subarray(0, 120)) !== head.getUint32(120, true) ||
      head.getUint16(12, true) !== side) {
    throw Error('the stream is damaged');
  }
  const [own, ...quarters] = [28, 40, 52, 64, 76].map((at) => ({
    low: head.getFloat32(at, true),
    high: head.getFloat32(at + 4, true),
    error: head.getFloat32(at + 8, true),
  }));
  const sizeOf = (section) => head.getUint32(88 + 4 * section, true);
  const [height, control, holes] = await Promise.all(Object.values(SECTIONS).map((section) => {
    let start = HEAD;
    for (let earlier = 0; earlier < section; earlier++) start += sizeOf(earlier);
    return sizeOf(section) ? gunzip(bytes.subarray(start, start + sizeOf(section))) : null;
  }));
  return {
    ...own,
    quarters,
    heights: heightsOf(height, side, head.getFloat32(24, true), own.low),
    words: control && joinPlanes(addRowsAbove(control, side), side * side),
    holes: holes && addRowsAbove(holes, side),
  };
}
