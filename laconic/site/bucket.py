"""The photo store on S3, or on any server that speaks its protocol."""

import shutil
import tempfile

from botocore.config import Config
from botocore.exceptions import ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):
    client_config = Config(
        connect_timeout=5,
        read_timeout=30,
        retries={"mode": "standard"},
        request_checksum_calculation="when_required",  # many S3-compatible servers lack the newer checksums
    )

    def _open(self, name: str, mode: str = "rb") -> File:
        """One request, as a participant may be waiting. The usual way makes three, and starts a pool of threads."""
        try:
            found = self.connection.meta.client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                raise FileNotFoundError(f"The photo store has no {name}") from None
            raise
        file = tempfile.SpooledTemporaryFile(max_size=2**23)  # noqa: SIM115
        shutil.copyfileobj(found["Body"], file)
        file.seek(0)
        return File(file, name)
