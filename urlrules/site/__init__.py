"""The ``site`` spider's run: from the options to requests, and from responses to items."""
