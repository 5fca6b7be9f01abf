import json
import re

import plotly.graph_objects as go
import pytest

from dialboard import demo


@pytest.mark.django_db(transaction=True)
def test_every_chart_is_a_valid_plotly_figure(client, settings):
    settings.DEMO = settings.PUBLIC_READ = True
    demo.prepare()
    study = next(
        url
        for url in re.findall(r'href="([^"]+)"', client.get("/studies/").text)
        if re.fullmatch(r"/studies/\d+/", url)
    )
    urls = ("/", "/reports/details/", "/reviewers/", "/cuts/", "/replay/", study)
    pages = "".join(client.get(url).text for url in urls)
    figures = [json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', pages)]
    assert {trace.type for figure in figures for trace in go.Figure(figure).data} == {"bar", "scatter", "heatmap"}
    assert len(figures) == 20
    assert all(figure["layout"]["height"] for figure in figures)
