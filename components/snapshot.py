"""A still picture of a scene, with no browser."""

import base64
import io

import numpy as np

from ..engine.arrays import Array
from ..engine.geometry.frames import rotation_about
from ..engine.geometry.mesh import Mesh, join, unit
from ..engine.geometry.rays import RayCaster
from . import palette
from .graph import Figure
from .viewer import EYES, Layer, Morph, Scene


def snapshot(scene: Scene, view: str, *, step: int | None = None, size: int = 420) -> bytes:
    """A PNG of the opaque surfaces, in parallel projection."""
    from PIL import Image

    step = scene.start if step is None else step
    layers = [layer for layer in scene.layers if layer.faces is not None and layer.opacity == 1]
    level = rotation_about(np.array([scene.tilt, 0, 0]))
    meshes = [
        Mesh(one.points.at(step).reshape(-1, 3) @ level.T, np.asarray(one.faces)) for one in layers
    ]
    mesh = join(*meshes)
    colours = np.concatenate(
        [_corner_colours(layer, m, step) for layer, m in zip(layers, meshes, strict=True)]
    )
    towards = unit(np.array(EYES[view.capitalize()], float))
    right = unit(np.cross([0, 0, 1], towards))
    up = np.cross(towards, right)
    centre = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2
    reach = 1.03 * np.abs((mesh.vertices - centre) @ np.array([right, up]).T).max()
    grid = np.linspace(-reach, reach, size)
    origins = centre + 3 * reach * towards + grid[None, :, None] * right - grid[:, None, None] * up
    hits = RayCaster(mesh).cast(origins.reshape(-1, 3), -towards)
    light = np.abs(unit(hits.blend(mesh.vertex_normals)) @ unit(towards + 0.5 * up - 0.3 * right))
    pixels = np.einsum("nc,ncd->nd", hits.weights, colours[hits.face]) * (
        0.45 + 0.57 * light[:, None]
    )
    pixels = np.where(hits.found[:, None], pixels.clip(0, 255), 255).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels.reshape(size, size, 3)).save(file, "png", compress_level=1)
    return file.getvalue()


def thumbnail(points: Array, faces: Array | None, size: int = 150) -> bytes:
    """A PNG of a surface, or of points joined in their order."""
    from PIL import Image, ImageDraw

    if faces is not None:
        return snapshot(Scene((Layer(Morph.still(points), faces),)), "oblique", size=size)
    flat = points[np.isfinite(points).all(axis=1)]
    flat = flat[:, np.sort(np.argsort(np.ptp(flat, axis=0))[-2:])] * [1, -1]
    flat = (flat - (flat.min(axis=0) + flat.max(axis=0)) / 2) * 1.7 * size / np.ptp(
        flat, axis=0
    ).max() + size
    picture, file = Image.new("RGB", (2 * size, 2 * size), "white"), io.BytesIO()
    draw = ImageDraw.Draw(picture)
    draw.line([tuple(point) for point in flat], palette.LINE, 2)
    for index, point in enumerate(flat):
        draw.circle(tuple(point), 5, palette.CHILD if index else palette.FLAG)
    picture.save(file, "png")
    return file.getvalue()


def data_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _corner_colours(layer: Layer, mesh: Mesh, step: int) -> Array:
    """RGB at each corner of each face."""
    if layer.values is None or layer.scale is None:
        return np.broadcast_to(_rgb(layer.colour), (*mesh.faces.shape, 3))
    values = layer.values.at(step)
    corners = (
        values[mesh.faces] if len(values) == len(mesh.vertices) else values[:, None].repeat(3, 1)
    )
    stops, colours = zip(*layer.scale.colours, strict=True)
    share = (corners - layer.scale.low) / (layer.scale.high - layer.scale.low)
    return np.stack(
        [np.interp(share, stops, part) for part in np.array([*map(_rgb, colours)]).T], -1
    )


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def picture(pixels: Array, corner: Array, step: float) -> Figure:
    """An image trace of RGB or RGBA pixels."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(file, "png", compress_level=1)
    source = data_address(file.getvalue())
    place = {"x0": float(corner[0]), "y0": float(corner[1]), "dx": step, "dy": step}
    return {"type": "image", "source": source, "hoverinfo": "none"} | place
