# Reads a terrain.pmtiles that you made yourself: unlike terrabake_stream.h, it trusts the file.
# A node's key is Vector3i(x, y, level), and its bounds are Vector3(lowest, highest, error).
extends RefCounted

enum Map { HEIGHT, CONTROL, WEIGHTS, NORMAL, HOLES, COLOR }

const HEAD_SIZE := 124

var metadata: Dictionary
var side: int
var _file: FileAccess
var _header: PackedByteArray
var _directories := {}


func open(path: String) -> bool:
	_file = FileAccess.open(path, FileAccess.READ)
	if not _file:
		return false
	_header = _read(0, 127)
	metadata = JSON.parse_string(_gunzip(_read(_header.decode_u64(24), _header.decode_u64(32))).get_string_from_utf8())
	side = metadata.node
	return true


# A node as it is stored; empty if it is all hole.
func fetch(key: Vector3i) -> PackedByteArray:
	var id := _tile_id(int(metadata.levels) - 1 - key.z, key.x, key.y)
	var directory := _directory(_header.decode_u64(8), _header.decode_u64(16))
	while true:
		var i: int = directory.ids.bsearch(id, false) - 1
		if i < 0 or (directory.runs[i] > 0 and id >= directory.ids[i] + directory.runs[i]):
			break
		if directory.runs[i] > 0:
			return _read(_header.decode_u64(56) + directory.offsets[i], directory.sizes[i])
		directory = _directory(_header.decode_u64(40) + directory.offsets[i], directory.sizes[i])
	return PackedByteArray()


# Index 0 is the node, and 1 to 4 are its children.
static func bounds_in(stored: PackedByteArray, index: int) -> Vector3:
	var at := 28 + 12 * index
	return Vector3(stored.decode_float(at), stored.decode_float(at + 4), stored.decode_float(at + 8))


# This and planes_in are safe on any thread.
func heights_in(stored: PackedByteArray) -> Image:
	var planes := _gunzip(stored.slice(HEAD_SIZE, HEAD_SIZE + stored.decode_u32(88)))
	var area := side * side
	var step := stored.decode_float(24)
	var lowest := stored.decode_float(28)
	var metres := PackedFloat32Array()
	var above := PackedInt64Array()
	metres.resize(area)
	above.resize(side)
	for j in side:
		var along := 0
		for i in side:
			var folded := 0
			for at in range(planes.size() - area + j * side + i, -1, -area):
				folded = folded << 8 | planes[at]
			along += (folded >> 1) ^ -(folded & 1)
			above[i] += along
			metres[j * side + i] = lowest + (above[i] & 0xFFFFFFFF) * step
	return Image.create_from_data(side, side, false, Image.FORMAT_RF, metres.to_byte_array())


# The planes of any other map, one below another.
func planes_in(stored: PackedByteArray, map: Map) -> Image:
	var start := HEAD_SIZE
	for earlier: int in map:
		start += stored.decode_u32(88 + 4 * earlier)
	var planes := _gunzip(stored.slice(start, start + stored.decode_u32(88 + 4 * map)))
	for plane in range(0, planes.size(), side * side):
		for at in range(plane + side, plane + side * side):
			planes[at] += planes[at - side]
	return Image.create_from_data(side, int(planes.size() / float(side)), false, Image.FORMAT_R8, planes)


func _read(offset: int, size: int) -> PackedByteArray:
	_file.seek(offset)
	return _file.get_buffer(size)


static func _gunzip(packed: PackedByteArray) -> PackedByteArray:
	return packed.decompress(packed.decode_u32(packed.size() - 4), FileAccess.COMPRESSION_GZIP)


func _directory(offset: int, size: int) -> Dictionary:
	if offset in _directories:
		return _directories[offset]
	var numbers := PackedInt64Array()
	var value := 0
	var shift := 0
	for byte in _gunzip(_read(offset, size)):
		value |= (byte & 127) << shift
		shift += 7
		if byte < 128:
			numbers.append(value)
			value = 0
			shift = 0
	var count := numbers[0]
	var ids := numbers.slice(1, 1 + count)
	var sizes := numbers.slice(1 + 2 * count, 1 + 3 * count)
	var offsets := numbers.slice(1 + 3 * count)
	for i in count:
		ids[i] += ids[i - 1] if i > 0 else 0
		offsets[i] = offsets[i] - 1 if offsets[i] > 0 else offsets[i - 1] + sizes[i - 1]
	_directories[offset] = {ids = ids, runs = numbers.slice(1 + count, 1 + 2 * count), sizes = sizes, offsets = offsets}
	return _directories[offset]


# Tiles are numbered zoom by zoom, each along a Hilbert curve.
static func _tile_id(zoom: int, x: int, y: int) -> int:
	var id := 0
	for bit in range(zoom - 1, -1, -1):
		var east := x >> bit & 1
		var south := y >> bit & 1
		id += (1 + (3 * east ^ south)) << 2 * bit
		if south == 0:
			var old_x := x
			x = y ^ -east
			y = old_x ^ -east
	return id
