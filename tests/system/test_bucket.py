"""A site whose web server and worker share no folder: only Postgres, Redis and an S3-compatible store."""

import secrets

import boto3
import pytest

from tests.services import free_port


@pytest.fixture
def bucket(stack):
    port = free_port()
    stack.store = stack.listen(port, "python", "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port))
    access = {"endpoint_url": f"http://127.0.0.1:{port}", "aws_access_key_id": "test", "aws_secret_access_key": "test"}
    stack.environment |= {
        "LACONIC_BUCKET": "photos",
        "AWS_ENDPOINT_URL": access["endpoint_url"],
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    return boto3.resource("s3", region_name="us-east-1", **access).create_bucket(Bucket="photos")


def test_a_study_runs_from_a_bucket(stack, bucket):
    stack.make_study(per_class=1, trials_per_person=3, reductions=["resolution"])
    stack.start_web()
    token = stack.join(secrets.token_hex(16))
    assert stack.fetch(f"/play/{token}/next", b"").content.startswith(b"\x89PNG")  # before its frames are stored

    stack.start_worker(LACONIC_DATA_DIR=str(stack.folder / "another-machine"))
    stack.wait_for_jobs()
    assert stack.sql("SELECT count(minimal_bytes) FROM experiments_machineresult") == [(3,)]
    frames = {entry.get()["Body"].read() for entry in bucket.objects.filter(Prefix="frames/")}
    assert stack.act(token, 0, 0).content in frames
    assert not list(stack.folder.rglob("*.png"))
    assert stack.health()["store"] == "ok"

    stack.kill(stack.store)
    assert stack.act(token, 0, 1).status == 503
    assert stack.health()["status"] == "down"
