import gzip
from importlib.resources import files

import pytest

from dialboard.web.assets import PLOTLY_VERSION


@pytest.mark.django_db
def test_plotly_is_compressed_for_those_who_accept_it_and_kept_for_long(client):
    installed = files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    address = f"/assets/plotly-{PLOTLY_VERSION}.js"
    compressed = client.get(address, headers={"Accept-Encoding": "gzip, br"})
    assert compressed["Content-Encoding"] == "gzip"
    assert compressed["Vary"] == "Accept-Encoding"
    assert compressed["Cache-Control"] == "max-age=315360000, public, immutable"
    assert compressed["Content-Type"].startswith("text/javascript")
    assert gzip.decompress(compressed.getvalue()) == installed
    assert client.get(address).getvalue() == installed
