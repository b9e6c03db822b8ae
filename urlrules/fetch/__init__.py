"""Whether and when a URL may be fetched, and the requests that fetch it."""
