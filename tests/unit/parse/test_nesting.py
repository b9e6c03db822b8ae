import pytest

from urlrules.parse.html import Document, TooLarge


def repeated(markup, times):
    return "".join(markup.replace("#", str(number)) for number in range(times))


@pytest.mark.parametrize(
    ("start", "markup", "times"),
    [
        ("", "<div>", 20_000),
        ("", "<span>", 20_000),
        ("", "<p>text", 30_000),
        ("", "<p><font size=2>text", 15_000),
        ("", "<b><p>misnested</b></p>", 26_000),
        ("<ul>", "<li><span>item", 26_000),
        ("<dl>", "<dt>term<dd>meaning", 15_000),
        ("<table>", "<tr><td><font color=#>a<td><p>b", 10_000),
        ("<svg>", "<path d='#'/>", 30_000),
        ("<svg>", "<p>after an unclosed drawing", 30_000),
        ("<script>", "'<div>'", 30_000),
        ("<img src='data:image/png;base64,", "AAAA", 30_000),
    ],
)
def test_large_pages_are_read_to_the_end(start, markup, times):
    html = f"{start}{repeated(markup, times)}'></script><a href=/end>end</a>"
    assert Document(html).hrefs() == ["/end"]


def test_every_link_of_a_long_list_is_found():
    assert len(set(Document(repeated("<a href=/#>link</a>", 100_000)).hrefs())) == 100_000


@pytest.mark.parametrize(
    "markup",
    [
        "<div>",
        "<DIV class='a>b'>",
        "<ul><li>",
        "<b id=#>",
        "<x-#>",
        "<div/>",
        "<div></x>",
        "<div><!--</div>-->",
        "<div title='</div>'>",
        "<span><div></span>",
        "<div><object></div></object>",
        "<form><div></form>",
        "<svg><a>",
    ],
)
def test_extreme_nesting_is_refused(markup):
    with pytest.raises(TooLarge, match="nested"):
        Document(repeated(markup, 60_000))


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div>" * 100_000 + "</div>" * 100_000, "25,000 deep"),
        ("<span>" * 20_000 + "</x>" * 100_000, "inside deeply nested"),
        (repeated("<p><b id=#>text", 5_000), "unclosed"),
        (repeated("<p><b title='<' id=#>text", 5_000), "unclosed"),
        (repeated("<p><STRONG title='>' id=#>text", 5_000), "unclosed"),
        (f"<p {repeated('a# ', 50_000)}></p>", "attributes"),
    ],
    ids=["balanced", "stray end tags", "copies", "copies with <", "copies with >", "attributes"],
)
def test_the_refusal_names_its_cause(html, cause):
    with pytest.raises(TooLarge, match=cause):
        Document(html)
