"""Small photos, and the folders and archives that people keep them in."""

import io
import struct
import tarfile
import zipfile

import numpy as np
from PIL import Image

from laconic.files.datasets import Choices, File, read_data_set


def picture(seed, format="PNG"):
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)).save(file, format)
    return file.getvalue()


def as_folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def in_memory(files):
    return [File(name, len(data), lambda data=data: io.BytesIO(data)) for name, data in files.items()]


def find(files, **choices):
    return read_data_set(in_memory(files), Choices(**choices))


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def idx_pair(labels):
    images = np.random.default_rng(0).integers(0, 256, (len(labels), 8, 8), np.uint8)
    return {
        "t10k-images-idx3-ubyte": struct.pack(">4I", 0x803, *images.shape) + images.tobytes(),
        "t10k-labels-idx1-ubyte": struct.pack(">2I", 0x801, len(labels)) + bytes(labels),
    }
