"""The options as keywords, spelt out for type checkers and editors.

They are defined in `urlrules.options.definition`, and a test holds this list equal to that one.
"""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Literal, TypedDict

Texts = str | Iterable[str]
Path = str | PathLike[str]
Paths = Path | Iterable[Path]
Pairs = Mapping[str, str] | Texts


class Keywords(TypedDict, total=False):
    """Every option but ``url``. None stands for the default."""

    include: Texts | None
    exclude: Texts | None
    index_include: Texts | None
    index_exclude: Texts | None
    allowed_domains: Texts | None
    schemes: Texts | None
    skip_extensions: Texts | None
    ignore_case: bool | None
    rules_file: Paths | None
    include_file: Paths | None
    exclude_file: Paths | None
    url_file: Paths | None
    scope: Literal["host", "page", "directory", "domain", "any"] | None
    external_hops: int | None
    discover: Literal["both", "links", "sitemap"] | None
    sitemap: Texts | None
    depth: int | None
    strip_params: Texts | None
    skip_low_value: bool | None
    robots_meta: bool | None
    allow_private: bool | None
    content: Literal["text", "markdown", "html", "none"] | None
    selector: str | None
    drop_selector: str | None
    min_text: int | None
    documents: bool | None
    links: bool | None
    fields: Pairs | None
    chunk_size: int | None
    internal: Texts | None
    render: Literal["auto", "always", "never"] | None
    render_timeout: float | None
    click: str | None
    browser: Path | None
    user_agent: str | None
    header: Pairs | None
    cookie_file: Path | None
    login_url: str | None
    login_data: Pairs | None
    logged_in: str | None
    folder: Path | None
    warc: Path | None
    skipped: Path | None
    report: Path | None
    state: Path | None
    changes_only: bool | None
    max_gone: int | str | None
    drop_orphans: bool | None
    concurrency: int | None
    delay: float | None
    max_wait: float | None
    max_pages: int | None
    max_bytes: int | str | None
    max_links: int | None
    trap_repeats: int | None
    trap_url_length: int | None
    trap_params: int | None
    trap_chain: int | None
    trap_variants: int | None
    trap_depth: int | None
