"""Small PDF, office and e-book files, built from their markup."""

import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

_OOXML = "http://schemas.openxmlformats.org"
_RELATION = f"{_OOXML}/officeDocument/2006/relationships"
_DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
_ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "meta", "manifest")
)


def line(text, y, size=12, x=72):
    """The PDF operators that draw a line of text."""
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(pages, outline=(), info="", trailer="", repeat=1):
    """A PDF from each page's operators. `outline` has (title, page index, top), each a child of
    the one before. `repeat` shows every page that many times."""
    objects = ["<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R /Lang (en-GB) >>", "", "", ""]
    objects[3] = f"<< {info} >>"
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    kids = []
    for operators in pages:
        data = zlib.compress(operators.encode("latin-1"), 1).decode("latin-1")
        objects.append(f"<< /Length {len(data)} /Filter /FlateDecode >>\nstream\n{data}\nendstream")
        page = f"/Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects)} 0 R"
        for _ in range(repeat):
            objects.append(f"<< /Type /Page {page} /Resources {font} >>")
            kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>"
    objects[2] = f"<< /First {len(objects) + 1} 0 R >>" if outline else "<< >>"
    for number, (title, index, top) in enumerate(outline, 1):
        child = f"/First {len(objects) + 2} 0 R" if number < len(outline) else ""
        objects.append(f"<< /Title ({title}) /Dest [{kids[index]} /XYZ 0 {top} 0] {child} >>")
    body, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {trailer} >>"
    return f"{body}{table}{end}\nstartxref\n{len(body)}\n%%EOF\n".encode("latin-1")


def encrypted_pdf():
    key = f"<{'ab' * 32}>"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >> /ID [{key} {key}]"
    return pdf([line("Secret", 700)], trailer=lock)


def package(parts):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text, None if name == "mimetype" else ZIP_DEFLATED)
    return file.getvalue()


def _relations(*links):
    rows = "".join(
        f'<Relationship Id="{name}" Type="{_RELATION}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for name, kind, target in links
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{rows}</Relationships>'


def _ooxml(main, parts, *links):
    folder, name = main.split("/")
    return package(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"/>',
            "_rels/.rels": _relations(("r", "officeDocument", main)),
            f"{folder}/_rels/{name}.rels": _relations(*links),
            "docProps/core.xml": f'<core {_DC} xmlns:t="http://purl.org/dc/terms/">'
            "<dc:title>Report</dc:title><dc:creator>Ada</dc:creator>"
            "<t:created>2024-03-01</t:created></core>",
        }
        | parts
    )


def docx(body, **links):
    spaces = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:r="{_RELATION}"'
    style = '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>'
    parts = {
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {spaces}>{style}</w:styles>",
    }
    hyperlinks = [(name, "hyperlink", url) for name, url in links.items()]
    return _ooxml("word/document.xml", parts, ("s", "styles", "styles.xml"), *hyperlinks)


def pptx(paragraph):
    spaces = (
        f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main"'
        f' xmlns:r="{_RELATION}"'
    )
    parts = {
        "ppt/presentation.xml": f'<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="s"/>'
        "</p:sldIdLst></p:presentation>",
        "ppt/slide.xml": f"<p:sld {spaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p>{paragraph}</a:p>"
        "</p:txBody></p:sp></p:spTree></p:cSld></p:sld>",
    }
    return _ooxml("ppt/presentation.xml", parts, ("s", "slide", "slide.xml"))


def xlsx(rows):
    spaces = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATION}"'
    data = "".join(
        "<row>" + "".join(f'<c t="inlineStr"><is>{cell}</is></c>' for cell in row) + "</row>"
        for row in rows
    )
    parts = {
        "xl/workbook.xml": f'<workbook {spaces}><sheets><sheet name="One" sheetId="1" r:id="s"/>'
        "</sheets></workbook>",
        "xl/sheet.xml": f"<worksheet {spaces}><sheetData>{data}</sheetData></worksheet>",
    }
    return _ooxml("xl/workbook.xml", parts, ("s", "worksheet", "sheet.xml"))


def odt(body, encrypted=False):
    """An OpenDocument text in which the style `up` is a superscript."""
    lock = "<manifest:encryption-data/>" if encrypted else ""
    return package(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest:manifest {_ODF}><manifest:file-entry"
            f' manifest:full-path="content.xml">{lock}</manifest:file-entry></manifest:manifest>',
            "meta.xml": f"<office:meta {_ODF} {_DC}><dc:title>Report</dc:title>"
            "<dc:creator>Last editor</dc:creator><meta:initial-creator>Ada</meta:initial-creator>"
            "<meta:creation-date>2024-03-01</meta:creation-date></office:meta>",
            "content.xml": f"<office:document-content {_ODF}><office:automatic-styles>"
            '<style:style style:name="up" style:family="text"><style:text-properties'
            ' style:text-position="super 58%"/></style:style></office:automatic-styles>'
            f"<office:body><office:text>{body}</office:text></office:body>"
            "</office:document-content>",
        }
    )


def epub(body):
    return package(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/>'
            "</rootfiles></container>",
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf" {_DC}><metadata>'
            "<dc:title>Report</dc:title><dc:creator>Ada</dc:creator><dc:date>2024-03-01</dc:date>"
            '</metadata><manifest><item id="c" href="c.xhtml" media-type="application/xhtml+xml"/>'
            '</manifest><spine><itemref idref="c"/></spine></package>',
            "c.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def rtf(body):
    info = r"{\info{\title Report}{\author Ad\'61}{\creatim\yr2024\mo3\dy1}}"
    return rf"{{\rtf1\ansi\ansicpg1252{info}{body}\par}}".encode()
