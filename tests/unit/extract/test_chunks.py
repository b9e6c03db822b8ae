import random
import re
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from urlrules.extract.chunks import MIN_CHUNK_SIZE, chunk_page
from urlrules.extract.sections import Section

URL = "https://example.com/page"
PARSER = MarkdownIt("commonmark").enable("table")


def sections_of(content):
    found = re.finditer(r"(#{1,6}) (\w+)$", content, re.MULTILINE)
    return [Section(each.start(), len(each[1]), each[2], each[2].lower()) for each in found]


def chunks_of(content, size=100):
    return chunk_page(URL, content, sections_of(content), size, markdown=True)


def texts(content, size=100):
    return [chunk["text"] for chunk in chunks_of(content, size)]


def test_chunks_follow_sections():
    content = "Intro\n\n# A\n\n## B\n\nb\n\n### C\n\nc\n\n## D\n\n## E\n\ne\n"
    assert [(c["url"], c["headings"], c["text"]) for c in chunks_of(content)] == [
        (URL, [], "Intro"),
        (URL + "#b", ["A", "B"], "# A\n\n## B\n\nb"),
        (URL + "#c", ["A", "B", "C"], "### C\n\nc"),
        (URL + "#d", ["A", "D"], "## D"),
        (URL + "#e", ["A", "E"], "## E\n\ne"),
    ]


@pytest.mark.parametrize(
    ("url", "anchors", "endings"),
    [
        (URL, ["a", None, None], ["#a", "#a", ""]),
        (URL, [None, "b", ""], ["", "#b", ""]),
        (URL, ["é b", "50%#", "f(x)/a:b"], ["#%C3%A9%20b", "#50%25%23", "#f(x)/a:b"]),
        (URL + "#/route", ["a", "b", "c"], ["", "", ""]),
    ],
)
def test_url_ends_in_the_nearest_anchor(url, anchors, endings):
    sections = list(map(Section, [0, 4, 8], [1, 2, 1], "ABC", anchors))
    chunks = chunk_page(url, "A\na\nB\nb\nC\nc", sections, 100, markdown=False)
    assert [chunk["url"] for chunk in chunks] == [url + ending for ending in endings]


def test_a_new_page_keeps_the_headings():
    sections = [
        Section(0, 0, "", "page=1"),
        Section(0, 1, "A", "page=1"),
        Section(6, 0, "", "page=2"),
    ]
    chunks = chunk_page(URL, "A\none\ntwo", sections, 100, markdown=False)
    assert [(c["url"], c["headings"], c["text"]) for c in chunks] == [
        (URL + "#page=1", ["A"], "A\none"),
        (URL + "#page=2", ["A"], "two"),
    ]


def test_no_content_gives_no_chunks_and_a_tiny_size_is_refused():
    assert chunks_of(" \n") == []
    with pytest.raises(ValueError, match="at least 100"):
        chunks_of("text", MIN_CHUNK_SIZE - 1)


def test_a_long_paragraph_splits_between_sentences_and_keeps_its_heading():
    sentence = "Ask Dr. Who, e.g. Tom, about [it. Now](https://example.com/x) soon."
    assert texts("# A\n\n" + " ".join([sentence] * 3)) == [f"# A\n\n{sentence}", sentence, sentence]
    assert all(text.endswith("。") for text in texts("これは文です。" * 50))


def test_no_part_of_a_paragraph_turns_into_another_block():
    for text in texts("word - word # word > word 12. word " * 40):
        assert PARSER.parse(text)[0].type == "paragraph_open"


def test_split_code_adds_up_to_the_code():
    code = "".join(f"{' ' * (n % 3)}line {n}\n" + "\n" * (n % 2) for n in range(60))
    parts = [PARSER.parse(text) for text in texts(f"```python\n{code}```")]
    assert {(len(part), part[0].info) for part in parts} == {(1, "python")}
    assert "".join(part[0].content for part in parts) == code


def test_a_long_row_keeps_its_text_in_its_column():
    head = "| k | v |\n| --- | --- |\n"
    one, two = "One " + "x" * 45 + ".", "Two " + "y" * 45 + "."
    assert texts(f"{head}| key | {one} {two} |") == [
        f"{head}| key | {one} |",
        f"{head}|  | {two} |",
    ]


def test_ids_depend_on_the_url_the_headings_and_the_text_alone():
    def ids(url=URL, title="A", anchor="a", text="x"):
        return chunk_page(url, text, [Section(0, 1, title, anchor)], 100, markdown=False)[0]["id"]

    assert ids() == ids(anchor="b") == "170ad0241d9ed697ede569f78ad4f891"  # indexes keep them
    assert len({ids(), ids(url=URL + "2"), ids(title="B"), ids(text="y")}) == 4
    assert len({chunk["id"] for chunk in chunks_of("# A\n\nsame\n\n" * 3)}) == 3


def test_an_edit_in_a_long_section_changes_few_ids():
    paragraphs = [f"Paragraph {n:03} is as long as every other one." for n in range(400)]
    before = {chunk["id"] for chunk in chunks_of("\n\n".join(paragraphs), 500)}
    changed = []
    for place in range(0, 400, 10):
        edited = [
            *paragraphs[:place],
            "A new paragraph, which moves the rest.",
            *paragraphs[place:],
        ]
        changed.append(len({c["id"] for c in chunks_of("\n\n".join(edited), 500)} - before))
    assert sum(changed) / len(changed) < 2.5


class Writer:
    """Random Markdown in which each word is unique, and says what kind of block it is in."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def words(self, kind, most):
        first, self.count = self.count, self.count + self.random.randint(1, most)
        marks = ["", "", "", "", ".", ","]
        return " ".join(f"{kind}{n}{self.random.choice(marks)}" for n in range(first, self.count))

    def blocks(self, depth):
        return "\n\n".join(self.block(depth) for _ in range(self.random.randint(1, 4)))

    def block(self, depth):
        pick, number = self.random.choice, self.random.randint
        kind = pick(["prose", "code", "table", "heading"] + ["quote", "item"] * (depth < 3))
        if kind == "prose":
            return self.words("P", pick([5, 90]))
        if kind == "heading":
            return "#" * number(1, 4) + " " + self.words("P", 1).rstrip(".,")
        if kind == "code":
            starts = ["", "    ", "- ", "> ", "| ", "\n", "``` "]
            lines = [pick(starts) + self.words("C", pick([3, 3, 40])) for _ in range(number(1, 15))]
            return "\n".join(["````py", *lines, "````"])
        if kind == "table":
            columns = range(pick([1, 2, 3, 12]))
            rows = [[self.words("H", 2) for _ in columns], ["---" for _ in columns]]
            for _ in range(number(0, 8)):
                rows.append(
                    [self.words("T", pick([2, 2, 25])) + pick(["", " \\|"]) for _ in columns]
                )
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        first = "> " if kind == "quote" else pick(["- ", "1. ", "10. "])
        later = first if kind == "quote" else " " * len(first)
        head, *lines = self.blocks(depth + 1).split("\n")
        return "\n".join([first + head, *((later + line).rstrip() for line in lines)])


def words_by_block(text):
    """Each word, with the kind of block in which a Markdown parser finds it."""
    tokens = PARSER.parse(text)
    kinds = {"th_open": "H", "td_open": "T", "paragraph_open": "P", "heading_open": "P"}
    for index, token in enumerate(tokens):
        kind = "C" if (token.type, token.info) == ("fence", "py") else None
        if token.type == "inline":
            kind = kinds[tokens[index - 1].type]
        for word in re.findall(r"[PCHT]\d+", token.content):
            yield word, kind


@pytest.mark.parametrize("seed", range(60))
def test_random_markdown_stays_whole_and_valid(seed):
    writer = Writer(seed)
    content = writer.blocks(0)
    for size in (MIN_CHUNK_SIZE, writer.random.randint(101, 300), 1000):
        chunks = chunks_of(content, size)
        assert all(0 < len(chunk["text"]) <= size for chunk in chunks)
        assert len({chunk["id"] for chunk in chunks}) == len(chunks)
        found = [pair for chunk in chunks for pair in words_by_block(chunk["text"])]
        assert [pair for pair in found if pair[0][0] != pair[1]] == []
        counts = Counter(word for word, _ in found)
        assert set(counts) == set(re.findall(r"[PCHT]\d+", content))
        assert {word[0] for word, count in counts.items() if count > 1} <= {"H"}


@pytest.mark.parametrize("markdown", [True, False])
def test_any_text_fits_and_loses_no_letter(markdown):
    pieces = [
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "> ",
        "- ",
        "1. ",
        "```",
        "~~~",
        "|",
        "| --- |",
        "\\",
    ]
    pieces += ["a", "b. ", "c" * 70, "[", "](", ")", "`", "\r\n", "\t", "e\u0301", "# ", "-" * 60]
    for seed in range(400):
        chance = random.Random(seed)
        content = "".join(chance.choices(chance.sample(pieces, 8), k=300))
        size = chance.randint(MIN_CHUNK_SIZE, 200)
        parts = [c["text"] for c in chunk_page(URL, content, [], size, markdown=markdown)]
        assert all(part.strip() and len(part) <= size for part in parts), seed
        lost = Counter(filter(str.isalnum, content)) - Counter("".join(parts))
        assert not lost, seed
        if not markdown:
            assert "".join("".join(parts).split()) == "".join(content.split())
