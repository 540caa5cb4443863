import io

import pytest
from PIL import Image

from experiments.domain.base import store
from laconic.core.entropy import encode_png
from laconic.core.source import digest, to_source
from tests.factories import make_collection, make_user


@pytest.mark.django_db
@pytest.mark.parametrize(("size", "shown"), [((2000, 2), (240, 1)), ((2, 2000), (1, 240)), ((40, 30), (240, 180))])
def test_a_photo_of_any_shape_has_a_thumbnail(client, size, shown):
    source = to_source(Image.new("RGB", size, "red"))
    store.write(store.source_name(digest(source)), encode_png(source))
    photo = make_collection(1).photos.create(digest=digest(source), width=source.width, height=source.height)
    client.force_login(make_user(admin=True))
    assert Image.open(io.BytesIO(client.get(f"/photos/{photo.pk}/thumbnail.jpg").content)).size == shown
