"""Times the plan of many files, in three layouts. No photo is decoded for a plan, so the files are dummies.

python -m benchmarks.import_plans [--count N]
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import openpyxl

from classifiers.mapping import default_mapping, imagenet_classes


def layouts(count: int) -> dict[str, dict[str, bytes]]:
    names, wnids = default_mapping().names, [entry.wnid for entry in imagenet_classes()]
    flat = {f"val/val_{n:08}.JPEG": b"x" for n in range(count)}
    boxes = "".join(f"val_{n:08},{wnids[n % 1000]} 12 30 410 322\n" for n in range(count))
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    sheet.append(["file", "label", "item", "view"])
    for n in range(count):
        sheet.append([f"val_{n:08}.JPEG", names[n % 20], n // 2, ("upright", "inverted")[n % 2]])
    book.save(workbook := io.BytesIO())
    return {
        "folders": {f"{('train', 'test')[n % 7 // 6]}/{names[n % 20]}/{n}.jpg": b"x" for n in range(count)},
        "kaggle": flat | {"LOC_val_solution.csv": f"ImageId,PredictionString\n{boxes}".encode()},
        "workbook": flat | {"labels.xlsx": workbook.getvalue()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as work:
        environment = os.environ | {"LACONIC_DATA_DIR": work, "DATABASE_URL": "", "LACONIC_BUCKET": ""}
        subprocess.run([sys.executable, "-m", "laconic", "migrate"], env=environment, check=True, capture_output=True)
        for name, files in layouts(parser.parse_args().count).items():
            with zipfile.ZipFile(path := Path(work, f"{name}.zip"), "w") as archive:
                for member, content in files.items():
                    archive.writestr(member, content)
            command = [sys.executable, "-m", "laconic", "import", str(path), "--dry-run"]
            with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{name} failed")
            print(f"{name:>10}: {usage.ru_utime + usage.ru_stime:4.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
