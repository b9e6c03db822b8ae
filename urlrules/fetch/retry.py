"""Why a request gave no page, and whether to try it again."""

import re
import ssl
import time
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from typing import NamedTuple

from OpenSSL import SSL
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from service_identity import CertificateError, VerificationError

from urlrules.fetch.requests import Refused
from urlrules.outcome import Refusal
from urlrules.urls.parts import without_user_info


class FetchFailure(NamedTuple):
    """One failed attempt at a request."""

    detail: str
    status: int = 0
    #: How much of the allowance of retries it uses up; 0 for a failure that will not pass.
    cost: int = 0
    #: The seconds for which the host asked to be left alone, 0 if it did not say how long.
    pause: float | None = None
    #: Set if it was urlrules that stopped the request.
    refusal: Refusal | None = None

    @property
    def may_pass(self) -> bool:
        """Whether it tells of the server's or the network's state, and not of the URL."""
        return bool(self.cost) or not 0 < self.status < 500


_THROTTLED, _ERROR, _TIMEOUT = 1, 2, 4
#: Statuses of success that do not bring the page.
_NO_PAGE = {
    202: "the server put off its answer, as a challenge to bots does",
    204: "the server sent no page",
    205: "the server sent no page",
    206: "the server sent a part of the page, though the whole was asked for",
}
_CERTIFICATE_REMEDIES = (
    "to trust a private authority, set the environment variable SSL_CERT_FILE to its certificate; "
    "to crawl without the check, set DOWNLOAD_VERIFY_CERTIFICATES=False"
)


#: A request that was still open when its answer was needed.
NO_ANSWER = FetchFailure("no answer in time", cost=_TIMEOUT)


class RetryPolicy:
    """Scrapy's RETRY_* settings. Being told to slow down counts half, and a time-out double."""

    def __init__(self, settings: BaseSettings) -> None:
        retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._allowance = retries * _ERROR
        self._statuses = {int(status) for status in settings.getlist("RETRY_HTTP_CODES")}
        self._exceptions = tuple(map(load_object, settings.getlist("RETRY_EXCEPTIONS")))

    def of_response(self, response: Response) -> FetchFailure:
        status = response.status
        phrase = next((known.phrase for known in HTTPStatus if known == status), "")
        detail = f"HTTP {status} {phrase}".strip()
        if status in _NO_PAGE:
            return FetchFailure(f"{detail}: {_NO_PAGE[status]}", status, _ERROR)
        pause = _retry_after(response) if status in (429, 503) else None
        if pause is not None or status == 429:
            return FetchFailure(detail, status, _THROTTLED, pause or 0)
        return FetchFailure(detail, status, _ERROR if status in self._statuses else 0)

    def of_error(self, error: BaseException) -> FetchFailure:
        if isinstance(error, Refused):
            return FetchFailure(str(error), refusal=error.refusal)
        if fault := _certificate_fault(error):
            return FetchFailure(f"TLS certificate refused ({fault}): {_CERTIFICATE_REMEDIES}")
        detail = without_user_info(f"{type(error).__name__}: {error}".rstrip(":. "))
        if isinstance(error, DownloadTimeoutError):
            return FetchFailure(detail, cost=_TIMEOUT)
        return FetchFailure(detail, cost=_ERROR if isinstance(error, self._exceptions) else 0)

    def wait(self, failure: FetchFailure, spent: int) -> float | None:
        """The seconds before the next try, given what earlier ones cost; None for no more."""
        if not failure.cost or spent >= self._allowance:
            return None
        return max(failure.pause or 0, min(60, 0.5 * 2.0 ** min(spent // failure.cost, 8)))


def _certificate_fault(error: BaseException) -> str | None:
    """What is wrong with the server's certificate, if that is what lies behind an error."""
    # Twisted gathers its causes in a list, where others chain them.
    causes = [error.__cause__, *(reason.value for reason in getattr(error, "reasons", ()))]
    if fault := next(filter(None, map(_certificate_fault, filter(None, causes))), None):
        return fault
    if isinstance(error, ssl.SSLCertVerificationError):
        return str(getattr(error, "verify_message", error)).rstrip(".")
    if isinstance(error, VerificationError | CertificateError):
        return "it is not valid for this host name"
    # pyOpenSSL has one class for all errors, and passes on no more than OpenSSL's reason.
    if isinstance(error, SSL.Error) and "certificate verify failed" in str(error):
        return "it is self-signed, from an unknown authority or out of date"
    return None


def _retry_after(response: Response) -> float | None:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value):
        return float(value)
    try:
        until = parsedate_tz(value)
        # The server's own clock, so that a skewed one does no harm.
        sent = parsedate_tz((response.headers.get("Date") or b"").decode("latin-1"))
        return until and max(0, mktime_tz(until) - (mktime_tz(sent) if sent else time.time()))
    except (ValueError, OverflowError):
        return None
