import pytest
import turbohtml
from document_files import docx, encrypted_pdf, epub, line, odt, pdf, pptx, rtf, xlsx

from urlrules.documents.formats import PDF, media_type_for
from urlrules.documents.worker import convert


def read(body, form="markdown"):
    return convert(body, media_type_for("https://example.com/a", "", body), form)


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


UP, DOWN = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
MANUAL = pdf(
    [
        line("The Manual", 740, 24) + line("1 Setup", 700, 16) + line("Run <b> & *go*.", 670),
        line("Details", 770, 8) + line("Still setup.", 700) + line("1.1 Details", 600, 14),
        line("Before.", 700) + line("After.", 400),
    ],
    outline=[("Setup", 0, 720), ("Details", 1, 620), ("Not printed", 2, 500)],
    info="/Title (untitled) /Author (Ada) /CreationDate (D:20240301102030+01'00')",
)


def test_a_pdfs_outline_gives_its_headings():
    converted = read(MANUAL)
    assert converted[:5] == ("The Manual", "Ada", "2024-03-01T10:20:30+01:00", None, "en-GB")
    assert converted.content.split("\n\n") == [
        *("The Manual", "# 1 Setup", r"Run \<b> & \*go\*."),
        *("Details", "Still setup.", "## 1.1 Details"),
        *("Before.", "### Not printed", "After."),
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_sections_point_into_the_content(form):
    converted = read(MANUAL, form)
    assert converted.text == read(MANUAL, "text").content
    assert [section[1:] for section in converted.sections] == [
        (0, "", "page=1"),
        (1, "1 Setup", "page=1"),
        (0, "", "page=2"),
        (2, "1.1 Details", "page=2"),
        (0, "", "page=3"),
        (3, "Not printed", "page=3"),
    ]
    openings = ["The Manual", "1 Setup", "Details", "1.1 Details", "Before.", "Not printed"]
    for section, opening in zip(converted.sections, openings, strict=True):
        assert section.start == 0 or converted.content[section.start - 1] == "\n"
        assert opening in converted.content[section.start :].partition("\n")[0]


def test_a_pdf_keeps_words_and_numbers_as_printed():
    page = (
        line("This sentence is much too long for one line and so it", 700)
        + line("wraps. A well-known word is split in the mid-", 686)
        + line("dle, and this one is well-", 672)
        + line("known too.", 658)
        + "BT /F 12 Tf 72 600 Td (Take 10) Tj /F 8 Tf 5 Ts (-6) Tj /F 12 Tf 0 Ts ( of 106.) Tj ET\n"
        + line("x", 550)
        + line("3", 555, 8, x=78)
        + line("+ 1", 550, x=86)
        + line("x = 1", 500)
        + line("y = 2", 486)
    )
    assert read(pdf([page]), "text").content.split("\n") == [
        "This sentence is much too long for one line and so it wraps."
        " A well-known word is split in the middle, and this one is well-known too.",
        "Take 10^-6 of 106.",
        "x^3 + 1",
        "x = 1",
        "y = 2",
    ]


@pytest.mark.parametrize("turn", ["0 1 -1 0", "0.7 0.7 -0.7 0.7"])
def test_turned_text_has_no_exponents_and_no_fused_lines(turn):
    page = f"BT /F 12 Tf 11 TL {turn} 300 300 Tm (in 2024) Tj (and v2) ' ET"
    assert read(pdf([page])).text.split() == ["in", "2024", "and", "v2"]


EXPONENTS = {
    "docx": docx(f"<w:p>{run('10')}{run('-', UP)}{run('6', UP)}{run(' g')}</w:p>"),
    "pptx": pptx(
        '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>-6</a:t></a:r>'
        '<a:r><a:rPr baseline="0"/><a:t> g</a:t></a:r>'
    ),
    "xlsx": xlsx(
        [
            [
                '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>-6</t></r>'
                '<r><t xml:space="preserve"> g</t></r>'
            ]
        ]
    ),
    "odt": odt('<text:p>10<text:span text:style-name="up">-6</text:span> g</text:p>'),
    "epub": epub("<p>10<sup>-6</sup> g</p>"),
    "rtf": rtf(r"10{\super\insrsid1 -6} g"),
}


@pytest.mark.parametrize("body", EXPONENTS.values(), ids=EXPONENTS)
def test_each_format_gives_its_text_and_properties(body):
    converted = read(body, "text")
    assert converted[:3] == ("Report", "Ada", "2024-03-01")
    assert converted.content.split("\n")[-1] == "10^-6 g"


def test_raised_and_lowered_text_is_written_as_in_a_page():
    runs = [("1", ""), ("st", UP), (" H", ""), ("2", DOWN), ("O 101", ""), ("2", DOWN)]
    runs += [(" 2", ""), ("n + 1", UP)]
    body = docx(f"<w:p><w:pPr><w:rPr>{UP}</w:rPr></w:pPr>{''.join(run(*r) for r in runs)}</w:p>")
    assert read(body).text == "1st H₂O 101₂ 2^(n + 1)"


def test_structure_becomes_markdown():
    converted = read(
        epub(
            "<h2>Steps</h2><ol start='3'><li>mix<ul><li><b>well</b></li></ul></li></ol>"
            "<ol type='i'><li>one</li><li>two</li></ol><blockquote><p>was <s>5</s></p></blockquote>"
            "<pre>a\n  b</pre><table><tr><th>k</th><th>v</th></tr><tr><td colspan='2'>a|b</td></tr>"
            "</table>"
        )
    )
    assert converted.content.split("\n\n") == [
        *("# Report", "## Steps", "3. mix\n   - **well**", "- i. one\n- ii. two", "> was ~~5~~"),
        *("```\na\n  b\n```", "| k | v |\n| --- | --- |\n| a\\|b |  |"),
    ]
    assert converted.sections[1] == (len("# Report\n\n"), 2, "Steps", None)
    assert converted.text.endswith("was ~~5~~\na\n  b\nk\tv\na|b")


def test_text_stays_text_in_html():
    tag = "&lt;img src=x onerror=go()&gt;"
    body = docx(
        f'<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr>{run(tag)}</w:p><w:p>{run(tag)}'
        f'<w:hyperlink r:id="bad">{run("a")}</w:hyperlink>'
        f'<w:hyperlink r:id="good">{run("b")}</w:hyperlink></w:p>',
        bad="javascript:go()",
        good="https://example.com/&quot;x",
    )
    tree = turbohtml.parse(read(body, "html").content)
    assert [(each.tag, dict(each.attrs)) for each in tree.select("body *")] == [
        ("h1", {}),
        ("p", {}),
        ("a", {"href": 'https://example.com/"x'}),
    ]
    assert "<p>Run &lt;b&gt; &amp; *go*.</p>" in read(MANUAL, "html").content


PROBLEMS = [
    (encrypted_pdf(), PDF, "encrypted"),
    (odt("<text:p>x</text:p>", encrypted=True), "application/msword", "encrypted"),
    (MANUAL[:200], PDF, "damaged"),
    (b"", PDF, "damaged"),
    (EXPONENTS["docx"][:300], "application/msword", "damaged"),
    (pdf(["0 0 100 100 re f"], outline=[("Scan", 0, 700)]), PDF, "no text layer"),
    (docx("<w:p/>"), "application/msword", "no text layer"),
]


@pytest.mark.parametrize(("body", "media_type", "cause"), PROBLEMS, ids=range(len(PROBLEMS)))
def test_a_file_without_text_names_the_cause(body, media_type, cause):
    converted = convert(body, media_type, "markdown")
    assert (converted.problem, converted.content, converted.text) == (cause, None, "")
