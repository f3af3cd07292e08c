// Prints the validator's report on each file that is named, as one JSON list.
const { readFileSync } = require("fs");
const { validateBytes } = require("gltf-validator");

const reports = process.argv.slice(2).map((path) => validateBytes(readFileSync(path)));
Promise.all(reports).then((all) => console.log(JSON.stringify(all)));
