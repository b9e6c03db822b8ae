"""What a server writes afresh into every response: request ids, CSRF tokens, timings, hit counts.

They make two copies of an empty page differ, so they are left out before pages are compared.
"""

import re

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
#: A code or number in a URL that is too long to be a word or a page number.
TOKEN = re.compile(rf"\b(?:{_UUID}|(?=[a-z]*+\d)[a-z\d]{{16,}}|\d{{10,}})", re.ASCII | re.I)

_LABELLED = (
    r"(?:request|req|trace|span|correlation|ray|session|incident|csrf)"
    r"(?:[ _-]?(?:id|token)\b\W{1,4}[\w+/=.:-]+|\W{1,4}(?=[a-z_-]{0,40}\d)[\w+/=.:-]{3,})"
    r"|(?:id|ref|reference|token|nonce)\W{1,4}(?=[a-z_-]{0,40}\d)[\w+/=-]{8,}"
    r"|(?:generated|rendered|loaded|served|created|processed|executed) in\s[\d.,]+"
    r"|(?:(?:render|load|execution|generation|page) time|memory usage)\W{1,4}[\d.,]+"
    r"|(?:visitors?|visits|views|hits|online)(?: no| number)?\W{1,4}\d[\d.,]*"
    r"|0[.,]\d{2,} ?s(?:ec|econds)?\b"
    r"|\d[\d.,]{0,15}\s(?:queries|visitors|visits|views|hits|(?:\w+ )?online)\b"
)
_BARE = (
    rf"{_UUID}|(?=\d*+[a-f])(?=[a-f]*+\d)[\da-f]{{8,}}\b|(?<![.,])\d{{10,}}\b"
    r"|(?=[a-z_]*+\d)(?=[\d_]*+[a-z])\w{16,}"
    # Base64 may lack digits and have hyphens, but changes case as no word does.
    r"|(?-i:(?=(?:[\w+/-]{0,12}?(?:[a-z][A-Z]{2}|[A-Za-z]\d[A-Za-z])){2}))[\w+/-]{20,}"
)
#: A code after one of these words names the thing that the page is about.
_SUBJECT = (
    r"(?:sku|isbn|ean|upc|gtin|serial|part|product|item|article|order|commit|revision|checksum"
    r"|sha-?\d*|md5)(?: (?:id|no|number|code))?\W{1,4}[\w-]+"
)
_IN_TEXT = re.compile(rf"\b(?:({_SUBJECT})|{_LABELLED}|{_BARE})", re.ASCII | re.I)
_IN_HEADING = re.compile(rf"\b(?:({_SUBJECT})|{_LABELLED})", re.ASCII | re.I)
_MAY_BE_ID = re.compile(r"\d|(?:id|Id|ID|oken)\b|[a-z][A-Z]{2}")
#: A page with more different ids than this lists them: it is a log, and they are its content.
_MAX_IDS = 6

#: The more a parameter's name leaves in doubt, the more its value has to look like a token.
_IN_QUERY = re.compile(
    r"(?<=[?&;])("
    r"(?:[\w.-]{0,30}(?:csrf|xsrf|nonce|sessid|sesskey)[\w.-]{0,30}|rand(?:om)?|rnd|cb|_)="
    r"|(?:[\w.-]{0,30}token|form_?key|sig|signature|cachebust\w{0,3})=(?=[^&;]{8})"
    r"|(?:(?:session|request|req|trace)(?:[_-]?id)?|sid|rid|auth|state|expires|timestamp|ts|[rtz])="
    r"(?=[^&;]{8})(?=[^&;\d]*\d)"
    r")[^&;]*",
    re.I,
)
_ACTION = re.compile(
    r"(?<!/)[/=](?:(?:log|sign)[_-]?(?:in|out|on|off|up)|(?:un)?subscribe|captcha|csrf|token|beacon)"
    r"(?![a-z-])",
    re.I,
)
_ANY_CODE = re.compile(r"(?<=[/=])[\w%+-]{8,}")


def is_plain(line: str) -> bool:
    """Whether a line is some words with no id among them. False when in doubt."""
    return " " in line and not _MAY_BE_ID.search(line)


def text_without_ids(text: str, *, is_heading: bool = False) -> str:
    """In a heading a code is the page's subject, unless its label says otherwise."""
    ids = _IN_HEADING if is_heading else _IN_TEXT
    found = {it[0] for it in ids.finditer(text) if not it[1]}
    return ids.sub(r"\1", text) if 0 < len(found) <= _MAX_IDS else text


def link_without_ids(link: str) -> str:
    """Other long codes stay, since ``/item?id=…`` may be all that is new on a page of a list."""
    if action := _ACTION.search(link):
        return link[: action.end()] + _ANY_CODE.sub("", link[action.end() :])
    return _IN_QUERY.sub(r"\1", link) if "=" in link else link
