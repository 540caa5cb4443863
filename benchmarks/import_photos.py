"""Times `laconic import` beside plain Pillow loops that write the same pixels as PNGs, and measures its memory.

python -m benchmarks.import_photos PHOTOS WORK [--count N] [--only NAME]...

PHOTOS has a folder of JPEGs for each class. WORK keeps the different crops that are made of them.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

LOOP = """
import sys, zlib
from pathlib import Path
from PIL import Image, ImageOps
options = {"compress_type": zlib.Z_RLE} if sys.argv[3:] else {}
for number, path in enumerate(Path(sys.argv[1]).glob("*/*")):
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    image.thumbnail((512, 512), Image.Resampling.LANCZOS, reducing_gap=None)
    image.save(Path(sys.argv[2], f"{number}.png"), **options)
"""
LACONIC = [sys.executable, "-m", "laconic"]
STARTER = (
    "from laconic.cli.site import open_site as o; o(); import experiments.domain.design.starter as s; s.load_starter()"
)


def make_photos(originals: Path, folder: Path, count: int) -> None:
    paths = sorted(originals.glob("*/*"))
    for number in range(count):
        path = paths[number % len(paths)]
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        with Image.open(path) as image:
            # Turned and cropped enough not to be near copies.
            shift, turn = divmod(number // len(paths), 8)
            crop = image.convert("RGB").crop((shift * image.width // 25 % (image.width // 2), 0, *image.size))
            crop = crop.transpose(list(Image.Transpose)[turn - 1]) if turn else crop
        crop.save(folder / path.parent.name / f"{number}.jpg", quality=90)


def measure(name: str, photos: Path) -> None:
    with tempfile.TemporaryDirectory(dir=photos.parent) as out:
        environment = os.environ | {"LACONIC_DATA_DIR": out, "DATABASE_URL": "", "LACONIC_BUCKET": ""}
        command = [sys.executable, "-c", LOOP, str(photos), out, *(["rle"] if name == "tuned-loop" else [])]
        if name == "import":
            subprocess.run([sys.executable, "-c", STARTER], env=environment, check=True)
            command = [*LACONIC, "import", str(photos)]
        before, start = set(Path(out).rglob("*.png")), time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{name} failed")
        sizes = [path.stat().st_size for path in set(Path(out).rglob("*.png")) - before]
    print(
        f"{name:>10}: {seconds:6.1f} s, {usage.ru_utime + usage.ru_stime:6.1f} s of CPU, "
        f"{usage.ru_maxrss / 1024:4.0f} MB at most, {len(sizes):,} PNGs of {sum(sizes) / 2**20:,.0f} MB",
        flush=True,
    )


def main() -> None:
    names = ["import", "tuned-loop", "plain-loop"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--only", action="append", choices=names)
    options = parser.parse_args()
    if not (folder := options.work / f"photos-{options.count}").exists():
        make_photos(options.photos, folder, options.count)
    for name in options.only or names:
        measure(name, folder)


if __name__ == "__main__":
    main()
