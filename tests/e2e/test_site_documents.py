"""PDF and office files as pages, and the metadata and fields of pages."""

import pytest
from document_files import encrypted_pdf, line, pdf, rtf
from loopback import Reply, page

MANUAL = pdf(
    [line("Setup", 700, 16) + line("Fill the kettle.", 670), line("Boil it.", 700)],
    outline=[("Setup", 0, 720)],
    info="/Title (Kettle manual) /Author (Ada)",
)


@pytest.fixture
def site(serve):
    files = {
        "/manual.pdf": Reply(MANUAL, type="application/pdf"),
        "/download?id=3": Reply(MANUAL, type="application/octet-stream"),
        "/typed": Reply(MANUAL, type="application/pdf"),
        "/note.rtf": Reply(rtf("A note."), type="application/rtf"),
        "/locked.pdf": Reply(encrypted_pdf(), type="application/pdf"),
        "/broken.pdf": Reply(MANUAL[:60], type="application/pdf"),
        "/blob": Reply(bytes(100), type="application/octet-stream"),
    }
    return serve({"/": page(*files), **files})


def test_without_the_option_the_summary_says_how_to_get_them(site, crawl):
    done = crawl(site)
    assert set(done.pages) == {"/"}
    assert "5 documents (PDF, office or e-book) left out. -a documents=true crawls" in done.log


def test_documents_are_pages(site, crawl):
    done = crawl(site, documents=True, content="markdown", chunk_size=200)
    assert done.reasons == {"/blob": "content-type"}
    for path in "/manual.pdf", "/download?id=3", "/typed":
        item = done.pages[path]
        assert (item["title"], item["author"]) == ("Kettle manual", "Ada")
        assert item["markdown"] == "# Setup\n\nFill the kettle.\n\nBoil it."
        assert item["content_type"] == "application/pdf"
        assert [chunk["url"].partition("#")[2] for chunk in item["chunks"]] == ["page=1", "page=2"]
    assert done.pages["/note.rtf"]["markdown"] == "A note."
    assert done.pages["/locked.pdf"]["markdown"] is done.pages["/broken.pdf"]["markdown"] is None
    assert "2 pages kept with content missing: 1 damaged, 1 encrypted" in done.log


def test_an_include_that_names_a_document_reads_it(site, crawl):
    assert "Boil it." in crawl(site, include="*/manual.pdf").pages["/manual.pdf"]["text"]


def test_metadata_and_fields_count_as_changes(serve, crawl, tmp_path):
    def product(price, author):
        head = f'<meta name=author content="{author}"><meta name=price content="{price}">'
        return page(head=head)

    site = serve({"/": product(5, "Ada")})
    fields = "price=meta[name=price]@content, first=h1, p,none=table"
    options = {"fields": fields, "state": tmp_path / "state", "changes_only": True}
    [item] = crawl(site, **options).items
    assert item["fields"] == {"price": "5", "first": "Some words to read.", "none": None}
    assert (item["author"], item["published"]) == ("Ada", None)
    for changed in product(6, "Ada"), product(6, "Grace"):
        site.routes["/"] = changed
        assert [item["change"] for item in crawl(site, **options).items] == ["changed"]
