// mesh.mjs HEIGHTS.r32 ERROR: each mesher's triangles and best processor seconds, as JSON.
import Martini from '@mapbox/martini';
import Delatin from 'delatin';
import {readFileSync} from 'fs';

const heights = new Float32Array(new Uint8Array(readFileSync(process.argv[2])).buffer);
const side = Math.sqrt(heights.length);
const error = Number(process.argv[3]);

function best(mesh) {
  const runs = [0, 1, 2].map(() => {
    const started = process.cpuUsage();
    const triangles = mesh().triangles.length / 3;
    const {user, system} = process.cpuUsage(started);
    return [triangles, (user + system) / 1e6];
  });
  return runs.sort((a, b) => a[1] - b[1])[0];
}

function delatin() {
  const tin = new Delatin(heights, side, side);
  tin.run(error);
  return tin;
}

const martini = () => new Martini(side).createTile(heights).getMesh(error);
console.log(JSON.stringify([best(delatin), best(martini)]));
