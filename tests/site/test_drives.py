from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest

from laconic.core.errors import LaconicError
from laconic.site.drives import refuse_network_drive

MOUNTS = {"/": "ext4", "/home": "nfs4", "/home/ada/scratch": "xfs", "C:\\": "NTFS"}


@pytest.fixture(autouse=True)
def mounts(monkeypatch):
    drives = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in MOUNTS.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: drives)


@pytest.mark.parametrize("folder", [PurePosixPath("/home/ada/data"), PureWindowsPath(r"\\lab\share\data")])
def test_a_data_folder_on_a_network_drive_is_refused(folder):
    with pytest.raises(LaconicError, match=r"network drive.*LACONIC_DATA_DIR"):
        refuse_network_drive(folder)


def test_only_the_nearest_mount_counts():
    for folder in map(PurePosixPath, ["/home/ada/scratch/data", "/homework/data"]):
        assert refuse_network_drive(folder) is None
    assert refuse_network_drive(PureWindowsPath(r"C:\Users\ada\data")) is None
