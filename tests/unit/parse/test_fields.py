import pytest
import turbohtml

from urlrules.errors import InputError
from urlrules.parse.fields import Fields

PAGE = """<meta name=sku content=" 12 "><h1> A <b>b</b>ig
 sale</h1><div class="md@lg"><p>one<p>two<br>10<sup>6</sup><script>code()</script></div>
<a href="mailto:a@b.example">mail</a><a class=next href="../2?a=1" hidden>next</a>
<script id=data>{"a": 1}</script>"""


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("h1", "A big sale"),
        (" .missing, a, h1 ", "A big sale"),
        (r".md\@lg", "one two 10^6"),
        ("#data", '{"a": 1}'),
        ("meta[name=sku]@content", "12"),
        ('a[href$="@b.example"]', "mail"),
        ('a[href*="@"] @href', "mailto:a@b.example"),
        (".next@HREF", "https://example.com/2?a=1"),
        (".next@class", "next"),
        (".next@hidden", ""),
        (".next@title", None),
        (".missing", None),
    ],
)
def test_values(css, expected):
    tree = turbohtml.parse(PAGE)
    before = tree.html
    assert Fields([f"it={css}"]).read(tree, "https://example.com/a/1") == {"it": expected}
    assert tree.html == before


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([".price"], "must start with a name"),
        (["=.price"], "must start with a name"),
        (["meta[name=sku]"], "must start with a name"),
        (["a="], "no CSS selector"),
        (["a=@href"], "no CSS selector"),
        (["a=img@"], "no attribute"),
        (["a=div["], "invalid CSS"),
        (["a=//div/@id"], "XPath"),
        (["a=h1::text"], "'::text'"),
        (["a=h1", "a=h2"], "used twice"),
    ],
)
def test_bad_pairs_name_their_cause(pairs, cause):
    with pytest.raises(InputError, match=cause) as error:
        Fields(pairs)
    assert repr(pairs[-1]) in str(error.value)
