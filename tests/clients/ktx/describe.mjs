// describe.mjs FILE...: each KTX2 file as ktx-parse reads it, as JSON.
import { readFileSync } from "node:fs";
import { read, write } from "ktx-parse";

const files = process.argv.slice(2).map((path) => {
  const bytes = readFileSync(path);
  const container = read(bytes);
  return {
    ...container,
    levels: container.levels.map((level) => Buffer.from(level.levelData).toString("base64")),
    writtenAgainIsTheSame: bytes.equals(write(container, { keepWriter: true })),
  };
});
console.log(JSON.stringify(files));
