import json
import re

from dialboard.display.blocks import Link, TextTable, absent, cell
from dialboard.display.charts import Chart
from dialboard.templatetags import blocks


def test_a_table_draws_its_cells_as_the_cell_filter_does_and_text_stays_text():
    name = cell("<b>", Link("a & b", '/runs/?q="x"&y'), note=["<i>", Link("note", "/n/")])
    unknown = absent("unknown")
    assert blocks.cell(name) == (
        '<div>&lt;b&gt;<a href="/runs/?q=&#34;x&#34;&amp;y">a &amp; b</a>'
        '<small>&lt;i&gt;<a href="/n/">note</a></small></div>'
    )
    assert blocks.cell(unknown) == '<div><span class="faint">unknown</span></div>'
    assert blocks.table(TextTable(["Name", "<&>"], [[name, unknown]])) == (
        '<table class=""><thead><tr><th scope="col">Name</th><th scope="col">&lt;&amp;&gt;</th></tr></thead><tbody>'
        f'<tr><th scope="row">{blocks.cell(name)}</th><td data-label="&lt;&amp;&gt;">{blocks.cell(unknown)}</td></tr>'
        "</tbody></table>"
    )


def test_a_table_with_no_headings_lists_facts_and_a_wide_one_stacks():
    assert blocks.table(TextTable(["", ""], [])) == '<table class="facts"><tbody></tbody></table>'
    assert blocks.table(TextTable(["a", "b", "c", "d"], [])).startswith('<table class="stacks"><thead>')


def test_a_charts_data_cannot_end_its_script():
    figure = {"data": [{"name": "</script><!--"}]}
    drawn = blocks.chart(Chart("runs", "Runs", figure))
    assert json.loads(re.search(r'application/json">([^<]*)</script>', drawn)[1]) == figure
