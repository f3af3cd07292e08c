# Loads each texture as a game would, and saves the bytes of it, or of its last layer.
extends "job.gd"


func work() -> void:
	for path: String in job.paths:
		var texture: Texture = load(path)
		var layered := texture is TextureLayered
		var image: Image = texture.get_layer_data(texture.get_layers() - 1) if layered else texture.get_image()
		if image.is_compressed():
			image.decompress()
			image.convert(Image.FORMAT_RG8)
		FileAccess.open(path + ".bytes", FileAccess.WRITE).store_buffer(image.get_data())
		found[path] = {"size": [image.get_width(), image.get_height()], "layers": texture.get_layers() if layered else 0}
