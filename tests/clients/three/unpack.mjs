// unpack.mjs IN.glb OUT: the buffer that EXT_meshopt_compression stands for, by three.js's decoder.
import {readFileSync, writeFileSync} from 'fs';
import {MeshoptDecoder} from 'three/addons/libs/meshopt_decoder.module.js';

const file = readFileSync(process.argv[2]);
const length = file.readUInt32LE(12);
const gltf = JSON.parse(file.subarray(20, 20 + length));
const binary = file.subarray(28 + length);
const unpacked = new Uint8Array(gltf.buffers[1].byteLength);
await MeshoptDecoder.ready;
for (const view of gltf.bufferViews.filter((each) => each.buffer === 1)) {
  const {byteOffset, byteLength, byteStride, count, mode} = view.extensions.EXT_meshopt_compression;
  MeshoptDecoder.decodeGltfBuffer(
      unpacked.subarray(view.byteOffset, view.byteOffset + view.byteLength), count, byteStride,
      binary.subarray(byteOffset, byteOffset + byteLength), mode);
}
writeFileSync(process.argv[3], unpacked);
