import pytest

from tests.system.site import Site


@pytest.fixture
def site(tmp_path):
    """On SQLite, until its environment says otherwise."""
    site = Site(tmp_path)
    yield site
    site.stop()
    print(site.log)  # shown if the test fails


@pytest.fixture
def stack(postgres, redis, site):
    """On Postgres and Redis."""
    site.environment |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
    return site
