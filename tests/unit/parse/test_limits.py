import pytest

from urlrules.errors import TooLarge
from urlrules.parse.html import Document
from urlrules.parse.limits import check_size


def hrefs(html):
    return Document.of(html).hrefs()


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
    assert hrefs(html) == ["/end"]


def test_every_link_of_a_long_list_is_found():
    assert len(set(hrefs(repeated("<a href=/#>link</a>", 100_000)))) == 100_000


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
def test_extreme_nesting_is_read(markup):
    assert hrefs(repeated(markup, 30_000) + "<a href=/end>end</a>") == ["/end"]


def test_a_tag_may_have_many_attributes():
    assert hrefs(f"<a {repeated('a# ', 50_000)} href=/end>end</a>") == ["/end"]


@pytest.mark.parametrize(
    ("start", "markup", "times", "cause"),
    [
        ("", "<p>", 2_000_001, "It has over 2,000,000 elements"),
        (repeated("<p><b id=#>", 16), "<p>text", 150_000, "unclosed"),
        ("</b>" * 16 + repeated("<p><B title='>' id=#>", 16), "<p>text", 150_000, "unclosed"),
        (repeated("<p><b id=#>", 16), "<p><b>text</b>", 150_000, "unclosed"),
    ],
    ids=["elements", "copies", "copies after stray end tags", "copies among closed tags"],
)
def test_a_tree_that_would_fill_the_memory_is_refused(start, markup, times, cause):
    with pytest.raises(TooLarge, match=cause):
        hrefs(start + markup * times)


def test_an_unclosed_anchor_is_copied_only_up_to_the_next_link():
    paragraphs = b"<p>text" * 1_100_000
    assert check_size(b"<a name=top><a href=/>link</a>" + paragraphs) is None
    with pytest.raises(TooLarge, match="unclosed"):
        check_size(b"<a name=top><b>bold</b>" + paragraphs)
