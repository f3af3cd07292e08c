// The text over the view: the legend, and what is under the pointer. Names are set only as text.
import {RADIANS} from './camera.js';
import {NO_SUCH_LAYER} from './looks.js';

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function lengthText(metres) {
  return metres < 999.5 ? `${+metres.toPrecision(3)} m` : `${+(metres / 1000).toPrecision(3)} km`;
}

function swatch(background, kind = '') {
  const made = Object.assign(element('i'), {className: kind});
  made.style.background = background;
  return made;
}

export function legendOf({keys = [], ramp}, hasHoles) {
  const parts = keys.map(([color, label]) => element('span', swatch(color), label));
  if (ramp) {
    const colors = swatch(`linear-gradient(90deg, ${ramp.stops})`, 'ramp');
    parts.push(element('span', `${ramp.low} `, colors, ramp.high));
  }
  return hasHoles ? [...parts, element('span', swatch('', 'hatch'), 'hole')] : parts;
}

function rowsOfWord(word, layout, layers) {
  const figures = (texts) => texts.map((text) => element('span', text));
  return [
    ['Layers', ...layout.layers(word).map(([index, share]) => element('span',
      swatch(layers[index]?.color ?? NO_SUCH_LAYER),
      `${layers[index]?.name ?? `no layer ${index}`}\u00a0${Math.round(100 * share)}%`))],
    ['Word', element('code', `0x${word.toString(16).toUpperCase().padStart(8, '0')}`)],
    ['Fields', ...figures(layout.fields.map(
      (field) => `${field.name} ${layout.spell(word, field)}`))],
  ];
}

// The terms and descriptions of a sample. `origin` is where the stream starts in the terrain.
export function readingOf(sample, {layers, map}, {origin, spacing, max_error}, layout) {
  const [x, y] = [sample.x + origin[0], sample.y + origin[1]];
  const figure = (text) => element('span', text);
  const metres = (samples) => `${+(samples * spacing).toFixed(2)} m`;
  const rows = [
    ['Sample', figure(`${x},${y}`), ...sample.hole ? [figure('a hole')] : []],
    ['Place', figure(`${metres(x)} east`), figure(`${metres(y)} south`)],
  ];
  if (map) {
    const onMap = [map.west + (x + 0.5) * map.step, map.north - (y + 0.5) * map.step];
    const digits = Math.max(Math.ceil(-Math.log10(map.step)) + 1, 0);
    rows.push(['Map', ...onMap.map((value) => figure(value.toFixed(digits)))]);
  }
  if (sample.height !== undefined) {
    const slope = Math.atan(Math.hypot(sample.east, sample.south)) / RADIANS;
    rows.push(['Height', figure(`${sample.height.toFixed(2)} m`),
      element('small', `±${+max_error.toPrecision(2)} m`)]);
    rows.push(['Slope', figure(`${slope.toFixed(1)}°`)]);
  }
  if (sample.word !== undefined) rows.push(...rowsOfWord(sample.word, layout, layers));
  if (sample.level > 0) {
    rows.push(['Level', `${sample.level}: slope and word stand for ${2 ** sample.level} samples ` +
      'each way']);
  }
  return rows.flatMap(([term, ...parts]) =>
    [element('dt', term), element('dd', ...parts.flatMap((part) => [part, ' ']))]);
}
