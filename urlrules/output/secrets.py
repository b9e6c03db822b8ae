"""What stays out of an archive."""

import re

#: The meta key of a request that is not to be recorded at all.
SECRET = "urlrules_secret"
#: Besides the standard ones, this finds the headers in which sites' scripts send their secrets.
SECRET_HEADER = re.compile(r"cookie|auth(?!or\b)|token|secret|password|session|[cx]srf|jwt|key\b")
