"""Read just the mesh or the curves of a file."""

from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.meshes.files import read_mesh_file


def read_mesh(path):
    return read_mesh_file(path).mesh()


def read_curves(path, units, layer=None):
    return read_drawing(path, units, layer, painted=False)[0]
