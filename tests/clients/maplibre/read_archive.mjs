// read_archive.mjs FILE ZOOM/X/Y...: prints what npm's pmtiles reads, with a hash of each tile.
import {createHash} from "node:crypto";
import {readFileSync} from "node:fs";
import {PMTiles} from "pmtiles";

const bytes = new Uint8Array(readFileSync(process.argv[2])).buffer;
const archive = new PMTiles({
    getKey: () => "archive",
    getBytes: async (offset, length) => ({data: bytes.slice(offset, offset + length)}),
});
const tiles = {};
for (const name of process.argv.slice(3)) {
    const tile = await archive.getZxy(...name.split("/").map(Number));
    tiles[name] = tile ? createHash("sha256").update(Buffer.from(tile.data)).digest("hex") : null;
}
const [header, metadata] = [await archive.getHeader(), await archive.getMetadata()];
console.log(JSON.stringify({header, metadata, tiles}));
