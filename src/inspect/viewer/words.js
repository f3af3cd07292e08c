// Control words, decoded by the layout that the page was given.

export class Layout {
  // `fields` maps each name to its offset and bits, as a terrain's manifest does.
  constructor({fields, scale_min: least = 1, scale_step: step = 0, scale_table: table}) {
    this.fields = Object.entries(fields).filter(([, field]) => field.bits > 0).map(
      ([name, {offset, bits}]) => ({name, offset, bits, most: 2 ** bits - 1}));
    this.named = new Map(this.fields.map((field) => [field.name, field]));
    this.scaleOf = (value) => table?.[value] ?? least + value * step;
  }

  // An absent field reads as `otherwise`.
  get(word, name, otherwise = 0) {
    const field = this.named.get(name);
    return field && field.offset < 32 ? (word >>> field.offset & field.most) >>> 0 : otherwise;
  }

  share(word, name) {
    return this.get(word, name) / (this.named.get(name)?.most ?? 1);
  }

  // [[layer, share]], the larger share first.
  layers(word) {
    const [base, overlay] = [this.get(word, 'base'), this.get(word, 'overlay')];
    const blend = base === overlay ? 0 : this.share(word, 'blend');
    return [[base, 1 - blend], [overlay, blend]].filter(([, share]) => share > 0)
      .sort((a, b) => b[1] - a[1]);
  }

  // A field's value, with its meaning where that is not the number itself.
  spell(word, {name, bits}) {
    const value = this.get(word, name);
    if (name === 'rotation') return `${value} (${+(360 * value / 2 ** bits).toFixed(2)}°)`;
    if (name === 'scale') return `${value} (×${+this.scaleOf(value).toPrecision(4)})`;
    return `${value}`;
  }
}
