// Reading a PMTiles 3 archive by byte ranges, from a static host or from the page itself.

const FIRST_READ = 16384; // holds the header and the root directory
const DEEPEST_DIRECTORY = 4;

export async function gunzip(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  try {
    return new Uint8Array(await new Response(stream).arrayBuffer());
  } catch {
    throw Error('the stream is damaged');
  }
}

export function rangesOfBase64(text) {
  return async (offset, size) => {
    const part = atob(text.slice(4 * Math.floor(offset / 3), 4 * Math.ceil((offset + size) / 3)));
    const bytes = new Uint8Array(part.length);
    for (let i = 0; i < part.length; i++) bytes[i] = part.charCodeAt(i);
    return bytes.subarray(offset % 3, offset % 3 + size);
  };
}

export function rangesOfUrl(url) {
  let whole; // a host that knows no ranges sends everything, so it is asked only once
  return async (offset, size) => {
    if (!whole) {
      if (location.protocol === 'file:') {
        throw Error(`a page opened from disk may not read ${url}; serve this folder over HTTP`);
      }
      const reply = await fetch(url, {headers: {Range: `bytes=${offset}-${offset + size - 1}`}});
      if (!reply.ok) throw Error(`the host answers ${reply.status} for ${url}`);
      const bytes = new Uint8Array(await reply.arrayBuffer());
      if (reply.status === 206) return bytes;
      whole = bytes;
    }
    return whole.subarray(offset, offset + size);
  };
}

// Tiles are numbered along a Hilbert curve, one zoom after another.
function tileId(zoom, x, y) {
  let id = (4 ** zoom - 1) / 3;
  for (let half = 2 ** zoom >> 1; half > 0; half >>= 1) {
    const [east, south] = [x & half ? 1 : 0, y & half ? 1 : 0];
    id += half * half * (3 * east ^ south);
    if (!south) [x, y] = east ? [~y, ~x] : [y, x];
  }
  return id;
}

function entriesOf(bytes) {
  let at = 0;
  const next = () => {
    for (let value = 0, scale = 1; at < bytes.length; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
    throw Error('the stream is damaged');
  };
  const entries = [];
  for (let count = next(), id = 0; entries.length < count;) entries.push({id: id += next()});
  for (const entry of entries) entry.run = next();
  for (const entry of entries) entry.size = next();
  entries.forEach((entry, i) => {
    const offset = next();
    entry.offset = offset === 0 && i > 0 ? entries[i - 1].offset + entries[i - 1].size : offset - 1;
  });
  return entries;
}

// `read(offset, size)` promises bytes.
export async function openArchive(read) {
  const start = await read(0, FIRST_READ);
  if (start.length < 127 || String.fromCharCode(...start.subarray(0, 8)) !== 'PMTiles\x03') {
    throw Error('the stream is not a PMTiles 3 file');
  }
  const header = new DataView(start.buffer, start.byteOffset);
  const [root, metadata, leaves, tiles] = [8, 24, 40, 56].map(
    (at) => [at, at + 8].map((field) => Number(header.getBigUint64(field, true))));
  const range = async (offset, size) =>
    offset + size <= start.length ? start.subarray(offset, offset + size) : read(offset, size);
  const directories = new Map();
  const directory = (offset, size) => {
    if (!directories.has(offset)) {
      directories.set(offset, range(offset, size).then(gunzip).then(entriesOf));
    }
    return directories.get(offset);
  };
  return {
    metadata: JSON.parse(new TextDecoder().decode(await gunzip(await range(...metadata)))),
    deepest: header.getUint8(101),
    async tile(zoom, x, y) {
      const id = tileId(zoom, x, y);
      for (let depth = 0, place = root; depth < DEEPEST_DIRECTORY; depth++) {
        const entry = (await directory(...place)).findLast((candidate) => candidate.id <= id);
        if (id < entry?.id + entry?.run) return range(tiles[0] + entry.offset, entry.size);
        if (entry?.run !== 0) break;
        place = [leaves[0] + entry.offset, entry.size];
      }
      throw Error('the stream lacks a node');
    },
  };
}
