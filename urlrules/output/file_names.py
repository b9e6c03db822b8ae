"""Where a page's file lies in a folder that mirrors the URLs.

A name depends on the URL alone, so it is the same in every run and for every worker. A part of a
URL that is not fit to be a name everywhere is cleaned, and told apart by ``~`` and a digest.
"""

import re
import unicodedata
from hashlib import sha256
from urllib.parse import unquote

#: The suffix of a file for each form of content.
SUFFIXES = {"markdown": ".md", "text": ".txt", "html": ".html"}

#: Bytes in a name and in all folders above it. Many Windows programs stop at 260 characters.
_LONGEST_NAME, _LONGEST_FOLDERS = 80, 100
_URL = re.compile(r"(?P<scheme>[^:]*)://(?P<host>[^/?#]*)/?(?P<path>[^?#]*)(?P<rest>.*)", re.DOTALL)
#: Capitals are not plain, since macOS and Windows take 'A' and 'a' for one name.
_PLAIN = re.compile(rf"[a-z0-9_][a-z0-9_.+-]{{0,{_LONGEST_NAME - 1}}}(?<!\.)")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(?:\.|$)", re.IGNORECASE)
_UNSAFE = re.compile(r"[^\w.+=-]+")


def stem_of(url: str) -> str:
    """The relative path of a URL's file, with '/' between its parts and without the suffix."""
    parts = _URL.fullmatch(url)
    if not parts:
        return _tagged(url, url)
    *directories, last = parts["path"].split("/")
    folders = _origin(parts["scheme"], parts["host"]) + "/"
    for index, directory in enumerate(directories):
        # The folder of /a.md/b would have the name of the file of /a.
        is_plain = _is_plain(directory) and not directory.endswith(tuple(SUFFIXES.values()))
        name = directory if is_plain else _tagged(directory, directory)
        if len((folders + name).encode()) > _LONGEST_FOLDERS:
            tail = "/".join([*directories[index:], last]) + parts["rest"]
            return folders + _tagged(last or directories[-1], tail)
        folders += name + "/"
    if not parts["rest"] and (not last or (_is_plain(last) and last != "index")):
        return folders + (last or "index")
    return folders + _tagged((last or "index") + parts["rest"], last + parts["rest"])


def _origin(scheme: str, host: str) -> str:
    """'example.com' for https, and 'example.com+80' for http."""
    name, port = host, ""
    if found := re.fullmatch(r"(.*):(\d+)", host):
        name, port = found.groups()
    mark = f"+{port or 80}" if scheme == "http" else port and f"+{port}s"
    is_plain = _is_plain(name + mark) and "+" not in name
    return name + mark if is_plain else _tagged(host, f"{scheme}://{host}")


def _is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and not _WINDOWS_DEVICE.match(name)


def _tagged(shown: str, identity: str) -> str:
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", unquote(shown))).lstrip(".-")
    name = name.encode()[: _LONGEST_NAME - 14].decode(errors="ignore")
    guard = "_" if not name or _WINDOWS_DEVICE.match(name) else ""
    return f"{guard}{name}~{sha256(identity.encode(errors='surrogatepass')).hexdigest()[:12]}"
