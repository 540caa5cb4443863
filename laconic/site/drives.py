"""SQLite's locks and shared memory do not work across a network, and a database there can be corrupted."""

from pathlib import PurePath

import psutil

from laconic.core.errors import LaconicError

NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs"),
    *("lustre", "gpfs", "beegfs", "ceph", "fuse.glusterfs", "fuse.sshfs"),
}


def refuse_network_drive(folder: PurePath) -> None:
    """`folder` must be resolved. On Windows that turns a mapped drive into the name of its server and share."""
    drives = {type(folder)(drive.mountpoint): drive.fstype for drive in psutil.disk_partitions(all=True)}
    file_system = next((drives[each] for each in (folder, *folder.parents) if each in drives), "")
    if file_system in NETWORK_FILE_SYSTEMS or folder.drive.startswith("\\\\"):
        raise LaconicError(
            f"The data folder {folder} is on a network drive, where SQLite can lose data. Move it to this computer's "
            "own disk and set LACONIC_DATA_DIR to its new place, or set DATABASE_URL to use Postgres."
        )
