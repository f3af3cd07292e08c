// What the view can show. A look gives each sample a colour, and has the legend that explains it:
// `keys` of [colour, label], or a `ramp` with the labels of its ends.
import {clamp, RADIANS} from './camera.js';

const bytesOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const mixed = (a, b, share) => a.map((value, i) => value + (b[i] - value) * share);
const LEVEL_COLORS = ['#e5736b', '#e8a33d', '#d9d05b', '#6fbf73', '#4fb6c4', '#6f8fe8', '#b583d9'];
const STEEPEST = 60;

export const NO_SUCH_LAYER = '#ff00ff';
export const levelColor = (level) => LEVEL_COLORS[level % LEVEL_COLORS.length];

function ramped(stops, low, high, shareOf) {
  const colors = stops.map(bytesOf);
  const table = Array.from({length: 256}, (_, i) => {
    const place = i / 255 * (colors.length - 1);
    const stop = Math.min(Math.floor(place), colors.length - 2);
    return mixed(colors[stop], colors[stop + 1], place - stop);
  });
  return {
    ramp: {stops, low, high},
    color: (sample) => table[Math.round(255 * clamp(shareOf(sample) || 0, 0, 1))],
  };
}

function looksOfWords({layers, ramps, flags}, layout) {
  const palette = layers.map((layer) => bytesOf(layer.color));
  const colorOf = (word, field) => palette[layout.get(word, field)] ?? bytesOf(NO_SUCH_LAYER);
  const byLayer = {
    ofWord: true,
    keys: layers.map((layer) => [layer.color, layer.name]),
    color: ({word}) =>
      mixed(colorOf(word, 'base'), colorOf(word, 'overlay'), layout.share(word, 'blend')),
  };
  const [open, blocked] = [flags.open, flags.blocked].map(bytesOf);
  const looks = [
    {name: 'shaded', ...byLayer},
    {name: 'layers', ...byLayer, unlit: true},
    {
      name: 'blend', ofWord: true, unlit: true,
      ...ramped(ramps.grey, '0%', '100% overlay', ({word}) => layout.share(word, 'blend')),
    },
    {
      name: 'flags', ofWord: true,
      keys: [[flags.open, 'navigable'], [flags.blocked, 'not navigable']],
      color: ({word}) => layout.get(word, 'navigable', 1) ? open : blocked,
    },
  ];
  for (const field of layout.fields) {
    if (['base', 'overlay', 'blend', 'hole', 'navigable'].includes(field.name)) continue;
    const [low, high] = [0, 0xffffffff].map((word) => layout.spell(word, field));
    const stops = field.name === 'rotation' ? ramps.wheel : ramps.heat;
    looks.push({
      name: field.name, ofWord: true,
      ...ramped(stops, low, high, ({word}) => layout.share(word, field.name)),
    });
  }
  return looks;
}

// `layout` is null for a terrain without control words.
export function looksOf(settings, tree, layout) {
  const {low, high} = tree.root;
  const {land, heat} = settings.ramps;
  const levels = Array.from({length: tree.root.level + 1}, (_, level) => level);
  const levelBytes = levels.map((level) => bytesOf(levelColor(level)));
  const ofWords = layout ? looksOfWords(settings, layout) : [];
  const digits = high - low < 20 ? 2 : 0;
  return [
    ...ofWords.slice(0, 2),
    {
      name: 'height',
      ...ramped(land, `${low.toFixed(digits)} m`, `${high.toFixed(digits)} m`,
        ({height}) => (height - low) / (high - low)),
    },
    {
      name: 'slope',
      ...ramped(heat.slice(1), '0°', `${STEEPEST}° or more`,
        ({east, south}) => Math.atan(Math.hypot(east, south)) / RADIANS / STEEPEST),
    },
    ...ofWords.slice(2),
    {
      name: 'wireframe', wired: true,
      keys: levels.map((level) => [levelColor(level), `level ${level}`]),
      color: ({level}) => levelBytes[level],
    },
  ];
}
