"""Weight maps like those that people paint, and the measures of a two-layer rendering of them."""

import numpy as np
from scipy import ndimage


def to_weights(shares):
    running = np.round(255 * np.cumsum(shares, 0) / shares.sum(0))
    return np.diff(running, axis=0, prepend=0).astype("u1")


def brushed(side, layers=5, seed=0):
    """Soft dabs of each layer but the last, which is roads one to three texels wide."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:side, :side]
    shares = np.zeros((layers, side, side))
    shares[0] = 1

    def paint(layer, cover):
        shares[:] *= 1 - cover
        shares[layer] += cover

    for _ in range(side * side // 600):
        reach = np.hypot(x - rng.uniform(0, side), y - rng.uniform(0, side)) / rng.uniform(15, 60)
        near = np.clip(1 - reach, 0, 1)
        cover = np.minimum(near * near * (3 - 2 * near) * rng.uniform(0.4, 1.2), 1)
        paint(rng.integers(layers - 1), cover)
    for along, across in [(x, y), (y, x)] * 2:
        off = abs(across - rng.uniform(0, side) - 30 * np.sin(along / rng.uniform(30, 60)))
        paint(-1, np.clip(rng.uniform(0.9, 1.8) - off, 0, 1) * rng.uniform(0.6, 1))
    return to_weights(shares)


def mottled(side, sharpness, layers=8, seed=0):
    """Every layer everywhere, by the softmax of smooth noise."""
    noise = np.random.default_rng(seed).standard_normal((layers, side, side))
    noise = ndimage.gaussian_filter(noise, (0, 8, 8))
    return to_weights(np.exp(sharpness * noise / noise.std()))


def parcels(side, blur, layers=6, seed=0):
    """Fields of one layer each, with feathered borders."""
    rng = np.random.default_rng(seed)
    nearest = ndimage.distance_transform_edt(rng.random((side, side)) > 1e-3, return_indices=True)
    classes = rng.integers(layers, size=(side, side))[tuple(nearest[1])]
    masks = classes == np.arange(layers)[:, None, None]
    return to_weights(ndimage.gaussian_filter(masks.astype(float), (0, blur, blur)))


def mix(base, overlay, blend, layers):
    """A plane of shares, from 0 to 1, for each layer."""
    layer = np.arange(layers)[:, None, None]
    return (layer == base) * (1 - blend) + (layer == overlay) * blend


def decode(words, layers):
    """The mix that words in the compact layout stand for."""
    return mix(words & 31, words >> 5 & 31, (words >> 10 & 63) / 63, layers)


def error_of(shown, weights):
    return abs(shown - weights / 255).sum(0).mean() / 2


def false_edges_of(shown, weights):
    """The share of neighbouring pairs that step a quarter more than their weights do."""
    excess = [
        (abs(np.diff(shown, axis=axis)) - abs(np.diff(weights / 255, axis=axis))).sum(0).ravel() / 2
        for axis in (1, 2)
    ]
    return (np.concatenate(excess) > 0.25).mean()
